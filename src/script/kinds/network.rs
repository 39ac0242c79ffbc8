//! A graph: a group of labelled circles, and then the arrows that keep to their rims.

use std::sync::Arc;

use glam::DVec2;
use mlua::{IntoLua, Value};
use rustc_hash::FxHashMap;

use super::ends::LOOP_SIDE;
use super::{arrow, ellipse, group, label};
use crate::diagnostic::Diagnostic;
use crate::scene::build::{Recorder, assign};
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, chosen, key, names};
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::object;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::{convert, read};
use crate::shape::network::{Layout, detour, free_side, lay_out};

const MOST_NODES: usize = 1000;
const MOST_EDGES: usize = 10_000;
/// The most room between neighbours, across and upwards, unless a size is given.
const USUAL_SPACING: DVec2 = DVec2::new(2.6, 1.9);
const USUAL_SIZE: DVec2 = DVec2::new(12.0, 6.6);
const USUAL_RADIUS: f64 = 0.4;
const LAYOUTS: [(&str, Layout); 4] =
    [("force", Layout::Force), ("circle", Layout::Circle), ("tree", Layout::Tree), ("layers", Layout::Layers)];

const NODES: Key = key("nodes", ValueType::Other("{ string | number }"), "", "a list of the nodes' names")
    .or("those that the edges name");
const EDGES: Key = key(
    "edges",
    ValueType::Other("{ { any } }"),
    "{}",
    "a list of edges, each `{a, b}` or `{a, b, label}`, where `a` and `b` are names of nodes",
);
const LAYOUT: Key = key(
    "layout",
    ValueType::Other("\"force\" | \"circle\" | \"tree\" | \"layers\" | { [any]: Point }"),
    "\"force\"",
    "how the nodes are arranged, or a table from each node's name to its point",
);
const DIRECTED: Key = key("directed", ValueType::Flag, "false", "whether the edges have arrowheads");
const SIZE: Key =
    key("size", ValueType::Pair, "", "the width and height of the box that the nodes' centres fit in, in units")
        .or("a size that suits the layout, up to `{12, 6.6}`");
const RADIUS: Key = key("radius", ValueType::Positive, "", "the radius of each node's circle, in units")
    .or("large enough for the longest name");
const LABELS: Key = key("labels", ValueType::Flag, "true", "whether the nodes show their names");

pub const NETWORK: Function = Function {
    name: "network",
    help: "A graph of nodes, and of edges that follow them. `:node(name)` and `:edge(a, b)` give its parts. \
           A layout is the same at every load.",
    example: &[r#"add(network{ edges = { {"a", "b"}, {"a", "c"} }, layout = "tree" })"#],
    body: Body::Kind { signature: object(&[NODES, EDGES, LAYOUT, DIRECTED, SIZE, RADIUS, LABELS]), make: network },
};

#[derive(Default)]
struct Graph {
    /// As the script gave them, and in words.
    nodes: Vec<(Value, Arc<str>)>,
    indices: FxHashMap<Arc<str>, usize>,
    edges: Vec<[usize; 2]>,
    labels: Vec<Value>,
}

impl Graph {
    fn add_node(&mut self, value: &Value) -> Outcome<usize> {
        let name = convert::text("the name of a node", value)?;
        if self.nodes.len() == MOST_NODES {
            return Err(Fault::new(format!("there are more nodes than the limit of {MOST_NODES}")));
        }
        if self.indices.insert(name.clone(), self.nodes.len()).is_some() {
            return Err(Fault::new(format!("two nodes are called `{name}`")));
        }
        self.nodes.push((value.clone(), name));
        Ok(self.nodes.len() - 1)
    }

    fn read(call: &Call<'_>) -> Outcome<Self> {
        let mut graph = Self::default();
        call.optional(&NODES, |nodes| {
            convert::list(NODES.name, "a list of names", nodes)?
                .iter()
                .try_for_each(|node| graph.add_node(node).map(drop))
        })?;
        call.read(&EDGES, |edges| {
            for edge in convert::list(EDGES.name, "a list of edges", edges)? {
                let entries = convert::list("each edge", "{a, b} or {a, b, label}", &edge)?;
                let ([a, b] | [a, b, _]) = &entries[..] else {
                    return Err(convert::mismatch("each edge", "{a, b} or {a, b, label}", &edge));
                };
                let mut index_of = |end: &Value| match convert::text("the end of an edge", end)? {
                    name if let Some(&index) = graph.indices.get(&name) => Ok(index),
                    name if call.has(&NODES) => {
                        Err(Diagnostic::unknown("node", &name, graph.nodes.iter().map(|node| &*node.1)).into())
                    }
                    _ => graph.add_node(end),
                };
                let ends = [index_of(a)?, index_of(b)?];
                graph.edges.push(ends);
                graph.labels.push(convert::argument(&entries, 2).clone());
                if graph.edges.len() > MOST_EDGES {
                    return Err(Fault::new(format!("there are more edges than the limit of {MOST_EDGES}")));
                }
            }
            Ok(())
        })?;
        if graph.nodes.is_empty() { Err(Fault::new("`network` needs at least one node or edge")) } else { Ok(graph) }
    }

    /// Where the nodes go, and the least room that the layout leaves between neighbours.
    fn places(&self, call: &Call<'_>, layout: &Value) -> Outcome<(Vec<DVec2>, f64)> {
        if let Some(points) = layout.as_table() {
            call.refuse(&SIZE, true, "when `layout` gives the points")?;
            let point = |(key, name): &(Value, Arc<str>)| {
                convert::point(&format!("the point of `{name}`"), &points.raw_get(key)?)
            };
            return Ok((self.nodes.iter().map(point).collect::<Outcome<_>>()?, f64::INFINITY));
        }
        let layout = chosen(
            &LAYOUTS,
            read::typed(call.context, LAYOUT.name, ValueType::Choice(|| names(&LAYOUTS)), layout)?.text(),
        );
        let places = lay_out(self.nodes.len(), &self.edges, layout);
        let (low, high) =
            places.iter().fold((DVec2::MAX, DVec2::MIN), |(low, high), &place| (low.min(place), high.max(place)));
        let extent = (high - low).max(DVec2::splat(1e-9));
        let size = call.maybe(&SIZE, |size| size.pair().abs())?;
        let scale = size.map_or((USUAL_SIZE / extent).min(USUAL_SPACING), |size| size / extent);
        let scale =
            if matches!(layout, Layout::Force | Layout::Circle) { DVec2::splat(scale.min_element()) } else { scale };
        Ok((places.into_iter().map(|place| (place - low.midpoint(high)) * scale).collect(), scale.min_element()))
    }
}

fn network(call: &Call<'_>) -> Outcome<ObjectId> {
    let (context, lua) = (call.context, call.context.lua);
    let graph = Graph::read(call)?;
    let (places, spacing) = call.read(&LAYOUT, |layout| graph.places(call, layout))?;
    let given = call.maybe(&RADIUS, |radius| radius.number())?;
    // In a crowded graph all is drawn smaller.
    let size = given.unwrap_or(USUAL_RADIUS.min(spacing * 0.3).max(0.02));
    let shrinking = (size / USUAL_RADIUS).min(1.0);
    let names = if call.flag(&LABELS)? { &graph.nodes[..] } else { &[] };
    let labels: Vec<ObjectId> =
        names.iter().map(|node| label::object(context, NODES.name, &node.0, size, &[])).collect::<Outcome<_>>()?;
    let reach = |&label: &ObjectId| context.recorder().sampler().bounds(label).width() / 2.0 + 0.3 * size;
    let radius = given.unwrap_or_else(|| labels.iter().map(reach).fold(size, f64::max));

    let stroke_width = ("stroke_width", Value::Number(4.0 * shrinking.max(0.3)));
    let mut members = Vec::new();
    for (index, ((_, name), &place)) in graph.nodes.iter().zip(&places).enumerate() {
        let look = [
            ("radius", Value::Number(radius)),
            ("fill", "#27324a".into_lua(lua)?),
            ("stroke", "#dfe6f3".into_lua(lua)?),
            stroke_width.clone(),
        ];
        let node = ellipse::CIRCLE.make_member(context, &[], &look)?;
        labels.get(index).into_iter().try_for_each(|&label| label::attach(context, node, label))?;
        assign::assign(&mut context.recorder(), node, Property::At, place.into())?;
        context.recorder().set_tag(node, Some(name.clone()));
        members.push(node);
    }

    let heads = if call.flag(&DIRECTED)? { "end" } else { "none" }.into_lua(lua)?;
    let pair = |[a, b]: [usize; 2]| [a.min(b), a.max(b)];
    let mut counts: FxHashMap<[usize; 2], [f64; 2]> = FxHashMap::default();
    graph.edges.iter().for_each(|&edge| counts.entry(pair(edge)).or_default()[0] += 1.0);
    for (&[a, b], words) in graph.edges.iter().zip(&graph.labels) {
        // Edges between the same two nodes bend apart.
        let [all, earlier] = counts.entry(pair([a, b])).or_default();
        let aside = ((*all - 1.0) / 2.0 - *earlier) * if a < b { 1.2 } else { -1.2 };
        let bend = radius * if a == b { 1.5 + *earlier } else { aside };
        let bend = bend + if a == b { 0.0 } else { detour(&places, [a, b], 1.4 * radius) };
        *earlier += 1.0;
        let ends = [("from", convert::from_object(members[a])), ("to", convert::from_object(members[b]))];
        let look = [
            ("heads", heads.clone()),
            ("bend", Value::Number(bend)),
            ("stroke", "#9aa5b8".into_lua(lua)?),
            stroke_width.clone(),
            ("head_size", Value::Number(0.25 * shrinking)),
        ];
        let edge = arrow::ARROW.make_member(context, &[], &[&ends[..], &look].concat())?;
        if a == b {
            let side = context.recorder().object(edge).spec.property_of(&LOOP_SIDE);
            assign::assign(&mut context.recorder(), edge, side, free_side(&places, &graph.edges, a).into())?;
        }
        if !words.is_nil() {
            let label = label::object(
                context,
                "the label of an edge",
                words,
                0.34 * shrinking,
                &[("halo", Value::Boolean(true))],
            );
            label::attach(context, edge, label.map_err(|fault| fault.at_key(EDGES.name))?)?;
        }
        members.push(edge);
    }
    group::compose(call, members, None)
}

fn members_of(recorder: &Recorder, network: ObjectId) -> Outcome<impl Iterator<Item = ObjectId> + Clone> {
    let object = Some(recorder.object(network)).filter(|object| object.maker == NETWORK.name);
    Ok(object.ok_or_else(|| Fault::new("only a `network` has nodes and edges"))?.family().members.iter().copied())
}

pub fn node(recorder: &Recorder, network: ObjectId, name: &str) -> Outcome<ObjectId> {
    let mut named = members_of(recorder, network)?.filter_map(|id| Some((recorder.object(id).tag.as_deref()?, id)));
    let names = named.clone().map(|node| node.0);
    named.find(|node| node.0 == name).map(|node| node.1).ok_or_else(|| Diagnostic::unknown("node", name, names).into())
}

/// An edge that has no heads is found from either end.
pub fn edge(recorder: &Recorder, network: ObjectId, names: [&str; 2]) -> Outcome<ObjectId> {
    let [a, b] = [node(recorder, network, names[0])?, node(recorder, network, names[1])?];
    let edges = members_of(recorder, network)?;
    let joins = |edge: &ObjectId, ends: [ObjectId; 2]| recorder.object(*edge).spec.attachments().eq(ends);
    let back = || edges.clone().find(|edge| joins(edge, [b, a]) && !recorder.object(*edge).geometry.art.is_arrow());
    let found = edges.clone().find(|edge| joins(edge, [a, b])).or_else(back);
    found.ok_or_else(|| Fault::new(format!("there is no edge from `{}` to `{}`", names[0], names[1])))
}
