// A rectangle of a strip whose coverage is in columns, or is full.

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> Fragment {
    let quad = load_quad(vertex / 6u);
    var fragment = path_vertex(quad, corner(quad.form, vertex));
    fragment.indices = span_indices(quad);
    fragment.texel_size = texel_size(columns);
    return fragment;
}

@fragment
fn span(fragment: Fragment) -> @location(0) vec4f {
    return path_color(fragment) * span_coverage(fragment, path_point(fragment));
}

@fragment
fn block(fragment: Fragment) -> @location(0) vec4f {
    return path_color(fragment);
}
