//! The description of one scene function. Its checks, its hints, its type and its entry in the reference come from it.

use mlua::{MultiValue, Value};

use super::animation::{Draft, Maker};
use super::call::Call;
use super::convert;
use super::host::Context;
use super::signature::Signature;
use crate::scene::{ObjectId, Outcome};

#[derive(Clone, Copy)]
pub struct Function {
    pub name: &'static str,
    pub help: &'static str,
    pub body: Body,
}

/// How a function is called, and what runs then.
#[derive(Clone, Copy)]
pub enum Body {
    /// With plain arguments. `luau_type` gives them and the result.
    Plain { luau_type: &'static str, run: fn(Context<'_>, &[Value]) -> Outcome<Value> },
    /// With a table. `result` is a Luau type.
    Table { signature: Signature, result: &'static str, run: fn(&Call<'_>) -> Outcome<Value> },
    /// It makes an object. The `example` is shown in the reference, and is what the laws are tested on.
    Kind { signature: Signature, example: &'static str, make: fn(&Call<'_>) -> Outcome<ObjectId> },
    /// It makes an animation. In the `example`, `obj` is the target and `other` is another object.
    Verb { signature: Signature, example: &'static str, draft: fn(&Call<'_>) -> Outcome<Draft> },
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

    pub fn call(&self, context: Context<'_>, mut arguments: MultiValue) -> Outcome<Value> {
        let arguments = arguments.make_contiguous();
        let call = |signature| Call::from_arguments(context, self.name, signature, arguments);
        match &self.body {
            Body::Plain { run, .. } => run(context, arguments),
            Body::Table { signature, run, .. } => run(&call(signature)?),
            Body::Kind { signature, make, .. } => {
                let id = make(&call(signature)?)?;
                context.recorder().identify(id, &context.call_stack());
                Ok(convert::from_object(id))
            }
            Body::Verb { signature, draft, .. } => {
                Maker { name: self.name, signature: *signature, draft: *draft }.build(&call(signature)?, Vec::new())
            }
        }
    }
}
