//! Finds text that is cut by the frame, overlaps other text or is too small, wherever the cursor rests.
//!
//! It looks at frames alone, so it sees what the viewer sees: through the camera, in parts and in spaces.

use glam::DAffine2;
use kurbo::{Point, Rect, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ObjectId, Timeline};
use crate::diagnostic::{Diagnostic, Place, Seconds};
use crate::frame::{DrawPath, Item, Member};
use crate::shape::{DrawStyle, Paint, to_affine};

/// Text that is fainter than this is in the background, and is not meant to be read.
const FAINTEST: f32 = 0.3;
/// A fill that is at least this opaque hides what is under it.
const HIDING: f32 = 0.85;
/// The least size of a text's largest letter, as a share of the frame's shorter side: 13 pixels of 1080.
const SMALLEST: f64 = 0.012;
/// Two letters overlap when their boxes share this much of the smaller one.
const LEAST_OVERLAP: f64 = 0.2;
/// How far a letter may reach past the frame, in units.
const SLACK: f64 = 0.005;
const MOST_WARNINGS: usize = 200;

/// Texts are known by the number of their object among the owners of a frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Problem {
    Cut(u32),
    Small(u32),
    Overlap(u32, u32),
}

/// One letter that shows.
struct Letter {
    /// Its box in the frame, as far as clips let it show.
    bounds: Rect,
    /// The longer side of its whole box.
    size: f64,
    /// The first of the page's covers that lie above it.
    next_cover: usize,
}

/// The letters of one text.
struct Text {
    owner: u32,
    bounds: Rect,
    letters: Vec<Letter>,
}

/// An opaque fill, which hides the letters under it.
struct Cover<'f> {
    path: &'f DrawPath,
    frame_from_outline: DAffine2,
    bounds: Rect,
}

/// What the layers around an item do to it.
#[derive(Clone, Copy)]
struct Surroundings {
    frame_from_scene: DAffine2,
    opacity: f32,
    clip: Rect,
}

/// The texts of one frame.
struct Page<'f> {
    timeline: &'f Timeline,
    frame: Rect,
    texts: Vec<Text>,
    /// The index in `texts` for each owner, or `None` for one that is not text.
    indices: FxHashMap<u32, Option<usize>>,
    covers: Vec<Cover<'f>>,
}

impl Timeline {
    /// A warning for each problem, at the first time that it shows.
    pub(crate) fn layout_warnings(&self) -> Vec<Diagnostic> {
        let half = self.settings.frame_size() / 2.0;
        let bounds = Rect::new(-half.x, -half.y, half.x, half.y);
        let (mut known, mut warnings) = (FxHashSet::default(), Vec::new());
        for time in self.beats().iter().map(|beat| beat.closing_time()).chain([self.duration]) {
            let frame = self.frame_with_origins(time);
            let mut page = Page {
                timeline: self,
                frame: bounds,
                texts: Vec::new(),
                indices: FxHashMap::default(),
                covers: Vec::new(),
            };
            let everywhere = Rect::new(f64::MIN, f64::MIN, f64::MAX, f64::MAX);
            let around = Surroundings { frame_from_scene: frame.camera, opacity: 1.0, clip: everywhere };
            frame.items.iter().for_each(|item| page.add(item, around));
            let new = page.problems().into_iter().filter(|&problem| known.insert(problem));
            warnings.extend(new.take(MOST_WARNINGS - warnings.len()).map(|problem| self.warning(problem, time)));
        }
        warnings
    }

    fn warning(&self, problem: Problem, time: f64) -> Diagnostic {
        let (owner, finding, hint) = match problem {
            Problem::Cut(owner) => {
                (owner, "is cut by the frame".to_owned(), "move it, or give it a smaller `size` or a `wrap`".to_owned())
            }
            Problem::Small(owner) => {
                (owner, "is too small to read".to_owned(), "a `size` of 0.25 or more reads well".to_owned())
            }
            Problem::Overlap(lower, upper) => {
                let (name, place) = self.describe_text(lower);
                let made = place.map(|place| format!(", which is made at {}:{}", place.file.display(), place.line));
                let hint = format!("move one of them, or remove the other{}", made.unwrap_or_default());
                (upper, format!("overlaps {name}"), hint)
            }
        };
        let (name, place) = self.describe_text(owner);
        let warning = Diagnostic::warning(format!("at {}, {name} {finding}", Seconds(time))).with_hint(hint);
        Diagnostic { place: place.map(Box::new), ..warning }
    }

    /// What to call a text, and the call that made it or the thing that it labels.
    fn describe_text(&self, owner: u32) -> (String, Option<Place>) {
        let (timeline, family) = self.owners(owner);
        let object = |id: &ObjectId| &timeline.objects[id.index()];
        let name = match timeline.first_words(family[0]) {
            Some(words) if object(&family[0]).name.is_none() => format!("“{words}”"),
            _ => format!("`{}`", object(&family[0]).label()),
        };
        (name, family.iter().find_map(|id| timeline.place_of(object(id).site?)))
    }

    /// The owner of the whole text that this owner is, or is a part of.
    fn text_of(&self, owner: u32) -> Option<u32> {
        let (timeline, family) = self.owners(owner);
        let whole = timeline.objects[family[0].index()].owner().unwrap_or(family[0]);
        timeline.objects[whole.index()].spec.traits.is_writing.then(|| owner - family[0].0 + whole.0)
    }

    /// Whether a text is only marks, such as a dot, which are small at any size.
    fn is_punctuation(&self, owner: u32) -> bool {
        let (timeline, family) = self.owners(owner);
        timeline.first_words(family[0]).is_some_and(|words| !words.contains(char::is_alphanumeric))
    }
}

impl<'f> Page<'f> {
    fn add(&mut self, item: &'f Item, around: Surroundings) {
        match item {
            Item::Path(path) => self.add_path(path, around),
            Item::Layer(layer) => {
                let shapes = layer.effects.mask.iter().flat_map(|mask| &mask.content).filter_map(|item| match item {
                    Item::Path(path) => path.outline.bounds_under(around.frame_from_scene * path.transform),
                    _ => None,
                });
                // What a part that fills the screen cuts off is cut by the frame.
                let mask = shapes.reduce(|a, b| a.union(b)).filter(|mask| !is_inside(self.frame, *mask));
                let clip = mask.map_or(around.clip, |mask| mask.intersect(around.clip));
                let inside = Surroundings { opacity: around.opacity * layer.effects.opacity, clip, ..around };
                layer.items.iter().for_each(|item| self.add(item, inside));
            }
            Item::Space(space) => {
                let inside = Surroundings { frame_from_scene: around.frame_from_scene * space.transform, ..around };
                for member in &space.members {
                    if let Member::Flat(flat) = member {
                        self.add(&flat.item, inside);
                    }
                }
            }
            Item::Instances(_) => {}
        }
    }

    fn add_path(&mut self, path: &'f DrawPath, around: Surroundings) {
        let opacity = around.opacity * path.opacity * path.paint.alpha();
        let frame_from_outline = around.frame_from_scene * path.transform;
        let Some(whole) = path.outline.bounds_under(frame_from_outline) else { return };
        let bounds = whole.intersect(around.clip);
        // The frame's edge may fall between two letters, so those just beyond it count too.
        let size = whole.size().max_side();
        if opacity < FAINTEST || bounds.is_zero_area() || !bounds.inflate(size, size).overlaps(self.frame) {
            return;
        }
        match self.index_of(path.owner, bounds) {
            Some(index) => {
                let text = &mut self.texts[index];
                text.bounds = text.bounds.union(bounds);
                text.letters.push(Letter { bounds, size, next_cover: self.covers.len() });
            }
            None if opacity >= HIDING && matches!(path.style, DrawStyle::Fill(_)) => {
                let has_holes = matches!(&path.paint, Paint::Gradient(gradient) if gradient.stops.iter().any(|stop| stop.1.a < HIDING));
                self.covers.extend((!has_holes).then_some(Cover { path, frame_from_outline, bounds }));
            }
            None => {}
        }
    }

    /// The index of the text that an owner belongs to. A new text begins with these bounds.
    fn index_of(&mut self, owner: u32, bounds: Rect) -> Option<usize> {
        if let Some(&known) = self.indices.get(&owner) {
            return known;
        }
        let index = match self.timeline.text_of(owner) {
            Some(whole) if whole != owner => self.index_of(whole, bounds),
            Some(_) => {
                self.texts.push(Text { owner, bounds, letters: Vec::new() });
                Some(self.texts.len() - 1)
            }
            None => None,
        };
        self.indices.insert(owner, index);
        index
    }

    fn is_hidden(&self, letter: &Letter, point: Point) -> bool {
        self.covers[letter.next_cover..].iter().any(|cover| {
            cover.bounds.contains(point)
                && cover.path.outline.path().contains(to_affine(cover.frame_from_outline.inverse()) * point)
        })
    }

    fn problems(&self) -> Vec<Problem> {
        let is_bare = |letter: &Letter| !self.is_hidden(letter, letter.bounds.intersect(self.frame).center());
        let shows = |letter: &Letter| letter.bounds.overlaps(self.frame) && is_bare(letter);
        let mut problems = Vec::new();
        for Text { owner, letters, .. } in &self.texts {
            let is_cut = letters.iter().any(|letter| !is_inside(letter.bounds, self.frame) && is_bare(letter));
            if is_cut && letters.iter().any(shows) {
                problems.push(Problem::Cut(*owner));
            }
            let is_small = letters.iter().all(|letter| letter.size < SMALLEST * self.frame.size().min_side());
            if is_small && letters.iter().any(shows) && !self.timeline.is_punctuation(*owner) {
                problems.push(Problem::Small(*owner));
            }
        }
        let mut from_left: Vec<usize> = (0..self.texts.len()).collect();
        from_left.sort_by(|&a, &b| self.texts[a].bounds.x0.total_cmp(&self.texts[b].bounds.x0));
        for (position, &first) in from_left.iter().enumerate() {
            let end = self.texts[first].bounds.x1;
            for &second in from_left[position + 1..].iter().take_while(|&&other| self.texts[other].bounds.x0 < end) {
                let [lower, upper] = [first.min(second), first.max(second)].map(|index| &self.texts[index]);
                if self.overlap(lower, upper) {
                    problems.push(Problem::Overlap(lower.owner, upper.owner));
                }
            }
        }
        problems
    }

    fn overlap(&self, lower: &Text, upper: &Text) -> bool {
        let meet = |a: &Letter, b: &Letter| {
            let shared = a.bounds.intersect(b.bounds);
            shared.area() > LEAST_OVERLAP * a.bounds.area().min(b.bounds.area())
                && shared.overlaps(self.frame)
                && !self.is_hidden(a, shared.center())
                && !self.is_hidden(b, shared.center())
        };
        lower.bounds.overlaps(upper.bounds)
            && (lower.letters.iter().filter(|a| a.bounds.overlaps(upper.bounds)))
                .any(|a| upper.letters.iter().any(|b| meet(a, b)))
    }
}

fn is_inside(inner: Rect, outer: Rect) -> bool {
    outer.inflate(SLACK, SLACK).contains_rect(inner)
}
