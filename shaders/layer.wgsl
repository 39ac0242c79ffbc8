// Layers, which have been drawn in a scratch texture. To composite one, the quad's first detail is its corner in the scratch texture.

struct Layer {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) color: vec4f,
    @location(1) @interpolate(flat, either) origin: vec2f,
    @location(2) @interpolate(flat, either) sides: vec4f,
    @location(3) @interpolate(flat, either) details: vec2u,
    @location(4) @interpolate(flat, either) mode: u32,
    @location(5) @interpolate(flat, either) texel_size: vec2f,
    @location(6) @interpolate(flat, either) scale: f32,
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> Layer {
    let quad = load_quad(vertex / 6u);
    let position = project(quad, corner(quad.form, vertex));
    let scale = 1.0 / f32(1u << (quad.paint >> 1u));
    return Layer(position, quad.color, quad.origin, quad.form, quad.details, quad.paint, texel_size(source), scale);
}

// This pixel of the rectangle whose corner in the scratch texture is packed in `detail`.
fn texel(layer: Layer, detail: u32) -> vec4f {
    return textureSampleLevel(source, nearest, (layer.position.xy - layer.origin + unpack_pair(detail)) * layer.texel_size, 0.0);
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
    let place = (layer.position.xy - layer.origin) * layer.scale;
    // Rounded, it is the same wherever in the scratch texture the layer lies.
    let inside = round(clamp(place, vec2f(0.5), unpack_pair(layer.details.y) - 0.5) * 256.0) / 256.0;
    let at = (inside + unpack_pair(layer.details.x)) * layer.texel_size;
    let color = textureSampleLevel(source, linear, at, 0.0);
    return select(color, color.aaaa, (layer.mode & 1u) == 1u) * layer.color;
}

// Blurs the quad's own rectangle of the scratch texture. The details are the standard deviation and the direction.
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
    var sum = textureSampleLevel(source, linear, at * layer.texel_size, 0.0);
    var step = 1.0;
    loop {
        // One sample between two texels weighs both.
        let near = weight * ratio;
        weight = near * ratio * shrink;
        ratio *= shrink * shrink;
        let offset = direction * (step + round(weight / (near + weight) * 64.0) / 64.0);
        let before = max(at - offset, layer.sides.xy + 0.5) * layer.texel_size;
        let after = min(at + offset, layer.sides.zw - 0.5) * layer.texel_size;
        let samples = textureSampleLevel(source, linear, before, 0.0) + textureSampleLevel(source, linear, after, 0.0);
        sum += samples * (near + weight);
        total += 2.0 * (near + weight);
        continuing {
            step += 2.0;
            break if step > 3.0 * deviation;
        }
    }
    return sum / total;
}
