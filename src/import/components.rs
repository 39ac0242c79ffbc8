//! Values as the lists of numbers that files spell them with.

use glam::{DQuat, DVec2, DVec3};

use crate::timing::{Color, Value};

/// The labels of each kind's components, those with more first.
pub const LABELS: [&[&str]; 4] = [&["r", "g", "b", "a"], &["x", "y", "z", "w"], &["x", "y", "z"], &["x", "y"]];

/// A value's labels and numbers. A plain number has no label, and text and booleans have no numbers.
pub fn split(value: &Value) -> (&'static [&'static str], Vec<f64>) {
    match value {
        Value::Color(Color { r, g, b, a }) => (LABELS[0], [r, g, b, a].map(|&part| f64::from(part)).into()),
        Value::Quat(turn) => (LABELS[1], turn.to_array().into()),
        Value::Vec3(vector) => (LABELS[2], vector.to_array().into()),
        Value::Vec2(vector) => (LABELS[3], vector.to_array().into()),
        Value::Number(number) => (&[], vec![*number]),
        Value::Text(_) | Value::Bool(_) => (&[], Vec::new()),
    }
}

/// A number, a vector or a quaternion, by how many `numbers` there are.
pub fn join(numbers: &[f64]) -> Option<Value> {
    Some(match *numbers {
        [number] => number.into(),
        [x, y] => DVec2::new(x, y).into(),
        [x, y, z] => DVec3::new(x, y, z).into(),
        [x, y, z, w] => DQuat::from_xyzw(x, y, z, w).into(),
        _ => return None,
    })
}

/// From red, green, blue and alpha, each from 0 to 1.
pub fn color(numbers: [f64; 4]) -> Value {
    let [r, g, b, a] = numbers.map(|part| part.clamp(0.0, 1.0) as f32);
    Color::new(r, g, b, a).into()
}
