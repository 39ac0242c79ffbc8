//! Objects that move as one.

use glam::{DAffine2, DVec2};
use kurbo::Rect;

use crate::scene::kind::{Built, Kind, Role, ShapeSpec, Traits};
use crate::scene::{ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{blueprint, object};
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::shape::Art;

pub const GROUP: Function = Function {
    name: "group",
    help: "Makes one object of several, which stay where they are. It turns and scales about the centre that \
           they have when it is made.",
    example: &[r#"add(group{ square{ fill = "teal" }, circle{ at = {0.7, 0.4}, fill = "gold" } })"#],
    body: Body::Kind { signature: object(&[]).with_entries("Objects", usize::MAX), make: group },
};

fn group(call: &Call<'_>) -> Outcome<ObjectId> {
    let members = convert::flattened(&call.entries, &|member| convert::object("a member of a group", member))?;
    compose(call, members, None)
}

/// Makes a group with the keys of the call. If it has `cells`, so many rows and columns of its members come first.
pub fn compose(call: &Call<'_>, members: Vec<ObjectId>, cells: Option<[usize; 2]>) -> Outcome<ObjectId> {
    let frame = call.context.recorder().sampler().bounds_through(&members, DAffine2::IDENTITY).unwrap_or_default();
    let elevations = call.context.recorder().sampler().elevations(&members);
    let described = blueprint(call, ShapeSpec::new(Group { frame, elevations, cells }, &[]))?;
    call.context.model().create_group(described, members)
}

#[derive(Debug)]
struct Group {
    /// The box around its members when it was made, which its anchor refers to.
    frame: Rect,
    elevations: DVec2,
    cells: Option<[usize; 2]>,
}

impl Kind for Group {
    fn traits(&self) -> Traits {
        Traits::structural(Role::Group)
    }

    fn build(&self, _: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(Art { frame: self.frame, elevations: self.elevations, ..Art::default() }.into())
    }

    fn find_cells(&self, _: &Art, row: Option<usize>, column: Option<usize>) -> Option<Vec<usize>> {
        let [rows, columns] = self.cells?;
        let is_wanted = |index: &usize| {
            row.is_none_or(|row| row == index / columns) && column.is_none_or(|column| column == index % columns)
        };
        Some((0..rows * columns).filter(is_wanted).collect())
    }
}
