// A layer mixed with what lies under it, by the formulas of the Compositing and Blending standard. The quad's second detail is
// the corner of a copy of that backdrop, and the mode counts as `Blend` does.

fn hard_light(under: vec3f, over: vec3f) -> vec3f {
    return select(1.0 - 2.0 * (1.0 - under) * (1.0 - over), 2.0 * under * over, over <= vec3f(0.5));
}

fn soft_light(under: vec3f, over: vec3f) -> vec3f {
    let lightest = select(sqrt(under), ((16.0 * under - 12.0) * under + 4.0) * under, under <= vec3f(0.25));
    return under + (2.0 * over - 1.0) * select(lightest - under, under * (1.0 - under), over <= vec3f(0.5));
}

fn color_dodge(under: vec3f, over: vec3f) -> vec3f {
    return min(under / max(1.0 - over, vec3f(1e-5)), vec3f(1.0));
}

fn luminosity(color: vec3f) -> f32 {
    return dot(color, vec3f(0.3, 0.59, 0.11));
}

fn least(color: vec3f) -> f32 {
    return min(color.r, min(color.g, color.b));
}

fn saturation(color: vec3f) -> f32 {
    return -least(-color) - least(color);
}

fn with_saturation(color: vec3f, wanted: f32) -> vec3f {
    return (color - least(color)) * wanted / max(saturation(color), 1e-5);
}

// What would leave the range is drawn in towards the grey of that luminosity.
fn with_luminosity(color: vec3f, wanted: f32) -> vec3f {
    let tint = color - luminosity(color);
    let room = min(wanted / max(-least(tint), 1e-5), (1.0 - wanted) / max(-least(-tint), 1e-5));
    return wanted + tint * min(room, 1.0);
}

fn blend(mode: u32, under: vec3f, over: vec3f) -> vec3f {
    switch mode {
        case 1u: { return under * over; }
        case 2u: { return under + over - under * over; }
        case 3u: { return hard_light(over, under); }
        case 4u: { return min(under, over); }
        case 5u: { return max(under, over); }
        case 6u: { return color_dodge(under, over); }
        case 7u: { return 1.0 - color_dodge(1.0 - under, 1.0 - over); }
        case 8u: { return hard_light(under, over); }
        case 9u: { return soft_light(under, over); }
        case 10u: { return abs(under - over); }
        case 11u: { return under + over - 2.0 * under * over; }
        case 12u: { return with_luminosity(with_saturation(over, saturation(under)), luminosity(under)); }
        case 13u: { return with_luminosity(with_saturation(under, saturation(over)), luminosity(under)); }
        case 14u: { return with_luminosity(over, luminosity(under)); }
        case 15u: { return with_luminosity(under, luminosity(over)); }
        default: { return over; }
    }
}

const PLUS_LIGHTER = 16u;

fn straight(color: vec4f) -> vec3f {
    return saturate(color.rgb / max(color.a, 1e-5));
}

@fragment
fn blended(layer: Layer) -> @location(0) vec4f {
    let over = texel(layer, layer.details.x) * layer.color;
    let under = texel(layer, layer.details.y);
    let both = vec4f(blend(layer.mode, straight(under), straight(over)), 1.0) * over.a * under.a;
    return select(over * (1.0 - under.a) + under * (1.0 - over.a) + both, saturate(over + under), layer.mode == PLUS_LIGHTER);
}
