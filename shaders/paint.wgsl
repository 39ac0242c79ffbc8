// The colour of a covered pixel. The renderer defines PAINT as one of these.

const SOLID = 0;
const LINEAR = 1;
const RADIAL = 2;
const IMAGE = 3;

struct Paint {
    // From pixels, counted from the quad's origin, to the paint's space.
    matrix: vec4f,
    // That transform's offset; the length of the ramp; the spread, or 1 for an image that is pixelated.
    terms: vec4f,
    // The outer centre and the two radii of a radial gradient.
    circles: vec4f,
    ramp: u32,
}

fn load_paint(index: u32) -> Paint {
    if PAINT == SOLID {
        return Paint();
    }
    return Paint(
        bitcast<vec4f>(textureLoad(paints, texel_of(index * 4u), 0)),
        bitcast<vec4f>(textureLoad(paints, texel_of(index * 4u + 1u), 0)),
        bitcast<vec4f>(textureLoad(paints, texel_of(index * 4u + 2u), 0)),
        textureLoad(paints, texel_of(index * 4u + 3u), 0).x,
    );
}

// The premultiplied colour at `point`, in pixels from the quad's origin.
fn shade(color: vec4f, paint: Paint, point: vec2f) -> vec4f {
    let at = transform(paint.matrix, point) + paint.terms.xy;
    if PAINT == LINEAR {
        return color * ramp(paint, at.x);
    }
    if PAINT == RADIAL {
        let offset = radial(paint.circles, at);
        return color * ramp(paint, offset.x) * offset.y;
    }
    if PAINT == IMAGE {
        // Half a level sharper than the pixel, since blending two levels blurs.
        let steps = paint.matrix * 0.7;
        var place = at;
        if paint.terms.w == 1.0 {
            // Two texels blend only within the pixel that their border crosses.
            let size = vec2f(textureDimensions(source));
            let width = clamp((abs(paint.matrix.xy) + abs(paint.matrix.zw)) * size, vec2f(1e-5), vec2f(1.0));
            let border = round(at * size);
            place = (border + clamp((at * size - border) / width, vec2f(-0.5), vec2f(0.5))) / size;
        }
        return color * textureSampleGrad(source, trilinear, place, steps.xy, steps.zw);
    }
    return color;
}

fn ramp(paint: Paint, along: f32) -> vec4f {
    let reflected = 1.0 - abs(2.0 * fract(along * 0.5) - 1.0);
    let offset = select(select(along, reflected, paint.terms.w == 1.0), fract(along), paint.terms.w == 2.0);
    let place = saturate(offset) * (paint.terms.z - 1.0);
    let before = min(floor(place), paint.terms.z - 2.0);
    let index = paint.ramp + u32(before);
    let size = texel_size(ramps);
    let color = mix(fetch(ramps, size, texel_of(index)), fetch(ramps, size, texel_of(index + 1u)), place - before);
    return vec4f(color.rgb, 1.0) * color.a;
}

// The greatest offset whose circle passes through `at`, and 1; or zeros if there is none.
fn radial(circles: vec4f, at: vec2f) -> vec2f {
    let growth = circles.w - circles.z;
    let a = dot(circles.xy, circles.xy) - growth * growth;
    let b = dot(at, circles.xy) + circles.z * growth;
    let c = dot(at, at) - circles.z * circles.z;
    let discriminant = b * b - a * c;
    let root = sqrt(max(discriminant, 0.0)) * sign(a);
    let is_flat = abs(a) < 1e-5;
    // Nothing is divided by zero, since some drivers assume that no number is infinite.
    let divisor = select(a, b, is_flat);
    let has_root = abs(divisor) > 1e-20;
    let offsets = select(vec2f(b + root, b - root), vec2f(0.5 * c), is_flat) / select(1.0, divisor, has_root);
    let offset = select(offsets.y, offsets.x, circles.z + offsets.x * growth >= 0.0);
    let exists = discriminant >= 0.0 && circles.z + offset * growth >= 0.0 && has_root;
    return select(vec2f(0.0), vec2f(offset, 1.0), exists);
}

// What the vertex shaders of paths hand on. Each technique says what `first` to `third` hold.
struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) color: vec4f,
    @location(1) @interpolate(flat, either) paint_matrix: vec4f,
    @location(2) @interpolate(flat, either) paint_terms: vec4f,
    @location(3) @interpolate(flat, either) paint_circles: vec4f,
    @location(4) @interpolate(flat, either) paint_ramp: u32,
    @location(5) @interpolate(flat, either) origin: vec2f,
    @location(10) @interpolate(flat, either) texel_size: vec2f,
    @location(6) @interpolate(flat, either) first: vec4f,
    @location(7) @interpolate(flat, either) second: vec4f,
    @location(8) @interpolate(flat, either) third: vec4f,
    @location(9) @interpolate(flat, either) indices: vec2u,
}

// A vertex at `point`, in pixels from the quad's origin.
fn path_vertex(quad: Quad, point: vec2f) -> Fragment {
    let paint = load_paint(quad.paint);
    var fragment: Fragment;
    fragment.position = project(quad, point);
    fragment.color = quad.color;
    fragment.paint_matrix = paint.matrix;
    fragment.paint_terms = paint.terms;
    fragment.paint_circles = paint.circles;
    fragment.paint_ramp = paint.ramp;
    fragment.origin = quad.origin;
    return fragment;
}

// The pixel's centre, from the quad's origin.
fn path_point(fragment: Fragment) -> vec2f {
    return fragment.position.xy - fragment.origin;
}

fn path_color(fragment: Fragment) -> vec4f {
    let paint = Paint(fragment.paint_matrix, fragment.paint_terms, fragment.paint_circles, fragment.paint_ramp);
    return shade(fragment.color, paint, path_point(fragment));
}
