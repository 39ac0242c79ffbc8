//! The description of one scene function. Its checks, its hints, its type and its entry in the reference come from it.

use mlua::{MultiValue, Value};

use super::animation::{Draft, Maker};
use super::call::Call;
use super::host::Context;
use super::signature::Signature;
use super::{convert, live, properties};
use crate::scene::{ObjectId, Outcome};

#[derive(Clone, Copy)]
pub struct Function {
    pub name: &'static str,
    pub help: &'static str,
    /// The lines of a whole scene that calls it, for the reference. A kind's picture there is that scene's last frame.
    ///
    /// The first call of a kind or a verb in it is also what the laws are tested on. So that call is on one line, and
    /// names no variables but `obj`, which is a verb's target, and `other`, which is another object.
    pub example: &'static [&'static str],
    pub body: Body,
}

/// How a function is called, and what runs then.
#[derive(Clone, Copy)]
pub enum Body {
    /// With plain arguments. `luau_type` gives them and the result.
    Plain { luau_type: &'static str, run: fn(Context<'_>, &[Value]) -> Outcome<Value> },
    /// With a table. `result` is a Luau type.
    Table { signature: Signature, result: &'static str, run: fn(&Call<'_>) -> Outcome<Value> },
    /// It makes an object.
    Kind { signature: Signature, make: fn(&Call<'_>) -> Outcome<ObjectId> },
    /// It makes an animation.
    Verb { signature: Signature, draft: fn(&Call<'_>) -> Outcome<Draft> },
}

impl Function {
    pub fn signature(&self) -> Option<&Signature> {
        match &self.body {
            Body::Plain { .. } => None,
            Body::Table { signature, .. } | Body::Kind { signature, .. } | Body::Verb { signature, .. } => {
                Some(signature)
            }
        }
    }

    /// Its own first call in its `example`, such as `square{ size = 2 }`, if that is all on one line.
    pub fn example_call(&self) -> Option<&'static str> {
        self.example.iter().find_map(|line| {
            let is_call = |&(start, name): &(usize, &str)| {
                !line[..start].ends_with(|before: char| before.is_alphanumeric() || "_:.".contains(before))
                    && line[start + name.len()..].starts_with(['{', '('])
            };
            let call = &line[line.match_indices(self.name).find(is_call)?.0..];
            let mut depth = 0;
            let (last, _) = call.match_indices(['{', '(', '}', ')']).find(|(_, bracket)| {
                depth += if ["{", "("].contains(bracket) { 1 } else { -1 };
                depth == 0
            })?;
            Some(&call[..=last])
        })
    }

    /// Makes an object that another is composed of, as a call with these entries and keys would.
    pub fn make_member(&self, context: Context<'_>, entries: &[Value], keys: &[(&str, Value)]) -> Outcome<ObjectId> {
        let Body::Kind { signature, make, .. } = &self.body else { unreachable!("`{}` makes no object", self.name) };
        make(&Call::made_up(context, self.name, signature, entries, keys))
    }

    /// The same for an animation that the function called `maker` is composed of.
    pub fn make_animation(
        &self,
        context: Context<'_>,
        maker: &'static str,
        entries: &[Value],
        keys: &[(&str, Value)],
    ) -> Outcome<Value> {
        let Body::Verb { signature, draft, .. } = self.body else { unreachable!("`{}` makes no animation", self.name) };
        Maker { name: maker, signature, draft }
            .build(&Call::made_up(context, maker, &signature, entries, keys), Vec::new())
    }

    pub fn call(&self, context: Context<'_>, mut arguments: MultiValue) -> Outcome<Value> {
        let arguments = arguments.make_contiguous();
        let call = |signature| Call::from_arguments(context, self.name, signature, arguments);
        match &self.body {
            Body::Plain { run, .. } => run(context, arguments),
            Body::Table { signature, run, .. } => run(&call(signature)?),
            Body::Kind { signature, make, .. } => {
                let (call, stack) = (call(signature)?, context.call_stack());
                live::refresh(context)?;
                let id = make(&call)?;
                properties::set_id_and_data(&call, id)?;
                context.recorder().identify(id, &stack);
                Ok(convert::from_object(id))
            }
            Body::Verb { signature, draft, .. } => {
                Maker { name: self.name, signature: *signature, draft: *draft }.build(&call(signature)?, Vec::new())
            }
        }
    }
}
