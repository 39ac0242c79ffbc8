//! SVG files and images. Both are of the kind [`Picture`].

use crate::assets::Asset;
use crate::scene::kind::ShapeSpec;
use crate::scene::kind::builtin::{HEIGHT, Picture};
use crate::scene::property::{Property, SIZE_KEYS};
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::value::PropertyValue;
use crate::scene::{ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{blueprint, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::{self, Drawn};

const FIT: Key =
    key("fit", ValueType::Choice(|| vec!["frame"]), "", "`\"frame\"` makes it as large as fits in the frame")
        .or("`height` or `width` sets its size");
const PIXELATED: Key =
    key("pixelated", ValueType::Flag, "false", "whether its pixels are sharp squares when it is enlarged");

pub const SVG: Function = Function {
    name: "svg",
    help: "The picture in an SVG file. Its parts are its shapes.",
    example: &[r#"add(svg{ "logo.svg", height = 2 })"#],
    body: Body::Kind {
        signature: object(&[HEIGHT, FIT]).with_entries("string", 1),
        make: |call| picture(call, shape::svg),
    },
};

pub const IMAGE: Function = Function {
    name: "image",
    help: "The picture in a PNG, JPEG, GIF or WebP file.",
    example: &[r#"add(image{ "photo.png", height = 2 })"#],
    body: Body::Kind {
        signature: object(&[HEIGHT, FIT, PIXELATED]).with_entries("string", 1),
        make: |call| {
            let pixelated = call.flag(&PIXELATED)?;
            picture(call, |file| shape::image(file, pixelated))
        },
    },
};

/// `load` gives art that is one unit high.
fn picture(call: &Call<'_>, load: impl Fn(&Asset) -> crate::diagnostic::Result<Drawn>) -> Outcome<ObjectId> {
    let context = call.context;
    let [width, height] = &SIZE_KEYS;
    call.either(height, &FIT)?;
    call.either(width, &FIT)?;
    let Drawn { art, warnings } = load(&call.file()?)?;
    warnings.into_iter().for_each(|warning| context.warn(warning));
    let frame = context.recorder().sampler().frame_size();
    let fitted = call.maybe(&FIT, |_| PropertyValue::from(frame.y.min(frame.x / art.frame.width())))?;
    let most = call.has(height).then(|| call.number(height)).transpose()?.unwrap_or(f64::INFINITY);
    let by_width = call.maybe(width, |width| PropertyValue::from(most.min(width.number() / art.frame.width())))?;
    let spec = ShapeSpec::new(Picture { art, height: 1.0 }, call.signature.keys);
    let mut blueprint = blueprint(call, spec.with(&HEIGHT, fitted.or(by_width).unwrap_or_default()))?;
    blueprint.given.retain(|given| !call.has(width) || given.0 != Property::Size(0));
    context.model().create(blueprint)
}
