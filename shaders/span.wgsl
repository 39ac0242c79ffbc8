// A rectangle of a strip whose coverage the CPU worked out. The quad's details are the index of its first column,
// and 1 if the columns advance or 0 if that one repeats.

// A column is 16 bytes, in 4 texels.
const STRIP = 16u;

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> Ink {
    let quad = load_quad(vertex / 6u);
    var ink = ink_vertex(quad, corner(quad.form, vertex));
    // The first byte, and the bytes to a column, as if the span began at the origin.
    let stride = quad.details.y * STRIP;
    ink.indices = vec2u(quad.details.x * STRIP - u32(quad.form.x) * stride, stride);
    return ink;
}

@fragment
fn span(ink: Ink) -> @location(0) vec4f {
    let pixel = vec2u(vec2i(ink_point(ink)));
    let byte = ink.indices.x + pixel.x * ink.indices.y + (pixel.y & (STRIP - 1u));
    let coverage = (textureLoad(columns, tape(byte >> 2u), 0).x >> ((byte & 3u) * 8u)) & 255u;
    return ink_color(ink) * (f32(i32(coverage)) * (1.0 / 255.0));
}

@fragment
fn block(ink: Ink) -> @location(0) vec4f {
    return ink_color(ink);
}
