//! What `warp` does with three dimensions: a matrix becomes a part of each target's own transform.

use glam::{DAffine3, DMat3, DVec3};

use crate::scene::action::Action;
use crate::scene::build::Binder;
use crate::scene::kind::Role;
use crate::scene::property::Property;
use crate::scene::{Fault, ObjectId, Outcome, Sampler};
use crate::shape::space::inverted;

/// Whether an object is more than a flat shape that lies level in its space.
pub fn has_depth(scene: &Sampler<'_>, id: ObjectId) -> bool {
    let (object, state) = (scene.object(id), scene.state(id));
    if object.spec.traits.is_space || object.spec.traits.needs_space {
        return true;
    }
    scene.space_of(id).is_some() && {
        let matrix = scene.space_from_object(id).matrix3;
        let has_body = object.role() == Role::Shape && scene.unwarped_geometry(id, &state).art.body.is_some();
        has_body || matrix.x_axis.z.abs() + matrix.y_axis.z.abs() > 1e-9
    }
}

/// The error for a function that would have to bend with depth.
pub fn needs_a_matrix() -> Fault {
    Fault::new("a function warps only within a level plane, and this has depth")
        .hint("give `warp` a 3×3 `matrix`, or make it a `surface` or a `plot` whose function follows a `value`")
}

/// `matrix` is in the units of these axes, or else in the space's.
pub fn bind(binder: &mut Binder<'_>, matrix: DMat3, axes: Option<ObjectId>) -> Outcome<()> {
    let scene = binder.scene();
    let space_from_units = match axes.and_then(|axes| Some((axes, scene.chart(axes)?))) {
        Some((_, chart)) if chart.is_log != [false; 2] => {
            return Err(Fault::new("a warp with depth cannot be in the units of log axes"));
        }
        Some((axes, chart)) => {
            let [origin, x, y, z] = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z].map(|point| chart.to_space(point));
            unwarped(&scene, axes) * DAffine3::from_cols(x - origin, y - origin, z - origin, origin)
        }
        None => DAffine3::IDENTITY,
    };
    let map = space_from_units * DAffine3::from_mat3(matrix) * inverted(space_from_units);
    binder.each(|binder, target| {
        let scene = binder.scene();
        let state = scene.state(target.id);
        if state.spec.traits.is_space && binder.carried(target.id).is_none() {
            // Its members are in the coordinates that the map is meant for.
            let members = scene.object(target.id).family().members.clone();
            let is_member = |id: ObjectId| members.contains(&id);
            let free: Vec<ObjectId> =
                members.iter().copied().filter(|&id| binder.carrying(&is_member).of(id).is_none()).collect();
            return free.into_iter().try_for_each(|id| {
                actions(&binder.scene(), id, map)
                    .into_iter()
                    .try_for_each(|(property, action)| binder.write_at(id, property, target.when, action))
            });
        }
        if binder.is_stretched(target.id) {
            let own = scene.space_from_object(target.id);
            let moved =
                |(end, point): (Property, DVec3)| (end, (inverted(own) * map * own).transform_point3(point) - point);
            let ends: Vec<_> = state.spec.loose_ends().map(moved).collect();
            return ends
                .into_iter()
                .try_for_each(|(end, by)| binder.write_at(target.id, end, target.when, Action::Add(by)));
        }
        actions(&scene, target.id, map)
            .into_iter()
            .try_for_each(|(property, action)| binder.write(target, property, action))
    })
}

/// From the space of some axes to the scene's, as if no matrix had warped them.
fn unwarped(scene: &Sampler<'_>, axes: ObjectId) -> DAffine3 {
    scene.object(axes).operations(Property::Skew).first().map_or_else(
        || scene.space_from_object(axes),
        |first| scene.at_time(first.when.opens.min(scene.time())).space_from_object(axes),
    )
}

fn actions(scene: &Sampler<'_>, id: ObjectId, map: DAffine3) -> [(Property, Action); 2] {
    let (parent, anchor) = (scene.space_from_parent(id), scene.location(id));
    let outer = DAffine3::from_mat3(parent.matrix3 * DMat3::from_rotation_z(scene.state(id).pose.rotation));
    [
        (Property::At, Action::Add(inverted(parent).matrix3 * (map.transform_point3(anchor) - anchor))),
        (Property::Skew, Action::Shear(Box::new((inverted(outer) * map * outer).matrix3))),
    ]
}
