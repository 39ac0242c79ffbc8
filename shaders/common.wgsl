// What every shader starts with. Fragment shaders work from their pixel's position and flat inputs, never from
// interpolated ones, so a shape has the same pixels wherever in a texture it is drawn.

@group(0) @binding(0) var quads: texture_2d<u32>;
@group(0) @binding(1) var paints: texture_2d<u32>;
@group(0) @binding(2) var sprites: texture_2d<u32>;
@group(0) @binding(3) var cells: texture_2d<u32>;
@group(0) @binding(4) var edges: texture_2d<f32>;
@group(0) @binding(5) var columns: texture_2d<f32>;
@group(0) @binding(6) var ramps: texture_2d<f32>;
@group(0) @binding(7) var atlas: texture_2d<f32>;
@group(0) @binding(8) var nearest: sampler;
@group(0) @binding(9) var linear: sampler;
@group(0) @binding(10) var trilinear: sampler;

// An image, or a scratch texture of layers.
@group(1) @binding(0) var source: texture_2d<f32>;

// The place of a texel in an array that is stored row after row.
fn texel_of(index: u32) -> vec2u {
    return vec2u(index & 2047u, index >> 11u);
}

// A texel, given the size of one. Software drivers sample much faster than they load.
fn fetch(texture: texture_2d<f32>, size: vec2f, at: vec2u) -> vec4f {
    return textureSampleLevel(texture, nearest, (vec2f(vec2i(at)) + 0.5) * size, 0.0);
}

fn texel_size(texture: texture_2d<f32>) -> vec2f {
    return 1.0 / vec2f(textureDimensions(texture));
}

fn is_within(sides: vec4f, point: vec2f) -> bool {
    return all(point >= sides.xy) && all(point < sides.zw);
}

fn unpack_pair(word: u32) -> vec2f {
    return vec2f(vec2u(word & 0xffffu, word >> 16u));
}

struct Quad {
    origin: vec2f,
    color: vec4f,
    // A matrix by columns, or the left, top, right and bottom of a rectangle from the origin.
    form: vec4f,
    details: vec2u,
    paint: u32,
    canvas: vec2f,
}

fn load_quad(index: u32) -> Quad {
    let first = textureLoad(quads, texel_of(index * 3u), 0);
    let form = textureLoad(quads, texel_of(index * 3u + 1u), 0);
    let last = textureLoad(quads, texel_of(index * 3u + 2u), 0);
    let color = vec4f(unpack_pair(first.z), unpack_pair(first.w)) / 65535.0;
    return Quad(bitcast<vec2f>(first.xy), color, bitcast<vec4f>(form), last.xy, last.z, unpack_pair(last.w));
}

// The corner of a rectangle for a vertex of its two triangles.
fn corner(sides: vec4f, vertex: u32) -> vec2f {
    let bit = 1u << (vertex % 6u);
    return select(sides.xy, sides.zw, (vec2u(0x1au, 0x34u) & vec2u(bit)) != vec2u(0u));
}

// The clip position of a point that is given in pixels from the quad's origin.
fn project(quad: Quad, point: vec2f) -> vec4f {
    return vec4f((quad.origin + point) / quad.canvas * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0);
}

fn transform(matrix: vec4f, point: vec2f) -> vec2f {
    return matrix.xy * point.x + matrix.zw * point.y;
}

fn invert(matrix: vec4f) -> vec4f {
    return vec4f(matrix.w, -matrix.y, -matrix.z, matrix.x) / (matrix.x * matrix.w - matrix.y * matrix.z);
}
