//! Finds a part of a long derivation or a large matrix by setting only the cells that may hold it.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde_json::Value;

use super::nodes::into_list;
use super::part::{by_subtree, essence, tag_cell, tags};
use super::{Formula, has_array, kind};
use crate::cache::Cache;
use crate::diagnostic::Result;

/// A formula with fewer cells is searched whole.
const FEWEST_CELLS: usize = 16;

/// A formula's parse tree, with the cells of its outermost arrays if it has many.
pub(super) struct Index {
    tree: Value,
    cells: Vec<Cell>,
    /// The [`contents`] of what is in no cell.
    rest: FxHashSet<u64>,
    bytes: usize,
}

struct Cell {
    tree: Value,
    contents: FxHashSet<u64>,
    /// Its pieces among those of the formula.
    pieces: Vec<usize>,
}

/// The hash of the essence of each node of a tree.
fn contents(tree: &Value) -> FxHashSet<u64> {
    fn add(node: &Value, all: &mut FxHashSet<u64>) {
        all.insert(FxBuildHasher.hash_one(essence(node)));
        match node {
            Value::Array(nodes) => nodes.iter().for_each(|node| add(node, all)),
            Value::Object(fields) => {
                fields.values().filter(|it| it.is_object() || it.is_array()).for_each(|node| add(node, all))
            }
            _ => {}
        }
    }
    let mut all = FxHashSet::default();
    add(tree, &mut all);
    all
}

fn each_cell(node: &mut Value, visit: &mut dyn FnMut(&mut Value)) {
    match node {
        _ if kind(node) == "array" => {
            node["body"].as_array_mut().into_iter().flatten().filter_map(Value::as_array_mut).flatten().for_each(visit)
        }
        Value::Array(nodes) => nodes.iter_mut().for_each(|node| each_cell(node, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_cell(field, visit)),
        _ => {}
    }
}

impl Index {
    pub fn of(formula: Formula<'_>) -> Result<Arc<Self>> {
        static INDICES: Cache<[String; 2], Arc<Index>> = Cache::new(16 << 20, |index| index.bytes);
        INDICES.try_get([formula.source, formula.macros].map(str::to_owned), || {
            let (tree, _) = formula.parse().map_err(|error| error.diagnostic)?;
            let (mut cells, mut tagged, mut rest) = (Vec::new(), tree.clone(), tree.clone());
            each_cell(&mut rest, &mut |cell| {
                cells.push(Cell { contents: contents(cell), tree: cell.take(), pieces: Vec::new() })
            });
            if cells.len() < FEWEST_CELLS {
                cells.clear();
            } else {
                let mut numbers = 0..;
                each_cell(&mut tagged, &mut |cell| {
                    tag_cell(cell, numbers.next().expect("there are numbers without end"))
                });
                for (piece, cell) in tags(&tree, tagged)?.into_iter().enumerate() {
                    if let Some(cell) = cell.and_then(|cell| cells.get_mut(cell)) {
                        cell.pieces.push(piece);
                    }
                }
            }
            Ok(Arc::new(Self { tree, cells, rest: contents(&rest), bytes: 2048 * formula.source.len() }))
        })
    }

    /// For each occurrence of a parsed part, the indices of its pieces.
    pub fn find(&self, wanted: &Value) -> Result<Vec<Vec<usize>>> {
        self.find_in_cells(wanted).map_or_else(|| by_subtree(&self.tree, wanted), Ok)
    }

    /// `None` if the part may lie elsewhere, or in so many cells that the whole is quicker, or if a cell cannot be set alone.
    fn find_in_cells(&self, wanted: &Value) -> Option<Vec<Vec<usize>>> {
        let nodes = into_list(essence(wanted));
        // A base with some of its scripts matches one that has more.
        let needs = nodes.iter().flat_map(|node| match node["type"].as_str() {
            Some("supsub") => {
                ["base", "sup", "sub"].iter().map(|field| &node[field]).filter(|field| !field.is_null()).collect()
            }
            _ => vec![node],
        });
        let needs: Vec<u64> = needs.map(|node| FxBuildHasher.hash_one(node)).collect();
        let may_hold = |contents: &FxHashSet<u64>| needs.iter().all(|need| contents.contains(need));
        let cells: Vec<&Cell> = self.cells.iter().filter(|cell| may_hold(&cell.contents)).collect();
        if has_array(wanted) || may_hold(&self.rest) || 2 * cells.len() >= self.cells.len() {
            return None;
        }
        let mut found = Vec::new();
        for cell in cells {
            let own = by_subtree(&cell.tree, wanted).ok()?;
            if !own.is_empty() && tags(&cell.tree, cell.tree.clone()).ok()?.len() != cell.pieces.len() {
                return None;
            }
            found.extend(own.into_iter().map(|own| own.into_iter().map(|piece| cell.pieces[piece]).collect()));
        }
        Some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_give_the_pieces_that_the_whole_does() {
        let rows = r"f_{#}(x) &= \frac{a_#+b}{c} + x^2_# & \sqrt{y_#} & \text{if #} & \sum_{i=#}^n \left( z \right)";
        let rows: Vec<String> = (0..12).map(|row| rows.replace('#', &row.to_string())).collect();
        let parts = [
            "f_{11}(x)",
            "f_3",
            r"\frac{a_4+b}{c}",
            "a_5+b",
            "x_7",
            "x^2_7",
            r"\sqrt{y_2}",
            "i=9",
            r"\sum_{i=8}",
            "7",
            "q",
        ];
        for environment in ["aligned", "pmatrix"] {
            let source = format!(r"g = \begin{{{environment}}} {} \end{{{environment}}} + 1", rows.join(r" \\ "));
            let index = Index::of(Formula { source: &source, macros: "" }).unwrap();
            for part in parts {
                let (wanted, _) = Formula { source: part, macros: "" }.parse().unwrap();
                assert_eq!(
                    index.find_in_cells(&wanted),
                    by_subtree(&index.tree, &wanted).ok(),
                    "{part} in {environment}"
                );
            }
            assert_eq!(index.find_in_cells(&Formula { source: "g", macros: "" }.parse().unwrap().0), None);
        }
    }
}
