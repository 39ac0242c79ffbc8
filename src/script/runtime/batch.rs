//! Calls a function of the script at many points, and notes what it reads of the scene.

use glam::{DVec2, DVec3};
use mlua::chunk::Compiler;
use mlua::{Function, LightUserData, Lua, Table, Value};

use super::convert;
use super::hooks::{BodyState, Read};
use super::host::Context;
use crate::scene::{Fault, Outcome};

/// Written as the second number of an answer that is a single number, or negated for one that is no number or point.
/// It is so odd that no function will give it by chance.
const MARK: f64 = 1.234_567_890_123e-291;

/// What `batch.luau` gives, and the metatables that objects have outside a batch and in one.
pub struct Batcher {
    each: Function,
    use_cache: Function,
    plain_metatable: Table,
    caching_metatable: Table,
}

/// How a point is handed to a function.
#[derive(Clone, Copy)]
pub enum Arguments {
    X = 1,
    XAndY = 2,
    Vector = 3,
}

/// What a function gave at one point.
pub enum Answer {
    Number(f64),
    Point(DVec3),
    Other(Value),
}

impl Answer {
    /// Nil gives NaN.
    pub fn number(self, what: &str) -> Outcome<f64> {
        match self {
            Self::Number(number) => Ok(number),
            Self::Other(Value::Nil) => Ok(f64::NAN),
            other => Err(other.mismatch(what, "a number")),
        }
    }

    /// Its x and y. Nil gives NaN.
    pub fn point(self, what: &str) -> Outcome<DVec2> {
        match self {
            Self::Point(point) => Ok(point.truncate()),
            Self::Other(Value::Nil) => Ok(DVec2::NAN),
            other => Err(other.mismatch(what, "a point, such as vec(x, y)")),
        }
    }

    pub fn into_value(self) -> Value {
        match self {
            Self::Number(number) => Value::Number(number),
            Self::Point(point) => convert::from_vector(point),
            Self::Other(value) => value,
        }
    }

    pub fn mismatch(self, what: &str, wanted: &str) -> Fault {
        Fault { is_bad_value: false, ..convert::mismatch(what, wanted, &self.into_value()) }
    }
}

impl Batcher {
    /// `metatable` is that of objects.
    pub fn new(lua: &Lua, metatable: Table) -> mlua::Result<Self> {
        let code = Compiler::new().set_debug_level(0).set_optimization_level(2).compile(include_str!("batch.luau"))?;
        let helpers: Table = lua.load(code).set_name("=batch").call(metatable.raw_get::<Function>("__index")?)?;
        let cached = lua.create_table_from(metatable.pairs::<Value, Value>().flatten())?;
        cached.raw_set("__index", helpers.raw_get::<Function>("index")?)?;
        cached.set_readonly(true);
        Ok(Self {
            each: helpers.raw_get("each")?,
            use_cache: helpers.raw_get("use_cache")?,
            plain_metatable: metatable,
            caching_metatable: cached,
        })
    }
}

/// Calls functions while the scene stands still.
#[derive(Clone, Copy)]
pub struct Batch<'c> {
    pub context: Context<'c>,
}

/// Runs `body`, and gives what its functions read. What is in `cache` is not read again, and what they read goes there.
pub fn run<T>(
    context: Context<'_>,
    cache: &Table,
    body: impl FnOnce(Batch<'_>) -> Outcome<T>,
) -> Outcome<(T, Vec<Read>)> {
    let batcher = context.host.batcher.get().expect("the sandbox has been installed");
    let outer_cache: Value = batcher.use_cache.call(cache)?;
    let hooks = &context.host.hooks;
    let outer_reads = hooks.borrow_mut().reads.replace(Vec::new());
    let outer_body = std::mem::replace(&mut hooks.borrow_mut().body, BodyState::Running);
    context.lua.set_type_metatable::<LightUserData>(Some(batcher.caching_metatable.clone()));

    let outcome = body(Batch { context });

    if outer_reads.is_none() {
        context.lua.set_type_metatable::<LightUserData>(Some(batcher.plain_metatable.clone()));
    }
    hooks.borrow_mut().body = outer_body;
    let reads = std::mem::replace(&mut hooks.borrow_mut().reads, outer_reads);
    // An outer function may catch the error and go on, so its cache is put back in any case.
    let restored = batcher.use_cache.call::<()>(outer_cache);
    let outcome = outcome?;
    restored?;
    Ok((outcome, reads.unwrap_or_default()))
}

impl Batch<'_> {
    /// What `convert` makes of each point and of what `function` gives there.
    pub fn each<T>(
        &self,
        function: &Function,
        arguments: Arguments,
        points: impl Iterator<Item = DVec2>,
        mut convert: impl FnMut(DVec2, Answer) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        /// The most points in one buffer, which counts towards Luau's memory.
        const CHUNK: usize = 4096;
        let batcher = self.context.host.batcher.get().expect("the sandbox has been installed");
        let points: Vec<[f64; 3]> = points.map(|point| [point.x, point.y, 0.0]).collect();
        let mut results = Vec::with_capacity(points.len());
        for chunk in points.chunks(CHUNK) {
            let buffer = self.context.lua.create_buffer(bytemuck::cast_slice::<_, u8>(chunk))?;
            let others: Table = batcher.each.call((function, &buffer, chunk.len(), arguments as u8, MARK))?;
            let bytes = buffer.to_vec();
            let answers = bytes.as_chunks::<24>().0.iter().map(|bytes| bytemuck::pod_read_unaligned::<[f64; 3]>(bytes));
            for ((&point, answer), number) in chunk.iter().zip(answers).zip(1_usize..) {
                let answer = match answer {
                    [number, mark, _] if mark == MARK => Answer::Number(number),
                    [_, mark, _] if mark == -MARK => Answer::Other(others.raw_get(number)?),
                    point => Answer::Point(point.into()),
                };
                results.push(convert(DVec2::new(point[0], point[1]), answer)?);
            }
        }
        Ok(results)
    }
}
