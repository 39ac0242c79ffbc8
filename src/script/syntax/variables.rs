//! Finds the name that a script gives to the result of a call, by looking back from that call.

use super::lexer::{Token, TokenKind};

/// No statement that names its results is longer than this many tokens before the call. It keeps the search short.
const REACH: usize = 200;

/// The index of the first token of the `a.b[i]:c` that `tokens` end with.
pub fn chain_start(tokens: &[Token<'_>]) -> usize {
    let mut start = tokens.len().saturating_sub(1);
    loop {
        start = match tokens[..=start] {
            [.., Token { text: "]", .. }] if let Some(open) = opening(&tokens[..=start]).filter(|&open| open > 0) => {
                open - 1
            }
            [.., _, Token { text: "." | ":", .. }, _] => start - 2,
            _ => return start,
        };
    }
}

/// The index of the bracket that the last of `tokens` closes.
fn opening(tokens: &[Token<'_>]) -> Option<usize> {
    let mut depth = 0;
    (0..tokens.len()).rev().take(REACH).find(|&index| {
        depth += i32::from(matches!(tokens[index].text, ")" | "]" | "}"))
            - i32::from(matches!(tokens[index].text, "(" | "[" | "{"));
        depth == 0
    })
}

/// The name that the target at the end of `tokens` goes by: `b` in `a.b`, and `a` in `a[i]`.
fn target_name<'t>(mut tokens: &[Token<'t>]) -> Option<Token<'t>> {
    while tokens.last()?.text == "]" {
        tokens = &tokens[..opening(tokens)?];
    }
    // A type, as in `local a: Object`.
    let name = if let [.., name, Token { text: ":", .. }, _] = tokens { name } else { tokens.last()? };
    Some(*name).filter(|name| name.kind == TokenKind::Name)
}

/// The name for the result of a call whose own name follows `before`.
pub fn variable_before<'t>(mut before: &[Token<'t>]) -> Option<Token<'t>> {
    if let [receiver @ .., Token { text: "." | ":", .. }] = before {
        if receiver.is_empty() {
            return None;
        }
        before = &receiver[..chain_start(receiver)];
    }
    // In `local a, b = f(), g()`, count the values before this one.
    let mut position = 0;
    let mut index = before.len();
    if !matches!(before.last()?.text, "=" | ",") {
        return None;
    }
    while before.len() - index < REACH {
        index = index.checked_sub(1)?;
        match before[index].text {
            "=" => return nth_target(&before[..index], position),
            "," => position += 1,
            ")" | "]" | "}" => index = opening(&before[..=index])?,
            "(" if before[..index].last()?.text == "insert" && position == 1 => {
                return target_name(&before[..before.len() - 1]);
            }
            "(" | "[" | "{" | "return" | "in" => return None,
            _ => {}
        }
    }
    None
}

/// The target at `position` in the list that `tokens` end with.
fn nth_target<'t>(tokens: &[Token<'t>], position: usize) -> Option<Token<'t>> {
    if position == 0 && !matches!(tokens, [.., Token { text: ",", .. }, _]) {
        return target_name(tokens);
    }
    let mut start = tokens.len().checked_sub(1)?;
    while start >= 2 && tokens[start - 1].text == "," && tokens[start - 2].kind == TokenKind::Name {
        start -= 2;
    }
    // Only `local` tells a list of names from the entries of a table, where a key stands alone.
    match start.checked_sub(1).map(|keyword| tokens[keyword].text) {
        Some("local") => tokens.get(start + 2 * position).copied(),
        _ => target_name(tokens).filter(|_| position == 0),
    }
}

#[cfg(test)]
mod tests {
    use crate::script::Source;

    #[test]
    fn a_result_is_known_by_its_variable_its_key_or_its_list() {
        for (text, name) in [
            ("local title = @text{}", Some("title")),
            ("local a: Object = @text{}", Some("a")),
            ("local a, b = @f{ 1, 2 }, g()", Some("a")),
            ("local a, b, c = f{ 1, x = 2 }, @g(), h()", Some("b")),
            ("dots[i + 1] = @dot{}", Some("dots")),
            ("scene.logo = lib.parts:@make()", Some("logo")),
            ("table.insert(cards, @card(1))", Some("cards")),
            ("local t = { a, ring = @circle{} }", Some("ring")),
            ("f{ by = 1, @circle{} }", None),
            ("local a = 1 play(b, @f{})", None),
            ("local function f() return @dot{} end", None),
        ] {
            let source = Source::new("a.luau".into(), &text.replace('@', ""));
            assert_eq!(source.variable_at(text.find('@').unwrap()), name, "{text}");
        }
    }
}
