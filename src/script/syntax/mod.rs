//! Reads Luau text without running it: its tokens, its calls and their tables.

pub mod backslashes;
pub mod blame;
mod call_diff;
pub mod lexer;
pub mod locate;
pub mod source;
pub mod table;
mod variables;
