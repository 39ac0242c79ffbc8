// Fills the viewport with the scene's picture, texel for pixel.

@group(0) @binding(0) var picture: texture_2d<f32>;

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) texel: vec2f,
}

// One triangle that covers the viewport.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let corner = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0;
    let position = vec4f(corner.x * 2.0 - 1.0, 1.0 - corner.y * 2.0, 0.0, 1.0);
    return Fragment(position, corner * vec2f(textureDimensions(picture)));
}

@fragment
fn color(fragment: Fragment) -> @location(0) vec4f {
    return textureLoad(picture, vec2i(fragment.texel), 0);
}
