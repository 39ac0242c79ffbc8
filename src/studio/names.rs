//! Names objects and clips by the script's own variables and words: "appear title", and not "appear text".

use rustc_hash::FxHashMap;

use crate::scene::kind::Role;
use crate::scene::{Clip, ObjectId, Site, Timeline};
use crate::script::Source;

/// A clip's label lists this many targets.
const MOST_LISTED: usize = 3;

/// The name of each object that a call gave to the script.
pub struct Names {
    /// Each variable or kind, with how many objects go by it.
    words: Vec<(String, usize)>,
    /// For each object, its word and its number from 1 among the objects of that word.
    objects: Vec<Option<(usize, usize)>>,
}

fn variable(sources: &[Source], site: Site) -> Option<&str> {
    sources.get(site.file as usize)?.variable_at(site.offset as usize)
}

/// The name of the function that is called at `site`.
pub fn called_at(sources: &[Source], site: Site) -> Option<&str> {
    let source = sources.get(site.file as usize)?;
    source.name_of(source.call_at(site.offset as usize)?)
}

impl Names {
    pub fn new(timeline: &Timeline, sources: &[Source]) -> Self {
        let made =
            || timeline.objects().iter().map(|object| Some((object, object.site.filter(|_| object.key.is_some())?)));
        let holder =
            |callers: &[Site]| callers.iter().rev().find_map(|&caller| Some((caller, variable(sources, caller)?)));
        // A helper's result is the one object of its own that it leaves outside any group.
        let mut results: FxHashMap<Site, Option<Site>> = FxHashMap::default();
        for (object, site) in made().flatten().filter(|(object, _)| !object.callers.is_empty()) {
            let is_inside = object
                .parent
                .is_some_and(|parent| timeline.objects()[parent.index()].callers.last() == object.callers.last());
            if let Some((caller, _)) = holder(&object.callers).filter(|_| !is_inside) {
                results.entry(caller).or_insert(Some(site)).take_if(|known| *known != site);
            }
        }
        let word_of = |maker: &str, site: Site, callers: &[Site]| match (holder(callers), variable(sources, site)) {
            (Some((caller, whole)), _) if results.get(&caller) == Some(&Some(site)) => whole.to_owned(),
            (Some((_, whole)), own) => format!("{whole}.{}", own.unwrap_or(maker)),
            (None, own) => own.unwrap_or(maker).to_owned(),
        };
        let mut words: Vec<(String, usize)> = Vec::new();
        let mut by_word: FxHashMap<String, usize> = FxHashMap::default();
        let mut by_stack: FxHashMap<(Site, &[Site]), usize> = FxHashMap::default();
        let objects = made().map(|made| {
            let (object, site) = made?;
            let index = *by_stack.entry((site, &object.callers)).or_insert_with(|| {
                *by_word.entry(word_of(object.maker, site, &object.callers)).or_insert_with_key(|word| {
                    words.push((word.clone(), 0));
                    words.len() - 1
                })
            });
            words[index].1 += 1;
            Some((index, words[index].1))
        });
        Self { objects: objects.collect(), words }
    }

    /// Such as `title`, `dots 12`, `card “Alpha”` or `title[3]`.
    pub fn of(&self, timeline: &Timeline, id: ObjectId) -> String {
        let object = &timeline.objects()[id.index()];
        match (self.objects[id.index()], object.owner()) {
            _ if object.name.is_some() => object.label().to_owned(),
            (_, Some(whole)) => format!("{}[{}]", self.of(timeline, whole), object.family().pieces[0] + 1),
            (None, None) => object.label().to_owned(),
            (Some((word, number)), None) => match &self.words[word] {
                (word, 1) if word != object.maker => word.clone(),
                (word, _) if let Some(text) = text_in(timeline, id) => format!("{word} “{text}”"),
                (word, 1) => word.clone(),
                (word, _) => format!("{word} {number}"),
            },
        }
    }

    /// Such as `ring, title`, `dots ×40` or `ring, title and 5 more`.
    pub fn of_all(&self, timeline: &Timeline, ids: &[ObjectId]) -> String {
        let word = |id: &ObjectId| {
            let id = timeline.written_object(*id);
            self.objects[id.index()].map(|(word, _)| word)
        };
        let listed = |ids: &[ObjectId]| ids.iter().map(|&id| self.of(timeline, id)).collect::<Vec<_>>().join(", ");
        match ids.first().and_then(word).filter(|&first| ids.iter().all(|id| word(id) == Some(first))) {
            Some(word) if ids.len() >= MOST_LISTED => format!("{} ×{}", self.words[word].0, ids.len()),
            _ if ids.len() <= MOST_LISTED => listed(ids),
            _ => format!("{} and {} more", listed(&ids[..MOST_LISTED - 1]), ids.len() + 1 - MOST_LISTED),
        }
    }

    /// Gives each clip that has no `name` a label in these names.
    pub fn label_clips(&self, timeline: &mut Timeline, sources: &[Source]) {
        for index in 0..timeline.clips().len() {
            let clip = &timeline.clips()[index];
            let label = match clip.parent {
                _ if clip.name.is_some() || clip.is_instant => continue,
                Some(parent) if clip.is_stagger_child => self.of_share(timeline, clip, &timeline.clips()[parent]),
                _ => {
                    let helper = clip
                        .callers
                        .first()
                        .filter(|_| clip.parent.is_none())
                        .and_then(|&caller| called_at(sources, caller));
                    let own = variable(sources, clip.site).or(helper).filter(|_| clip.is_container);
                    let targets = if clip.is_container { &timeline.targets_of(index) } else { &clip.targets };
                    format!("{} {}", own.unwrap_or(clip.maker), self.of_all(timeline, targets)).trim_end().to_owned()
                }
            };
            timeline.set_clip_label(index, label);
        }
    }

    fn of_share(&self, timeline: &Timeline, share: &Clip, parent: &Clip) -> String {
        let name = share.targets.first().map_or_else(String::new, |&id| self.of(timeline, id));
        let number = share.label.rsplit(' ').next().filter(|_| share.targets == parent.targets);
        number.map_or_else(|| name.clone(), |number| format!("{name} {number}"))
    }
}

/// The first words of a text or formula, or of the first one that is directly in a group.
fn text_in(timeline: &Timeline, id: ObjectId) -> Option<String> {
    let object = &timeline.objects()[id.index()];
    let members = object.children().take(MOST_LISTED).filter(|_| object.role() == Role::Group);
    [id].into_iter().chain(members).find_map(|id| timeline.first_words(id))
}
