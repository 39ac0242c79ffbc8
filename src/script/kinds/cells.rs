//! A table: a group of its cells, row by row, and then the lines between them.

use std::sync::Arc;

use glam::DVec2;
use mlua::{IntoLua, Value};

use super::{group, label};
use crate::scene::build::{Blueprint, assign};
use crate::scene::kind::ShapeSpec;
use crate::scene::kind::builtin::Figure;
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key, names};
use crate::scene::space::Extent;
use crate::scene::value::{PaintSlot, PropertyValue};
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::object;
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::shape::Art;
use crate::shape::primitive::polyline;
use crate::timing::Color;

const MOST_CELLS: usize = 10_000;
const LINE_COLOR: Color = Color::new(0.5, 0.55, 0.62, 0.7);
const LINE_PIXELS: f64 = 2.0;
/// The height of a capital, in ems.
const CAPITAL: f64 = 0.73;

#[derive(Clone, Copy, PartialEq)]
enum Lines {
    Grid,
    Rows,
    Header,
    None,
}

const LINE_STYLES: [(&str, Lines); 4] =
    [("grid", Lines::Grid), ("rows", Lines::Rows), ("header", Lines::Header), ("none", Lines::None)];
/// The anchor of writing, and the side of its column that it keeps to.
const ALIGNMENTS: [(&str, (&str, f64)); 3] =
    [("center", ("baseline", 0.0)), ("left", ("baseline_left", -1.0)), ("right", ("baseline_right", 1.0))];

const SIZE: Key = key("size", ValueType::Positive, "0.45", "the font size of its cells, in units");
const GAP: Key =
    key("gap", ValueType::Pair, "{0.6, 0.4}", "the space between columns and between rows, as `{x, y}` in units");
const ALIGN: Key =
    key("align", ValueType::Choice(|| names(&ALIGNMENTS)), "\"center\"", "where each cell stands within its column");
const HEADER: Key = key("header", ValueType::Flag, "false", "whether the first row is bold");
const LINES: Key = key(
    "lines",
    ValueType::Choice(|| names(&LINE_STYLES)),
    "\"grid\"",
    "which lines are drawn between the cells; they are its `:part(\"lines\")`",
);

pub const CELLS: Function = Function {
    name: "cells",
    help: "A table, from a list of rows. A cell is a string, a number, maths between `$` signs, or an \
           object. `:cell`, `:row` and `:column` give its parts.",
    example: &[r#"add(cells{ { {"x", "y"}, {1, 2} }, size = 0.8 })"#],
    body: Body::Kind {
        signature: object(&[SIZE, GAP, ALIGN, HEADER, LINES]).with_entries("{ { any } }", 1),
        make: cells,
    },
};

/// The rows, all as long as the longest. Those of `load_table` come under their headers.
fn rows_of(call: &Call<'_>) -> Outcome<Vec<Vec<Value>>> {
    let entry = call.first("a list of rows")?;
    let listed = convert::list("what `cells` takes", "a list of rows", entry)?;
    let columns: Option<Vec<Value>> = entry.as_table().map(|rows| rows.get("columns")).transpose()?.flatten();
    let mut rows = Vec::from_iter(columns.clone());
    for row in listed {
        let table = row.as_table().ok_or_else(|| convert::mismatch("each row of `cells`", "a list", &row))?;
        rows.push(match &columns {
            Some(columns) => columns.iter().map(|column| table.raw_get(column)).collect::<Result<_, _>>()?,
            None => convert::list("", "", &row)?,
        });
        if rows.len() * rows[rows.len() - 1].len().max(1) > MOST_CELLS {
            break;
        }
    }
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    if !(1..=MOST_CELLS).contains(&(width * rows.len())) {
        return Err(Fault::new(format!("`cells` needs from 1 cell to the limit of {MOST_CELLS}")).bad_value());
    }
    rows.iter_mut().for_each(|row| row.resize(width, Value::Nil));
    Ok(rows)
}

fn cells(call: &Call<'_>) -> Outcome<ObjectId> {
    let context = call.context;
    let rows = rows_of(call)?;
    let (size, gap) = (call.number(&SIZE)?, call.pair(&GAP)?);
    let (anchor, side) = call.choice(&ALIGN, &ALIGNMENTS)?;
    let counts = [rows.len(), rows[0].len()];
    let mut widths = vec![size; counts[1]];
    let mut heights = vec![CAPITAL * size; counts[0]];
    // Each cell, with the way from the middle of its place to its anchor.
    let mut placed = Vec::new();
    for (row, entries) in rows.iter().enumerate() {
        let weight = Value::Integer(if row == 0 && call.flag(&HEADER)? { 700 } else { 400 });
        let keys = [("anchor", anchor.into_lua(context.lua)?), ("weight", weight)];
        for (column, entry) in entries.iter().enumerate() {
            let entry = if entry.is_nil() { &"".into_lua(context.lua)? } else { entry };
            let id = label::object(context, "each cell", entry, size, &keys)?;
            let recorder = context.recorder();
            let Extent { center, half } = recorder.sampler().bounds(id).into();
            let from_center = recorder.sampler().position(id) - center;
            // Writing of one line stands on the row's baseline.
            let is_plain = !entry.is_light_userdata() && half.y < 0.65 * size;
            widths[column] = widths[column].max(2.0 * half.x);
            heights[row] = heights[row].max(if is_plain { 0.0 } else { 2.0 * half.y });
            placed.push((
                id,
                DVec2::new(from_center.x - side * half.x, if is_plain { -CAPITAL * size / 2.0 } else { from_center.y }),
            ));
        }
    }
    let edges = |sizes: &[f64], gap: f64| -> Vec<f64> {
        let start = -(sizes.iter().sum::<f64>() + gap * sizes.len() as f64) / 2.0;
        let ends = sizes.iter().scan(start, |edge, size| Some(std::mem::replace(edge, *edge + size + gap)));
        ends.chain([-start]).collect()
    };
    let (across, down) = (edges(&widths, gap.x), edges(&heights, gap.y));
    let mut members: Vec<ObjectId> = placed.iter().map(|cell| cell.0).collect();
    crate::scene::build::parts::check_members(&context.recorder(), &members)?;
    for (index, (id, offset)) in placed.into_iter().enumerate() {
        let (row, column) = (index / counts[1], index % counts[1]);
        let middle = DVec2::new(
            across[column].midpoint(across[column + 1]) + side * widths[column] / 2.0,
            -down[row].midpoint(down[row + 1]),
        );
        assign::assign(&mut context.recorder(), id, Property::At, (middle + offset).into())?;
        if !rows[row][column].is_light_userdata() {
            context.recorder().set_independent(id, &[Property::Stroke, Property::StrokeWidth, Property::Dash]);
        }
    }

    let lines = call.choice(&LINES, &LINE_STYLES)?;
    if lines != Lines::None {
        let corner = DVec2::new(across[0], down[0]);
        let level = down
            .iter()
            .enumerate()
            .filter(|(index, _)| lines != Lines::Header || *index == 1)
            .map(|(_, &y)| [DVec2::new(corner.x, -y), DVec2::new(-corner.x, -y)]);
        let upright = across
            .iter()
            .filter(|_| lines == Lines::Grid)
            .map(|&x| [DVec2::new(x, -corner.y), DVec2::new(x, corner.y)]);
        let art = Arc::new(Art::of(level.chain(upright).flat_map(polyline).collect()));
        let look = vec![
            (Property::Stroke, PropertyValue::Paint(PaintSlot::solid(LINE_COLOR))),
            (Property::StrokeWidth, LINE_PIXELS.into()),
        ];
        let id = context.model().create(Blueprint::plain("lines", ShapeSpec::new(Figure(art), &[]), look))?;
        context.recorder().set_tag(id, Some("lines".into()));
        context.recorder().set_independent(id, &[Property::Fill]);
        members.push(id);
    }
    group::compose(call, members, Some(counts))
}
