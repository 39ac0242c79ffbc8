//! Finds the LaTeX that is written in ordinary quotes, where Luau drops or changes its backslashes.

use super::lexer::{TokenKind, Tokens};

/// A backslash in a quoted string that may have been meant for LaTeX.
#[derive(Clone, Debug, PartialEq)]
pub struct LostBackslash {
    /// Its byte in the file.
    pub offset: usize,
    /// What was written, such as `\pi`.
    pub command: String,
    /// The text that Luau makes of what comes before it, and of it with what follows. Each ends at another escape or at a hole.
    before: String,
    after: String,
}

impl LostBackslash {
    /// Whether a text has what Luau made of it, with no backslash there.
    pub fn is_in(&self, text: &str) -> bool {
        let lost = format!("{}{}", self.before, self.after);
        // The same letters may be the end of a longer word or command.
        let is_lost = |(at, _): (usize, &str)| {
            let head = &text[..at + self.before.len()];
            let may_be_an_ending = self.before.is_empty() && self.after.len() < 4;
            !head.ends_with(|c: char| c == '\\' || (may_be_an_ending && c.is_alphabetic()))
        };
        text.match_indices(&lost).any(is_lost) && !text.contains(&format!("{}{}", self.before, self.command))
    }
}

pub fn lost_backslashes(file: &str) -> Vec<LostBackslash> {
    let is_quoted = |kind, text: &str| {
        !matches!(kind, TokenKind::Name | TokenKind::Number | TokenKind::Symbol) && !text.starts_with('[')
    };
    let mut found = Vec::new();
    for token in Tokens::new(file, 0).filter(|token| is_quoted(token.kind, token.text) && token.text.contains('\\')) {
        let content = token.text.get(1..token.text.len() - 1).unwrap_or_default();
        let is_interpolated = !token.text.starts_with(['"', '\'']);
        let escapes_well =
            content.split("\\\\").skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '\\'));
        let mut plain_from = 0;
        for (at, _) in content.match_indices('\\') {
            let Some(first) = content[at + 1..].chars().next().filter(|_| at >= plain_from) else { continue };
            let end = at + 1 + first.len_utf8();
            plain_from = end;
            let before = content[..at]
                .rsplit('\\')
                .next()
                .filter(|rest| rest.len() == at && !rest.contains('%'))
                .unwrap_or_default();
            let rest = content[end..].split(['\\', '%']).next().unwrap_or_default();
            let letters =
                if first.is_ascii_alphabetic() { rest.bytes().take_while(u8::is_ascii_alphabetic).count() } else { 0 };
            let kept = match first {
                // `"a \\ b"` is one backslash, which LaTeX takes for a space.
                '\\' if !escapes_well && content[..at].ends_with(' ') && rest.starts_with(' ') => "\\".to_owned(),
                '\\' | '"' | '\'' | '\n' | '\r' | 'x' | 'u' | '0'..='9' => continue,
                '{' | '}' | '`' if is_interpolated => continue,
                'n' | 'r' | 't' | 'z' if letters == 0 => continue,
                'n' => "\n".to_owned(),
                'r' => "\r".to_owned(),
                't' => "\t".to_owned(),
                'a' => "\u{7}".to_owned(),
                'b' => "\u{8}".to_owned(),
                'f' => "\u{c}".to_owned(),
                'v' => "\u{b}".to_owned(),
                'z' => String::new(),
                other => other.to_string(),
            };
            let command = content[at..end + letters].to_owned();
            found.push(LostBackslash {
                offset: token.start + 1 + at,
                command,
                before: before.to_owned(),
                after: kept + rest,
            });
        }
    }
    found
}

/// Whether a line has a `[[ ]]` string that ends at a bracket of its own content, as `[[x \in [0,1]]]` does.
pub fn ends_too_soon(line: &str) -> bool {
    let is_unbalanced = |text: &str| text.matches('[').count() > text.matches(']').count();
    Tokens::new(line, 0)
        .any(|token| token.text.starts_with("[[") && token.text.ends_with("]]") && is_unbalanced(token.text))
        || line.contains("]]]")
}
