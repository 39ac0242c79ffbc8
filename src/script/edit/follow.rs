//! Follows a value back to where it is written: through constants, table fields, modules and helpers' arguments.
//!
//! Take `scale{ obj, duration = seconds }` in a helper that was called as `lib.pop(badge, BEAT)`. The call stack says
//! which call gave `seconds`, so the value is traced to the argument `BEAT`, and from there to `local BEAT = 0.5`.

use std::cell::Cell;
use std::ops::Range;

use super::files::{CallSite, Files};
use super::literal::Literal;
use super::program::{Call, Definition, NodeId, NodeKind};
use crate::script::catalog::CONSTANTS;
use crate::script::syntax::table::PathStep;

/// One search visits at most this many expressions, so that definitions in a cycle or a huge formula end it.
const MOST_STEPS: u32 = 2000;
const DEEPEST: u32 = 48;

/// An expression, as one call on the stack saw it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct At {
    pub file: usize,
    pub node: NodeId,
    /// The index of that call, counted outwards.
    pub frame: usize,
}

/// Where a value was traced to.
#[derive(Clone)]
pub struct Traced {
    pub value: At,
    /// The constant that `value` is written in, if the way led through one.
    pub name: Option<String>,
    /// The last expression on the way that no constant shares with other lines.
    pub own: At,
    /// Whether `own` stands for a whole table, of which `value` is only an entry.
    pub is_entry: bool,
    /// An argument or a key that the caller left out, so that `value` is a default.
    pub omitted: Option<Omitted>,
}

#[derive(Clone)]
pub struct Omitted {
    /// A call, or a table.
    pub holder: At,
    pub step: PathStep,
    /// The constant that the table is, if it is one.
    pub name: Option<String>,
}

pub struct Follower<'f> {
    pub files: &'f Files<'f>,
    /// The call whose entries are followed, and then its callers.
    pub stack: &'f [CallSite],
    steps: Cell<u32>,
    depth: Cell<u32>,
}

impl<'f> Follower<'f> {
    pub fn new(files: &'f Files<'f>, stack: &'f [CallSite]) -> Self {
        Self { files, stack, steps: Cell::new(0), depth: Cell::new(0) }
    }

    pub fn kind(&self, at: At) -> &'f NodeKind {
        &self.files.program(at.file).nodes[at.node].kind
    }

    pub fn range(&self, at: At) -> Range<usize> {
        self.files.program(at.file).nodes[at.node].range.clone()
    }

    pub fn text(&self, at: At) -> &'f str {
        &self.files.text(at.file)[self.range(at)]
    }

    /// Runs `work` one level deeper, unless the search has gone too far.
    pub fn deeper<T>(&self, work: impl FnOnce() -> Option<T>) -> Option<T> {
        self.steps.update(|steps| steps + 1);
        self.depth.update(|depth| depth + 1);
        let result = (self.steps.get() <= MOST_STEPS && self.depth.get() <= DEEPEST).then(work).flatten();
        self.depth.update(|depth| depth - 1);
        result
    }

    /// The call, or the assigned value, at one place on the stack.
    pub fn written(&self, frame: usize) -> Option<At> {
        let CallSite { file, offset } = *self.stack.get(frame)?;
        Some(At { file, node: self.files.program(file).written.get(&offset)?.node, frame })
    }

    pub fn start(&self, at: At) -> Traced {
        self.trace(Traced { value: at, name: None, own: at, is_entry: false, omitted: None })
    }

    /// Traces an operand or an entry of `outer`'s value.
    pub fn within(&self, outer: &Traced, node: NodeId) -> Traced {
        let value = At { node, ..outer.value };
        let own = if outer.name.is_none() { value } else { outer.own };
        self.trace(Traced { value, name: outer.name.clone(), own, is_entry: outer.is_entry, omitted: None })
    }

    fn trace(&self, traced: Traced) -> Traced {
        self.deeper(|| self.follow(&traced)).unwrap_or(traced)
    }

    /// `None` if the value is not a mere reference to another.
    fn follow(&self, from: &Traced) -> Option<Traced> {
        let at = from.value;
        let on = |node| Some(self.trace(Traced { value: At { node, ..at }, ..from.clone() }));
        match self.kind(at) {
            NodeKind::Group(inner) => on(*inner),
            NodeKind::Call(call) => {
                match (self.predefined_name(At { node: call.callee, ..at })?, &call.arguments[..]) {
                    ("color" | "curve", [only]) => on(*only),
                    ("require", [only])
                        if let NodeKind::Literal(Literal::Text(name)) = self.kind(At { node: *only, ..at }) =>
                    {
                        let file = self.files.required(at.file, name)?;
                        let value = At { file, node: self.files.program(file).returned?, frame: self.stack.len() };
                        Some(Traced { name: from.name.clone(), ..self.trace(Traced { value, ..from.clone() }) })
                    }
                    _ => None,
                }
            }
            NodeKind::Name(variable) => {
                let variable = &self.files.program(at.file).variables[*variable];
                match variable.definition {
                    Definition::Value(node) if self.is_from_caller(At { node, ..at }) => on(node),
                    Definition::Value(node) => {
                        let name = Some(variable.name.clone());
                        Some(self.trace(Traced { value: At { node, ..at }, name, ..from.clone() }))
                    }
                    Definition::Parameter { function, index } => self.argument(from, function, index),
                    Definition::Predefined | Definition::Changing => None,
                }
            }
            NodeKind::Field(holder, step) => {
                let holder = self.trace(Traced { value: At { node: *holder, ..at }, ..from.clone() });
                let entry = self.entry(&holder, step)?;
                Some(Traced { is_entry: if entry.own == from.own { from.is_entry } else { entry.is_entry }, ..entry })
            }
            NodeKind::Or(first, second) => {
                let given = self.trace(Traced { value: At { node: *first, ..at }, ..from.clone() });
                if given.omitted.is_none() && !matches!(self.kind(given.value), NodeKind::Nil) {
                    return Some(given);
                }
                let name = Some(format!("the default of {}", self.text(At { node: *first, ..at })));
                let default = self.trace(Traced { value: At { node: *second, ..at }, name, ..from.clone() });
                Some(Traced { omitted: given.omitted, ..default })
            }
            _ => None,
        }
    }

    /// Whether a local only passes on a parameter, as `local seconds = keys.seconds or 1` does. It is then no constant.
    fn is_from_caller(&self, at: At) -> bool {
        match self.kind(at) {
            NodeKind::Or(inner, _) | NodeKind::Field(inner, _) => self.is_from_caller(At { node: *inner, ..at }),
            NodeKind::Name(variable) => match self.files.program(at.file).variables[*variable].definition {
                Definition::Value(node) => node < at.node && self.is_from_caller(At { node, ..at }),
                definition => matches!(definition, Definition::Parameter { .. }),
            },
            _ => false,
        }
    }

    /// What the nearest caller of `function` gave for its parameter at `index`.
    fn argument(&self, from: &Traced, function: NodeId, index: usize) -> Option<Traced> {
        let (holder, call) = (from.value.frame + 1..self.stack.len()).find_map(|frame| {
            let caller = self.written(frame)?;
            let NodeKind::Call(call) = self.kind(caller) else { return None };
            let callee = self.start(At { node: call.callee, ..caller }).value;
            ((callee.file, callee.node) == (from.value.file, function)).then_some((caller, call))
        })?;
        Some(match call.arguments.get(index) {
            Some(&node) => self.start(At { node, ..holder }),
            None => Traced {
                omitted: Some(Omitted { holder, step: PathStep::Index(index + 1), name: None }),
                ..from.clone()
            },
        })
    }

    /// An entry of a table, or a coordinate of `vec(…)`.
    pub fn entry(&self, holder: &Traced, step: &PathStep) -> Option<Traced> {
        let node = match self.kind(holder.value) {
            NodeKind::Table(entries) => match entries.iter().rfind(|entry| entry.0 == *step) {
                Some(entry) => entry.1,
                None => {
                    let omitted = Omitted { holder: holder.value, step: step.clone(), name: holder.name.clone() };
                    return Some(Traced { omitted: Some(omitted), ..holder.clone() });
                }
            },
            NodeKind::Call(call) if self.is_call_of(holder.value, call, "vec") => match step {
                PathStep::Index(index) => *call.arguments.get(index.checked_sub(1)?)?,
                PathStep::Key(axis) => *call.arguments.get("xyz".find(axis.as_str())?)?,
            },
            _ => return None,
        };
        let name = holder.name.as_ref().map(|name| match step {
            PathStep::Key(key) => format!("{name}.{key}"),
            PathStep::Index(_) => name.clone(),
        });
        Some(self.within(&Traced { is_entry: name.is_some(), name, ..holder.clone() }, node))
    }

    pub fn is_call_of(&self, at: At, call: &Call, name: &str) -> bool {
        self.predefined_name(At { node: call.callee, ..at }) == Some(name)
    }

    /// The name of a global that the file does not define.
    pub fn predefined_name(&self, at: At) -> Option<&'f str> {
        let NodeKind::Name(variable) = self.kind(at) else { return None };
        let variable = &self.files.program(at.file).variables[*variable];
        matches!(variable.definition, Definition::Predefined).then_some(&variable.name)
    }

    /// Its value, if that follows from the text alone.
    pub fn number(&self, traced: &Traced) -> Option<f64> {
        let operand = |node: &NodeId| self.number(&self.within(traced, *node));
        self.deeper(|| match self.kind(traced.value) {
            NodeKind::Literal(Literal::Number(number)) => Some(*number),
            NodeKind::Negation(inner) => Some(-operand(inner)?),
            NodeKind::Arithmetic('+', left, right) => Some(operand(left)? + operand(right)?),
            NodeKind::Arithmetic('-', left, right) => Some(operand(left)? - operand(right)?),
            NodeKind::Arithmetic('*', left, right) => Some(operand(left)? * operand(right)?),
            NodeKind::Arithmetic(_, left, right) => Some(operand(left)? / operand(right)?),
            NodeKind::Field(..) if self.text(traced.value) == "math.pi" => Some(std::f64::consts::PI),
            _ => {
                CONSTANTS.iter().find(|known| Some(known.0) == self.predefined_name(traced.value)).map(|known| known.1)
            }
        })
    }

    /// Calls `visit` with each literal that a value is made of.
    pub fn each_literal(&self, traced: &Traced, visit: &mut dyn FnMut(&Traced)) {
        let inner: Vec<NodeId> = match self.kind(traced.value) {
            NodeKind::Literal(_) => return visit(traced),
            NodeKind::Negation(inner) => vec![*inner],
            NodeKind::Arithmetic(_, left, right) => vec![*left, *right],
            NodeKind::Table(entries) => entries.iter().map(|entry| entry.1).collect(),
            NodeKind::Call(call) if self.is_call_of(traced.value, call, "vec") => call.arguments.clone(),
            _ => Vec::new(),
        };
        for node in inner {
            let visited = self.deeper(|| {
                self.each_literal(&self.within(traced, node), visit);
                Some(())
            });
            if visited.is_none() {
                break;
            }
        }
    }

    /// The bytes of every constant's literal that the innermost call takes a value from, with their files.
    pub fn constants_used(&self) -> Vec<(usize, usize)> {
        let Some(at) = self.written(0) else { return Vec::new() };
        let arguments = match self.kind(at) {
            NodeKind::Call(call) => call.arguments.clone(),
            _ => vec![at.node],
        };
        let mut used = Vec::new();
        for node in arguments {
            self.each_literal(&self.start(At { node, ..at }), &mut |literal| {
                used.extend(literal.name.is_some().then(|| (literal.value.file, self.range(literal.value).start)));
            });
        }
        used
    }
}
