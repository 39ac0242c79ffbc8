// Coverage that the CPU worked out. A quad's details are the index of its first column, and 1 if the columns advance or 0 if
// that one repeats.

// A column is 16 bytes, in 4 texels.
const STRIP = 16u;

// The first byte, and the bytes to a column, as if the span began at the origin.
fn span_indices(quad: Quad) -> vec2u {
    let stride = quad.details.y * STRIP;
    return vec2u(quad.details.x * STRIP - u32(quad.form.x) * stride, stride);
}

// `point` counts from the quad's origin.
fn span_coverage(fragment: Fragment, point: vec2f) -> f32 {
    let pixel = vec2u(vec2i(point));
    let byte = fragment.indices.x + pixel.x * fragment.indices.y + (pixel.y & (STRIP - 1u));
    let texel = fetch(columns, fragment.texel_size, texel_of(byte >> 2u));
    let pair = select(texel.xy, texel.zw, (byte & 2u) != 0u);
    return select(pair.x, pair.y, (byte & 1u) != 0u);
}
