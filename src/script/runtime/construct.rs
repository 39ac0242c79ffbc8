//! What the constructors of all kinds share: from a call to an object.

use super::call::Call;
use super::properties::{self, DATA, ID, NAME, STYLE};
use super::signature::Signature;
use crate::scene::build::Blueprint;
use crate::scene::kind::{Kind, PaintMode, ShapeSpec};
use crate::scene::property::{COMMON_KEYS, COORDINATES, ELEVATION, Property, SIZE_KEYS, SIZES};
use crate::scene::schema::{Key, Usage};
use crate::scene::value::{PaintSlot, PropertyValue};
use crate::scene::{Fault, ObjectId, Outcome};

/// The signature of a constructor that has these keys beside those of every object.
pub const fn object(keys: &'static [Key]) -> Signature {
    Signature { shared: &[COMMON_KEYS, &SIZE_KEYS, &[ELEVATION, NAME, ID, DATA, STYLE]], ..Signature::of(keys) }
}

/// Makes an object of a kind whose keys are those of the call.
pub fn make(call: &Call<'_>, kind: impl Kind) -> Outcome<ObjectId> {
    create(call, ShapeSpec::new(kind, call.signature.keys))
}

/// Makes an object. The keys that `spec` has no value for yet are taken from the call.
pub fn create(call: &Call<'_>, spec: ShapeSpec) -> Outcome<ObjectId> {
    create_in(call, spec, None)
}

/// Like [`create`], in the space of another object.
pub fn create_in(call: &Call<'_>, spec: ShapeSpec, coordinate_parent: Option<ObjectId>) -> Outcome<ObjectId> {
    let blueprint = blueprint_in(call, spec, coordinate_parent)?;
    call.context.model().create(blueprint)
}

/// Like [`blueprint`], in the space of another object. It is fixed to the screen if that is.
pub fn blueprint_in(call: &Call<'_>, spec: ShapeSpec, coordinate_parent: Option<ObjectId>) -> Outcome<Blueprint> {
    let mut blueprint = Blueprint { coordinate_parent, ..blueprint(call, spec)? };
    let recorder = call.context.recorder();
    let scene = recorder.sampler();
    if coordinate_parent.is_some_and(|parent| scene.is_fixed(parent) && scene.space_of(parent).is_none()) {
        blueprint.given.insert(0, (Property::Fixed, true.into()));
    }
    Ok(blueprint)
}

/// All that a call gives. A key outranks the `style`, and that outranks the key's default.
pub fn blueprint(call: &Call<'_>, mut spec: ShapeSpec) -> Outcome<Blueprint> {
    let mut given = call.optional(&STYLE, |table| properties::style(call.context, table, &spec))?.unwrap_or_default();
    for (key, _) in &call.given {
        let size = || {
            SIZES
                .iter()
                .chain(&COORDINATES[2..])
                .find(|size| size.1.name == key.name && spec.own(key.name).is_none())
                .map(|(property, key)| (*property, key))
        };
        if let Some((property, key)) = Property::common(key.name).or_else(size) {
            properties::check_alive(&spec, call.name, (property, key))?;
            given.retain(|styled| styled.0 != property);
            given.push((property, call.value(key)?));
        }
    }
    for (index, key) in spec.keys.iter().enumerate() {
        if matches!(key.usage, Usage::Property | Usage::Fixed) && spec.values[index] == PropertyValue::Nothing {
            let styled = given.iter().find(|styled| styled.0 == Property::Own(index as u8) && !call.has(key));
            spec.values[index] = styled.map_or_else(|| call.value(key), |styled| Ok(styled.1.clone()))?;
        }
    }
    given.retain(|given| !matches!(given.0, Property::Own(_) | Property::Coordinate(..2)));
    if matches!(spec.traits.paint_mode, PaintMode::Line | PaintMode::Solid) {
        check_one_color(call, &given)?;
    }
    // What keeps only to objects that are fixed to the screen is fixed too.
    let recorder = call.context.recorder();
    let is_on_fixed = spec.attachments().next().is_some()
        && spec.loose_ends().next().is_none()
        && spec.attachments().all(|id| recorder.sampler().is_fixed(id) && recorder.sampler().space_of(id).is_none());
    if is_on_fixed && !spec.traits.is_inset {
        given.insert(0, (Property::Fixed, true.into()));
    }
    drop(recorder);
    let name = call.maybe(&NAME, |name| name.text().into())?;
    Ok(Blueprint { maker: call.name, site: None, name, spec, given, coordinate_parent: None })
}

/// An object that has one colour would show only its `stroke`, if it were given two.
fn check_one_color(call: &Call<'_>, given: &[(Property, PropertyValue)]) -> Outcome<()> {
    let paint = |wanted: Property| {
        let is_written =
            call.given.iter().any(|(key, _)| Property::common(key.name).is_some_and(|known| known.0 == wanted));
        given.iter().find_map(|given| match given {
            (property, PropertyValue::Paint(PaintSlot { paint, .. })) if *property == wanted && is_written => {
                paint.as_ref()
            }
            _ => None,
        })
    };
    match paint(Property::Fill).zip(paint(Property::Stroke)) {
        Some((fill, stroke)) if fill != stroke => {
            Err(Fault::new(format!("this `{}` has one colour: give `fill` or `stroke`, not both", call.name))
                .at_key("fill"))
        }
        _ => Ok(()),
    }
}
