//! The script module.

pub mod edit;
mod lexer;
