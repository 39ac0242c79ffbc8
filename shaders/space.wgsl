// The members of a space. docs/rendering.md tells how its levels are found and drawn.
//
// Depth is nearness, in pixels. The renderer defines IS_MESH, the number of DIVIDERS, and PHASE as one of these.

// Finds the first level: the nearest of all that is opaque.
const FIND_OPAQUE = 0;
// Finds the next level: the farthest of what is translucent and nearer than the previous one.
const PEEL = 1;
// Draws what lies on the first level.
const DRAW_OPAQUE = 2;
// Draws what lies between the previous level and the current one.
const DRAW_BETWEEN = 3;
// Draws what lies on the current level.
const DRAW_LEVEL = 4;
// Like DRAW_BETWEEN, for the fragments that have so many dividers behind them.
const DRAW_RANK = 5;

// `first` holds its origin and its bend. `second` holds its nearness at that origin, its slope and its reach.
struct Plane {
    first: vec4f,
    second: vec4f,
}

struct View {
    // From the picture's pixels to the target's, and the target's size.
    offset: vec2f,
    canvas: vec2f,
    // The picture's pixel at the corner of the levels, and the size of one of their texels.
    corner: vec2f,
    texel: vec2f,
    // No depth is farther from 0 than this.
    deepest: f32,
    // How far a mesh may lie from the smooth surface that it stands for.
    slack: f32,
    // 0 if there is no current level.
    has_current: f32,
    padding: f32,
    dividers: array<Plane, 4>,
}

@group(2) @binding(0) var<uniform> view: View;
@group(2) @binding(1) var previous: texture_2d<Stored>;
@group(2) @binding(2) var current: texture_2d<Stored>;

// What a level holds at a pixel, and what a fragment is.
struct Depth {
    near: f32,
    // How that changes from one pixel to the next.
    slope: vec2f,
    // The pixels by which it may lie beside the line or the point that it stands for; MESH for a mesh.
    reach: f32,
}

const MESH = -1.0;
const STEEPEST = 7.9;

fn depth_of(near: f32, slope: vec2f, reach: f32) -> Depth {
    return Depth(near, clamp(slope, vec2f(-STEEPEST), vec2f(STEEPEST)), min(reach, 62.0));
}

// A pixel's offset from a plane's origin, with the bend of perspective taken out, and what that was divided by.
fn unbent(plane: Plane, pixel: vec2f) -> vec3f {
    let offset = pixel - plane.first.xy;
    let factor = 1.0 / max(1.0 + dot(plane.first.zw, offset), 1e-6);
    return vec3f(offset * factor, factor);
}

fn plane_depth(plane: Plane, at: vec3f) -> Depth {
    let rise = dot(plane.second.yz, at.xy);
    return depth_of(plane.second.x + rise, (plane.second.yz - plane.first.zw * rise) * at.z, plane.second.w);
}

// The slope and the reach are whole numbers of 9, 9 and 6 bits, which one float holds exactly.
fn packed(depth: Depth) -> vec4<Stored> {
    let steps = round(depth.slope * 32.0) + 256.0;
    let bits = steps.x + steps.y * 512.0 + (ceil(depth.reach) + 1.0) * 262144.0;
    return vec4<Stored>(bitcast<Stored>(depth.near), Stored(bits), 0, 0);
}

fn level_at(level: texture_2d<Stored>, pixel: vec2f) -> Depth {
    let texel = stored_at(level, pixel - view.corner);
    let bits = i32(texel.y);
    let slope = vec2f(vec2i(bits, bits >> 9u) & vec2i(511)) * (1.0 / 32.0) - 8.0;
    return Depth(bitcast<f32>(texel.x), slope, f32(bits >> 18u) - 1.0);
}

// The share of a pixel in which a fragment is in front of a level, and that in which it is behind. In the rest it is on it.
// Peeling needs only their signs.
fn sides(own: Depth, level: Depth) -> vec2f {
    // The two sheets of a mesh that meet at its outline only seem to cross there.
    let is_fold = IS_MESH && level.reach < 0.0 && min(dot(own.slope, own.slope), dot(level.slope, level.slope)) > 4.0;
    let steepness = max(select(length(own.slope - level.slope), 0.0, is_fold), 0.01);
    let steepest = max(abs(level.slope.x), abs(level.slope.y));
    let is_on_mesh = own.reach * level.reach < 0.0;
    let margin = 0.02 + view.deepest * 4e-6 + 0.01 * steepest + select(0.0, view.slack * (1.0 + min(steepest, 2.0)), is_on_mesh);
    let reaches = max(vec2f(max(own.reach, level.reach), own.reach), vec2f(0.0));
    let leads = vec2f(1.0, -1.0) * (own.near - level.near) - margin - reaches * min(steepness, 4.0);
    return select(saturate(leads * (1.0 / steepness)), leads, PHASE == PEEL);
}

fn clip_position(scaled: vec2f, divisor: f32) -> vec4f {
    let at = (scaled + view.offset * divisor) / view.canvas * vec2f(2.0, -2.0) + vec2f(-divisor, divisor);
    return vec4f(at, divisor - NEAREST, divisor);
}

struct Found {
    @location(0) level: vec4<Stored>,
    @builtin(frag_depth) depth: f32,
}

// The share of a fragment that no earlier phase has drawn. Where that is none, the rest of its work is saved.
fn undrawn(own: Depth, pixel: vec2f) -> f32 {
    if PHASE == FIND_OPAQUE || PHASE == DRAW_OPAQUE {
        return 1.0;
    }
    let share = sides(own, level_at(previous, pixel)).x;
    if share <= 0.0 {
        discard;
    }
    return share;
}

fn found(own: Depth, alpha: f32) -> Found {
    if alpha < select(0.002, 0.996, PHASE == FIND_OPAQUE) {
        discard;
    }
    return Found(packed(own), saturate(0.5 + 0.49 * own.near / view.deepest));
}

// The share of a fragment that is in front of a divider. `holder` is the divider that the fragment lies in, or 4 for none.
// A fragment that lies in none counts as in front where it touches the divider.
fn passed(own: Depth, pixel: vec2f, plane: Plane, index: f32, holder: f32) -> f32 {
    let shares = sides(own, plane_depth(plane, unbent(plane, pixel)));
    return select(0.5 + 0.5 * (shares.x - shares.y), 1.0 - shares.y, holder == 4.0) * f32(index != holder);
}

// The shares of a fragment that are left before a rank is drawn, and after. `code` is that rank plus 8 times its holder.
fn left_by_rank(own: Depth, pixel: vec2f, code: f32) -> vec2f {
    let holder = floor(code * 0.125);
    var rank = passed(own, pixel, view.dividers[0], 0.0, holder);
    if DIVIDERS > 1 {
        rank += passed(own, pixel, view.dividers[1], 1.0, holder);
    }
    if DIVIDERS > 2 {
        rank += passed(own, pixel, view.dividers[2], 2.0, holder);
    }
    if DIVIDERS > 3 {
        rank += passed(own, pixel, view.dividers[3], 3.0, holder);
    }
    return saturate(rank - (code - 8.0 * holder) + vec2f(1.0, 0.0));
}

// What this phase draws of a fragment. At a crossing it is drawn in parts, which together are as opaque as the whole.
fn drawn(own: Depth, pixel: vec2f, undrawn: f32, color: vec4f, rank: f32) -> vec4f {
    let shares = select(vec2f(0.0, 1.0), sides(own, level_at(current, pixel)), view.has_current > 0.0);
    let not_behind = min(undrawn, 1.0 - shares.y);
    // The shares that are left to draw before this phase, and after it.
    var left = vec2f(not_behind, min(not_behind, shares.x));
    if PHASE == DRAW_BETWEEN {
        left = vec2f(undrawn, not_behind);
    } else if PHASE == DRAW_RANK {
        left = not_behind + (undrawn - not_behind) * left_by_rank(own, pixel, rank);
    }
    return color * ((left.x - left.y) / max(1.0 - color.a * left.y, 1e-4));
}
