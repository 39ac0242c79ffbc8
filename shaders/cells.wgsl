// The cells of a mesh, one instance of it for each quad record.
//
// Coverage is the exact area of the shape within a pixel-sized square that is turned with the shape. In that
// turned space the mesh is only stretched and sheared, so its level lines stay level.

// Cells overlap by this much, so that no pixel falls between two; each pixel then keeps to the cell that it is in.
const OVERLAP = 0.08;

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Fragment {
    let quad = load_quad(instance);
    let sides = bitcast<vec4f>(textureLoad(cells, texel_of(vertex / 6u * 2u), 0));
    let cell = textureLoad(cells, texel_of(vertex / 6u * 2u + 1u), 0);
    let grown = sides + vec4f(-OVERLAP, -OVERLAP, OVERLAP, OVERLAP);
    var fragment = path_vertex(quad, transform(quad.form, corner(grown, vertex)));
    let across = length(quad.form.xy);
    let shear = dot(quad.form.xy, quad.form.zw) / across;
    let down = abs(quad.form.x * quad.form.w - quad.form.y * quad.form.z) / across;
    // From pixels to the mesh; the cell's sides; from the mesh to turned pixels, and the winding; the edges.
    fragment.first = invert(quad.form);
    fragment.second = sides;
    fragment.third = vec4f(across, shear, down, bitcast<f32>(cell.z));
    fragment.indices = vec2u(cell.x, cell.x + cell.y);
    fragment.texel_size = texel_size(edges);
    return fragment;
}

// The pixel's centre in the mesh. It is rounded so that the two pipelines agree, however each was compiled.
fn mesh_point(fragment: Fragment) -> vec2f {
    let point = path_point(fragment);
    return (round(fragment.first.xy * (point.x * 1024.0)) + round(fragment.first.zw * (point.y * 1024.0))) / 1024.0;
}

// The signed areas of the pixel at `at` that lie to the right of two edges. `stretch` leads to turned pixels.
fn areas(first: vec4f, second: vec4f, at: vec2f, stretch: vec3f) -> vec2f {
    // Where each edge enters and leaves the pixel's rows, from the pixel's centre.
    let ends = vec4f(first.z, second.z, first.w, second.w) - at.y;
    let half = vec4f(0.5 / stretch.z);
    let ys = min(max(ends, -half), half);
    let slopes = vec2f(first.y, second.y);
    let xs = ((vec2f(first.x, second.x) - at.x).xyxy + (ys - ends.xyxy) * slopes.xyxy) * stretch.x + (ys * stretch.y + 0.5);
    // The mean of saturate(x) between the two, which are held a little apart.
    let left = min(xs.xy, xs.zw);
    let right = max(xs.xy, xs.zw) + 1e-3;
    let scale = (ys.zw - ys.xy) * stretch.z / max(right - left, vec2f(1e-4));
    let inner = saturate(vec4f(left, right));
    let sum = (inner.zw - inner.xy) * (inner.xy + inner.zw) * 0.5 + max(right - max(left, vec2f(1.0)), vec2f(0.0));
    return (ys.zw - ys.xy) * stretch.z - sum * scale;
}

@fragment
fn edged(fragment: Fragment) -> @location(0) vec4f {
    let at = mesh_point(fragment);
    var winding = fragment.third.w;
    var index = fragment.indices.x;
    loop {
        let first = fetch(edges, fragment.texel_size, texel_of(index));
        let second = fetch(edges, fragment.texel_size, texel_of(index + 1u));
        let pair = areas(first, second, at, fragment.third.xyz);
        winding += select(0.0, pair.x + pair.y, index < fragment.indices.y);
        continuing {
            index += 2u;
            break if index >= fragment.indices.y;
        }
    }
    return path_color(fragment) * select(0.0, min(abs(winding), 1.0), is_within(fragment.second, at));
}

@fragment
fn solid(fragment: Fragment) -> @location(0) vec4f {
    return path_color(fragment) * f32(is_within(fragment.second, mesh_point(fragment)));
}
