//! What a scene is told from outside, and finds in `scene.args`.

use crate::timing::Value;

/// An argument of a scene, or a key of one.
#[derive(Clone, Debug, PartialEq)]
pub enum Arg {
    /// A number, a string, a flag, a vector, a colour or a quaternion.
    Plain(Value),
    /// Keys and their values.
    Table(Vec<(Arg, Arg)>),
}

/// No arguments.
impl Default for Arg {
    fn default() -> Self {
        Self::Table(Vec::new())
    }
}

impl Arg {
    /// A table of values as they are typed, by name. A value is a number if it reads as one. Of two that have one name,
    /// the later counts.
    pub fn typed<'t>(settings: impl IntoIterator<Item = (&'t str, &'t str)>) -> Self {
        let text = |text: &str| Self::Plain(Value::Text(text.into()));
        let number = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
        let value = |typed| number(typed).map_or_else(|| text(typed), |number| Self::Plain(Value::Number(number)));
        Self::Table(settings.into_iter().map(|(name, typed)| (text(name), value(typed))).collect())
    }
}
