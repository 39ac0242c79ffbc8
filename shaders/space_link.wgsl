// Dots, the links of lines with depth, and the soft edges of meshes. Each record takes the room of a quad.

// A round-ended stroke.
const STROKE = 0.0;
// The pixel outside a mesh's outline, which lies on the right of its way.
const FRINGE = 1.0;
// The pixel along a sharp edge.
const CREASE = 2.0;

struct Link {
    @builtin(position) position: vec4f,
    // Each end and how near it is; then the radius, and which of the above it is.
    @location(0) @interpolate(flat, either) start: vec4f,
    @location(1) @interpolate(flat, either) end: vec4f,
    @location(2) @interpolate(flat, either) start_color: vec4f,
    @location(3) @interpolate(flat, either) end_color: vec4f,
    // The direction of the line at each end, across which it is cut where the next link takes over; zero for no cut.
    @location(4) @interpolate(flat, either) cuts: vec4f,
    // Its unit direction, one over its length, and the rank that is drawn.
    @location(5) @interpolate(flat, either) way: vec4f,
}

fn unpack_color(word: u32) -> vec4f {
    return vec4f((vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) / 255.0;
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) rank: u32) -> Link {
    let first = vertex / 6u * 3u;
    let start = bitcast<vec4f>(textureLoad(quads, texel_of(first), 0));
    let end = bitcast<vec4f>(textureLoad(quads, texel_of(first + 1u), 0));
    let rest = textureLoad(quads, texel_of(first + 2u), 0);
    let size = distance(start.xy, end.xy);
    let way = select(vec2f(1.0, 0.0), (end.xy - start.xy) / max(size, 1e-6), size > 1e-6);
    let reach = start.w + 0.55;
    let own = corner(vec4f(-reach, -reach, size + reach, reach), vertex);
    let position = clip_position(start.xy + way * own.x + vec2f(-way.y, way.x) * own.y, 1.0);
    let cuts = vec4f(unpack_pair(rest.z), unpack_pair(rest.w)) - 32768.0;
    return Link(position, start, end, unpack_color(rest.x), unpack_color(rest.y), cuts, vec4f(way, 1.0 / max(size, 1e-6), f32(rank)));
}

fn share_along(link: Link, pixel: vec2f) -> f32 {
    return saturate(dot(pixel - link.start.xy, link.way.xy) * link.way.z);
}

fn is_outside(link: Link, pixel: vec2f) -> bool {
    return dot(pixel - link.start.xy, vec2f(-link.way.y, link.way.x)) >= 0.0;
}

fn link_depth(link: Link, pixel: vec2f) -> Depth {
    let rise = link.end.z - link.start.z;
    let reach = select(link.start.w + 0.5, 0.0, link.end.w == FRINGE && is_outside(link, pixel));
    return depth_of(link.start.z + rise * share_along(link, pixel), link.way.xy * (rise * link.way.z), reach);
}

fn link_color(link: Link, pixel: vec2f) -> vec4f {
    let along = share_along(link, pixel);
    let apart = distance(pixel, mix(link.start.xy, link.end.xy, along));
    let stroke = saturate(link.start.w + 0.5 - apart) - saturate(0.5 - link.start.w - apart);
    // An opaque fringe covers the pixel inside too, which a floor that the mesh stands on has softened.
    let fringe = select(f32(link.start_color.a == 1.0 && apart < 1.0), saturate(1.0 - apart), is_outside(link, pixel));
    let edge = select(saturate(1.0 - 2.0 * apart), fringe, link.end.w == FRINGE);
    let is_own = dot(pixel - link.start.xy, link.cuts.xy) >= 0.0 && dot(pixel - link.end.xy, link.cuts.zw) <= 0.0;
    return mix(link.start_color, link.end_color, along) * select(edge, stroke, link.end.w == STROKE) * f32(is_own);
}

@fragment
fn find(link: Link) -> Found {
    let pixel = link.position.xy - view.offset;
    return found(link_depth(link, pixel), link_color(link, pixel).a);
}

@fragment
fn draw(link: Link) -> @location(0) vec4f {
    let pixel = link.position.xy - view.offset;
    let own = link_depth(link, pixel);
    return drawn(own, pixel, undrawn(own, pixel), link_color(link, pixel), link.way.w);
}
