// The cells of a mesh, one instance of it for each quad record.
//
// Coverage is the exact area of the shape within a pixel-sized square that is turned with the shape. In that
// turned space the mesh is only stretched and sheared, so its level lines stay level.

// Cells overlap by this much, so that no pixel falls between two; each pixel then keeps to the cell that it is in.
const OVERLAP = 0.08;

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Ink {
    let quad = load_quad(instance);
    let sides = bitcast<vec4f>(textureLoad(cells, tape(vertex / 6u * 2u), 0));
    let cell = textureLoad(cells, tape(vertex / 6u * 2u + 1u), 0);
    let grown = sides + vec4f(-OVERLAP, -OVERLAP, OVERLAP, OVERLAP);
    var ink = ink_vertex(quad, transform(quad.form, corner(grown, vertex)));
    let across = length(quad.form.xy);
    let shear = dot(quad.form.xy, quad.form.zw) / across;
    let down = abs(quad.form.x * quad.form.w - quad.form.y * quad.form.z) / across;
    // From pixels to the mesh; the cell's sides; from the mesh to turned pixels, and the winding; the edges.
    ink.first = invert(quad.form);
    ink.second = sides;
    ink.third = vec4f(across, shear, down, bitcast<f32>(cell.z));
    ink.indices = vec2u(cell.x, cell.x + cell.y);
    return ink;
}

// The pixel's centre in the mesh. It is rounded so that the two pipelines agree, however each was compiled.
fn mesh_point(ink: Ink) -> vec2f {
    let point = ink_point(ink);
    return (round(ink.first.xy * (point.x * 1024.0)) + round(ink.first.zw * (point.y * 1024.0))) / 1024.0;
}

fn is_in_cell(ink: Ink, at: vec2f) -> bool {
    return all(at >= ink.second.xy) && all(at < ink.second.zw);
}

// The signed area of the unit square that lies to the right of an edge.
fn area(start: vec2f, end: vec2f) -> f32 {
    let heights = saturate(vec2f(start.y, end.y));
    let rise = end.y - start.y;
    let slope = (end.x - start.x) / select(rise, 1.0, abs(rise) < 1e-9);
    let xs = start.x + (heights - start.y) * slope;
    let left = min(xs.x, xs.y);
    let right = max(xs.x, xs.y);
    // The mean of saturate(x) from left to right.
    let inner = saturate(vec2f(left, right));
    let sum = (inner.y - inner.x) * (inner.x + inner.y) * 0.5 + max(right - max(left, 1.0), 0.0);
    let mean = select(sum / (right - left), inner.x, right - left < 1e-4);
    return (heights.y - heights.x) * (1.0 - mean);
}

@fragment
fn edged(ink: Ink) -> @location(0) vec4f {
    let at = mesh_point(ink);
    let to_turned = vec4f(ink.third.x, 0.0, ink.third.yz);
    var winding = ink.third.w;
    for (var index = ink.indices.x; index < ink.indices.y; index++) {
        let edge = textureLoad(edges, tape(index), 0);
        winding += area(transform(to_turned, edge.xy - at) + 0.5, transform(to_turned, edge.zw - at) + 0.5);
    }
    return ink_color(ink) * select(0.0, min(abs(winding), 1.0), is_in_cell(ink, at));
}

@fragment
fn solid(ink: Ink) -> @location(0) vec4f {
    return ink_color(ink) * f32(is_in_cell(ink, mesh_point(ink)));
}
