// A small shape whose coverage is in the atlas. The quad's first detail is the index of its sprite.

// Texels across a pixel.
const SAMPLES = 4.0;
// The quad ends at the centres of the inner of two empty texels.
const INSET = 1.5;
// Places are rounded to this many a texel, so that sampling is the same anywhere in the atlas.
const STEPS = 64.0;

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> Ink {
    let quad = load_quad(vertex / 6u);
    let sprite = textureLoad(sprites, tape(quad.details.x), 0);
    let start = bitcast<vec2f>(sprite.zw);
    let sides = vec4f(start + INSET, start + unpack_pair(sprite.y) - INSET) / SAMPLES;
    var ink = ink_vertex(quad, transform(quad.form, corner(sides, vertex)));
    // From pixels to steps, and the geometry's origin in the atlas, in steps.
    ink.first = invert(quad.form) * (SAMPLES * STEPS);
    ink.second = vec4f((unpack_pair(sprite.x) - start) * STEPS, 0.0, 0.0);
    return ink;
}

@fragment
fn sprite(ink: Ink) -> @location(0) vec4f {
    let steps = round(transform(ink.first, ink_point(ink))) + ink.second.xy;
    let coverage = textureSampleLevel(atlas, atlas_sampler, steps / (STEPS * vec2f(textureDimensions(atlas))), 0.0).r;
    return ink_color(ink) * coverage;
}
