//! What Unicode says of characters that bears on the choice of a font.

use std::ops::Range;

use fontique::{Language, Script};
use icu_properties::props::{self, Emoji, EmojiComponent, EmojiModifier, EmojiPresentation};
use icu_properties::{CodePointMapData, CodePointSetData, PropertyNamesShort};

const HAN: Script = Script::from_bytes(*b"Hani");

const AS_TEXT: char = '\u{fe0e}';
pub(super) const AS_EMOJI: char = '\u{fe0f}';
const JOINER: char = '\u{200d}';
pub(super) const KEYCAP: char = '\u{20e3}';

fn own_script(c: char) -> props::Script {
    CodePointMapData::<props::Script>::new().get(c)
}

/// `None` for what all scripts share. Kana, Hangul and their punctuation count as Han, since one font has them all.
pub(super) fn of(c: char) -> Option<Script> {
    use props::Script as Named;
    match own_script(c) {
        Named::Hiragana | Named::Katakana | Named::Hangul | Named::Bopomofo => Some(HAN),
        _ if matches!(c, '\u{3000}'..='\u{30ff}' | '\u{ff00}'..='\u{ffef}') => Some(HAN),
        Named::Common | Named::Inherited | Named::Unknown => None,
        script => Script::parse(PropertyNamesShort::<Named>::new().get(script)?).ok(),
    }
}

/// Whether it is of the scripts that are written with no spaces.
pub(super) fn is_han(c: char) -> bool {
    of(c) == Some(HAN)
}

/// The language of Han characters in a text that names none.
pub(super) fn likely_language(text: &str) -> Option<Language> {
    use props::Script as Named;
    let has = |scripts: &[Named]| text.chars().any(|c| scripts.contains(&own_script(c)));
    let signs: [(&[Named], &str); 4] = [
        (&[Named::Hiragana, Named::Katakana], "ja"),
        (&[Named::Hangul], "ko"),
        (&[Named::Bopomofo], "zh-TW"),
        (&[Named::Han], "zh-CN"),
    ];
    Language::parse(signs.into_iter().find(|sign| has(sign.0))?.1).ok()
}

/// The whole word around these bytes, if its script joins its letters.
pub(super) fn joined_word(text: &str, bytes: &Range<usize>) -> Option<Range<usize>> {
    let letter = text[..bytes.end].chars().rfind(|&c| own_script(c) != props::Script::Inherited)?;
    let script = of(letter).filter(|script| script.is_cursive())?;
    let is_in_word = |c: char| of(c) == Some(script) || own_script(c) == props::Script::Inherited || c == '\u{640}';
    let start = text[..bytes.start].trim_end_matches(is_in_word).len();
    Some(start..text.len() - text[bytes.end..].trim_start_matches(is_in_word).len())
}

/// The runs of letters that join, which no spacing may pull apart.
pub(super) fn joined_runs(text: &str) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut end = 0;
    for (at, c) in text.char_indices() {
        if let Some(word) = (at >= end && !c.is_ascii()).then(|| joined_word(text, &(at..at + c.len_utf8()))).flatten()
        {
            end = word.end;
            runs.push(word);
        }
    }
    runs
}

/// The runs of characters that ask to be shown as coloured emoji.
pub(super) fn emoji_runs(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    if text.is_ascii() {
        return runs;
    }
    for (start, c) in text.char_indices() {
        let end = start + c.len_utf8();
        let next = text[end..].chars().next().unwrap_or_default();
        let is_in_run = runs.last().is_some_and(|run| run.end == start);
        let is_asked = matches!(next, AS_EMOJI | KEYCAP)
            || CodePointSetData::new::<EmojiModifier>().contains(next)
            || (is_in_run && text[..start].ends_with(JOINER));
        let is_emoji = (CodePointSetData::new::<EmojiPresentation>().contains(c) && next != AS_TEXT)
            || (CodePointSetData::new::<Emoji>().contains(c) && is_asked)
            || (is_in_run && !c.is_ascii() && CodePointSetData::new::<EmojiComponent>().contains(c));
        match runs.last_mut() {
            Some(run) if is_emoji && is_in_run => run.end = end,
            _ => runs.extend(is_emoji.then_some(start..end)),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn emoji_are_those_that_are_by_default_and_those_that_ask() {
        let text = "1 ♥ ♥\u{fe0f} 1\u{fe0f}\u{20e3} ⌚\u{fe0e} 👍🏽2 🏳\u{fe0f}\u{200d}⚧";
        let runs: Vec<&str> = emoji_runs(text).into_iter().map(|run| &text[run]).collect();
        assert_eq!(runs, ["♥\u{fe0f}", "1\u{fe0f}\u{20e3}", "👍🏽", "🏳\u{fe0f}\u{200d}⚧"]);
    }

    #[test]
    fn only_a_cursive_script_has_joined_words() {
        let word = |text: &'static str| joined_word(text, &(4..6)).map(|word| &text[word]);
        assert_eq!([word("a سَلام b"), word("a мир b")], [Some("سَلام"), None]);
    }

    #[test]
    fn kana_and_hangul_tell_the_language() {
        let language = |text| likely_language(text).map(|language| language.as_str().to_owned()).unwrap_or_default();
        assert_eq!(["直角", "直角です", "한 直", "abc"].map(language), ["zh-CN", "ja", "ko", ""]);
    }
}
