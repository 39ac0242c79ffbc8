// The flat members of a space. Each quad is a rectangle of the picture's pixels, and in place of a canvas it has the index of the
// record that holds its plane. The renderer defines COVERAGE as one of these.

// As in span.wgsl.
const SPAN = 0;
const BLOCK = 1;
// A layer in the scratch texture, whose corner there is the quad's first detail.
const LAYER = 2;

fn plane_row(quad: Quad, row: u32) -> vec4f {
    return bitcast<vec4f>(textureLoad(paints, texel_of((u32(quad.canvas.x) + (u32(quad.canvas.y) << 16u)) * 4u + row), 0));
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) rank: u32) -> Fragment {
    let quad = load_quad(vertex / 6u);
    let point = corner(quad.form, vertex);
    var fragment = path_vertex(quad, point);
    fragment.position = clip_position(quad.origin + point, 1.0);
    fragment.indices = select(span_indices(quad), quad.details, COVERAGE == LAYER);
    fragment.texel_size = texel_size(columns);
    // The plane; then its least and its most nearness, and the rank that is drawn.
    fragment.first = plane_row(quad, 0u);
    fragment.second = plane_row(quad, 1u);
    fragment.third = vec4f(plane_row(quad, 2u).xy, f32(rank), 0.0);
    return fragment;
}

fn flat_depth(fragment: Fragment, at: vec3f) -> Depth {
    let own = plane_depth(Plane(fragment.first, fragment.second), at);
    return Depth(clamp(own.near, fragment.third.x, fragment.third.y), own.slope, own.reach);
}

fn flat_color(fragment: Fragment, pixel: vec2f, at: vec3f) -> vec4f {
    if COVERAGE == LAYER {
        // OpenGL allows a texture one sampler, and an image paint has this one's.
        let texel = pixel - fragment.origin + unpack_pair(fragment.indices.x);
        return textureLoad(source, vec2i(texel), 0) * fragment.color;
    }
    let paint = Paint(fragment.paint_matrix, fragment.paint_terms, fragment.paint_circles, fragment.paint_ramp);
    let color = shade(fragment.color, paint, at.xy + fragment.first.xy - fragment.origin);
    if COVERAGE == BLOCK {
        return color;
    }
    return color * span_coverage(fragment, pixel - fragment.origin);
}

@fragment
fn find(fragment: Fragment) -> Found {
    let pixel = fragment.position.xy - view.offset;
    let at = unbent(Plane(fragment.first, fragment.second), pixel);
    let own = flat_depth(fragment, at);
    undrawn(own, pixel);
    return found(own, flat_color(fragment, pixel, at).a);
}

@fragment
fn draw(fragment: Fragment) -> @location(0) vec4f {
    let pixel = fragment.position.xy - view.offset;
    let at = unbent(Plane(fragment.first, fragment.second), pixel);
    let own = flat_depth(fragment, at);
    let share = undrawn(own, pixel);
    return drawn(own, pixel, share, flat_color(fragment, pixel, at), fragment.third.z);
}
