// Layers, which have been drawn in a sheet. To composite one, the quad's first detail is its corner in the sheet.

struct Layer {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) color: vec4f,
    @location(1) @interpolate(flat, either) origin: vec2f,
    @location(2) @interpolate(flat, either) sides: vec4f,
    @location(3) @interpolate(flat, either) details: vec2u,
    @location(4) @interpolate(flat, either) mode: u32,
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> Layer {
    let quad = load_quad(vertex / 6u);
    let position = project(quad, corner(quad.form, vertex));
    return Layer(position, quad.color, quad.origin, quad.form, quad.details, quad.paint);
}

// This pixel of the rectangle whose corner in the sheet is packed in `detail`.
fn texel(layer: Layer, detail: u32) -> vec4f {
    return textureLoad(source, vec2i(layer.position.xy - layer.origin + unpack_pair(detail)), 0);
}

@fragment
fn plain(layer: Layer) -> @location(0) vec4f {
    return texel(layer, layer.details.x) * layer.color;
}

// The second detail is the mask's corner; the mode is 1 if its brightness counts.
@fragment
fn masked(layer: Layer) -> @location(0) vec4f {
    let mask = texel(layer, layer.details.y);
    let share = select(mask.a, dot(mask.rgb, vec3f(0.2125, 0.7154, 0.0721)), layer.mode == 1u);
    return texel(layer, layer.details.x) * layer.color * share;
}

// The second detail is the layer's size. The mode is twice the power of two by which it is enlarged, plus 1 if only
// its opacity counts.
@fragment
fn soft(layer: Layer) -> @location(0) vec4f {
    let place = (layer.position.xy - layer.origin) / f32(1u << (layer.mode >> 1u));
    // Rounded, it is the same wherever in the sheet the layer lies.
    let inside = round(clamp(place, vec2f(0.5), unpack_pair(layer.details.y) - 0.5) * 256.0) / 256.0;
    let at = (inside + unpack_pair(layer.details.x)) / vec2f(textureDimensions(source));
    let color = textureSampleLevel(source, source_sampler, at, 0.0);
    return select(color, color.aaaa, (layer.mode & 1u) == 1u) * layer.color;
}

// Blurs the quad's own rectangle of the sheet. The details are the standard deviation and the direction.
@fragment
fn blur(layer: Layer) -> @location(0) vec4f {
    let deviation = bitcast<f32>(layer.details.x);
    let direction = unpack_pair(layer.details.y);
    let at = layer.position.xy;
    // Each weight is the last times a ratio that itself shrinks by a constant factor.
    var ratio = exp(-0.5 / (deviation * deviation));
    let shrink = ratio * ratio;
    var weight = 1.0;
    var total = 1.0;
    var sum = textureLoad(source, vec2i(at), 0);
    for (var step = 1.0; step < 3.0 * deviation + 1.0; step += 1.0) {
        weight *= ratio;
        ratio *= shrink;
        let before = textureLoad(source, vec2i(max(at - direction * step, layer.sides.xy)), 0);
        let after = textureLoad(source, vec2i(min(at + direction * step, layer.sides.zw - 1.0)), 0);
        sum += (before + after) * weight;
        total += 2.0 * weight;
    }
    return sum / total;
}
