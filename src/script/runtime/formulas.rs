//! What a script's formulas share: the scene's macros, and the check for backslashes that quotes have lost.

use std::sync::Arc;

use mlua::Value;

use super::convert::{self, mismatch};
use super::host::Context;
use crate::diagnostic::Diagnostic;
use crate::scene::{CallStack, Fault, Outcome, Site};
use crate::script::syntax::backslashes::{LostBackslash, lost_backslashes};
use crate::shape::Formula;

#[derive(Default)]
pub struct Formulas {
    pub macros: Arc<str>,
    /// For each file that has been searched, the backslashes that it lost of LaTeX's commands.
    lost: Vec<Vec<LostBackslash>>,
}

/// Takes the scene's macros: a preamble, or a table from names to what they stand for.
pub fn set_macros(context: Context<'_>, value: &Value) -> Outcome<()> {
    let macros: Arc<str> = match value {
        Value::String(_) => text(context, "macros", value)?,
        Value::Table(table) => {
            let define = |pair: mlua::Result<(Value, Value)>| {
                let (name, body) = pair?;
                let name = name
                    .as_string()
                    .ok_or_else(|| mismatch("the name of a macro", "a string", &name))?
                    .to_string_lossy();
                let name = name.trim_start_matches('\\');
                if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphabetic()) {
                    return Err(Fault::new(format!("the name of a macro is made of letters, and `{name}` is not")));
                }
                let body = text(context, name, &body)?;
                let count = (1..=9).rfind(|number| body.contains(&format!("#{number}"))).unwrap_or(0);
                Ok(format!("\\newcommand\\{name}[{count}]{{{body}%\n}}"))
            };
            let mut definitions = table.pairs().map(define).collect::<Outcome<Vec<_>>>()?;
            definitions.sort();
            definitions.concat().into()
        }
        _ => return Err(mismatch("macros", "a string of definitions, or a table", value)),
    };
    let drawn = Formula { source: "", macros: &macros }.draw().map_err(|error| Diagnostic {
        message: error.diagnostic.message.replace("the formula", "`macros`"),
        ..error.diagnostic
    })?;
    if !drawn.art.pieces.is_empty() {
        return Err(Fault::new("`macros` may only define things, and this draws something")
            .hint("write \\newcommand{\\R}{\\mathbb{R}}"));
    }
    context.host.formulas.borrow_mut().macros = macros;
    Ok(())
}

pub fn macros(context: Context<'_>) -> Arc<str> {
    context.host.formulas.borrow().macros.clone()
}

/// A string that is LaTeX.
pub fn text(context: Context<'_>, name: &str, value: &Value) -> Outcome<Arc<str>> {
    let text = convert::text(name, value)?;
    check_quotes(context, &text).map(|()| text)
}

/// Fails if a text has been written in quotes that took the backslash of a command out of it.
pub fn check_quotes(context: Context<'_>, text: &str) -> Outcome<()> {
    let Formulas { macros, lost } = &mut *context.host.formulas.borrow_mut();
    for source in &context.host.sources.borrow().list[lost.len()..] {
        let is_command = |lost: &LostBackslash| Formula { source: "", macros }.knows(&lost.command);
        lost.push(lost_backslashes(&source.text).into_iter().filter(is_command).collect());
    }
    let found = (0..).zip(&*lost).find_map(|(file, lost)| Some((file, lost.iter().find(|lost| lost.is_in(text))?)));
    let Some((file, lost)) = found else { return Ok(()) };
    let stack = CallStack { site: Site { file, offset: lost.offset as u32 }, ..CallStack::default() };
    Err(Fault::new(format!("in quotes, Luau takes the backslash out of `{}`", lost.command))
        .hint("write formulas between [[ and ]], which keep backslashes")
        .at_call(&stack))
}

/// LaTeX as a morph can match it. A morph does not know the scene's macros, so a source that may use one is replaced
/// by the symbols that it shows.
pub fn spelled_out(context: Context<'_>, source: &str) -> Outcome<String> {
    check_quotes(context, source)?;
    let macros = &context.host.formulas.borrow().macros;
    let drawn = (!macros.is_empty() && source.contains('\\')).then(|| Formula { source, macros }.draw().ok()).flatten();
    Ok(drawn.map_or_else(
        || source.to_owned(),
        |drawn| drawn.art.pieces.iter().filter_map(|piece| piece.token.as_deref()).collect(),
    ))
}
