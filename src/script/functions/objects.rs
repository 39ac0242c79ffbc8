//! The constructors of objects.

use std::path::Path;

use mlua::Value;

use super::{graphs, motion};
use crate::diagnostic::Diagnostic;
use crate::files::Project;
use crate::scene::build::Blueprint;
use crate::scene::datum::PropertyValue;
use crate::scene::form::{ALIGNMENTS, Form, Kind};
use crate::scene::property::Property;
use crate::scene::state::{CAPS, JOINS};
use crate::scene::{Fault, ObjectId, Slider, limits};
use crate::script::call::Call;
use crate::script::catalog::{Body, Function, Key, REQUIRED, Shape, Type, function, key, names};
use crate::script::host::{Context, Outcome};
use crate::script::{read, sources};
use crate::shape::{self, Drawn};

pub const NAME: Key = key("name", Type::Text, "", "a unique name, for the studio, `sample` and keyframe files");
pub const STYLE: Key = key(
    "style",
    Type::Other("{ [string]: any }"),
    "",
    "a table that gives any of these keys; those that this kind lacks are passed over",
);

/// The keys of every object, the most assigned first.
pub const COMMON: &[Key] = &[
    key("at", Type::Point, "", "where its anchor is; a shape given by points lies where they say"),
    key("rotation", Type::Number, "0", "radians, counter-clockwise"),
    key("scale", Type::Pair, "1", "a factor, or one for each axis"),
    key("opacity", Type::Number, "1", "from 0 to 1; a group fades as one picture"),
    key("fill", Type::Paint, "", "a colour or a gradient; a shape with no fill and no stroke is a white outline"),
    key("stroke", Type::Paint, "", "the colour or gradient of its outline"),
    key(
        "stroke_width",
        Type::Size,
        "4",
        "in pixels of a 1080-line frame; it follows the camera's zoom, not the object's scale",
    ),
    key("fill_opacity", Type::Number, "1", "the opacity of the fill alone"),
    key(
        "anchor",
        Type::Anchor,
        "\"center\"",
        "a side, `\"baseline\"` (also with `_left` or `_right`), or a point from its centre: what stays put when it turns, scales or changes size",
    ),
    key("z", Type::Number, "0", "higher is drawn later; ties go by the order of coming on screen"),
    key("orientation", Type::Quat, "", "a quaternion that tilts it, seen without perspective"),
    key("dash", Type::Numbers, "", "lengths of dash and gap, in units"),
    key("cap", Type::Choice(|| names(&CAPS)), "\"round\"", "the ends of its stroke"),
    key("join", Type::Choice(|| names(&JOINS)), "\"miter\"", "the corners of its stroke"),
    key("trim", Type::Range, "{0, 1}", "the share of the outline that is stroked"),
    key("blur", Type::Size, "0", "how far it is blurred, in units"),
    key("shadow", Type::Shadow, "", "`{ color, blur, offset }` in units, or `true`"),
    key("clip", Type::Object, "", "a shape, which moves on its own, outside which nothing shows"),
    NAME,
    STYLE,
];

pub const fn object(keys: &'static [Key]) -> Shape {
    Shape { shared: &[("ObjectKeys", COMMON)], ..Shape::of(keys) }
}

const CORNERS: u32 = limits::CORNERS as u32;
const RADIUS: Key = key("radius", Type::Size, "0.5", "in units");
const ROUNDING: Key = key("radius", Type::Size, "0", "the radius of its corners");
const ENDS: Shape = object(&[
    key("from", Type::End, REQUIRED, "a point, or an object that it then follows"),
    key("to", Type::End, REQUIRED, "a point, or an object that it then follows"),
]);
const PICTURE: Shape = object(&[
    key("height", Type::Size, "4", "in units"),
    key("fit", Type::Choice(|| vec!["frame"]), "", "makes it as large as fits in the frame"),
])
.with_entries("string", 1);

pub const FUNCTIONS: &[Function] = &[
    function(
        "square",
        "A square.",
        Body::Object(object(&[key("size", Type::Pair, "1", "its side"), ROUNDING]), |call| make(call, Kind::Rect)),
    ),
    function(
        "rect",
        "A rectangle.",
        Body::Object(object(&[key("size", Type::Pair, "{2, 1}", "its width and height"), ROUNDING]), |call| {
            make(call, Kind::Rect)
        }),
    ),
    function("circle", "A circle.", Body::Object(object(&[RADIUS]), |call| make(call, Kind::Ellipse))),
    function(
        "ellipse",
        "An ellipse.",
        Body::Object(object(&[key("radius", Type::Pair, "{1, 0.5}", "across and up")]), |call| {
            make(call, Kind::Ellipse)
        }),
    ),
    function(
        "arc",
        "A part of a circle; `at` is that circle's centre.",
        Body::Object(
            object(&[
                RADIUS,
                key("from", Type::Number, "0", "the angle of its start"),
                key("to", Type::Number, "PI / 2", "the angle of its end"),
            ]),
            |call| make(call, Kind::Arc),
        ),
    ),
    function(
        "dot",
        "A small filled circle. With `on` it rides a plot, and shifting it changes `x`.",
        Body::Object(
            object(&[
                key("radius", Type::Size, "0.08", "in units"),
                key("on", Type::Object, "", "the plot that it rides"),
                key("x", Type::Number, "0", "its place on that plot, in the axes' units"),
            ]),
            graphs::dot,
        ),
    ),
    function(
        "polygon",
        "A regular polygon with its first corner up, or one through points.",
        Body::Object(
            object(&[
                key("sides", Type::Count(3, CORNERS), "3", "of a regular polygon"),
                RADIUS,
                key("points", Type::Points, "", "its corners, in place of `sides` and `radius`"),
            ]),
            |call| make(call, if call.given("points").is_some() { Kind::Polygon } else { Kind::RegularPolygon }),
        ),
    ),
    function(
        "star",
        "A star with its first point up.",
        Body::Object(
            object(&[
                key("points", Type::Count(2, CORNERS), "5", "how many"),
                RADIUS,
                key("inner", Type::Size, "", "the radius between the points; 0.4 of `radius`"),
            ]),
            |call| make(call, Kind::Star),
        ),
    ),
    function("line", "A straight line, to the centre of an object.", Body::Object(ENDS, |call| make(call, Kind::Line))),
    function("arrow", "An arrow, to the edge of an object.", Body::Object(ENDS, |call| make(call, Kind::Arrow))),
    function(
        "brace",
        "A curly brace that bulges to the right of its way.",
        Body::Object(ENDS, |call| make(call, Kind::Brace)),
    ),
    function(
        "path",
        "A shape from SVG path data, in scene units with y up.",
        Body::Object(object(&[]).with_entries("string", 1), |call| written(call, Kind::Path, "its path data")),
    ),
    function(
        "text",
        "Text. Its parts are its glyphs, and `.text` can be assigned.",
        Body::Object(
            object(&[
                key("size", Type::Size, "0.6", "the em, in units"),
                key("font", Type::Font, "", "a family, or a font file; Inter"),
                key("weight", Type::Weight, "400", "from 100 to 900, or `\"bold\"`"),
                key("italic", Type::Flag, "false", "whether it slants"),
                key("align", Type::Choice(|| names(&ALIGNMENTS)), "\"left\"", "how its lines line up"),
                key("wrap", Type::Size, "", "the width at which lines break, in units"),
                key("letter_spacing", Type::Number, "0", "extra room between letters, in ems"),
            ])
            .with_entries("string | number", 1),
            |call| written(call, Kind::Text, "its text"),
        ),
    ),
    function(
        "tex",
        "LaTeX maths. Its parts are its glyphs.",
        Body::Object(object(&[key("size", Type::Size, "0.8", "the em, in units")]).with_entries("string", 1), |call| {
            written(call, Kind::Tex, "a formula")
        }),
    ),
    function(
        "code",
        "Highlighted source code.",
        Body::Object(
            object(&[
                key("language", Type::Text, "", "its name or file extension; that of `file`, or none"),
                key("file", Type::Text, "", "a file of the scene's project to show, in place of the first entry"),
                key("size", Type::Size, "0.35", "the em, in units"),
            ])
            .with_entries("string", 1),
            code,
        ),
    ),
    function("svg", "An SVG file. Its parts are its shapes.", Body::Object(PICTURE, |call| picture(call, shape::svg))),
    function("image", "A PNG, JPEG, GIF or WebP file.", Body::Object(PICTURE, |call| picture(call, shape::image))),
    graphs::AXES,
    graphs::PLOT,
    graphs::AREA,
    function(
        "trace",
        "The trail that an object leaves from the cursor on.",
        Body::Object(
            object(&[key("length", Type::Size, "", "the seconds of it that stay; all")]).with_entries("Object", 1),
            |call| {
                let of = read::object("what `trace` follows", call.first("an object")?)?;
                let kind = call.context.builder().new_trail(of);
                make(call, kind)
            },
        ),
    ),
    motion::PARTICLES,
    function(
        "group",
        "Objects that move as one. They stay where they are, and its pivot is fixed when it is made.",
        Body::Object(object(&[]).with_entries("Objects", usize::MAX), |call| {
            let members = read::objects("a member of a group", &call.entries)?;
            let blueprint = blueprint(call, Form::new(Kind::Part))?;
            call.context.builder().group(members, blueprint)
        }),
    ),
    function(
        "value",
        "A number, vector, colour, quaternion or string in `.value`, with no picture.",
        Body::Object(
            Shape::of(&[NAME, key("range", Type::Range, "", "makes it a slider in the studio")]).with_entries("any", 1),
            value,
        ),
    ),
];

/// The keys that this constructor has beyond the common ones.
pub fn own_keys(maker: &str, kind: &Kind) -> &'static [Key] {
    match FUNCTIONS.iter().find(|function| function.name == maker).and_then(Function::shape) {
        Some(shape) => shape.keys,
        None if matches!(kind, Kind::Picture(_)) => PICTURE.keys,
        None => &[],
    }
}

/// The properties in a `style` table that `find` knows. A key that no object has is an error.
pub fn style(
    context: Context<'_>,
    style: &Value,
    find: impl Fn(&str) -> Option<(Property, &'static Key)>,
) -> Outcome<Vec<(Property, PropertyValue)>> {
    const ANY: Shape = Shape::of(&[]).with_properties("any");
    let all_keys = || FUNCTIONS.iter().filter_map(Function::shape).flat_map(Shape::all_keys).map(|key| key.name);
    let mut given = Vec::new();
    for (name, value) in Call::nested(context, "style", &ANY, style)?.properties {
        match find(&name) {
            Some((prop, key)) => given
                .push((prop, read::datum(context, &name, key.kind, &value).map_err(|fault| fault.inside("style"))?)),
            None if all_keys().any(|key| key == name) => {}
            None => {
                return Err(Fault::from(Diagnostic::unknown("key of a style", &name, all_keys()))
                    .at_key(&name)
                    .inside("style"));
            }
        }
    }
    Ok(given)
}

/// All that the call gives. The own keys that `form` has already are left alone; the others come from the call.
pub fn blueprint(call: &Call<'_>, mut form: Form) -> Outcome<Blueprint> {
    let find = |name: &str| Property::named(name).zip(call.shape.key(name));
    let mut given = call.given("style").map(|table| style(call.context, table, find)).transpose()?.unwrap_or_default();
    for (key, _) in &call.given {
        if let Some(prop) = Property::named(key.name).filter(|prop| !prop.is_own()) {
            given.push((prop, call.datum(key.name)?));
        }
    }
    let has_own_keys = !matches!(form.kind, Kind::Axes(_) | Kind::Plot(_) | Kind::Particles(_));
    for key in call.shape.keys.iter().filter(|_| has_own_keys) {
        let is_wanted = |&prop: &Property| !form.has(prop) && (prop != Property::X || form.kind != Kind::Ellipse);
        if let Some(prop) = Property::named(key.name).filter(is_wanted) {
            let styled = given.iter().find(|styled| styled.0 == prop && call.given(key.name).is_none());
            form.set(prop, styled.map_or_else(|| call.datum(key.name), |styled| Ok(styled.1.clone()))?);
        }
    }
    given.retain(|given| !given.0.is_own());
    // A key outranks the style, which comes before it.
    given.reverse();
    given.sort_by_key(|given| given.0);
    given.dedup_by_key(|given| given.0);
    let name = call.maybe("name", |name| name.text().into())?;
    Ok(Blueprint { maker: call.name, site: Some(call.context.site()), name, form, given, carrier: None })
}

pub fn create(call: &Call<'_>, form: Form, carrier: Option<ObjectId>) -> Outcome<ObjectId> {
    let blueprint = Blueprint { carrier, ..blueprint(call, form)? };
    call.context.builder().create(blueprint)
}

pub fn make(call: &Call<'_>, kind: Kind) -> Outcome<ObjectId> {
    create(call, Form::new(kind), None)
}

/// An object whose first entry is its text.
fn written(call: &Call<'_>, kind: Kind, what: &str) -> Outcome<ObjectId> {
    let text = read::text(what, call.first(what)?)?;
    create(call, Form { kind, keys: vec![(Property::Text, PropertyValue::Text(text))] }, None)
}

fn code(call: &Call<'_>) -> Outcome<ObjectId> {
    let file = call.maybe("file", |name| call.context.asset(name.text()))?;
    let text = match &file {
        Some(file) => Value::String(
            call.context.lua.create_string(read_listing(call.context, file).map_err(|fault| fault.at_key("file"))?)?,
        ),
        None => call.first("its source")?.clone(),
    };
    let extension = file.as_ref().and_then(|file| file.extension()?.to_str()).unwrap_or("txt");
    let language = call.maybe("language", PropertyValue::clone)?.unwrap_or(PropertyValue::Text(extension.into()));
    let keys =
        vec![(Property::Text, PropertyValue::Text(read::text("its source", &text)?)), (Property::Language, language)];
    create(call, Form { kind: Kind::Code, keys }, None).map_err(|fault| fault.at_key("language"))
}

/// The text of a file that the scene may show. A module has the rights of the scene, wherever the module lies.
fn read_listing(context: Context<'_>, file: &Path) -> Outcome<String> {
    let project = Project::of(&context.host.sources.borrow().list[0].path, &context.host.allowed_folders)?;
    project.check(file)?;
    sources::read_text(file)
}

fn picture(call: &Call<'_>, load: fn(&Path) -> crate::diagnostic::Result<Drawn>) -> Outcome<ObjectId> {
    let context = call.context;
    let Drawn { art, warnings } = load(&context.asset(&read::text("its file", call.first("a file's name")?)?))?;
    warnings.into_iter().for_each(|warning| context.warn(warning));
    let frame = context.builder().sampler().frame_size();
    let width = art.frame.width();
    let fitted = call.maybe("fit", |_| (Property::Height, PropertyValue::Number(frame.y.min(frame.x / width))))?;
    create(call, Form { kind: Kind::Picture(art), keys: fitted.into_iter().collect() }, None)
}

fn value(call: &Call<'_>) -> Outcome<ObjectId> {
    let held = PropertyValue::from(read::keyed("a value", call.first("what it holds")?)?);
    let id = create(call, Form { kind: Kind::Value, keys: vec![(Property::Value, held.clone())] }, None)?;
    if let Some(range) = call.maybe("range", |range| range.pair().to_array())? {
        let (PropertyValue::Number(value), true) = (held, range[0] < range[1]) else {
            return Err(Fault::new("`range` is for a number, and goes from less to more").at_key("range"));
        };
        let label = call.maybe("name", |name| name.text().to_owned())?.unwrap_or("value".to_owned());
        let site = call.context.site();
        call.context.builder().add_slider(Slider { label, site, value, range });
    }
    Ok(id)
}
