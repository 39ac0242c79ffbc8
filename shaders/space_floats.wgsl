// Levels that hold floats, which the software driver reads fastest.

alias Stored = f32;

fn stored_at(level: texture_2d<Stored>, at: vec2f) -> vec4<Stored> {
    return textureSampleLevel(level, nearest, at * view.texel, 0.0);
}
