// A layer through a colour matrix. The quad's first detail is its corner in the scratch texture, and its paint record holds
// the matrix's rows.

struct Recolored {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) color: vec4f,
    // From the target's pixels to the scratch texture's, and the size of a texel there.
    @location(1) @interpolate(flat, either) to_source: vec4f,
    @location(2) @interpolate(flat, either) red: vec4f,
    @location(3) @interpolate(flat, either) green: vec4f,
    @location(4) @interpolate(flat, either) blue: vec4f,
}

fn matrix_row(quad: Quad, row: u32) -> vec4f {
    return bitcast<vec4f>(textureLoad(paints, texel_of(quad.paint * 4u + row), 0));
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> Recolored {
    let quad = load_quad(vertex / 6u);
    let position = project(quad, corner(quad.form, vertex));
    let to_source = vec4f(unpack_pair(quad.details.x) - quad.origin, texel_size(source));
    return Recolored(position, quad.color, to_source, matrix_row(quad, 0u), matrix_row(quad, 1u), matrix_row(quad, 2u));
}

@fragment
fn recolored(layer: Recolored) -> @location(0) vec4f {
    let own = textureSampleLevel(source, nearest, (layer.position.xy + layer.to_source.xy) * layer.to_source.zw, 0.0);
    // The colour is premultiplied, so its alpha scales the matrix's offsets and is its upper limit.
    let color = vec3f(dot(layer.red, own), dot(layer.green, own), dot(layer.blue, own));
    return vec4f(clamp(color, vec3f(0.0), own.aaa), own.a) * layer.color;
}
