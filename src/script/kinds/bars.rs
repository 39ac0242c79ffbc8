//! A bar chart: a group whose bars follow its `values`.

use glam::{DAffine2, DVec2};
use kurbo::Rect;

use super::chart::{self, AXES, axes_of};
use super::label;
use crate::scene::build::Blueprint;
use crate::scene::kind::{Built, DefaultPaint, Geometry, Kind, Origin, Role, ShapeSpec, Traits};
use crate::scene::property::Property;
use crate::scene::schema::{Key, REQUIRED, ValueType, key, property};
use crate::scene::space::Extent;
use crate::scene::state::State;
use crate::scene::value::{PaintSlot, PropertyValue};
use crate::scene::{Fault, ObjectId, Outcome, Sampler};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{blueprint_in, object};
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::shape::plot::{Chart, LABEL_SIZE};
use crate::shape::{Art, primitive, to_point};
use crate::timing::Color;

const MOST_BARS: usize = 10_000;
const FILL: Color = Color::from_bytes([0x5b, 0x9b, 0xf0, 0xff]);

const VALUES: Key = property(
    "values",
    ValueType::Values,
    REQUIRED,
    "a list of the bars' lengths, in the axes' units; the number of bars cannot change",
);
const PLACES: Key = property(
    "places",
    ValueType::Values,
    "",
    "a list of where each bar stands along the axis; tween it to sort the bars",
)
.or("`{1, 2, …}`");
const THICKNESS: Key = property("thickness", ValueType::Size, "0.8", "the width of each bar, in the axes' units");
const LABELS: Key = key(
    "labels",
    ValueType::Other("{ string | number | Object }"),
    "",
    "a list of labels, one for the foot of each bar",
)
.or("no labels");
const COLORS: Key =
    Key { help: "a list of colours that the bars take in turn, or the name of a colour map", ..chart::COLORS }
        .or("one colour: `fill`, or else blue");
const HORIZONTAL: Key =
    key("horizontal", ValueType::Flag, "false", "whether the bars stand along the y axis and reach sideways");

pub const BARS: Function = Function {
    name: "bars",
    help: "A bar chart. Bar number i stands at x = i, and is the chart's part number i.",
    example: &["local chart = bars{ values = {1, 2} }", "play(tween{ chart, values = {2, 1.2} })"],
    body: Body::Kind { signature: object(&[VALUES, PLACES, THICKNESS, LABELS, COLORS, HORIZONTAL, AXES]), make: bars },
};

fn bars(call: &Call<'_>) -> Outcome<ObjectId> {
    let context = call.context;
    let (axes, first) = axes_of(call)?;
    let count = call.value(&VALUES)?.values().len();
    if !(1..=MOST_BARS).contains(&count) {
        return Err(Fault::new(format!("`values` must have from 1 number to the limit of {MOST_BARS}"))
            .at_key(VALUES.name)
            .bad_value());
    }
    let labels = call.optional(&LABELS, |labels| match convert::list(LABELS.name, "a list", labels)? {
        labels if labels.len() == count => Ok(labels),
        labels => Err(Fault::new(format!("there are {} `labels` for {count} bars", labels.len()))),
    })?;
    let along = usize::from(call.flag(&HORIZONTAL)?);
    let mut layout = Layout { count, along, first: first.unwrap_or(Chart::PLAIN), frame: Rect::ZERO, label_gap: 0.0 };
    let mut whole = blueprint_in(call, ShapeSpec::new(layout.clone(), call.signature.keys), axes)?;
    layout.build(&whole.spec, 0.0)?;
    let boxes: Vec<Rect> = (0..count).map(|index| layout.bar(&whole.spec, &layout.first, index)).collect();
    layout.frame = boxes.iter().fold(boxes[0], |all, bar| all.union(*bar));
    // The labels go below the numbers that the axes have there.
    let has_numbers = axes.is_some_and(|axes| super::axes::is_numbered(&context.recorder(), axes, along));
    layout.label_gap = if has_numbers { [1.6, 2.0][along] * LABEL_SIZE } else { 0.05 };
    whole.spec.kind = std::sync::Arc::new(layout);

    let palette = chart::palette(call, &COLORS)?;
    let is_list = call.given(&COLORS).is_some_and(mlua::Value::is_table);
    let mut members = Vec::new();
    for (index, first) in boxes.into_iter().enumerate() {
        let color = palette.as_ref().map(|palette| {
            if is_list { palette.0[index % palette.0.len()] } else { palette.at((index as f64 + 0.5) / count as f64) }
        });
        let fill = color.map(|color| (Property::Fill, PropertyValue::Paint(PaintSlot::solid(color))));
        members.push(context.model().create(Blueprint::plain(
            "bar",
            ShapeSpec::new(Bar { index, first }, &[]),
            Vec::from_iter(fill),
        ))?);
    }
    let id = context.model().create_group(whole, members.clone())?;
    for (bar, words) in members.into_iter().zip(labels.into_iter().flatten()) {
        let label = label::object(context, LABELS.name, &words, 1.15 * LABEL_SIZE, &[])
            .map_err(|fault| fault.at_key(LABELS.name))?;
        label::attach(context, bar, label)?;
    }
    Ok(id)
}

#[derive(Clone, Debug)]
struct Layout {
    count: usize,
    /// The axis along which they stand.
    along: usize,
    first: Chart,
    frame: Rect,
    label_gap: f64,
}

impl Layout {
    /// A point of the art, held within the chart.
    fn point(&self, chart: &Chart, place: f64, value: f64) -> DVec2 {
        let point = if self.along == 0 { DVec2::new(place, value) } else { DVec2::new(value, place) };
        chart.to_art(DVec2::from([0, 1].map(|axis| point[axis].max(chart.ranges[axis].x).min(chart.ranges[axis].y))))
    }

    fn place(spec: &ShapeSpec, index: usize) -> f64 {
        let PropertyValue::Values(places) = spec.get(&PLACES) else { return index as f64 + 1.0 };
        places[index]
    }

    fn bar(&self, spec: &ShapeSpec, chart: &Chart, index: usize) -> Rect {
        let (place, half) = (Self::place(spec, index), spec.get(&THICKNESS).number() / 2.0);
        Rect::from_points(
            to_point(self.point(chart, place - half, 0.0)),
            to_point(self.point(chart, place + half, spec.get(&VALUES).values()[index])),
        )
    }
}

impl Kind for Layout {
    fn traits(&self) -> Traits {
        Traits::structural(Role::Group)
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        for key in [VALUES, PLACES] {
            if let PropertyValue::Values(numbers) = spec.get(&key)
                && numbers.len() != self.count
            {
                return Err(Fault::new(format!(
                    "`{}` must have a number for each of the {} bars, and has {}",
                    key.name,
                    self.count,
                    numbers.len()
                ))
                .at_key(key.name));
            }
        }
        Ok(Art { frame: self.frame, ..Art::default() }.into())
    }

    fn may_refuse(&self, _key: &Key, _: &PropertyValue) -> bool {
        true
    }

    fn implied(&self, _: &Sampler<'_>, _: ObjectId, key: &Key) -> Option<PropertyValue> {
        (key.name == PLACES.name).then(|| PropertyValue::Values((1..=self.count).map(|place| place as f64).collect()))
    }
}

#[derive(Debug)]
struct Bar {
    index: usize,
    first: Rect,
}

fn art_of(bar: Rect) -> Art {
    let Extent { center, half } = bar.into();
    Art { frame: bar, ..primitive::rect(2.0 * half, 0.0).transformed(DAffine2::from_translation(center)) }
}

impl Bar {
    /// What `find` makes of the chart that it is in; `None` for a copy, which is in none.
    fn in_chart<T>(
        scene: &Sampler<'_>,
        id: ObjectId,
        find: impl FnOnce(&Layout, &ShapeSpec, &Chart) -> T,
    ) -> Option<T> {
        let spec = scene.state(scene.parent(id)?).spec;
        let layout = spec.downcast::<Layout>()?;
        Some(find(layout, &spec, &scene.chart(id).unwrap_or(layout.first)))
    }
}

impl Kind for Bar {
    fn traits(&self) -> Traits {
        Traits {
            origin: Origin::Points,
            default_paint: DefaultPaint::Fill(FILL),
            is_boxed_by_frame: true,
            is_live: true,
            lies_in_whole: true,
            ..Traits::SHAPE
        }
    }

    fn build(&self, _: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(art_of(self.first).into())
    }

    fn live_geometry(&self, scene: &Sampler<'_>, id: ObjectId, _: &State<'_>) -> Option<Geometry> {
        Self::in_chart(scene, id, |layout, spec, chart| chart.lay(art_of(layout.bar(spec, chart, self.index))).into())
    }

    fn label_spot(&self, scene: &Sampler<'_>, id: ObjectId) -> Option<[DVec2; 2]> {
        Self::in_chart(scene, id, |layout, spec, chart| {
            // The label of a bar that hangs stands above it.
            let hangs = spec.get(&VALUES).values()[self.index] < 0.0;
            let way = DVec2::AXES[1 - layout.along] * if hangs { 1.0 } else { -1.0 };
            [
                layout.point(chart, Layout::place(spec, self.index), 0.0)
                    + way * if hangs { 0.0 } else { layout.label_gap },
                way,
            ]
        })
    }
}
