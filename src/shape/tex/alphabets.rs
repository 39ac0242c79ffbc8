//! Which glyph a symbol has in a maths alphabet. The KaTeX fonts have it, or else Unicode's maths letters do.

use ratex_font::{FontId, get_char_metrics};

/// Where a symbol's glyph comes from.
#[derive(Debug, PartialEq)]
pub(super) enum GlyphSource {
    /// RaTeX's choice.
    Usual,
    /// The font that RaTeX has under this command.
    Command(&'static str),
    /// This character of the bundled maths font.
    Unicode(char),
    /// RaTeX's choice, printed several times to look bold.
    Overprinted,
}

/// The letters that Unicode had before its maths alphabets, which have holes for them: script, Fraktur and double-struck.
const EARLIER: [(u32, &str, &str); 3] =
    [(0x1d49c, "BEFHILMRego", "ℬℰℱℋℐℒℳℛℯℊℴ"), (0x1d504, "CHIRZ", "ℭℌℑℜℨ"), (0x1d538, "CHNPQRZ", "ℂℍℕℙℚℝℤ")];

/// `c` in the alphabet whose A, and whose zero if it has digits, are at these code points.
fn in_unicode(c: char, letters: u32, digits: Option<u32>) -> Option<GlyphSource> {
    let earlier =
        EARLIER.iter().filter(|known| known.0 == letters).find_map(|known| known.2.chars().nth(known.1.find(c)?));
    let code = match c {
        'A'..='Z' => letters + (u32::from(c) - u32::from('A')),
        'a'..='z' => letters + 26 + (u32::from(c) - u32::from('a')),
        '0'..='9' => digits? + (u32::from(c) - u32::from('0')),
        _ => return None,
    };
    earlier.or(char::from_u32(code)).map(GlyphSource::Unicode)
}

/// `alphabet` is the name of a command such as `mathbb`, or empty.
pub(super) fn source(c: char, alphabet: &str, bold: bool) -> GlyphSource {
    let katex = |font, command| get_char_metrics(font, c.into()).map(|_| GlyphSource::Command(command));
    let is_small_greek = matches!(c, 'α'..='ω' | 'ϑ' | 'ϕ' | 'ϖ' | 'ϱ' | 'ϵ');
    let capital = |font, command| katex(font, command).filter(|_| c.is_ascii_uppercase());
    let found = match (alphabet, bold) {
        ("mathbb", _) => capital(FontId::AmsRegular, "mathbb").or_else(|| in_unicode(c, 0x1d538, Some(0x1d7d8))),
        ("mathcal", false) => capital(FontId::CaligraphicRegular, "mathcal").or_else(|| in_unicode(c, 0x1d49c, None)),
        ("mathscr", false) => capital(FontId::ScriptRegular, "mathscr").or_else(|| in_unicode(c, 0x1d49c, None)),
        ("mathcal" | "mathscr", true) => in_unicode(c, 0x1d4d0, None),
        ("mathfrak", false) => katex(FontId::FrakturRegular, "mathfrak"),
        ("mathfrak", true) => in_unicode(c, 0x1d56c, None),
        ("mathsf", false) => katex(FontId::SansSerifRegular, "mathsf"),
        ("mathsf", true) => in_unicode(c, 0x1d5d4, Some(0x1d7ec)),
        ("mathsfit", _) => in_unicode(c, if bold { 0x1d63c } else { 0x1d608 }, Some(0x1d7e2)),
        ("mathtt", _) => katex(FontId::TypewriterRegular, "mathtt"),
        ("mathit", false) => katex(FontId::MainItalic, "textit").filter(|_| c.is_alphanumeric()),
        ("upright", false) if is_small_greek => Some(GlyphSource::Unicode(c)),
        ("upright", true) if ('α'..='ω').contains(&c) => {
            char::from_u32(0x1d6c2 + u32::from(c) - u32::from('α')).map(GlyphSource::Unicode)
        }
        ("mathrm" | "upright", false) => katex(FontId::MainRegular, "mathrm"),
        ("mathrm" | "upright", true) | ("mathbf", _) => katex(FontId::MainBold, "mathbf"),
        _ => None,
    };
    let in_bold = || {
        let italic = katex(FontId::MathBoldItalic, "boldsymbol").filter(|_| c.is_ascii_alphabetic() || is_small_greek);
        italic.or_else(|| katex(FontId::MainBold, "mathbf")).unwrap_or(GlyphSource::Overprinted)
    };
    found.unwrap_or_else(|| if bold { in_bold() } else { GlyphSource::Usual })
}
