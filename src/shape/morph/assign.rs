//! Pairs two sets of things for the least total cost.

use glam::DVec2;

/// The exact method is cubic, so larger sets are halved by place until its work is below this.
const MOST_WORK: usize = 48 * 48 * 48;

/// Pairs each of the smaller set with a different one of the larger, as (index in `from`, index in `to`).
pub(super) fn pairs(from: &[DVec2], to: &[DVec2], cost: &dyn Fn(usize, usize) -> f64) -> Vec<(usize, usize)> {
    if from.len() > to.len() {
        return pairs(to, from, &|b, a| cost(a, b)).into_iter().map(|(b, a)| (a, b)).collect();
    }
    let mut found = Vec::with_capacity(from.len());
    let [mut few, mut many] = [from, to].map(|places| places.iter().copied().enumerate().collect::<Vec<_>>());
    divide(&mut few, &mut many, cost, &mut found);
    found
}

/// As [`pairs`], and then each one left over with its cheapest partner. The flag tells those surplus pairs.
pub(super) fn cover(from: &[DVec2], to: &[DVec2], cost: &dyn Fn(usize, usize) -> f64) -> Vec<(usize, usize, bool)> {
    if from.len() > to.len() {
        return cover(to, from, &|b, a| cost(a, b)).into_iter().map(|(b, a, surplus)| (a, b, surplus)).collect();
    }
    let mut partners = vec![None; to.len()];
    pairs(from, to, cost).into_iter().for_each(|(a, b)| partners[b] = Some(a));
    // Of very many, a spread of candidates is near enough.
    let candidates = (0..from.len()).step_by(from.len() / 512 + 1);
    let cheapest = |b: usize| candidates.clone().map(|a| (cost(a, b), a)).min_by(|x, y| x.0.total_cmp(&y.0));
    let each = partners.into_iter().enumerate();
    each.filter_map(|(b, own)| Some((own.or_else(|| Some(cheapest(b)?.1))?, b, own.is_none()))).collect()
}

type Located = (usize, DVec2);

fn divide(
    few: &mut [Located],
    many: &mut [Located],
    cost: &dyn Fn(usize, usize) -> f64,
    found: &mut Vec<(usize, usize)>,
) {
    if few.len() < 2 || few.len().saturating_pow(2).saturating_mul(many.len()) <= MOST_WORK {
        let costs: Vec<f64> = few.iter().flat_map(|a| many.iter().map(|b| cost(a.0, b.0))).collect();
        found.extend(hungarian(few.len(), many.len(), &costs).map(|(a, b)| (few[a].0, many[b].0)));
        return;
    }
    let (low, high) = many.iter().fold((DVec2::MAX, DVec2::MIN), |(low, high), one| (low.min(one.1), high.max(one.1)));
    let axis = usize::from((high - low).y > (high - low).x);
    let order =
        |a: &Located, b: &Located| a.1[axis].total_cmp(&b.1[axis]).then(a.1[1 - axis].total_cmp(&b.1[1 - axis]));
    few.sort_by(order);
    many.sort_by(order);
    let few = few.split_at_mut(few.len() / 2);
    let many = many.split_at_mut(many.len() / 2);
    divide(few.0, many.0, cost, found);
    divide(few.1, many.1, cost, found);
}

/// The cheapest column for each row, by shortest augmenting paths. There are at least as many columns as rows.
fn hungarian(rows: usize, columns: usize, costs: &[f64]) -> impl Iterator<Item = (usize, usize)> + use<> {
    // The extra column is where each row starts.
    let mut owner: Vec<Option<usize>> = vec![None; columns + 1];
    let (mut row_price, mut column_price) = (vec![0.0; rows], vec![0.0; columns + 1]);
    for row in 0..rows {
        owner[columns] = Some(row);
        let mut column = columns;
        let (mut distance, mut previous) = (vec![f64::INFINITY; columns], vec![columns; columns]);
        let mut reached = vec![false; columns + 1];
        while let Some(row) = owner[column] {
            reached[column] = true;
            let mut nearest = (f64::INFINITY, 0);
            for next in (0..columns).filter(|&next| !reached[next]) {
                // `min` also turns a NaN into a number.
                let reduced = costs[row * columns + next].min(1e30) - row_price[row] - column_price[next];
                if reduced < distance[next] {
                    distance[next] = reduced;
                    previous[next] = column;
                }
                if distance[next] < nearest.0 {
                    nearest = (distance[next], next);
                }
            }
            for other in 0..=columns {
                match owner[other].filter(|_| reached[other]) {
                    Some(row) => {
                        (row_price[row], column_price[other]) =
                            (row_price[row] + nearest.0, column_price[other] - nearest.0)
                    }
                    None => distance[other] -= nearest.0,
                }
            }
            column = nearest.1;
        }
        while column != columns {
            owner[column] = owner[previous[column]];
            column = previous[column];
        }
    }
    owner.into_iter().take(columns).enumerate().filter_map(|(column, row)| Some((row?, column)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffled_set_finds_its_way_home() {
        let mut random = fastrand::Rng::with_seed(3);
        for count in [0, 1, 7, 300] {
            let from: Vec<DVec2> = (0..count).map(|_| DVec2::new(random.f64(), random.f64())).collect();
            let mut to: Vec<DVec2> = from.iter().map(|place| place + 5.0).collect();
            random.shuffle(&mut to);
            let found = pairs(&from, &to, &|a, b| from[a].distance_squared(to[b]));
            assert!(found.len() == count && found.iter().all(|&(a, b)| from[a] + 5.0 == to[b]));
        }
    }

    #[test]
    fn the_surplus_takes_the_nearest() {
        let [from, to] =
            [&[0.0, 1.0, 9.0][..], &[0.0, 10.0]].map(|xs| xs.iter().map(|&x| DVec2::X * x).collect::<Vec<_>>());
        assert_eq!(cover(&from, &to, &|a, b| from[a].distance(to[b])), [(0, 0, false), (1, 0, true), (2, 1, false)]);
    }
}
