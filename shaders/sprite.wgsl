// A small shape whose coverage is in the atlas. The quad's first detail is the index of the part that it draws.

// Texels across a pixel.
const SAMPLES = 4.0;

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> Fragment {
    let quad = load_quad(vertex / 6u);
    let unit = corner(vec4f(0.0, 0.0, 1.0, 1.0), vertex);
    let row = bitcast<vec4f>(textureLoad(sprites, texel_of(quad.details.x * 3u + u32(unit.y)), 0));
    let origin = bitcast<vec2f>(textureLoad(sprites, texel_of(quad.details.x * 3u + 2u), 0).xy);
    var fragment = path_vertex(quad, transform(quad.form, select(row.xy, row.zw, unit.x > 0.0)));
    fragment.texel_size = texel_size(atlas);
    // From pixels to texels; the centre of the texel at the geometry's origin.
    fragment.first = invert(quad.form) * SAMPLES;
    fragment.second = vec4f((origin + 0.5) * fragment.texel_size, 0.0, 0.0);
    return fragment;
}

@fragment
fn sprite(fragment: Fragment) -> @location(0) vec4f {
    let at = transform(fragment.first, path_point(fragment));
    // A texel holds the coverage at its four corners: in software, one read and a mix cost far less than filtering.
    let texel = floor(at);
    let corners = textureSampleLevel(atlas, nearest, texel * fragment.texel_size + fragment.second.xy, 0.0);
    let row = mix(corners.xy, corners.zw, at.y - texel.y);
    return path_color(fragment) * mix(row.x, row.y, at.x - texel.x);
}
