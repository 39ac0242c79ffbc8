//! Where the nodes of a graph go. Every layout depends only on the order of the nodes and the edges.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use glam::DVec2;

/// How nodes are arranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// The distance between two nodes is about the number of edges between them.
    Force,
    /// Clockwise from the top.
    Circle,
    /// Each parent above the middle of its children.
    Tree,
    /// In rows, so that edges lead downwards and seldom cross.
    Layers,
}

/// The place of each node, where neighbours are about 1 apart.
pub fn lay_out(count: usize, edges: &[[usize; 2]], layout: Layout) -> Vec<DVec2> {
    let edges: Vec<[usize; 2]> = edges.iter().copied().filter(|[from, to]| from != to).collect();
    let mut neighbours = vec![Vec::new(); count];
    for &[from, to] in &edges {
        neighbours[from].push(to);
        neighbours[to].push(from);
    }
    match layout {
        Layout::Circle => circle(count),
        Layout::Force => force(&neighbours),
        Layout::Tree => tree(&neighbours, &edges),
        Layout::Layers => layers(&neighbours, &edges),
    }
}

/// The least bend with which the edge between two nodes passes no other within `clearance`; 0 if none does.
pub fn detour(places: &[DVec2], [from, to]: [usize; 2], clearance: f64) -> f64 {
    const TRIES: u32 = 24;
    let chord = places[to] - places[from];
    let along = |place: &DVec2| (place - places[from]).dot(chord) / chord.length_squared();
    let between = places.iter().filter(|place| (1e-6..1.0 - 1e-6).contains(&along(place)));
    let between: Vec<(f64, f64)> =
        between.map(|place| (along(place), chord.normalize().perp_dot(place - places[from]))).collect();
    // A shallow arc is nearly a parabola.
    let is_clear = |bend: &f64| between.iter().all(|(t, left)| (4.0 * bend * t * (1.0 - t) - left).abs() >= clearance);
    let bends = (0..=TRIES).flat_map(|step| [1.0, -1.0].map(|side| side * f64::from(step) * clearance / 3.0));
    bends.take_while(|bend| bend.abs() < chord.length() / 2.0).find(is_clear).unwrap_or(0.0)
}

/// The direction from a node that is farthest from its edges, where a loop has room. Up is preferred.
pub fn free_side(places: &[DVec2], edges: &[[usize; 2]], node: usize) -> DVec2 {
    let own = edges.iter().filter(|ends| ends[0] != ends[1] && ends.contains(&node));
    let taken: Vec<DVec2> = own.map(|&[a, b]| (places[a + b - node] - places[node]).normalize_or_zero()).collect();
    let nearness = |side: &DVec2| taken.iter().map(|way| way.dot(*side)).fold(0.1, f64::max);
    let sides = [0, 4, 6, 2, 7, 1, 5, 3].map(|eighth| DVec2::from_angle(TAU * f64::from(eighth) / 8.0).perp());
    sides.into_iter().min_by(|a, b| nearness(a).total_cmp(&nearness(b))).unwrap_or(DVec2::Y)
}

fn circle(count: usize) -> Vec<DVec2> {
    let step = TAU / count as f64;
    let radius = if count > 1 { 0.5 / (step / 2.0).sin() } else { 0.0 };
    (0..count).map(|node| DVec2::from_angle(-step * node as f64).perp() * radius).collect()
}

/// The nodes that `root` leads to and that are not `seen` yet, nearest first, each with the node that it was reached from.
fn breadth_first(neighbours: &[Vec<usize>], root: usize, seen: &mut [bool]) -> Vec<[usize; 2]> {
    let mut found = Vec::new();
    let mut waiting = VecDeque::from([[root, root]]);
    while let Some([node, parent]) = waiting.pop_front() {
        if !std::mem::replace(&mut seen[node], true) {
            found.push([node, parent]);
            waiting.extend(neighbours[node].iter().map(|&next| [next, node]));
        }
    }
    found
}

/// Stress majorization, by stochastic gradient descent on pairs of nodes. The longer way of the result lies across.
fn force(neighbours: &[Vec<usize>]) -> Vec<DVec2> {
    const ROUNDS: i32 = 30;
    /// A small graph is laid out from so many starts, and the best is kept.
    const TRIES: usize = 12;
    let count = neighbours.len();
    let mut pairs = Vec::new();
    for node in 0..count {
        let mut hops = vec![f64::INFINITY; count];
        for [next, parent] in breadth_first(neighbours, node, &mut vec![false; count]) {
            hops[next] = if next == node { 0.0 } else { hops[parent] + 1.0 };
        }
        pairs.extend((0..node).map(|other| (node, other, hops[other])));
    }
    let longest = pairs.iter().map(|pair| pair.2).filter(|hops| hops.is_finite()).fold(1.0, f64::max) + 1.0;
    pairs.iter_mut().for_each(|pair| pair.2 = pair.2.min(longest));

    let mut random = fastrand::Rng::with_seed(1);
    let attempt = |_| {
        let mut places: Vec<DVec2> = (0..count).map(|_| DVec2::new(random.f64(), random.f64())).collect();
        random.shuffle(&mut pairs);
        for round in 0..ROUNDS {
            let rate = longest.powi(2) * (0.02 / longest.powi(2)).powf(f64::from(round) / f64::from(ROUNDS - 1));
            for &(a, b, hops) in &pairs {
                let apart = places[a] - places[b];
                let step = (apart - apart.normalize_or(DVec2::X) * hops) * (rate / (hops * hops)).min(1.0) / 2.0;
                places[a] -= step;
                places[b] += step;
            }
        }
        let stress: f64 = pairs.iter().map(|&(a, b, hops)| (places[a].distance(places[b]) / hops - 1.0).powi(2)).sum();
        (stress, places)
    };
    let tries = (0..(400 / count.max(1)).clamp(1, TRIES)).map(attempt);
    let places = tries.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1;

    let centre = places.iter().sum::<DVec2>() / count as f64;
    let spread: DVec2 = places.iter().map(|place| (place - centre).rotate(place - centre)).sum();
    let turn = DVec2::from_angle(-spread.to_angle() / 2.0);
    let side = if places.first().is_some_and(|first| turn.rotate(first - centre).x > 0.0) { -1.0 } else { 1.0 };
    places.iter().map(|place| turn.rotate(place - centre) * side).collect()
}

/// A root is a node that no edge leads to, or else the first.
fn tree(neighbours: &[Vec<usize>], edges: &[[usize; 2]]) -> Vec<DVec2> {
    let count = neighbours.len();
    let mut is_child = vec![false; count];
    edges.iter().for_each(|&[_, to]| is_child[to] = true);
    let mut seen = vec![false; count];
    let roots = (0..count).filter(|&node| !is_child[node]).chain(0..count);
    let order: Vec<[usize; 2]> = roots.flat_map(|root| breadth_first(neighbours, root, &mut seen)).collect();

    // The width of a subtree is the number of its leaves.
    let mut widths = vec![0.0_f64; count];
    for &[node, parent] in order.iter().rev() {
        widths[node] = widths[node].max(1.0);
        widths[parent] += if node == parent { 0.0 } else { widths[node] };
    }
    let mut places = vec![DVec2::ZERO; count];
    let mut free = vec![0.0; count];
    let mut next_root = 0.0;
    for [node, parent] in order {
        let edge = if node == parent { &mut next_root } else { &mut free[parent] };
        let left = std::mem::replace(edge, *edge + widths[node]);
        free[node] = left;
        places[node] = DVec2::new(left + widths[node] / 2.0, if node == parent { 0.0 } else { places[parent].y - 1.0 });
    }
    places
}

/// Sugiyama's method: rows by the longest path, ordered by the barycentres of neighbours.
fn layers(neighbours: &[Vec<usize>], edges: &[[usize; 2]]) -> Vec<DVec2> {
    const SWEEPS: usize = 8;
    let count = neighbours.len();
    let mut inward = vec![0_usize; count];
    edges.iter().for_each(|&[_, to]| inward[to] += 1);
    let mut depths = vec![0; count];
    let mut left: Vec<usize> = (0..count).collect();
    let mut is_placed = vec![false; count];
    // Where every node that is left is in a cycle, the first that has been reached goes next.
    while let Some(next) = (0..left.len()).min_by_key(|&at| (inward[left[at]] > 0, depths[left[at]] == 0)) {
        let node = left.remove(next);
        is_placed[node] = true;
        for &[_, to] in edges.iter().filter(|&&[from, to]| from == node && !is_placed[to]) {
            inward[to] -= 1;
            depths[to] = depths[to].max(depths[node] + 1);
        }
    }

    // An edge that passes a row holds a place in it, so that it does not run through a node.
    let mut links = vec![Vec::new(); count];
    for &[from, to] in edges {
        let [mut upper, lower] = if depths[from] < depths[to] { [from, to] } else { [to, from] };
        let passed = depths[upper] + 1..depths[lower];
        let fillers = passed.clone().filter(|_| passed.len() <= 3).map(Some);
        for filler in fillers.chain([None]) {
            let next = filler.map_or(lower, |_| depths.len());
            depths.extend(filler);
            links.resize(depths.len(), Vec::new());
            links[upper].push(next);
            links[next].push(upper);
            upper = next;
        }
    }
    let mut rows = vec![Vec::new(); depths.iter().max().map_or(0, |deepest| deepest + 1)];
    depths.iter().enumerate().for_each(|(node, &depth)| rows[depth].push(node));
    let mut across = vec![0.0; depths.len()];
    for sweep in 0..=SWEEPS {
        let goes_down = sweep % 2 == 0;
        for step in 0..rows.len() {
            let depth = if goes_down { step } else { rows.len() - 1 - step };
            let barycentre = |node: usize| {
                let near: Vec<f64> = links[node]
                    .iter()
                    .filter(|&&other| (depths[other] < depth) == goes_down)
                    .map(|&other| across[other])
                    .collect();
                if near.is_empty() { across[node] } else { near.iter().sum::<f64>() / near.len() as f64 }
            };
            let mut row: Vec<(f64, usize)> = rows[depth].iter().map(|&node| (barycentre(node), node)).collect();
            // Adding zero turns -0 into 0, so that the two tie.
            row.sort_by(|a, b| (a.0 + 0.0).total_cmp(&(b.0 + 0.0)));
            rows[depth] = row.iter().map(|entry| entry.1).collect();
            row.iter()
                .zip(0..)
                .for_each(|(entry, place)| across[entry.1] = f64::from(place) - (row.len() - 1) as f64 / 2.0);
        }
    }
    (0..count).map(|node| DVec2::new(across[node], -(depths[node] as f64))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_nodes_of_any_graph_share_a_place() {
        let mut random = fastrand::Rng::with_seed(5);
        for count in (1..14).cycle().take(60) {
            let edges: Vec<_> = (0..random.usize(..2 * count)).map(|_| [0; 2].map(|_| random.usize(..count))).collect();
            for layout in [Layout::Force, Layout::Circle, Layout::Tree, Layout::Layers] {
                let places = lay_out(count, &edges, layout);
                let is_apart = (0..count).all(|a| (0..a).all(|b| places[a].distance(places[b]) > 0.3));
                assert!(is_apart && places.iter().all(|place| place.is_finite()), "{layout:?} of {edges:?}");
            }
        }
    }

    #[test]
    fn children_keep_their_order_and_edges_lead_down() {
        let places = lay_out(4, &[[1, 3], [1, 0], [0, 2]], Layout::Tree);
        assert_eq!(places, [(1.5, -1.0), (1.0, 0.0), (1.5, -2.0), (0.5, -1.0)].map(DVec2::from));
        let edges = [[2, 1], [1, 0], [2, 0], [3, 0]];
        let places = lay_out(4, &edges, Layout::Layers);
        assert!(edges.iter().all(|&[from, to]| places[from].y > places[to].y));
    }

    #[test]
    fn an_edge_bends_round_a_node_in_its_way_and_a_loop_keeps_clear_of_edges() {
        let places = [DVec2::ZERO, DVec2::new(0.0, -2.0), DVec2::new(0.0, -4.0)];
        assert_eq!(detour(&places, [0, 1], 0.5), 0.0);
        assert!((0.5..0.7).contains(&detour(&places, [0, 2], 0.5).abs()));
        let edges = [[0, 1], [1, 2], [1, 1]];
        assert!(free_side(&places, &edges, 0).abs_diff_eq(DVec2::Y, 1e-9));
        assert!(free_side(&places, &edges, 1).abs_diff_eq(DVec2::X, 1e-9));
    }
}
