// A rectangle of a strip whose coverage the CPU worked out. The quad's details are the index of its first column,
// and 1 if the columns advance or 0 if that one repeats.

// A column is 16 bytes, in 4 texels.
const STRIP = 16u;

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> Fragment {
    let quad = load_quad(vertex / 6u);
    var fragment = path_vertex(quad, corner(quad.form, vertex));
    // The first byte, and the bytes to a column, as if the span began at the origin.
    let stride = quad.details.y * STRIP;
    fragment.indices = vec2u(quad.details.x * STRIP - u32(quad.form.x) * stride, stride);
    fragment.texel_size = texel_size(columns);
    return fragment;
}

@fragment
fn span(fragment: Fragment) -> @location(0) vec4f {
    let pixel = vec2u(vec2i(path_point(fragment)));
    let byte = fragment.indices.x + pixel.x * fragment.indices.y + (pixel.y & (STRIP - 1u));
    let texel = fetch(columns, fragment.texel_size, texel_of(byte >> 2u));
    let pair = select(texel.xy, texel.zw, (byte & 2u) != 0u);
    return path_color(fragment) * select(pair.x, pair.y, (byte & 1u) != 0u);
}

@fragment
fn block(fragment: Fragment) -> @location(0) vec4f {
    return path_color(fragment);
}
