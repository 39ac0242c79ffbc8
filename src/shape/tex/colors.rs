//! Colours as xcolor names and mixes them. A name that CSS has means what it does in `fill`.

use ratex_lexer::token::Token;
use ratex_parser::ParseResult;
use ratex_parser::macro_expander::{MacroDefinition, MacroExpander};

use super::macros::{arguments, expansion, warn};
use super::source::{lex, spelled};
use crate::timing::{Color, Mix};

/// The colours of dvips that CSS lacks, in per cent of cyan, magenta, yellow and black.
const DVIPS: &str = "Dandelion:0,29,84,0 Apricot:0,32,52,0 Peach:0,50,70,0 Melon:0,46,50,0 YellowOrange:0,42,100,0 \
    BurntOrange:0,51,100,0 Bittersweet:0,75,100,24 RedOrange:0,77,87,0 Mahogany:0,85,87,35 BrickRed:0,89,94,28 \
    RubineRed:0,100,13,0 WildStrawberry:0,96,39,0 CarnationPink:0,63,0,0 VioletRed:0,81,0,0 Rhodamine:0,82,0,0 \
    Mulberry:34,90,0,2 RedViolet:7,90,0,34 RoyalPurple:75,90,0,0 Periwinkle:57,55,0,0 NavyBlue:94,54,0,0 \
    Cerulean:94,11,0,0 ProcessBlue:96,0,0,0 TealBlue:86,0,34,2 BlueGreen:85,0,33,0 Emerald:100,0,50,0 \
    JungleGreen:99,0,52,0 PineGreen:92,0,59,25 OliveGreen:64,0,95,40 RawSienna:0,72,100,45 Sepia:0,83,100,70";

const DEFINED: &str = "\\colour called ";

/// RaTeX takes this word, and does not change the colour for it.
const UNCHANGED: &str = "unchanged";

/// `\@color{model}{colour}`, which expands to the colour as RaTeX takes it.
pub(super) fn color(expander: &mut MacroExpander<'_>) -> ParseResult<Vec<Token>> {
    let [model, written] = arguments(expander)?;
    expansion(lex(&resolve(expander, &model, &written)))
}

/// `\@definecolor{name}{model}{colour}`.
pub(super) fn define(expander: &mut MacroExpander<'_>) -> ParseResult<Vec<Token>> {
    let [name, model, written] = arguments(expander)?;
    let color = resolve(expander, &model, &written);
    expander.set_macro_global(format!("{DEFINED}{}", spelled(&name).trim()), MacroDefinition::Text(color));
    Ok(Vec::new())
}

fn resolve(expander: &mut MacroExpander<'_>, model: &[Token], written: &[Token]) -> String {
    let written = expander.expand_tokens(written.iter().rev().cloned().collect()).unwrap_or_default();
    let written: String = written.iter().rev().map(|token| token.text.as_str()).collect();
    let color = match spelled(model).trim() {
        "" | "named" => mixture(expander, written.trim()),
        model => in_model(model, written.trim()),
    };
    color.map_or_else(
        || {
            warn(expander, &format!("there is no colour called `{written}`, so the formula keeps its own there"));
            UNCHANGED.to_owned()
        },
        |color| color.to_string(),
    )
}

/// `red!30!blue` is 30% red and the rest blue. With no second colour, the rest is white.
fn mixture(expander: &MacroExpander<'_>, written: &str) -> Option<Color> {
    let named = |name: &str| {
        if let Some(MacroDefinition::Text(color)) = expander.get_macro(&format!("{DEFINED}{name}")) {
            return Color::parse(color).ok();
        }
        let inks =
            DVIPS.split(' ').find_map(|entry| entry.split_once(':').filter(|entry| entry.0.eq_ignore_ascii_case(name)));
        let dvips = || in_model("per cent", inks?.1);
        Color::parse(name).ok().or_else(dvips).or_else(|| in_model("HTML", name))
    };
    let mut parts = written.split('!').map(str::trim);
    let first = parts.next()?;
    let complement = |color: Color| Color::new(1.0 - color.r, 1.0 - color.g, 1.0 - color.b, color.a);
    let mut color = first.strip_prefix('-').map_or_else(|| named(first), |name| named(name).map(complement))?;
    while let Some(share) = parts.next() {
        let share = share.parse::<f64>().ok().filter(|share| share.is_finite())? / 100.0;
        color = parts.next().filter(|name| !name.is_empty()).map_or(Some(Color::WHITE), named)?.mix(&color, share);
    }
    Some(color)
}

fn in_model(model: &str, written: &str) -> Option<Color> {
    if model == "HTML" {
        return Color::parse(&format!("#{}", written.trim_start_matches('#'))).ok();
    }
    let full = match model {
        "RGB" => 255.0,
        "Gray" => 15.0,
        "per cent" => 100.0,
        _ => 1.0,
    };
    let parts = written.split([',', ' ']).filter(|part| !part.is_empty()).map(|part| part.parse::<f32>().ok());
    let parts: Vec<f32> = parts
        .map(|part| Some((part.filter(|part| part.is_finite())? / full).clamp(0.0, 1.0)))
        .collect::<Option<_>>()?;
    let [r, g, b] = match (model, &parts[..]) {
        ("rgb" | "RGB", &[red, green, blue]) => [red, green, blue],
        ("gray" | "Gray", &[gray]) => [gray; 3],
        ("cmy", &[cyan, magenta, yellow]) => [cyan, magenta, yellow].map(|ink| 1.0 - ink),
        ("cmyk" | "per cent", &[cyan, magenta, yellow, black]) => {
            [cyan, magenta, yellow].map(|ink| 1.0 - (ink + black).min(1.0))
        }
        ("hsb", &[hue, saturation, value]) => {
            return Color::parse(&format!("hsv({} {}% {}%)", hue * 360.0, saturation * 100.0, value * 100.0)).ok();
        }
        _ => return None,
    };
    Some(Color::new(r, g, b, 1.0))
}
