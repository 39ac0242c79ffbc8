// The studio's panels and the picture among them. Glyphs and the picture lie on whole pixels, so nothing is filtered.

@group(0) @binding(0) var texels: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) texel: vec2f,
    // Premultiplied sRGB.
    @location(1) color: vec4f,
}

@vertex
fn place(@location(0) position: vec2f, @location(1) texel: vec2f, @location(2) color: vec4f) -> Corner {
    return Corner(vec4f(position, 0.0, 1.0), texel, color);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f {
    return corner.color * textureLoad(texels, vec2i(corner.texel), 0);
}
