//! Splits Luau text into tokens, to place calls by column and to edit literals.
//!
//! It accepts any text: what Luau would refuse still comes out as tokens, and Luau reports the mistake.

use std::ops::Range;

/// What a [`Token`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Name,
    Number,
    /// A whole string: quoted, long, or in backticks with nothing interpolated.
    String,
    /// An interpolated string up to its first `{`.
    StringHead,
    /// An interpolated string between two expressions.
    StringMiddle,
    /// An interpolated string from its last `}`.
    StringTail,
    /// An operator, a bracket, an attribute or a stray character.
    Symbol,
}

/// A piece of the text that is neither space nor a comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// Its first byte in the whole text.
    pub start: usize,
}

impl<'a> Token<'a> {
    /// The byte after its last.
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Its text without the quotes of a string.
    pub fn unquoted(&self) -> &'a str {
        self.text.trim_matches(['"', '\''])
    }
}

/// The tokens of a text, in order.
#[derive(Clone)]
pub struct Tokens<'a> {
    text: &'a str,
    at: usize,
    /// For each open `{`, whether it interpolates into a string.
    braces: Vec<bool>,
}

impl<'a> Tokens<'a> {
    /// The tokens from byte `offset`, which must not be inside a string or a comment.
    pub fn new(text: &'a str, offset: usize) -> Self {
        Self { text, at: text.ceil_char_boundary(offset).max(prelude_length(text)), braces: Vec::new() }
    }

    /// Passes space and comments, and gives the first line break that is in neither a token nor a long comment.
    pub fn skip_blanks(&mut self) -> Option<usize> {
        let mut line_break = None;
        loop {
            match self.rest() {
                [b'\r' | b'\n', ..] => {
                    line_break.get_or_insert(self.at);
                    self.at += 1;
                }
                [b' ' | b'\t' | 0x0b | 0x0c, ..] => self.at += 1,
                [b'-', b'-', ..] => {
                    self.at += 2;
                    if !self.skip_long_brackets() {
                        self.skip_while(|byte| !matches!(byte, b'\r' | b'\n'));
                    }
                }
                _ => return line_break,
            }
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| wanted(byte)).count();
    }

    /// Passes `[==[ … ]==]`, if that comes next.
    fn skip_long_brackets(&mut self) -> bool {
        let [b'[', rest @ ..] = self.rest() else { return false };
        let level = rest.iter().take_while(|&&byte| byte == b'=').count();
        if rest.get(level) != Some(&b'[') {
            return false;
        }
        let closing = format!("]{}]", "=".repeat(level));
        let body = self.at + closing.len();
        self.at = self.text[body..].find(&closing).map_or(self.text.len(), |found| body + found + closing.len());
        true
    }

    /// Passes a string's characters and the one of `stops` that ends them, which it gives. A line's end breaks it off.
    fn skip_string(&mut self, stops: &[u8]) -> Option<u8> {
        self.at += 1;
        loop {
            match self.rest() {
                [] | [b'\r' | b'\n', ..] => return None,
                [b'\\', b'\r', b'\n', ..] | [b'\\', b'u', b'{', ..] => self.at += 3,
                [b'\\', b'z', ..] => {
                    self.at += 2;
                    self.skip_while(|byte| byte.is_ascii_whitespace() || byte == 0x0b);
                }
                [b'\\', _, ..] => self.at += 2,
                [byte, ..] => {
                    self.at += 1;
                    if stops.contains(byte) {
                        return Some(*byte);
                    }
                }
            }
        }
    }

    fn interpolated(&mut self, continued: TokenKind, ended: TokenKind) -> TokenKind {
        if self.skip_string(b"`{") != Some(b'{') {
            return ended;
        }
        self.braces.push(true);
        continued
    }

    fn number(&mut self) -> TokenKind {
        self.skip_while(|byte| byte.is_ascii_digit() || matches!(byte, b'.' | b'_'));
        if let [b'e' | b'E', b'+' | b'-', ..] = self.rest() {
            self.at += 2;
        }
        self.skip_while(is_in_name);
        TokenKind::Number
    }

    fn symbol(&mut self, length: usize) -> TokenKind {
        self.at = self.text.ceil_char_boundary(self.at + length);
        TokenKind::Symbol
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_blanks();
        let start = self.at;
        let kind = match self.rest() {
            [] => return None,
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(),
            [first, ..] if is_in_name(*first) || *first == b'@' => {
                self.at += 1;
                self.skip_while(is_in_name);
                if *first == b'@' { TokenKind::Symbol } else { TokenKind::Name }
            }
            [quote @ (b'"' | b'\''), ..] => {
                self.skip_string(&[*quote]);
                TokenKind::String
            }
            [b'[', ..] if self.skip_long_brackets() => TokenKind::String,
            [b'`', ..] => self.interpolated(TokenKind::StringHead, TokenKind::String),
            [b'{', ..] => {
                self.braces.push(false);
                self.symbol(1)
            }
            [b'}', ..] if self.braces.pop() == Some(true) => {
                self.interpolated(TokenKind::StringMiddle, TokenKind::StringTail)
            }
            [b'.', b'.', b'.', ..] => self.symbol(3),
            [b'.', b'.', ..] | [b':', b':', ..] | [b'-', b'>', ..] | [b'=' | b'~' | b'<' | b'>', b'=', ..] => {
                self.symbol(2)
            }
            _ => self.symbol(1),
        };
        Some(Token { kind, text: &self.text[start..self.at], start })
    }
}

/// The text of the first token from byte `offset`, which at a call is the called name. Empty if there is none.
pub fn word_at(text: &str, offset: usize) -> &str {
    Tokens::new(text, offset).next().map_or("", |token| token.text)
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The bytes before the Luau: a byte order mark, and a first line that starts with `#!`.
pub fn prelude_length(text: &str) -> usize {
    let rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    let shebang = if rest.starts_with("#!") { rest.find('\n').unwrap_or(rest.len()) } else { 0 };
    text.len() - rest.len() + shebang
}

/// A script with each name on a line of its own. Luau reports lines only; in this text a line is a column too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpreadText {
    /// What to compile. It means the same as the original.
    pub text: String,
    /// The original's byte for each line of `text`, line 1 first.
    pub offsets: Vec<u32>,
}

impl SpreadText {
    fn copy(&mut self, original: &str, range: Range<usize>) {
        let piece = &original[range.clone()];
        let line_starts = piece.bytes().enumerate().filter(|&(_, byte)| byte == b'\n');
        self.offsets.extend(line_starts.map(|(index, _)| (range.start + index + 1) as u32));
        self.text.push_str(piece);
    }
}

/// Drops the prelude and breaks the line before each name. Luau minds a line break only before `(`.
pub fn spread(original: &str) -> SpreadText {
    let mut copied = prelude_length(original);
    let mut spread = SpreadText { text: String::with_capacity(original.len() * 5 / 4), offsets: vec![copied as u32] };
    for name in Tokens::new(original, 0).filter(|token| token.kind == TokenKind::Name) {
        spread.copy(original, copied..name.start);
        spread.text.push('\n');
        spread.offsets.push(name.start as u32);
        copied = name.start;
    }
    spread.copy(original, copied..original.len());
    spread
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// Text made of the pieces that a lexer can trip on.
    pub fn random_text(random: &mut fastrand::Rng) -> String {
        const PIECES: &str = "f f{ f( { } ( ) [ ] [[ ]] [=[ ]=] -- --[[ \" ' ` \\ \\z \\u{ , ; = == ease slot 1 .5 1e- 0x \
                              - . ... :: < > @ function if then else end do repeat until é 🎬 \u{feff} \0 \n \r\n \t";
        let pieces: Vec<_> = PIECES.split(' ').chain([" "; 8]).collect();
        (0..random.usize(..40)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    }

    fn run(script: &str) -> String {
        mlua::Lua::new().load(script).eval().unwrap_or_else(|error| panic!("{error} in {script}"))
    }

    #[test]
    fn spreading_keeps_the_meaning() {
        for script in [
            "local s = '' for i = 1, 4 do if i == 2 then continue end s ..= i end return s",
            "type A<T> = { x: T, f: (a: number) -> string? } export type B = A<number> local type = 'x' return type :: any",
            "local continue, export = 1, 2 continue += export return tostring(continue)",
            "@native local function f<T...>(...: T...) return 'a' end return f()",
            "@[deprecated { use = 'g' }] local function f() return 'a' end return f()",
            "local a, t = 1, { b = 2 } return `x {a} \\{ y \\u{e9} z {`in {t.b} {#({ a })}`} w`",
            "return tostring(0xFF + 1e3 + 1E-2 + .5 + 1_000 + 0b101 + 3 // 2) .. 1 .. 'e'",
            "return [==[ a ]] b\n c ]==] .. 'it\\'s d\\\r\n e \\z \n f' --[[ g\n h ]] .. \"i -- j\" -- k",
            "local t = { read = 1, write = 2 } type T = { read x: number } return if t.read > 0 then 'y' else 'n'",
            "local function f(x) return function() return x end end return f 'a' () .. f{ 'c' }()[1]",
        ] {
            assert_eq!(run(&spread(script).text), run(script), "{script}");
        }
    }

    #[test]
    fn luau_reports_the_line_of_the_name() {
        const SETUP: &str = "\u{feff}local line; local function here() line = debug.info(2, 'l') end \r\n\
                             local o = setmetatable({ go = here, t = {} }, { __newindex = here }) local s = [[é\n]] ";
        for (statement, expected) in [
            ("s = 1 here{ s, by = { s, s } }", "here{"),
            ("tostring(here(s,\n s) or '')", "here(s"),
            ("o:go{ s, x = s }", "go{"),
            ("o.go(s)", "go("),
            ("s = `{s} {here{ s } or s}`", "here{"),
            // For an assignment Luau reports where its target begins.
            ("s = 1 o.at = { s, s }", "o.at"),
        ] {
            let script = format!("{SETUP}{statement} return tostring(line)");
            let spread = spread(&script);
            let line: usize = run(&spread.text).parse().unwrap();
            let found = &script[spread.offsets[line - 1] as usize..];
            assert!(found.starts_with(expected), "{statement}: {found}");
        }
    }

    #[test]
    fn any_text_spreads_and_compiles_as_it_did() {
        let mut random = fastrand::Rng::with_seed(1);
        let compiles = |text: &str| mlua::chunk::Compiler::new().compile(text).is_ok();
        for _ in 0..5000 {
            let text = random_text(&mut random);
            let spread = spread(&text);
            let plain = &text[prelude_length(&text)..];
            assert_eq!(spread.text.replace('\n', ""), plain.replace('\n', ""));
            assert_eq!(spread.offsets.len(), spread.text.split('\n').count());
            assert!(spread.offsets.is_sorted() && spread.offsets.iter().all(|&at| text.is_char_boundary(at as usize)));
            assert_eq!(compiles(&spread.text), compiles(plain), "{text:?}");
        }
    }
}
