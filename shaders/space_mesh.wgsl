// The triangles of a space's meshes, whose corners have been projected and lit.

struct Corner {
    @builtin(position) position: vec4f,
    // Its place on the grid, and how near it is.
    @location(0) place: vec3f,
    @location(1) front: vec4f,
    @location(2) back: vec4f,
    @location(3) @interpolate(flat, either) line: vec4f,
    @location(4) @interpolate(flat, either) line_width: f32,
}

@vertex
fn vertex(
    // Its pixel times perspective's divisor, that divisor, and how near it is.
    @location(0) at: vec4f,
    @location(1) grid: vec3f,
    @location(2) front: vec4f,
    @location(3) back: vec4f,
    @location(4) line: vec4f,
) -> Corner {
    return Corner(clip_position(at.xy, at.z), vec3f(grid.xy, at.w), front, back, line, grid.z);
}

fn mesh_depth(corner: Corner) -> Depth {
    return depth_of(corner.place.z, vec2f(dpdx(corner.place.z), dpdy(corner.place.z)), MESH);
}

fn mesh_color(corner: Corner, is_front: bool) -> vec4f {
    let across = dpdx(corner.place.xy);
    let down = dpdy(corner.place.xy);
    // Pixels to a cell, and to the nearest line. Lines that crowd together thin out.
    let cell = inverseSqrt(max(across * across + down * down, vec2f(1e-12)));
    let apart = abs(corner.place.xy - round(corner.place.xy)) * cell;
    let half = min(vec2f(corner.line_width * 0.5), cell * 0.12);
    let shares = saturate(half + 0.5 - apart) - saturate(0.5 - half - apart);
    let line = corner.line * max(shares.x, shares.y);
    return line + select(corner.back, corner.front, is_front) * (1.0 - line.a);
}

@fragment
fn find(corner: Corner, @builtin(front_facing) is_front: bool) -> Found {
    let own = mesh_depth(corner);
    // Only a mesh with lines and no fill has holes.
    let alpha = select(corner.front.a, mesh_color(corner, is_front).a, HAS_HOLES);
    undrawn(own, corner.position.xy - view.offset);
    return found(own, alpha);
}

@fragment
fn draw(corner: Corner, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let own = mesh_depth(corner);
    let color = mesh_color(corner, is_front);
    let pixel = corner.position.xy - view.offset;
    return drawn(own, pixel, undrawn(own, pixel), color, 0.0);
}
