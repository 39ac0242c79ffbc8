//! The CSS colour functions that take other colours: `color-mix`, `light-dark` and those with `from`.

use color::{AlphaColor, ColorSpaceTag, DynamicColor, HueDirection, Srgb};
use cssparser::{ParseError, Parser, Token};

/// Red, green, blue and alpha, which may lie outside sRGB.
type Rgba = [f32; 4];

pub(super) fn parse(text: &str) -> Option<Rgba> {
    Parser::new(text).parse_entirely(|input| or_error(color(input))).ok()
}

fn or_error<T>(value: Option<T>) -> Result<T, ParseError<()>> {
    value.ok_or_else(ParseError::unexpected_token)
}

fn inside<'i, T>(input: &mut Parser<'i>, read: impl FnOnce(&mut Parser<'i>) -> Option<T>) -> Option<T> {
    input.parse_nested_block(|input| or_error(read(input))).ok()
}

fn plain(text: &str) -> Option<Rgba> {
    csscolorparser::parse(text).ok().map(|color| color.to_array())
}

fn color(input: &mut Parser<'_>) -> Option<Rgba> {
    input.skip_whitespace();
    let start = input.position();
    let Token::Function(name) = input.next().ok()?.clone() else { return plain(input.slice_from(start)) };
    let derived = inside(input, |input| match name.to_ascii_lowercase().as_str() {
        "color-mix" => mix(input).map(Some),
        "light-dark" => {
            let light = color(input)?;
            input.expect_comma().ok().and(color(input)).map(|_| Some(light))
        }
        name if takes_word(input, "from") => relative(name, input).map(Some),
        _ => {
            while input.next().is_ok() {}
            Some(None)
        }
    })?;
    derived.or_else(|| plain(input.slice_from(start)))
}

fn takes_word(input: &mut Parser<'_>, word: &str) -> bool {
    input.try_parse(|input| input.expect_ident_matching(word)).is_ok()
}

fn space_named(name: &str) -> Option<ColorSpaceTag> {
    match name {
        "rgb" | "rgba" => Some(ColorSpaceTag::Srgb),
        "hsl" | "hsla" => Some(ColorSpaceTag::Hsl),
        "hwb" => Some(ColorSpaceTag::Hwb),
        "rec2020" => Some(ColorSpaceTag::Rec2020),
        name => name.parse().ok(),
    }
}

fn dynamic(rgba: Rgba) -> DynamicColor {
    DynamicColor::from_alpha_color(AlphaColor::<Srgb>::new(rgba))
}

fn mix(input: &mut Parser<'_>) -> Option<Rgba> {
    let mut space = ColorSpaceTag::Oklab;
    let mut hue_direction = HueDirection::Shorter;
    if takes_word(input, "in") {
        space = space_named(&input.expect_ident().ok()?.to_ascii_lowercase())?;
        use HueDirection::{Decreasing, Increasing, Longer, Shorter};
        let directions =
            [("shorter", Shorter), ("longer", Longer), ("increasing", Increasing), ("decreasing", Decreasing)];
        if let Some((_, named)) = directions.into_iter().find(|(word, _)| takes_word(input, word)) {
            hue_direction = takes_word(input, "hue").then_some(named)?;
        }
        input.expect_comma().ok()?;
    }
    let ingredient = |input: &mut Parser<'_>| {
        let before = input.try_parse(Parser::expect_percentage).ok();
        Some((dynamic(color(input)?), before.or_else(|| input.try_parse(Parser::expect_percentage).ok())))
    };
    let (first, first_share) = ingredient(input)?;
    input.expect_comma().ok()?;
    let (second, second_share) = ingredient(input)?;
    let share = second_share.or(first_share.map(|share| 1.0 - share)).unwrap_or(0.5);
    let total = share + first_share.unwrap_or(1.0 - share);
    let mixed = first.interpolate(second, space, hue_direction).eval(share / total).multiply_alpha(total.min(1.0));
    Some(mixed.to_alpha_color::<Srgb>().components)
}

/// What follows `from` in the function called `function`.
fn relative(function: &str, input: &mut Parser<'_>) -> Option<Rgba> {
    let origin = dynamic(color(input)?);
    let space = if function == "color" { input.expect_ident().ok()?.to_ascii_lowercase() } else { function.to_owned() };
    let mut values = origin.convert(space_named(&space)?).components;
    let letters = match function {
        "color" if space.starts_with("xyz") => "xyz",
        "color" => "rgb",
        "rgb" | "rgba" => {
            values[..3].iter_mut().for_each(|value| *value *= 255.0);
            "rgb"
        }
        _ => function.trim_start_matches("ok").get(..3)?,
    };
    let channels = |name: &str| match name {
        "alpha" => Some(values[3]),
        "none" => Some(0.0),
        _ => letters.find(name).filter(|_| name.len() == 1).map(|index| values[index]),
    };
    let component = |input: &mut Parser<'_>| match input.try_parse(Parser::expect_percentage) {
        Ok(share) => Some(format!("{}%", share * 100.0)),
        Err(_) => factor(input, &channels).map(|number| number.to_string()),
    };
    let [first, second, third] = [component(input)?, component(input)?, component(input)?];
    let has_alpha = input.try_parse(|input| input.expect_delim('/')).is_ok();
    let alpha = if has_alpha { component(input)? } else { values[3].to_string() };
    let space = if function == "color" { &space } else { "" };
    // The parser reads the last two numbers of these as fractions unless they are marked.
    let mark = |part: String| if letters.starts_with('h') && !part.ends_with('%') { part + "%" } else { part };
    plain(&format!("{function}({space} {first} {} {} / {alpha})", mark(second), mark(third)))
}

/// A number, a channel, or a sum in brackets or in one of CSS's functions.
fn factor(input: &mut Parser<'_>, channels: &dyn Fn(&str) -> Option<f32>) -> Option<f32> {
    let function = match input.next().ok()?.clone() {
        Token::Number { value, .. } => return Some(value),
        Token::Dimension { value, unit, .. } => return (&*unit == "deg").then_some(value),
        Token::Ident(name) => return channels(&name),
        Token::ParenthesisBlock => "calc".into(),
        Token::Function(name) => name,
        _ => return None,
    };
    let arguments = inside(input, |input| input.parse_comma_separated(|input| or_error(sum(input, channels))).ok())?;
    match (&*function, &arguments[..]) {
        ("calc", &[only]) => Some(only),
        ("abs", &[only]) => Some(only.abs()),
        ("pow", &[base, exponent]) => Some(base.powf(exponent)),
        ("clamp", &[least, wanted, most]) => Some(wanted.min(most).max(least)),
        ("min", _) => arguments.into_iter().reduce(f32::min),
        ("max", _) => arguments.into_iter().reduce(f32::max),
        _ => None,
    }
}

fn sum(input: &mut Parser<'_>, channels: &dyn Fn(&str) -> Option<f32>) -> Option<f32> {
    let mut total = 0.0;
    let mut term = factor(input, channels)?;
    while let Ok(token) = input.next() {
        let Token::Delim(operator) = *token else { return None };
        let operand = factor(input, channels)?;
        (total, term) = match operator {
            '*' => (total, term * operand),
            '/' => (total, term / operand),
            '+' => (total + term, operand),
            '-' => (total + term, -operand),
            _ => return None,
        };
    }
    Some(total + term)
}
