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
    ink.texel_size = texel_size(columns);
    return ink;
}

@fragment
fn span(ink: Ink) -> @location(0) vec4f {
    let pixel = vec2u(vec2i(ink_point(ink)));
    let byte = ink.indices.x + pixel.x * ink.indices.y + (pixel.y & (STRIP - 1u));
    let texel = fetch(columns, ink.texel_size, tape(byte >> 2u));
    let pair = select(texel.xy, texel.zw, (byte & 2u) != 0u);
    return ink_color(ink) * select(pair.x, pair.y, (byte & 1u) != 0u);
}

@fragment
fn block(ink: Ink) -> @location(0) vec4f {
    return ink_color(ink);
}
