// A small shape whose coverage is in the atlas. The quad's first detail is the index of the part that it draws.

// Texels across a pixel.
const SAMPLES = 4.0;

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> Ink {
    let quad = load_quad(vertex / 6u);
    let unit = corner(vec4f(0.0, 0.0, 1.0, 1.0), vertex);
    let row = bitcast<vec4f>(textureLoad(sprites, tape(quad.details.x * 3u + u32(unit.y)), 0));
    let origin = bitcast<vec2f>(textureLoad(sprites, tape(quad.details.x * 3u + 2u), 0).xy);
    var ink = ink_vertex(quad, transform(quad.form, select(row.xy, row.zw, unit.x > 0.0)));
    ink.texel_size = texel_size(atlas);
    // From pixels to texels; the centre of the texel at the geometry's origin.
    ink.first = invert(quad.form) * SAMPLES;
    ink.second = vec4f((origin + 0.5) * ink.texel_size, 0.0, 0.0);
    return ink;
}

@fragment
fn sprite(ink: Ink) -> @location(0) vec4f {
    let at = transform(ink.first, ink_point(ink));
    // A texel holds the coverage at its four corners: in software, one read and a mix cost far less than filtering.
    let texel = floor(at);
    let corners = textureSampleLevel(atlas, nearest, texel * ink.texel_size + ink.second.xy, 0.0);
    let row = mix(corners.xy, corners.zw, at.y - texel.y);
    return ink_color(ink) * mix(row.x, row.y, at.x - texel.x);
}
