//! The filters that a layer can stand for: a plain blur and a drop shadow.

use glam::{DAffine2, DVec2};
use usvg::filter::Filter;
use usvg::filtra_types::{Input, Primitive};

use super::Effects;
use crate::shape::Shadow;
use crate::timing::Color;

/// `layer` with the effect of `filter`, or else the names of the filter's elements.
pub(super) fn apply(filter: &Filter, transform: DAffine2, layer: Effects) -> Result<Effects, String> {
    let scale = transform.matrix2.determinant().abs().sqrt();
    let deviation = |x: f32, y: f32| f64::from(x.midpoint(y)) * scale;
    let steps: Vec<_> = filter.nodes().iter().map(|node| (&node.primitive, &node.inputs[..])).collect();
    let effect = match steps[..] {
        [(effect, [Input::SourceGraphic])] => Some(effect),
        // Figma first lays the picture over a transparent flood.
        [
            (Primitive::Flood(flood), _),
            (Primitive::Blend(_), [Input::SourceGraphic, Input::Result(0)]),
            (effect, [Input::Result(1)]),
        ] if flood.opacity == 0.0 => Some(effect),
        _ => None,
    };
    match effect {
        Some(Primitive::GaussianBlur(blur)) if (blur.std_dev_x - blur.std_dev_y).abs() <= blur.std_dev_x / 4.0 => {
            Ok(Effects { blur: deviation(blur.std_dev_x, blur.std_dev_y), ..layer })
        }
        Some(Primitive::DropShadow(cast)) => {
            let shadow = Shadow {
                color: Color::new(cast.color.r, cast.color.g, cast.color.b, cast.color.a * cast.opacity),
                blur: deviation(cast.std_dev_x, cast.std_dev_y),
                offset: transform.transform_vector2(DVec2::new(cast.dx.into(), cast.dy.into())),
            };
            Ok(Effects { shadow: Some(shadow), ..layer })
        }
        _ => {
            let mut names: Vec<&str> = steps.iter().map(|step| element(step.0)).collect();
            names.sort_unstable();
            names.dedup();
            Err(names.join(", "))
        }
    }
}

fn element<I>(primitive: &Primitive<I>) -> &'static str {
    match primitive {
        Primitive::Blend(_) => "feBlend",
        Primitive::ColorMatrix(_) => "feColorMatrix",
        Primitive::ComponentTransfer(_) => "feComponentTransfer",
        Primitive::Composite(_) => "feComposite",
        Primitive::ConvolveMatrix(_) => "feConvolveMatrix",
        Primitive::DiffuseLighting(_) => "feDiffuseLighting",
        Primitive::DisplacementMap(_) => "feDisplacementMap",
        Primitive::DropShadow(_) => "feDropShadow",
        Primitive::Flood(_) => "feFlood",
        Primitive::GaussianBlur(_) => "feGaussianBlur",
        Primitive::Image(_) => "feImage",
        Primitive::Merge(_) => "feMerge",
        Primitive::Morphology(_) => "feMorphology",
        Primitive::Offset(_) => "feOffset",
        Primitive::SpecularLighting(_) => "feSpecularLighting",
        Primitive::Tile(_) => "feTile",
        Primitive::Turbulence(_) => "feTurbulence",
    }
}
