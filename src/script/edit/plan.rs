//! From an edit to the splices that make it.

use std::collections::HashSet;

use super::add_key::{add_key, may_give_many};
use super::change::{Change, Relation};
use super::files::{CallSite, Files};
use super::follow::{At, Follower, Traced};
use super::literal::{Literal, is_scalar, quote_for};
use super::program::{Definition, NodeKind};
use super::routes::{Route, Router};
use super::splice::Splice;
use super::structure::{Statement, insert_entry, positional, remove_field};
use crate::script::catalog;
use crate::script::runtime::function::Body;
use crate::script::syntax::lexer::{TokenKind, Tokens, word_at};
use crate::script::syntax::locate::{call_table, descend, field_at};
use crate::script::syntax::source::APPENDED;
use crate::script::syntax::table::{Field, PathStep, Table};
use crate::script::{CallId, Source};

/// Something to do at one written call. It names calls by their ids, so it reaches those calls or none.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// The call, and then its callers.
    pub stack: Vec<CallId>,
    pub action: Action,
    /// The constant to change, where the value comes from one. With none, only this call's own text changes.
    pub through: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Set(Change),
    /// Writes a `wait` before the call's statement.
    WaitBefore(f64),
    WaitAfter(f64),
    /// Takes out the statement, which is only the call.
    RemoveStatement,
    /// Adds to the `at` or the `offset` of a `start` of `count` animations.
    StartLater {
        seconds: f64,
        count: usize,
    },
    /// Turns a `play` of `count` animations into a `start` that is `offset` late, and a `wait` that takes the cursor on.
    StartInstead {
        offset: f64,
        wait: f64,
        count: usize,
    },
    /// Delays one of the `count` animations that the call is given: in a `sequence` by a `pause` before it, and
    /// otherwise by a new `sequence` around both. `index` is from 0.
    Delay {
        index: usize,
        count: usize,
        seconds: f64,
    },
    /// Gives the list of keys at `table` a key at this time.
    AddKey {
        table: Vec<PathStep>,
        at: f64,
        value: Literal,
    },
    RemoveEntry(Vec<PathStep>),
}

impl Action {
    /// The change, if it sets an entry.
    pub fn change(&self) -> Option<&Change> {
        if let Self::Set(change) = self { Some(change) } else { None }
    }

    /// The action as a user would type it, such as `duration = 2`.
    pub fn to_luau(&self) -> String {
        match self {
            Self::Set(change) => change.to_luau(),
            Self::WaitBefore(seconds) | Self::WaitAfter(seconds) => format!("wait({seconds})"),
            Self::StartLater { seconds, .. } => format!("offset {seconds:+}"),
            Self::StartInstead { wait, .. } => format!("start(…) wait({wait})"),
            Self::Delay { seconds, .. } => format!("pause({seconds})"),
            Self::AddKey { at, value, .. } => format!("{{{at}, {}}}", value.to_luau('"')),
            Self::RemoveStatement | Self::RemoveEntry(_) => "a removal".to_owned(),
        }
    }
}

impl From<Change> for Action {
    fn from(change: Change) -> Self {
        Self::Set(change)
    }
}

impl Edit {
    pub fn call(&self) -> CallId {
        self.stack[0]
    }

    /// Whether both set the same entry, or add the same key.
    pub fn replaces(&self, other: &Self) -> bool {
        self.stack == other.stack
            && match (&self.action, &other.action) {
                (Action::Set(own), Action::Set(other)) => own.path == other.path,
                (Action::AddKey { table, at, .. }, Action::AddKey { table: other_table, at: other_at, .. }) => {
                    (table, at) == (other_table, other_at)
                }
                _ => false,
            }
    }

    pub fn to_luau(&self) -> String {
        self.action.to_luau()
    }
}

/// How an edit can be made.
#[derive(Clone, Debug, PartialEq)]
pub enum Plan {
    /// By any of these, of which there is at least one.
    Routes(Vec<Route>),
    /// These splices show it, but are not fit to save, for this reason.
    PreviewOnly(Vec<Splice>, &'static str),
    Impossible(&'static str),
}

const COMPUTED: &str = "the script computes it";
const NO_PLACE: &str = "the call has no place for it";
const NAME_TAKEN: &str = "a variable in that file hides `wait`, `start`, `pause` or `sequence`";
const NOT_LISTED: &str = "its animations are not written out in that call";

impl Plan {
    fn only(splices: Vec<Splice>) -> Self {
        Self::Routes(vec![Route { name: None, frame: 0, splices }])
    }

    /// The splices of the route through this constant, or else of the one through none.
    pub fn splices(&self, through: Option<&String>) -> Vec<Splice> {
        match self {
            Self::Routes(routes) => {
                let find = |name| routes.iter().find(|route| route.name.as_ref() == name);
                find(through).or_else(|| find(None)).map_or_else(Vec::new, |route| route.splices.clone())
            }
            Self::PreviewOnly(splices, _) => splices.clone(),
            Self::Impossible(_) => Vec::new(),
        }
    }

    /// Why it cannot be saved.
    pub fn obstacle(&self) -> Option<&'static str> {
        match self {
            Self::Routes(_) => None,
            Self::PreviewOnly(_, why) | Self::Impossible(why) => Some(why),
        }
    }
}

/// Plans edits of one call.
pub struct Planner<'p> {
    files: &'p Files<'p>,
    stack: Vec<CallSite>,
    file: usize,
    offset: usize,
    text: &'p str,
}

impl<'p> Planner<'p> {
    /// `None` if the files no longer have the call.
    pub fn new(files: &'p Files<'p>, stack: &[CallId]) -> Option<Self> {
        let stack: Vec<CallSite> = stack.iter().map_while(|&call| files.find(call)).collect();
        let CallSite { file, offset } = *stack.first()?;
        Some(Self { files, stack, file, offset, text: files.text(file) })
    }

    fn name(&self) -> &str {
        word_at(self.text, self.offset)
    }

    pub fn plan(&self, action: &Action) -> Plan {
        let written: &[&str] = match action {
            Action::WaitBefore(_) | Action::WaitAfter(_) => &["wait"],
            Action::StartInstead { .. } => &["start", "wait"],
            Action::Delay { .. } => &["pause", "sequence"],
            _ => &[],
        };
        let is_taken = |name: &&str| {
            let mut variables = self.files.program(self.file).variables.iter();
            variables.any(|variable| variable.name == *name && !matches!(variable.definition, Definition::Predefined))
        };
        if written.iter().any(is_taken) {
            return Plan::Impossible(NAME_TAKEN);
        }
        let statement = || Statement::of(self.files, self.stack[0]);
        let splices = match action {
            Action::Set(change) => return self.set(change),
            Action::WaitBefore(seconds) => {
                statement().map(|statement| vec![statement.put_before(&format!("wait({seconds})"))])
            }
            Action::WaitAfter(seconds) => {
                statement().and_then(|it| it.put_after(&format!("wait({seconds})"))).map(|it| vec![it])
            }
            Action::RemoveStatement => statement().and_then(|statement| statement.remove()).map(|splice| vec![splice]),
            Action::StartLater { seconds, count } => return self.start_later(*seconds, *count),
            Action::StartInstead { offset, wait, count } => self.start_instead(*offset, *wait, *count),
            Action::Delay { index, count, seconds } => {
                return self.delay(*index, *count, *seconds).map_or(Plan::Impossible(NOT_LISTED), Plan::only);
            }
            Action::AddKey { table, at, value } => self.add_keyframe(table, *at, value),
            Action::RemoveEntry(path) => path.split_last().and_then(|(step, holder)| {
                let (file, table) = self.table_at(holder)?;
                Some(vec![remove_field(file, self.files.text(file), &table, table.find(step)?)])
            }),
        };
        splices.map_or(Plan::Impossible(NO_PLACE), Plan::only)
    }

    /// The text of the entry at `path`, or of as much of the way there as is written.
    pub fn entry_text(&self, path: &[PathStep]) -> Option<&'p str> {
        let written = (1..=path.len()).rev().find_map(|length| field_at(self.text, self.offset, &path[..length]));
        written.map(|field| &self.text[field.range()]).or_else(|| {
            let follower = Follower::new(self.files, &self.stack);
            let value = follower.written(0).filter(|_| self.is_assignment())?;
            Some(&self.files.text(value.file)[follower.range(value)])
        })
    }

    fn is_assignment(&self) -> bool {
        Tokens::new(self.text, self.offset).nth(1).is_some_and(|next| matches!(next.text, "." | "["))
    }

    /// Follows `path` from the call, through whatever names are on the way.
    fn trace(&self, follower: &Follower<'_>, path: &[PathStep]) -> Option<Traced> {
        let (at, rest) = if self.is_assignment() {
            (follower.written(0)?, path.get(1..)?)
        } else {
            let (table, steps) = descend(self.text, self.offset, path)?;
            // `shift(keys)` has its keys in its one argument.
            let (field, rest) = match (table.find(&steps[0]), &steps[0]) {
                (Some(index), _) => (&table.fields[index], &steps[1..]),
                (None, PathStep::Key(_)) if !table.takes_keys() => (table.fields.last()?, steps),
                (None, _) => return None,
            };
            (At { file: self.file, node: self.files.program(self.file).node_at(field.range())?, frame: 0 }, rest)
        };
        rest.iter().try_fold(follower.start(at), |holder, step| follower.entry(&holder, step))
    }

    fn table_at(&self, path: &[PathStep]) -> Option<(usize, Table<'p>)> {
        if path.is_empty() {
            return Some((self.file, call_table(self.text, self.offset)?));
        }
        if let Some(table) = field_at(self.text, self.offset, path).and_then(|field| field.table(self.text)) {
            return Some((self.file, table));
        }
        let follower = Follower::new(self.files, &self.stack);
        let at = self.trace(&follower, path).filter(|traced| traced.omitted.is_none())?.value;
        let table = matches!(follower.kind(at), NodeKind::Table(_))
            .then(|| Table::at(self.files.text(at.file), follower.range(at).start));
        Some((at.file, table??))
    }

    /// For each entry without a key in the table at `path`, the number that it begins with, if that is a literal.
    pub fn leading_numbers(&self, path: &[PathStep]) -> Option<Vec<Option<f64>>> {
        let (file, table) = self.table_at(path).filter(|(_, table)| table.takes_keys())?;
        let leading = |field: &Field<'_>| {
            let entries = field.table(self.files.text(file))?;
            Literal::read(&entries.fields[entries.find(&PathStep::Index(1))?].value)?.as_number()
        };
        Some(positional(&table).into_iter().map(leading).collect())
    }

    fn set(&self, change: &Change) -> Plan {
        if let Some(splices) = self.set_plainly(change) {
            return Plan::only(splices);
        }
        let follower = Follower::new(self.files, &self.stack);
        let mut routes =
            self.trace(&follower, &change.path).map(|traced| Router { follower: &follower, change }.routes(&traced));
        // `slot = SLOT` cannot lose one number to this call alone, but all of it can be written out.
        if let Some((whole, table)) =
            change.of_holder().zip(self.trace(&follower, &change.path[..change.path.len() - 1]))
            && table.name.is_some()
            && let Some(routes) = &mut routes
        {
            let text = whole.value.to_luau(quote_for(self.files.text(table.own.file), follower.range(table.own)));
            routes.retain(|route| route.name.is_some());
            routes.insert(
                0,
                Route {
                    name: None,
                    frame: table.own.frame,
                    splices: vec![Splice::new(table.own.file, follower.range(table.own), text)],
                },
            );
        } else if let Some(routes) = &mut routes
            && descend(self.text, self.offset, &change.path).is_some_and(|(_, steps)| steps.len() > 1)
        {
            // A number of a named table has no text of its own in this call.
            routes.retain(|route| route.name.is_some() || route.frame > 0);
        }
        match routes.filter(|routes| !routes.is_empty()) {
            Some(routes) => Plan::Routes(routes),
            None => self.preview_only(change),
        }
    }

    /// Replaces a literal or adds a key, which needs no parsed file.
    fn set_plainly(&self, change: &Change) -> Option<Vec<Splice>> {
        let (table, steps) = descend(self.text, self.offset, &change.path)?;
        let luau = |literal: &Literal| literal.to_luau(quote_for(self.text, table.open.start..table.close.end()));
        let splice = match (table.find(&steps[0]).map(|index| &table.fields[index]), steps) {
            (Some(field), [_]) if is_scalar(&field.value) && change.relation == Relation::Same => {
                let is_same = Literal::read(&field.value).as_ref() == Some(&change.value);
                let new = change.value.to_luau(quote_for(self.text, field.range().start..table.close.end()));
                Splice::new(self.file, field.range(), if is_same { self.text[field.range()].to_owned() } else { new })
            }
            (None, [PathStep::Key(key)]) if table.takes_keys() => {
                add_key(self.file, self.text, &table, key, &luau(&change.when_absent()?))
            }
            (None, [PathStep::Index(1)]) if !table.takes_keys() => {
                Splice::insert(self.file, table.close.start, luau(&change.value))
            }
            (None, [_, _, ..]) if table.takes_keys() => return self.set_plainly(&change.of_holder()?),
            _ => return None,
        };
        Some(vec![splice])
    }

    fn preview_only(&self, change: &Change) -> Plan {
        let (Some((table, steps)), Relation::Same) = (descend(self.text, self.offset, &change.path), change.relation)
        else {
            return Plan::Impossible(COMPUTED);
        };
        let [step] = steps else {
            return change.of_holder().map_or(Plan::Impossible(COMPUTED), |whole| self.preview_only(&whole));
        };
        let value = change.value.to_luau('"');
        let name = self.name();
        let is_verb = name == "with"
            || name == "rewind"
            || catalog::functions().any(|it| it.name == name && matches!(it.body, Body::Verb { .. }));
        match (table.find(step).map(|index| table.fields[index].range()), step) {
            (Some(range), _) => {
                // The old expression still runs: it may draw a random number that the rest of the scene counts on.
                let both = format!("({{ {}, {value} }})[2]", &self.text[range.clone()]);
                Plan::PreviewOnly(vec![Splice::new(self.file, range, both)], COMPUTED)
            }
            (None, PathStep::Key(key)) if change.path.len() == 1 && is_verb => {
                // After those appended before, so that the newest value wins.
                let next = |&end: &usize| {
                    let rest = self.text[end..].strip_prefix(':').filter(|rest| rest.starts_with(APPENDED));
                    Some(rest.and_then(|_| call_table(self.text, end + 1))?.close.end())
                };
                let end = std::iter::successors(self.arguments().map(|arguments| arguments.close.end()), next)
                    .last()
                    .unwrap_or(table.close.end());
                let splice = Splice::insert(self.file, end, format!(":{APPENDED}{{ {key} = {value} }}"));
                Plan::PreviewOnly(vec![splice], "the call has no table to add it to")
            }
            (None, _) => Plan::Impossible(NO_PLACE),
        }
    }

    fn arguments(&self) -> Option<Table<'p>> {
        Table::of_call(self.text, self.offset)
    }

    fn start_later(&self, seconds: f64, count: usize) -> Plan {
        let Some(arguments) = self.arguments() else { return Plan::Impossible(NO_PLACE) };
        let follower = Follower::new(self.files, &self.stack);
        let keys = arguments.fields.last().filter(|_| arguments.fields.len() > 1 && !arguments.takes_keys()).and_then(
            |last| {
                let node = self.files.program(self.file).node_at(last.range())?;
                let NodeKind::Table(entries) =
                    follower.kind(follower.start(At { file: self.file, node, frame: 0 }).value)
                else {
                    return None;
                };
                Some(entries).filter(|entries| entries.iter().all(|entry| matches!(entry.0, PathStep::Key(_))))
            },
        );
        let has = |name: &str| keys.is_some_and(|keys| keys.iter().any(|entry| entry.0 == PathStep::Key(name.into())));
        let key = if has("at") && !has("offset") { "at" } else { "offset" };
        match keys {
            Some(_) => self.set(&Change::later(&[PathStep::Key(key.into())], seconds)),
            None => self.give_offset(seconds, count).map_or(Plan::Impossible(NO_PLACE), Plan::only),
        }
    }

    /// Puts a table of keys after the `count` animations that the call is given.
    fn give_offset(&self, offset: f64, count: usize) -> Option<Vec<Splice>> {
        let arguments = self.arguments()?;
        let insert = |at: usize, text: &str| Splice::insert(self.file, at, text.into());
        let keys = format!(", {{ offset = {offset} }}");
        if arguments.takes_keys() {
            return Some(vec![insert(arguments.open.start, "("), insert(arguments.close.end(), &format!("{keys})"))]);
        }
        // With fewer animations than arguments, the last may be a table of keys already.
        let last = arguments.fields.last().filter(|_| count >= arguments.fields.len())?;
        Some(if count > arguments.fields.len() && may_give_many(last) {
            vec![insert(last.start, "{ "), insert(last.range().end, &format!(" }}{keys}"))]
        } else {
            vec![insert(last.range().end, &keys)]
        })
    }

    fn start_instead(&self, offset: f64, wait: f64, count: usize) -> Option<Vec<Splice>> {
        let name = Some(self.offset..self.offset + "play".len()).filter(|_| self.name() == "play")?;
        let mut splices = if offset == 0.0 { Vec::new() } else { self.give_offset(offset, count)? };
        splices.push(Splice::new(self.file, name, "start".into()));
        splices.push(Statement::of(self.files, self.stack[0])?.put_after(&format!("wait({wait})"))?);
        Some(splices)
    }

    fn delay(&self, index: usize, count: usize, seconds: f64) -> Option<Vec<Splice>> {
        let is_container = matches!(self.name(), "sequence" | "together");
        let table = if is_container { call_table(self.text, self.offset) } else { self.arguments() }?;
        let mut entries = positional(&table);
        entries.pop_if(|last| {
            self.name() == "start" && last.table(self.text).is_some_and(|keys| positional(&keys).is_empty())
        });
        let entry = entries.get(index).filter(|_| entries.len() == count)?;
        let pause = format!("pause({seconds})");
        Some(if self.name() == "sequence" {
            vec![insert_entry(self.file, self.text, &table, index, &pause)]
        } else {
            let opening = Splice::insert(self.file, entry.start, format!("sequence{{ {pause}, "));
            vec![opening, Splice::insert(self.file, entry.range().end, " }".into())]
        })
    }

    fn add_keyframe(&self, path: &[PathStep], at: f64, value: &Literal) -> Option<Vec<Splice>> {
        let (file, table) = self.table_at(path)?;
        let times = self.leading_numbers(path)?;
        let index = times.iter().position(|time| time.is_some_and(|time| time > at)).unwrap_or(times.len());
        let text = self.files.text(file);
        let key = format!("{{{at}, {}}}", value.to_luau(quote_for(text, table.open.start..table.close.end())));
        Some(vec![insert_entry(file, text, &table, index, &key)])
    }
}

/// The file and the first byte of each constant's literal that the call at the top of `stack` takes a value from.
pub fn constants_used(files: &Files<'_>, stack: &[CallSite]) -> Vec<(usize, usize)> {
    Follower::new(files, stack).constants_used()
}

/// Whether the change from `old` to `new` may have changed the value of an entry: its own text, or a line that has
/// one of the names that it is computed from.
pub fn is_affected(old: &Source, new: &Source, call: CallId, entry: &[PathStep]) -> bool {
    let [before, after] = [old, new].map(|source| {
        let field = field_at(&source.text, source.offset_of(call)?, entry)?;
        Some(field.value.iter().map(|token| (token.kind, token.unquoted())).collect::<Vec<_>>())
    });
    if new.offset_of(call).is_none() || before != after {
        return true;
    }
    let names: HashSet<&str> =
        before.into_iter().flatten().filter(|word| word.0 == TokenKind::Name).map(|word| word.1).collect();
    let kept: HashSet<&str> = new.text.lines().collect();
    let changed = old.text.lines().filter(|line| !kept.contains(line));
    changed.flat_map(|line| Tokens::new(line, 0)).any(|token| names.contains(token.text))
}
