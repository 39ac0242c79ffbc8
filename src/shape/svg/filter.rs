//! How much of a filtered group can stay outlines, and so keep its parts and its sharpness.

use glam::{DAffine2, DVec2};
use usvg::filtra_types::{
    self as steps, BlendMode, ColorInterpolation, Composite, CompositeOperator, Input, Primitive, Subregion,
};
use usvg::{Group, Node, Paint};

use super::Effects;
use crate::shape::Shadow;
use crate::timing::Color;

/// `layer` with the effect of a filter of `group`, if that is a plain blur or drop shadow.
pub(super) fn as_layer(
    group: &Group,
    filter: &usvg::filter::Filter,
    transform: DAffine2,
    layer: Effects,
) -> Option<Effects> {
    let [across, down] = [transform.x_axis, transform.y_axis].map(DVec2::length);
    let deviation = |x: f32, y: f32| {
        let [x, y] = [f64::from(x) * across, f64::from(y) * down];
        ((x - y).abs() <= x / 16.0).then(|| x.midpoint(y))
    };
    let (effect, before) = filter.nodes().split_last()?;
    let is_plain =
        effect.subregion == Subregion::default() && stack(before, *effect.inputs.first()?) == [Input::SourceGraphic];
    match &effect.primitive {
        // A layer blurs in sRGB, which shows only where colours meet.
        Primitive::GaussianBlur(blur) if is_plain && (!is_linear(effect) || has_one_color(group, &mut None)) => {
            Some(Effects { blur: deviation(blur.std_dev_x, blur.std_dev_y)?, ..layer })
        }
        Primitive::DropShadow(cast) if is_plain => {
            let shadow = Shadow {
                color: Color::new(cast.color.r, cast.color.g, cast.color.b, cast.color.a * cast.opacity),
                blur: deviation(cast.std_dev_x, cast.std_dev_y)?,
                offset: transform.transform_vector2(DVec2::new(cast.dx.into(), cast.dy.into())),
            };
            Some(Effects { shadow: Some(shadow), ..layer })
        }
        _ => None,
    }
}

/// What a group's only filter lays over one another, bottom first. Figma's shadows have the group itself among that.
/// `None` if it has several filters, or one that draws other elements.
pub(super) fn as_stack(group: &Group) -> Option<Vec<Input>> {
    let [filter] = group.filters() else { return None };
    let nodes = filter.nodes();
    let whole = Input::Result(nodes.len().checked_sub(1)?);
    let stack = stack(nodes, whole);
    let is_once_in = stack.iter().filter(|input| !matches!(input, Input::Result(_))).eq(&[Input::SourceGraphic]);
    let is_self_contained = !nodes.iter().any(|node| matches!(node.primitive, Primitive::Image(_)));
    is_self_contained.then(|| if is_once_in { stack } else { vec![whole] })
}

/// The filter as far as one of its steps, with the height of what is lit multiplied by `relief`.
pub(super) fn up_to(filter: &usvg::filter::Filter, last: usize, relief: f32) -> steps::Filter<&Group> {
    let mut shorter = steps::Filter::new(filter.region);
    for mut node in steps::Filter::as_ref(filter).nodes()[..=last].iter().cloned() {
        match &mut node.primitive {
            Primitive::DiffuseLighting(lighting) => lighting.surface_scale *= relief,
            Primitive::SpecularLighting(lighting) => lighting.surface_scale *= relief,
            // Browsers draw nothing for a matrix that does not fit its order, where filtra would pass its input on.
            Primitive::ConvolveMatrix(matrix) if !is_valid(matrix) => {
                let nothing = steps::Node::new(Primitive::Merge(steps::Merge), []);
                node = steps::Node { subregion: node.subregion, ..nothing };
            }
            _ => {}
        }
        shorter.push(node);
    }
    shorter
}

fn is_valid(matrix: &steps::ConvolveMatrix) -> bool {
    let is_within =
        |target: Option<i32>, order: u32| target.is_none_or(|target| u32::try_from(target).is_ok_and(|at| at < order));
    matrix.kernel.len() as u64 == u64::from(matrix.order_x) * u64::from(matrix.order_y)
        && is_within(matrix.target_x, matrix.order_x)
        && is_within(matrix.target_y, matrix.order_y)
}

/// The pictures that `top` is a pile of, without those that are clear.
fn stack(nodes: &[steps::Node<Group>], top: Input) -> Vec<Input> {
    /// A filter may use each result many times over.
    const MOST_OPENED: usize = 32;

    let mut pile = Vec::new();
    let mut waiting = vec![top];
    let mut opened = 0;
    while let Some(input) = waiting.pop() {
        let node = if let Input::Result(index) = input { nodes.get(index) } else { None };
        let node = node.filter(|node| node.subregion == Subregion::default() && opened < MOST_OPENED);
        opened += 1;
        match node.map(|node| (node, &node.primitive)) {
            Some((_, Primitive::Flood(flood))) if flood.opacity == 0.0 => {}
            Some((node, _)) if is_linear(node) => pile.push(input),
            Some((node, Primitive::Merge(_))) => waiting.extend(node.inputs.iter().rev()),
            Some((node, Primitive::Blend(blend))) if blend.mode == BlendMode::Normal => waiting.extend(&node.inputs),
            Some((node, Primitive::Composite(Composite { operator: CompositeOperator::Over }))) => {
                waiting.extend(&node.inputs)
            }
            _ => pile.push(input),
        }
    }
    pile
}

fn is_linear(node: &steps::Node<Group>) -> bool {
    node.color_interpolation == ColorInterpolation::LinearRgb
}

/// Whether all in a group is of one colour, which is `color` if that is known.
fn has_one_color(group: &Group, color: &mut Option<usvg::Color>) -> bool {
    group.children().iter().all(|child| match child {
        Node::Group(inner) => inner.filters().is_empty() && has_one_color(inner, color),
        Node::Text(text) => has_one_color(text.flattened(), color),
        Node::Path(path) => {
            let mut paints =
                path.fill().map(usvg::Fill::paint).into_iter().chain(path.stroke().map(usvg::Stroke::paint));
            paints.all(|paint| matches!(paint, Paint::Color(own) if color.get_or_insert(*own) == own))
        }
        Node::Image(_) => false,
    })
}
