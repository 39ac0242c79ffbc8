//! The methods of objects, such as `obj:part("x")`.

use glam::{DVec2, DVec3};
use mlua::{MultiValue, Value};

use crate::scene::build::{assign, copy, parts};
use crate::scene::kind::{Plot, Role};
use crate::scene::property::{Flag, Property};
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::kinds::{network, surface, text};
use crate::script::runtime::call::Call;
use crate::script::runtime::convert::argument;
use crate::script::runtime::host::Context;
use crate::script::runtime::properties::{DATA, ID, NAME, STYLE};
use crate::script::runtime::signature::Signature;
use crate::script::runtime::{convert, live, properties};
use crate::shape::{Piece, Slot};

pub struct Method {
    pub name: &'static str,
    /// Its Luau type, after `self`.
    pub signature: &'static str,
    pub help: &'static str,
    /// The lines of a whole scene that calls it.
    pub example: &'static [&'static str],
    pub run: fn(Context<'_>, ObjectId, &[Value]) -> Outcome<MultiValue>,
}

pub const METHODS: [Method; 14] = [
    Method {
        name: "copy",
        signature: "keys: { [string]: any }?): Object",
        help: "A new object that is like this one as it is at the cursor, except for the properties in `keys`.",
        example: &[r#"local first = star{ fill = "gold" }"#, "add(first, first:copy{ at = {2, 0}, opacity = 0.5 })"],
        run: copy,
    },
    Method {
        name: "part",
        signature: "what: string, which: number?): Object",
        help: "The glyphs that show this piece of a text's or formula's source: every occurrence, or only number \
               `which`. In an SVG or a group, the part that has this id.",
        example: &[r#"local sum = tex{ "x^2 + y^2" }"#, "add(sum)", r#"play(tween{ sum:part("x^2"), fill = "gold" })"#],
        run: part,
    },
    Method {
        name: "lines",
        signature: "first: number, last: number?): Object",
        help: "The lines from `first` to `last` of a text or a listing, counted from 1, as one part. With no \
               `last`, it is one line.",
        example: &[
            r#"local listing = code{ "let a = 1;\nlet b = 2;", language = "rust" }"#,
            "add(listing)",
            r#"play(highlight{ listing:lines(2), style = "box" })"#,
        ],
        run: lines,
    },
    Method {
        name: "point",
        signature: "x: number | Point, y: number?, z: number?): vector",
        help: "The scene point of `x, y` or `x, y, z` on axes, of a plot at `x`, or of a surface at `x, y`.",
        example: &["local chart = axes{ x = {0, 10}, y = {0, 100} }", "add(chart, dot{ at = chart:point(5, 25) })"],
        run: point,
    },
    Method {
        name: "project",
        signature: "point: Point | Object): vector",
        help: "The scene point at which a `space` shows this point, or the anchor of this member.",
        example: &[
            "local world = space{ cuboid{ size = 2 }, tilt = 1, turn = 0.5 }",
            "add(world, dot{ at = world:project({1, 1, 1}) })",
        ],
        run: project,
    },
    Method {
        name: "slope",
        signature: "x: number): number",
        help: "The slope of a plot at `x`, in the units of its axes.",
        example: &[
            "local graph = plot{ math.sin }",
            r#"add(graph, text{ string.format("%.2f", graph:slope(0)), at = {0, 2} })"#,
        ],
        run: slope,
    },
    Method {
        name: "coordinates",
        signature: "point: Point): vector",
        help: "The `x, y` on these axes of a scene point. It undoes `:point`.",
        example: &["local chart = axes{ x = {0, 10}, y = {0, 100} }", "print(chart:coordinates({0, 0}))"],
        run: coordinates,
    },
    Method {
        name: "along",
        signature: "share: number): (vector, vector)",
        help: "The scene point at this fraction of the length of the object's outline, and the unit direction \
               there.",
        example: &[
            "local ring = circle{ radius = 2 }",
            "local point, direction = ring:along(0.125)",
            "add(ring, arrow{ from = point, to = point + direction })",
        ],
        run: along,
    },
    Method {
        name: "add",
        signature: "...: Objects): Object",
        help: "Makes objects members of this group from the cursor on, where they are. It gives the group.",
        example: &[
            "local pair = group{ square{} }",
            "pair:add(circle{ at = {2, 0} })",
            "play(rotate{ pair, by = PI })",
        ],
        run: add,
    },
    Method {
        name: "cell",
        signature: "row: number, column: number): Object",
        help: "One cell of a table made by `cells`, or of the first matrix in a formula. Rows and columns count \
               from 1.",
        example: &["local grid = cells{ { {1, 2}, {3, 4} } }", "add(grid)", "play(highlight{ grid:cell(2, 1) })"],
        run: |context, id, arguments| {
            cells(context, id, [Some(ordinal("the row", arguments, 0)?), Some(ordinal("the column", arguments, 1)?)])
        },
    },
    Method {
        name: "row",
        signature: "row: number): Object",
        help: "A row of a table made by `cells`, or of the first matrix in a formula, as one part.",
        example: &["local grid = cells{ { {1, 2}, {3, 4} } }", "add(grid, box{ grid:row(1) })"],
        run: |context, id, arguments| cells(context, id, [Some(ordinal("the row", arguments, 0)?), None]),
    },
    Method {
        name: "column",
        signature: "column: number): Object",
        help: "A column of a table made by `cells`, or of the first matrix in a formula, as one part.",
        example: &[
            r"local matrix = tex{ [[\begin{pmatrix} a & b \\ c & d \end{pmatrix}]] }",
            "add(matrix, box{ matrix:column(2) })",
        ],
        run: |context, id, arguments| cells(context, id, [None, Some(ordinal("the column", arguments, 0)?)]),
    },
    Method {
        name: "node",
        signature: "name: string | number): Object",
        help: "The node of a `network` that has this name.",
        example: &[
            r#"local graph = network{ edges = { {"a", "b"}, {"b", "c"} } }"#,
            "add(graph)",
            r#"play(shift{ graph:node("b"), by = {0, 1} })"#,
        ],
        run: node,
    },
    Method {
        name: "edge",
        signature: "a: string | number, b: string | number): Object",
        help: "The edge of a `network` between the nodes that have these names.",
        example: &[
            r#"local graph = network{ edges = { {"a", "b"}, {"b", "c"} } }"#,
            "add(graph)",
            r#"play(tween{ graph:edge("a", "b"), stroke = "gold" })"#,
        ],
        run: edge,
    },
];

fn object(id: ObjectId) -> MultiValue {
    [convert::from_object(id)].into_iter().collect()
}

fn points<const N: usize>(points: [DVec3; N]) -> MultiValue {
    points.into_iter().map(convert::from_vector).collect()
}

fn copy(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<MultiValue> {
    const SIGNATURE: Signature = Signature::of(&[NAME, ID, DATA, STYLE]).open_to("any");
    let call = Call::from_optional(context, "copy", &SIGNATURE, arguments)?;
    let named = call.others.iter().filter_map(|(name, _)| properties::find(context, id, name));
    let overridden: Vec<Property> =
        named.map(|(property, _)| if property.is(Flag::Position) { Property::At } else { property }).collect();
    let stack = context.call_stack();
    let copies = copy::copy(&mut context.model(), id, stack.site, &overridden)?;
    let new = copies[0][1];
    live::copy(context, &copies);
    for [original, copy] in copies {
        let data = context.host.data.borrow().get(&original).and_then(|data| data.as_table().cloned());
        if let Some(data) = data {
            let own = context.lua.create_table_from(data.pairs::<Value, Value>().flatten())?;
            own.set_metatable(data.metatable())?;
            properties::set_data(context, copy, &Value::Table(own))?;
        }
    }
    properties::set_id_and_data(&call, new)?;
    context.recorder().identify(new, &stack);
    let given = properties::given_by(&call, new, |value| Ok(value.clone()))?;
    let name = call.maybe(&NAME, |name| name.text().into())?;
    context.model().set_name(new, name)?;
    assign::assign_all(&mut context.recorder(), new, given)?;
    live::refresh(context)?;
    Ok(object(new))
}

fn part(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<MultiValue> {
    let what = convert::text("the part", argument(arguments, 0))?;
    properties::find_part(context, id, &what, properties::ordinal("the occurrence", arguments, 1)?)
        .map_err(|fault| super::runtime::formulas::check_quotes(context, &what).err().unwrap_or(fault))
        .map(object)
}

fn lines(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<MultiValue> {
    let first = properties::ordinal("the first line", arguments, 0)?
        .ok_or_else(|| Fault::new("`lines` needs the number of a line"))?;
    let last = properties::ordinal("the last line", arguments, 1)?.unwrap_or(first);
    let mut recorder = context.recorder();
    let scene = recorder.sampler();
    let state = scene.state(id);
    let source = state
        .spec
        .own("text")
        .map(|(text, _)| state.get(text))
        .ok_or_else(|| Fault::new("only text and code have `:lines`"))?;
    let bytes_in = |count: usize| source.text().split_inclusive('\n').take(count).map(str::len).sum();
    let art = &scene.geometry(id, &state).art;
    let mut pieces = text::pieces_showing(art, bytes_in(first - 1)..bytes_in(last));
    let numbers_one = |piece: &Piece| matches!(piece.slot, Some(Slot::LineNumber(line)) if (first - 1..last).contains(&(line as usize)));
    pieces.extend((0..art.pieces.len()).filter(|&index| numbers_one(&art.pieces[index])));
    if pieces.is_empty() {
        let count = source.text().lines().count();
        let label = scene.object(id).label();
        return Err(Fault::new(format!("there is nothing on lines {first} to {last}: `{label}` has {count} lines")));
    }
    parts::select(&mut recorder, id, pieces).map(object)
}

fn point(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<MultiValue> {
    if let Some(point) = surface::point(context, id, arguments) {
        return Ok(points([point?]));
    }
    let recorder = context.recorder();
    let scene = recorder.sampler();
    let traits = &scene.object(id).spec.traits;
    if traits.is_plot {
        return Ok(points([scene.point_on(id, convert::number("x", argument(arguments, 0))?)]));
    }
    let chart = scene
        .chart(id)
        .filter(|_| traits.has_chart)
        .ok_or_else(|| Fault::new("only axes, plots and surfaces have `:point`"))?;
    let is_number_line = scene.object(id).spec.keys.len() == 1;
    let units = match arguments {
        [point @ (Value::Table(_) | Value::Vector(_))] => convert::triple("the point", point)?,
        [x] if is_number_line => DVec3::X * convert::number("x", x)?,
        _ => {
            let [x, y] = [("x", 0), ("y", 1)].map(|(name, index)| convert::number(name, argument(arguments, index)));
            let z = convert::optional_argument(arguments, 2).map_or(Ok(chart.floor()), |z| convert::number("z", z));
            DVec3::new(x?, y?, z?)
        }
    };
    let point = Some(chart.to_space(units)).filter(|point| point.is_finite());
    Ok(points([
        scene.space_point(id, point.ok_or_else(|| Fault::new("a log axis has no point at 0 or below").bad_value())?)
    ]))
}

fn project(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<MultiValue> {
    let recorder = context.recorder();
    let (scene, given) = (recorder.sampler(), argument(arguments, 0));
    if !scene.object(id).spec.traits.is_space {
        return Err(Fault::new("only a `space` has `:project`"));
    }
    let point = convert::as_object(given)
        .map_or_else(|| convert::triple("the point", given), |member| Ok(scene.location(member)))?;
    Ok(points([scene.eye(id).project(point).extend(0.0)]))
}

fn coordinates(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<MultiValue> {
    let point = convert::triple("the point", argument(arguments, 0))?;
    let recorder = context.recorder();
    let scene = recorder.sampler();
    let chart = scene
        .chart(id)
        .filter(|_| scene.object(id).spec.traits.has_chart)
        .ok_or_else(|| Fault::new("only axes have `:coordinates`"))?;
    Ok(points([chart.units_of(scene.own_point(id, point))]))
}

fn slope(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<MultiValue> {
    let Plot { graph, chart } =
        context.recorder().sampler().plot(id).ok_or_else(|| Fault::new("only plots have `:slope`"))?;
    let x = convert::number("x", argument(arguments, 0))?;
    // Along a log axis, a scaled unit is longer the larger the value is.
    let stretch =
        DVec2::select(chart.is_log.into(), chart.unscaled(graph.point(x)) * std::f64::consts::LN_10, DVec2::ONE);
    Ok([Value::Number(graph.slope(x) * stretch.y / stretch.x)].into_iter().collect())
}

fn along(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<MultiValue> {
    let share = convert::number("the share", argument(arguments, 0))?;
    let way = context.recorder().course(id);
    let way = way.ok_or_else(|| Fault::new(format!("`{}` has no outline to go along", context.label(id))))?;
    Ok(points(way.at(share).into()))
}

fn add(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<MultiValue> {
    if context.recorder().object(id).role() != Role::Group {
        return Err(Fault::new(format!("only a group has `:add`, and `{}` is none", context.label(id)))
            .hint("write group{ a, b }"));
    }
    let members = convert::flattened(arguments, &|member| convert::object("a member of a group", member))?;
    context.host.hooks.borrow_mut().note_change();
    context.model().add_members(id, &members).map(|()| object(id))
}

fn ordinal(name: &str, arguments: &[Value], index: usize) -> Outcome<usize> {
    properties::ordinal(name, arguments, index)?
        .ok_or_else(|| convert::mismatch(name, "a whole number from 1", &Value::Nil))
}

/// The part for the cells in a row and a column, which count from 1.
fn cells(context: Context<'_>, id: ObjectId, [row, column]: [Option<usize>; 2]) -> Outcome<MultiValue> {
    let mut recorder = context.recorder();
    let scene = recorder.sampler();
    let state = scene.state(id);
    let found = state.spec.kind.find_cells(
        &scene.geometry(id, &state).art,
        row.map(|row| row - 1),
        column.map(|column| column - 1),
    );
    let pieces = found
        .ok_or_else(|| Fault::new("only `cells`, and a `tex` with a matrix in it, have cells, rows and columns"))?;
    if pieces.is_empty() {
        let place = [("row", row), ("column", column)]
            .into_iter()
            .filter_map(|(name, number)| Some(format!("{name} {}", number?)));
        return Err(Fault::new(format!(
            "there is nothing in {} of `{}`",
            place.collect::<Vec<_>>().join(", "),
            scene.object(id).label()
        )));
    }
    parts::select(&mut recorder, id, pieces).map(object)
}

fn node(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<MultiValue> {
    network::node(&context.recorder(), id, &convert::text("the name of a node", argument(arguments, 0))?).map(object)
}

fn edge(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<MultiValue> {
    let [a, b] = [0, 1].map(|end| convert::text("the name of a node", argument(arguments, end)));
    network::edge(&context.recorder(), id, [&a?, &b?]).map(object)
}
