//! The ways in which a change can be written when its entry is not a plain literal.
//!
//! To make `BEAT * 2` half as long again, write `BEAT * 3`, which changes this call alone, or change `BEAT` itself.

use super::add_key::add_key;
use super::change::{Change, Goal, Relation, TOLERANCE, Unit, shortest};
use super::follow::{At, Follower, Omitted, Traced};
use super::literal::{Literal, quote_for};
use super::program::NodeKind;
use super::splice::Splice;
use crate::script::syntax::table::{PathStep, Table};

/// One way to write a change.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// The constant that it changes. With none, it changes what is written at one call on the stack.
    pub name: Option<String>,
    /// The index of that call, counted outwards.
    pub frame: usize,
    pub splices: Vec<Splice>,
}

/// A route for one number, with what ranks it among those that change no constant.
struct Candidate {
    route: Route,
    /// Whether it changes a literal, and leaves the expression's form as it is.
    is_literal: bool,
}

pub struct Router<'r> {
    pub follower: &'r Follower<'r>,
    pub change: &'r Change,
}

impl Router<'_> {
    /// Every route to a value. One that changes no constant comes first.
    pub fn routes(&self, traced: &Traced) -> Vec<Route> {
        let mut routes = match self.change.goals() {
            Some(goals) if self.is_pair(traced) => self.pair_routes(traced, goals),
            Some(_)
                if self.change.value.as_number().is_none()
                    && matches!(self.change.relation, Relation::Offset { .. }) =>
            {
                self.vector_routes(traced)
            }
            Some([x, y]) if x == y || self.change.value.as_number().is_some() => self.number_routes(traced, x),
            _ => self.literal_routes(traced),
        };
        routes.sort_by_key(|route| route.name.is_some());
        routes
    }

    fn is_pair(&self, traced: &Traced) -> bool {
        traced.omitted.is_none()
            && self.follower.entry(traced, &PathStep::Index(2)).is_some_and(|y| y.omitted.is_none())
    }

    fn replace(&self, at: At, literal: &Literal) -> Splice {
        let range = self.follower.range(at);
        let is_same = matches!(self.follower.kind(at), NodeKind::Literal(old) if old == literal);
        let quote = quote_for(self.follower.files.text(at.file), range.clone());
        let text = if is_same { self.follower.text(at).to_owned() } else { literal.to_luau(quote) };
        // Two minus signs would begin a comment.
        let gap = if text.starts_with('-') && self.follower.files.text(at.file)[..range.start].ends_with('-') {
            " "
        } else {
            ""
        };
        Splice::new(at.file, range, format!("{gap}{text}"))
    }

    fn here(&self, at: At, splice: Splice) -> Route {
        Route { name: None, frame: at.frame, splices: vec![splice] }
    }

    /// Writes `literal` in place of a name, or as the argument that was left out.
    fn in_place_of(&self, traced: &Traced, literal: &Literal) -> Option<Route> {
        let Some(Omitted { holder, step, name }) = &traced.omitted else {
            return (!traced.is_entry).then(|| self.here(traced.own, self.replace(traced.own, literal)));
        };
        let text = self.follower.files.text(holder.file);
        let range = self.follower.range(*holder);
        let value = literal.to_luau(quote_for(text, range.clone()));
        let splice = match (self.follower.kind(*holder), step) {
            (NodeKind::Table(_), PathStep::Key(key)) => {
                add_key(holder.file, text, &Table::at(text, range.start)?, key, &value)
            }
            (NodeKind::Call(call), PathStep::Index(index)) if *index == call.arguments.len() + 1 => {
                let close = call.close?;
                let last = call.arguments.last().map(|&node| self.follower.range(At { node, ..*holder }).end);
                match last.filter(|_| !text[..close].trim_end().ends_with('(')) {
                    Some(end) => Splice::insert(holder.file, end, format!(", {value}")),
                    None => Splice::insert(holder.file, close, value),
                }
            }
            _ => return None,
        };
        Some(Route { name: name.clone(), ..self.here(*holder, splice) })
    }

    fn literal_routes(&self, traced: &Traced) -> Vec<Route> {
        let value = match (self.follower.number(traced), self.change.goals()) {
            (Some(old), Some(goals)) => Literal::List(goals.map(|goal| self.change.literal(goal.of(old))).into()),
            _ => self.change.value.clone(),
        };
        let is_literal = matches!(self.follower.kind(traced.value), NodeKind::Literal(_));
        let direct = is_literal.then(|| Route {
            name: traced.name.clone(),
            ..self.here(traced.value, self.replace(traced.value, &value))
        });
        let is_replaceable = is_literal && traced.name.is_some() || traced.omitted.is_some();
        direct.into_iter().chain(is_replaceable.then(|| self.in_place_of(traced, &value)).flatten()).collect()
    }

    /// For a point that is no plain pair, such as `a.at + vec(1, 0)` or `rel(0.5, 0.2)`.
    fn vector_routes(&self, traced: &Traced) -> Vec<Route> {
        let Some(goals) = self.change.goals() else { return Vec::new() };
        let is_vector = match self.follower.kind(traced.value) {
            NodeKind::Arithmetic('+', _, right)
                if let right = self.follower.within(traced, *right)
                    && self.is_pair(&right) =>
            {
                return self.pair_routes(&right, goals);
            }
            NodeKind::Arithmetic(..) => true,
            NodeKind::Field(_, PathStep::Key(key)) => ["at", "center"].contains(&key.as_str()),
            NodeKind::Call(call) => {
                let callee = self.follower.text(At { node: call.callee, ..traced.value });
                callee == "rel" || callee.ends_with(":point") || callee.ends_with(":project")
            }
            _ => false,
        };
        self.plus_vector(traced, goals).filter(|_| is_vector).into_iter().collect()
    }

    fn plus_vector(&self, traced: &Traced, goals: [Goal; 2]) -> Option<Route> {
        let [x, y] = goals.map(|goal| shortest(goal.of(0.0), self.change.tolerance) + 0.0);
        (!traced.is_entry).then(|| self.append(traced.own, '+', format!("vec({x}, {y})")))
    }

    fn pair_routes(&self, traced: &Traced, goals: [Goal; 2]) -> Vec<Route> {
        let entries = [1, 2].map(|index| self.follower.entry(traced, &PathStep::Index(index)));
        let [Some(x), Some(y)] = &entries else { return Vec::new() };
        let moved = [x, y].into_iter().zip(goals).filter(|(_, goal)| !goal.changes_nothing());
        let of_each: Vec<Vec<Route>> = moved.map(|(entry, goal)| self.number_routes(entry, goal)).collect();
        let joined = |name: Option<&String>| {
            let mut joined = Route { name: name.cloned(), frame: traced.own.frame, splices: Vec::new() };
            for routes in &of_each {
                let find = |name| routes.iter().find(|route| route.name.as_ref() == name);
                let route = find(name).or_else(|| find(None).filter(|_| traced.name.is_none()))?;
                joined.frame = joined.frame.max(route.frame);
                // Both coordinates may come from one number, which cannot become two.
                for splice in &route.splices {
                    match joined.splices.iter().find(|other| (other.file, &other.range) == (splice.file, &splice.range))
                    {
                        Some(other) if other != splice => return None,
                        Some(_) => {}
                        None => joined.splices.push(splice.clone()),
                    }
                }
            }
            Some(joined)
        };
        let own = if traced.name.is_none() {
            joined(None)
        } else if matches!(
            (self.follower.kind(traced.value), self.change.relation),
            (NodeKind::Call(_), Relation::Offset { .. })
        ) {
            // A named `vec` keeps its name.
            self.plus_vector(traced, goals)
        } else {
            let number = |entry, goal: Goal| Some(self.change.literal(goal.of(self.follower.number(entry)?)));
            let whole = number(x, goals[0]).zip(number(y, goals[1]));
            let third = self.follower.entry(traced, &PathStep::Index(3)).filter(|z| z.omitted.is_none());
            whole.and_then(|(x, y)| match self.follower.kind(traced.value) {
                _ if let Some(z) = &third => {
                    self.in_place_of(traced, &Literal::List(vec![x, y, Literal::Number(self.follower.number(z)?)]))
                }
                NodeKind::Table(_) => self.in_place_of(traced, &Literal::List(vec![x, y])),
                _ => self.in_place_of(traced, &Literal::Vector(Box::new([x, y]))),
            })
        };
        let mut routes = Vec::from_iter(own);
        for name in of_each.iter().flatten().filter_map(|route| route.name.as_ref()) {
            if routes.iter().all(|route| route.name.as_ref() != Some(name)) {
                routes.extend(joined(Some(name)));
            }
        }
        routes
    }

    fn number_routes(&self, traced: &Traced, goal: Goal) -> Vec<Route> {
        let mut found = Vec::new();
        let is_exact =
            self.change.relation == Relation::Same && matches!(self.follower.kind(traced.value), NodeKind::Literal(_));
        self.solve(traced, goal, if is_exact { 0.0 } else { self.change.tolerance }, true, &mut found);
        // A literal that the value has twice, as in `BEAT + BEAT`, was solved for as if it had it once.
        let mut literals = Vec::new();
        self.follower.each_literal(traced, &mut |literal| {
            literals.push((literal.value.file, self.follower.range(literal.value)))
        });
        let count = |splice: &Splice| {
            literals.iter().filter(|(file, range)| (*file, range) == (splice.file, &splice.range)).count()
        };
        found.retain(|candidate| count(&candidate.route.splices[0]) < 2);

        let (named, own): (Vec<Candidate>, Vec<Candidate>) =
            found.into_iter().partition(|found| found.route.name.is_some());
        let best = own.into_iter().max_by_key(|candidate| (candidate.route.frame, candidate.is_literal));
        let mut routes: Vec<Route> = best.into_iter().map(|best| self.with_one_sign(best.route)).collect();
        // Of a constant's several numbers, as in `local BEAT = 60 / 120`, the last is changed.
        for Candidate { route, .. } in named {
            routes.retain(|earlier| earlier.name != route.name);
            routes.push(route);
        }
        routes
    }

    /// Turns `a - -1` into `a + 1`, and `a + -1` into `a - 1`.
    fn with_one_sign(&self, mut route: Route) -> Route {
        let splice = &mut route.splices[0];
        let text = self.follower.files.text(splice.file);
        let before = text[..splice.range.start].trim_end_matches(' ');
        let nodes = &self.follower.files.program(splice.file).nodes;
        let operator = nodes.iter().find_map(|node| match node.kind {
            NodeKind::Arithmetic(operator @ ('+' | '-'), _, right) if nodes[right].range == splice.range => {
                Some(operator)
            }
            _ => None,
        });
        if let Some((operator, size)) =
            operator.filter(|operator| before.ends_with(*operator)).zip(splice.text.trim_start().strip_prefix('-'))
        {
            splice.text =
                format!("{}{}{size}", if operator == '+' { '-' } else { '+' }, &text[before.len()..splice.range.start]);
            splice.range.start = before.len() - 1;
        }
        route
    }

    /// Adds each way to give a value its goal. `is_whole` says that it is an entry or an argument, and no operand.
    fn solve(&self, traced: &Traced, goal: Goal, tolerance: f64, is_whole: bool, found: &mut Vec<Candidate>) {
        let follower = self.follower;
        let known = follower.number(traced);
        let kind = follower.kind(traced.value);
        if is_whole && (traced.name.is_some() || !matches!(kind, NodeKind::Literal(_))) {
            found.extend(self.rewritten(traced, goal, known).map(|route| Candidate { route, is_literal: false }));
        }
        let mut operand = |node, goal: Option<Goal>, tolerance| {
            let inner = follower.within(traced, node);
            let is_argument = inner.own.frame != traced.own.frame || inner.omitted.is_some();
            follower.deeper(|| goal.map(|goal| self.solve(&inner, goal, tolerance, is_argument, found)));
        };
        match *kind {
            NodeKind::Literal(Literal::Number(old)) if goal.of(old).is_finite() => {
                let splice = self.replace(traced.value, &Literal::Number(shortest(goal.of(old), tolerance)));
                let route = Route { name: traced.name.clone(), ..self.here(traced.value, splice) };
                found.push(Candidate { route, is_literal: true });
            }
            NodeKind::Negation(inner) => {
                operand(inner, goal_of_operand('*', goal, known, None, Some(-1.0), false), tolerance)
            }
            NodeKind::Arithmetic(operator, left, right) => {
                let sides = [left, right].map(|node| follower.within(traced, node));
                let values = sides.each_ref().map(|side| follower.number(side));
                for (side, node) in [left, right].into_iter().enumerate() {
                    let other = &sides[1 - side];
                    // Moving `WIDTH / 2` a little should not make it `WIDTH / 1.93`.
                    let is_factor =
                        matches!(operator, '*' | '/') && follower.predefined_name(other.value) != Some("DEG");
                    let is_literal =
                        sides[side].name.is_none() && matches!(follower.kind(sides[side].value), NodeKind::Literal(_));
                    if is_factor && is_literal && matches!(self.change.relation, Relation::Offset { .. }) {
                        continue;
                    }
                    let goal_here = goal_of_operand(operator, goal, known, values[side], values[1 - side], side == 1);
                    let slope = match (operator, values[1 - side], goal_here) {
                        ('+' | '-', ..) => 1.0,
                        ('*', Some(other), _) => other.abs(),
                        ('/', Some(other), Some(Goal::To { value, .. })) if side == 1 => other.abs() / (value * value),
                        ('/', Some(other), _) if side == 0 => other.abs().recip(),
                        _ => 1.0,
                    };
                    operand(node, goal_here, tolerance / slope);
                }
            }
            _ => {}
        }
    }

    /// The route that changes the expression as a whole: `LEFT + 0.5`, `BEAT * 1.5`, or a plain number.
    fn rewritten(&self, traced: &Traced, goal: Goal, known: Option<f64>) -> Option<Route> {
        let unit = self.change.unit;
        let whole = |number: f64| self.in_place_of(traced, &self.change.literal(number));
        let mut has_name = traced.name.is_some();
        self.follower.each_literal(traced, &mut |literal| has_name |= literal.name.is_some());
        match (goal, known) {
            (_, Some(old)) if traced.omitted.is_some() || !has_name => whole(goal.of(old)),
            (Goal::To { value, .. }, None) if traced.omitted.is_some() => whole(value),
            _ if traced.omitted.is_some() || traced.is_entry => None,
            (Goal::To { value, .. }, Some(old)) => match value / old {
                1.0 => Some(self.here(
                    traced.own,
                    Splice::insert(traced.own.file, self.follower.range(traced.own).end, String::new()),
                )),
                ratio
                    if unit == Unit::Seconds
                        && ratio > 0.0
                        && ((ratio * 4.0).round() / 4.0 * old - value).abs() < TOLERANCE =>
                {
                    Some(self.append(traced.own, '*', ((ratio * 4.0).round() / 4.0).to_string()))
                }
                _ => whole(value),
            },
            (Goal::To { .. }, None) => None,
            (Goal::Add(by), _) => Some(self.append(
                traced.own,
                if by < 0.0 { '-' } else { '+' },
                self.change.literal(by.abs()).to_luau('"'),
            )),
            (Goal::Times(by), _) => Some(self.append(traced.own, '*', shortest(by, TOLERANCE).to_string())),
        }
    }

    /// Writes an operator and an operand after an expression, in parentheses if that needs them.
    fn append(&self, at: At, operator: char, operand: String) -> Route {
        let binds = match self.follower.kind(at) {
            NodeKind::Arithmetic(inner, ..) => operator != '*' || matches!(inner, '*' | '/'),
            NodeKind::Or(..) => false,
            NodeKind::Other => self.follower.text(at).ends_with(']') && !self.follower.text(at).contains(' '),
            _ => true,
        };
        let range = self.follower.range(at);
        let splice = if binds {
            Splice::insert(at.file, range.end, format!(" {operator} {operand}"))
        } else {
            Splice::new(at.file, range, format!("({}) {operator} {operand}", self.follower.text(at)))
        };
        self.here(at, splice)
    }
}

/// What one operand must become for the result to reach its goal. The three values are given as far as they are known.
fn goal_of_operand(
    operator: char,
    goal: Goal,
    result: Option<f64>,
    own: Option<f64>,
    other: Option<f64>,
    is_right: bool,
) -> Option<Goal> {
    // The operand on one side that gives `result`, with `other` on the other side.
    let solve = |result: f64, other: f64, is_right: bool| {
        let operand = match (operator, is_right) {
            ('+', _) => result - other,
            ('-', false) => result + other,
            ('-', true) => other - result,
            ('*', _) => result / other,
            (_, false) => result * other,
            (_, true) => other / result,
        };
        operand.is_finite().then_some(operand)
    };
    let was = result.or(if let Goal::To { was, .. } = goal { was } else { None });
    let other = other.or_else(|| solve(was?, own?, !is_right));
    let sign = if is_right && operator == '-' { -1.0 } else { 1.0 };
    match (goal, operator) {
        (Goal::Add(by), '+' | '-') => Some(Goal::Add(by * sign)),
        (Goal::Add(by), '*') => Some(by / other?).filter(|by| by.is_finite()).map(Goal::Add),
        (Goal::Add(by), '/') if !is_right => Some(Goal::Add(by * other?)),
        (Goal::Times(by), '*' | '/') => Some(Goal::Times(if is_right && operator == '/' { by.recip() } else { by })),
        _ => {
            let value = solve(if let Goal::To { value, .. } = goal { value } else { goal.of(was?) }, other?, is_right)?;
            Some(Goal::To { value, was: own.or_else(|| solve(was?, other?, is_right)) })
        }
    }
}
