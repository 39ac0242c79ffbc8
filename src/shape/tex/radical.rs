//! Mends RaTeX's roots: it does not stretch the sign past its largest glyph, and sets a wide index over the sign.

use ratex_layout::LayoutBox;
use ratex_layout::layout_box::{BoxContent, VBoxChildKind};

/// The height of the largest root sign, in ems.
const LARGEST: f64 = 3.0;

/// Moves each root's index into place, and lists how much each root sign must be stretched, in drawing order.
pub(super) fn mend(node: &mut LayoutBox, stretches: &mut Vec<f64>) {
    use BoxContent::*;
    let children: Vec<&mut LayoutBox> = match &mut node.content {
        Radical { body, index, index_scale, inner_height, .. } => {
            if let Some(index) = index {
                mend(index, stretches);
                // It starts 5/18 em into the sign, where TeX has it end at 10/18.
                let shift = LayoutBox::new_kern(5.0 / 18.0 / *index_scale - index.width);
                index.content = HBox(vec![shift, (**index).clone()]);
            }
            if *inner_height >= LARGEST {
                stretches.push(*inner_height / LARGEST);
            }
            vec![body]
        }
        HBox(children) => children.iter_mut().collect(),
        VBox(children) => {
            let boxes = children.iter_mut().map(|child| &mut child.kind);
            boxes
                .filter_map(|kind| if let VBoxChildKind::Box(child) = kind { Some(&mut **child) } else { None })
                .collect()
        }
        Fraction { numer: first, denom: second, .. } | Accent { base: first, accent: second, .. } => {
            vec![first, second]
        }
        SupSub { base, sup, sub, .. } | OpLimits { base, sup, sub, .. } => {
            [Some(&mut **base), sup.as_deref_mut(), sub.as_deref_mut()].into_iter().flatten().collect()
        }
        Array { cells, .. } => cells.iter_mut().flatten().collect(),
        ProofTree { children, .. } => children.iter_mut().map(|child| &mut child.box_).collect(),
        LeftRight { inner: body, .. }
        | Framed { body, .. }
        | RaiseBox { body, .. }
        | Scaled { body, .. }
        | Angl { body, .. }
        | Overline { body, .. }
        | Underline { body, .. } => vec![body],
        Glyph { .. } | GlyphRun { .. } | Rule { .. } | SvgPath { .. } | Kern | Empty => Vec::new(),
    };
    children.into_iter().for_each(|child| mend(child, stretches));
}
