//! The words of a line, their times, and whether two runs of words are the same.

use std::sync::Arc;

use icu_normalizer::ComposingNormalizerBorrowed;

/// What lies before a letter.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Gap {
    None,
    /// Punctuation, as in "x-axis", or the edge of a character of a script that has no spaces.
    Mark,
    Space,
}

/// A run of letters and digits.
#[derive(Debug)]
pub struct Token {
    /// In seconds from the start of its line.
    pub time: f64,
    /// The byte of the text at which it begins.
    byte: usize,
    /// In lower case, and without apostrophes.
    letters: String,
    gap: Gap,
}

impl Token {
    pub fn begins_word(&self) -> bool {
        self.gap == Gap::Space || self.letters.starts_with(has_no_spaces)
    }

    fn letters(&self) -> impl Iterator<Item = (char, Gap)> {
        self.letters.chars().zip([self.gap].into_iter().chain(std::iter::repeat(Gap::None)))
    }
}

/// Thai, Lao, Burmese, Khmer, kana and Han.
fn has_no_spaces(letter: char) -> bool {
    matches!(u32::from(letter), 0xe00..=0xeff | 0x1000..=0x109f | 0x1780..=0x17ff | 0x3040..=0x9fff | 0x20000..=0x3ffff)
}

/// The text of a line, and its tokens.
#[derive(Debug)]
pub struct Speech {
    pub text: Arc<str>,
    pub tokens: Vec<Token>,
}

impl Speech {
    /// Each of the `anchors` is a byte and the seconds at which it is reached. Between them, letters take equal times.
    pub fn new(text: &str, seconds: f64, anchors: impl IntoIterator<Item = (usize, f64)>) -> Self {
        let bytes: Vec<usize> =
            text.char_indices().filter(|(_, c)| c.is_alphanumeric()).map(|(byte, _)| byte).collect();
        let letters_before = |byte: usize| bytes.partition_point(|&letter| letter < byte);
        let mut known = vec![(0, 0.0)];
        for (byte, time) in anchors.into_iter().chain([(text.len(), seconds)]) {
            let (count, earliest) = known[known.len() - 1];
            known.push((letters_before(byte).max(count), time.min(seconds).max(earliest)));
        }
        let time_of = |byte: usize| {
            let count = letters_before(byte);
            let next = known.partition_point(|anchor| anchor.0 <= count);
            let (from, to) = (known[next - 1], known[next]);
            from.1 + (to.1 - from.1) * (count - from.0) as f64 / (to.0 - from.0) as f64
        };

        let mut tokens: Vec<Token> = Vec::new();
        let mut gap = Gap::Space;
        for (byte, c) in text.char_indices() {
            let is_accent = ('\u{300}'..='\u{36f}').contains(&c);
            match tokens.last_mut() {
                _ if c.is_whitespace() => gap = Gap::Space,
                _ if matches!(c, '\'' | '’' | 'ʼ') => {}
                Some(token) if gap == Gap::None && (is_accent || (c.is_alphanumeric() && !has_no_spaces(c))) => {
                    token.letters.push(c);
                }
                _ if c.is_alphanumeric() => {
                    let before = if gap == Gap::Space { gap } else { Gap::Mark };
                    tokens.push(Token { time: time_of(byte), byte, letters: c.into(), gap: before });
                    gap = if has_no_spaces(c) { Gap::Mark } else { Gap::None };
                }
                _ if gap == Gap::None => gap = Gap::Mark,
                _ => {}
            }
        }
        for Token { letters, .. } in &mut tokens {
            *letters = ComposingNormalizerBorrowed::new_nfc().normalize(letters).to_lowercase();
        }
        Self { text: text.into(), tokens }
    }

    /// The word that begins with this token, with any punctuation after it.
    pub fn word_at(&self, token: &Token) -> &str {
        let next = self.tokens.iter().find(|other| other.byte > token.byte && other.begins_word());
        let word = &self.text[token.byte..next.map_or(self.text.len(), |next| next.byte)];
        word.split_whitespace().next().unwrap_or(word)
    }
}

/// How many of the `spoken` tokens make up the `wanted` ones, if they begin with those.
///
/// Punctuation may stand for a space or for nothing, so "x-axis" is both "x axis" and "xaxis". But "a part" is not "apart".
pub fn matched<'t>(wanted: &[Token], spoken: impl Iterator<Item = &'t Token>) -> Option<usize> {
    let mut wanted = wanted.iter().flat_map(Token::letters).enumerate().peekable();
    for (token, count) in spoken.zip(1..) {
        for (letter, gap) in token.letters() {
            let (index, (other, other_gap)) = wanted.next()?;
            let is_split = matches!((gap, other_gap), (Gap::Space, Gap::None) | (Gap::None, Gap::Space));
            if letter != other || (is_split && index > 0) {
                return None;
            }
        }
        if wanted.peek().is_none() {
            return Some(count);
        }
    }
    None
}
