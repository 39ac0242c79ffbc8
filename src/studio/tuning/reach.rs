//! What an edit would change, worked out before it is made: its routes, and how many things each of them reaches.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::mem::{Discriminant, discriminant};
use std::rc::Rc;
use std::sync::Arc;

use super::Script;
use crate::files;
use crate::scene::Site;
use crate::script::CallId;
use crate::script::edit::{
    self, Action, CallSite, Edit, Files, PathStep, Plan, Planner, Programs, Relation, Route, Tokens,
};
use crate::studio::widgets::{count, file_name};

/// How many things take a value from one place in the text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Uses {
    clips: usize,
    objects: usize,
    /// Waits, marks, assignments and the like.
    others: usize,
}

impl Uses {
    fn add(&mut self, more: Self) {
        self.clips += more.clips;
        self.objects += more.objects;
        self.others += more.others;
    }

    fn total(self) -> usize {
        self.clips + self.objects + self.others
    }
}

impl fmt::Display for Uses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [(self.clips, "clip"), (self.objects, "object"), (self.others, "call")];
        let parts: Vec<String> =
            parts.into_iter().filter(|part| part.0 > 0).map(|(number, noun)| count(number, noun)).collect();
        f.write_str(&parts.join(", "))
    }
}

/// One route, for the user to choose.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The constant that it changes.
    pub name: Option<String>,
    /// Where it writes, such as `scene.luau:3`.
    pub place: String,
    file: usize,
    uses: Uses,
    /// Whether the constant is named in more places than one, which the calls that were counted may not show.
    is_named_again: bool,
}

impl Choice {
    pub fn is_shared(&self) -> bool {
        self.uses.total() > 1 || self.is_named_again
    }

    /// Such as "change SNAP (7 clips)" or "only here".
    pub fn label(&self) -> String {
        match &self.name {
            Some(name) if self.is_named_again && self.uses.total() <= 1 => {
                format!("change {name} (used elsewhere too)")
            }
            Some(name) => format!("change {name} ({})", self.uses),
            None if self.is_shared() => format!("this line ({})", self.uses),
            None => "only here".to_owned(),
        }
    }
}

/// All that can be said of an edit beforehand.
#[derive(Debug, Default)]
pub struct Options {
    /// The expression that the entry has now.
    pub text: Option<String>,
    pub choices: Vec<Choice>,
    /// Why it cannot be saved.
    pub obstacle: Option<String>,
    pub is_impossible: bool,
}

/// A call stack, a kind of action and, if that sets an entry, which and how.
type Question = (Vec<CallId>, Discriminant<Action>, Vec<PathStep>, Option<Discriminant<Relation>>);

/// The answers for one version of the files, and the user's choices.
#[derive(Default)]
pub struct Reach {
    /// The constants that the user has chosen to change, wherever they are met.
    pub shared: HashSet<String>,
    texts: Vec<Arc<str>>,
    known: HashMap<Question, Rc<Options>>,
    /// The answers for the version before, which stand in while the new one is parsed.
    earlier: HashMap<Question, Rc<Options>>,
    /// What each call stack made.
    made: Option<HashMap<Vec<Site>, Uses>>,
    /// By the file and the first byte of a constant's literal.
    constants: Option<HashMap<(usize, usize), Uses>>,
}

impl Reach {
    /// Forgets its answers, if they were for other texts.
    pub fn follow(&mut self, script: Script<'_>) {
        if !self.texts.iter().eq(script.sources.iter().map(|source| &source.text)) {
            let texts = script.sources.iter().map(|source| source.text.clone()).collect();
            let earlier = std::mem::take(if self.known.is_empty() { &mut self.earlier } else { &mut self.known });
            *self = Self { shared: std::mem::take(&mut self.shared), texts, earlier, ..Self::default() };
        }
    }

    /// The options for doing `action` at the call on top of `stack`. This may wait for the files to be parsed.
    pub fn options(&mut self, script: Script<'_>, programs: &Programs, stack: &[Site], action: &Action) -> Rc<Options> {
        let question = question(&script.calls(stack), action);
        if let Some(known) = self.known.get(&question) {
            return known.clone();
        }
        let files = Files::new(script.sources.to_vec(), programs);
        let mut options = Options::default();
        let planner = Planner::new(&files, &question.0);
        let trial = if let Action::Set(change) = action { &change.trial().into() } else { action };
        let plan = planner.as_ref().map_or(Plan::Impossible("its call has no name"), |planner| planner.plan(trial));
        options.text = planner.and_then(|planner| planner.entry_text(&question.2)).map(str::to_owned);
        options.obstacle = plan.obstacle().map(str::to_owned);
        options.is_impossible = matches!(plan, Plan::Impossible(_));
        if let Plan::Routes(routes) = plan {
            options.choices = routes.iter().map(|route| self.choice(script, &files, stack, route)).collect();
            let file = &script.sources[options.choices[0].file].path;
            options.obstacle = files::is_read_only(file).then(|| format!("{} is read-only", file_name(file)));
        }
        self.known.entry(question).or_insert(Rc::new(options)).clone()
    }

    /// What [`Self::options`] last gave, if anything.
    pub fn earlier(&self, stack: &[CallId], action: &Action) -> Option<Rc<Options>> {
        let question = question(stack, action);
        self.known.get(&question).or(self.earlier.get(&question)).cloned()
    }

    fn choice(&mut self, script: Script<'_>, files: &Files<'_>, stack: &[Site], route: &Route) -> Choice {
        let made = self.made.get_or_insert_with(|| made_by(script));
        let written =
            route.splices.first().map_or(stack[0], |it| Site { file: it.file as u32, offset: it.range.start as u32 });
        let mut uses = Uses::default();
        if route.name.is_some() {
            let constants = self.constants.get_or_insert_with(|| uses_of_constants(files, made));
            let of_each = route.splices.iter().filter_map(|splice| constants.get(&(splice.file, splice.range.start)));
            uses = of_each.copied().max_by_key(|uses| uses.total()).unwrap_or(made.get(stack).copied().unwrap_or(uses));
        } else {
            let through = stack[route.frame.min(stack.len() - 1)];
            let alike = made.iter().filter(|(other, _)| other[0] == stack[0] && other.contains(&through));
            alike.for_each(|(_, more)| uses.add(*more));
        }
        let is_named_again = route.name.as_ref().and_then(|name| name.rsplit(['.', ' ']).next()).is_some_and(|word| {
            script
                .sources
                .iter()
                .flat_map(|source| Tokens::new(&source.text, 0))
                .filter(|token| token.text == word)
                .count()
                > 2
        });
        Choice {
            is_named_again,
            name: route.name.clone(),
            place: script.short_place(written),
            file: written.file as usize,
            uses,
        }
    }

    /// The route that is taken: the one that reaches least, unless the user has chosen a constant, or `takes_other`.
    pub fn chosen<'o>(&self, options: &'o Options, takes_other: bool) -> Option<&'o Choice> {
        let named = || options.choices.iter().filter(|choice| choice.name.is_some());
        let picked = named().find(|choice| choice.name.as_ref().is_some_and(|name| self.shared.contains(name)));
        // A constant that nothing else uses is changed, so that the script keeps its name.
        let is_bare = |choice: &&Choice| !choice.is_shared() && options.text == choice.name;
        let usual = picked.or_else(|| named().find(is_bare)).or(options.choices.first())?;
        Some(options.choices.iter().find(|other| takes_other && other.name != usual.name).unwrap_or(usual))
    }

    /// The edit that does `action` by the chosen route.
    pub fn edit(
        &mut self,
        script: Script<'_>,
        programs: &Programs,
        stack: &[Site],
        action: Action,
        takes_other: bool,
    ) -> Option<Edit> {
        let options = self.options(script, programs, stack, &action);
        let through = self.chosen(&options, takes_other).and_then(|choice| choice.name.clone());
        let stack: Vec<CallId> = script.calls(stack);
        (!stack.is_empty()).then_some(Edit { stack, action, through })
    }
}

fn question(stack: &[CallId], action: &Action) -> Question {
    let change = action.change();
    let path = change.map(|change| change.path.clone()).unwrap_or_default();
    (stack.to_vec(), discriminant(action), path, change.map(|change| discriminant(&change.relation)))
}

fn made_by(Script { timeline, .. }: Script<'_>) -> HashMap<Vec<Site>, Uses> {
    let mut made: HashMap<Vec<Site>, Uses> = HashMap::new();
    let mut stack = Vec::new();
    let mut add = |site: Site, callers: &[Site], uses: Uses| {
        stack.clear();
        stack.push(site);
        stack.extend_from_slice(callers);
        match made.get_mut(&stack) {
            Some(known) => known.add(uses),
            None => _ = made.insert(stack.clone(), uses),
        }
    };
    let none = Uses::default();
    timeline
        .clips()
        .iter()
        .filter(|clip| !clip.is_stagger_child)
        .for_each(|clip| add(clip.site, &clip.callers, Uses { clips: 1, ..none }));
    for object in timeline.objects().iter().filter(|object| object.key.is_some()) {
        object.site.into_iter().for_each(|site| add(site, &object.callers, Uses { objects: 1, ..none }));
    }
    let others =
        timeline.steps().iter().map(|step| &step.stack).chain(timeline.assignments().iter().map(|line| &line.stack));
    others.for_each(|other| add(other.site, &other.callers, Uses { others: 1, ..none }));
    made
}

fn uses_of_constants(files: &Files<'_>, made: &HashMap<Vec<Site>, Uses>) -> HashMap<(usize, usize), Uses> {
    let mut constants: HashMap<(usize, usize), Uses> = HashMap::new();
    for (stack, uses) in made {
        let stack: Vec<CallSite> =
            stack.iter().map(|site| CallSite { file: site.file as usize, offset: site.offset as usize }).collect();
        let used: HashSet<(usize, usize)> = edit::constants_used(files, &stack).into_iter().collect();
        used.into_iter().for_each(|literal| constants.entry(literal).or_default().add(*uses));
    }
    constants
}
