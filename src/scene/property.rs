//! The properties that objects have.

macro_rules! properties {
    ($($variant:ident $name:literal)*) => {
        /// In the order in which they are sampled: `At` is last because following needs all the others.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Property { $($variant),* }

        impl Property {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

properties! {
    Presence "(presence)" Shown "shown" Morph "(morph)"
    Size "size" Radius "radius" From "from" To "to" Sides "sides" Points "points" Inner "inner"
    Text "text" Font "font" Weight "weight" Italic "italic" Align "align" Wrap "wrap" LetterSpacing "letter_spacing"
    Language "language" Height "height" X "x" Y "y" Bars "bars" Length "length" Value "value" Zoom "zoom"
    Fill "fill" FillOpacity "fill_opacity" Stroke "stroke" StrokeWidth "stroke_width" Dash "dash" Cap "cap" Join "join"
    Trim "trim" Blur "blur" Shadow "shadow" Clip "clip"
    Anchor "anchor" Opacity "opacity" Z "z" Orientation "orientation" Scale "scale" Rotation "rotation" At "at"
}

impl Property {
    /// Whether setting it on a whole sets it on each part, rather than on the picture that they make together.
    pub fn reaches_parts(self) -> bool {
        matches!(self, Self::Presence | Self::Shown) || (Self::Fill..=Self::Trim).contains(&self)
    }

    /// Whether it is one of a kind's own keys.
    pub fn is_own(self) -> bool {
        (Self::Size..=Self::Zoom).contains(&self)
    }
}
