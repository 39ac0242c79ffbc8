//! Animations that are made of others, or of time alone.

use mlua::Value;

use crate::scene::animation::Content;
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::{Outcome, RunId};
use crate::script::runtime::animation::{Draft, Maker, finite};
use crate::script::runtime::animation::{animation, forever};
use crate::script::runtime::call::Call;
use crate::script::runtime::convert;
use crate::script::runtime::convert::{argument, with_userdata};
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::host::Context;
use crate::script::runtime::values::RunHandle;

const GAP: Key = key("gap", ValueType::Size, "0", "the seconds of rest between one animation and the next");

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "together",
        help: "Runs animations at once, for as long as the longest. With a `duration` it stretches them in proportion.",
        example: &[
            r#"local obj = square{ fill = "teal" }"#,
            "play(together{ shift{ obj, by = {1, 0} }, rotate{ obj, by = 1 } })",
        ],
        body: Body::Verb {
            signature: animation(&[]).with_entries("Animations", usize::MAX),
            draft: |call| Ok(Draft::without_targets(Content::Together(finite(call.name, &call.entries)?))),
        },
    },
    Function {
        name: "sequence",
        help: "Runs animations one after another. With a `duration` it stretches them, and the gaps, in proportion.",
        example: &[
            r#"local obj = square{ fill = "teal" }"#,
            "play(sequence{ shift{ obj, by = {1, 0} }, rotate{ obj, by = 1 } })",
        ],
        body: Body::Verb { signature: animation(&[GAP]).with_entries("Animations", usize::MAX), draft: sequence },
    },
    Function {
        name: "pause",
        help: "An animation that does nothing for so many seconds, as a rest in a `sequence`.",
        example: &[
            r#"local obj = square{ fill = "teal" }"#,
            "play(sequence{ appear{ obj }, pause(0.5), disappear{ obj } })",
        ],
        body: Body::Verb { signature: animation(&[]).with_entries("number", 1), draft: pause },
    },
    Function {
        name: "forever",
        help: "Repeats an animation until the scene ends or its clip is stopped. Give it to `start`, since \
               `play` would never end.",
        example: &[
            r#"local spin = start(forever(rotate{ star{}, by = TAU, ease = "linear" }))"#,
            "wait(3)",
            "spin:stop()",
        ],
        body: Body::Plain {
            luau_type: "(animation: Animation): Animation",
            run: |context, arguments| forever(context, argument(arguments, 0)),
        },
    },
    Function {
        name: "rewind",
        help: "An animation that runs a finished clip backwards, and so undoes it. `keys` takes the keys of \
               every animation.",
        example: &["local clip = play(shift{ square{}, by = {3, 0} })", "play(rewind(clip, { duration = 0.5 }))"],
        body: Body::Plain { luau_type: "(clip: Clip, keys: TimingKeys?): Animation", run: rewind },
    },
];

fn sequence(call: &Call<'_>) -> Outcome<Draft> {
    Ok(Draft::without_targets(Content::Sequence {
        children: finite(call.name, &call.entries)?,
        gap: call.number(&GAP)?,
    }))
}

fn pause(call: &Call<'_>) -> Outcome<Draft> {
    let draft = Draft::without_targets(Content::Pause);
    Ok(match call.entries.first() {
        Some(seconds) => draft.lasting(convert::size("a pause's duration", seconds)?),
        None => draft,
    })
}

/// The run that a script's clip stands for.
pub fn run_of(name: &str, value: &Value) -> Outcome<RunId> {
    with_userdata(value, |clip: &RunHandle| clip.0)
        .ok_or_else(|| convert::mismatch(name, "a clip, which `play` and `start` give", value))
}

/// `rewind(clip, keys)` is built as if it were `rewind{ clip, keys… }`, so that `:with` can build it again.
fn rewind(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    const MAKER: Maker = Maker {
        name: "rewind",
        signature: animation(&[]),
        draft: |call| {
            let run = run_of("what is rewound", call.first("a clip")?)?;
            Ok(Draft::without_targets(Content::Rewind(run)).lasting(call.context.recorder().run(run).length()))
        },
    };
    let keys = arguments.get(1..).unwrap_or_default();
    let call = Call::from_optional(context, MAKER.name, &MAKER.signature.with_entries("", 0), keys)?;
    MAKER.build(&Call { entries: vec![argument(arguments, 0).clone()], table: None, ..call }, Vec::new())
}
