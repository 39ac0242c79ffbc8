// Levels that hold whole numbers, since OpenGL may not draw into floats.

alias Stored = u32;

fn stored_at(level: texture_2d<Stored>, at: vec2f) -> vec4<Stored> {
    return textureLoad(level, vec2i(at), 0);
}
