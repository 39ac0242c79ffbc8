//! Items as plain art, which can be warped, morphed and laid in a space.

use std::sync::Arc;

use glam::{DAffine2, DVec2};

use super::{DrawPath, Item};
use crate::shape::{Art, ArtLayer, DrawStyle, LayerEffects, Paint, Piece};

/// The items must hold no space.
pub(crate) fn to_art(items: &[Item]) -> Art {
    let mut art = Art::default();
    add_items(items, &mut art);
    art.sort_closed_layers();
    Art { layers: art.layers, ..Art::painted(art.pieces) }
}

fn add_items(items: &[Item], art: &mut Art) {
    for item in items {
        match item {
            Item::Path(path) => add_path(path, DAffine2::IDENTITY, 1.0, art),
            Item::Layer(layer) => {
                let start = art.pieces.len();
                add_items(&layer.items, art);
                close_layer(start, layer.effects.map_mask(|mask| Arc::new(to_art(mask))), art);
            }
            Item::Instances(copies) => {
                for copy in &copies.placements {
                    let scale = DVec2::splat(copy.scale.into());
                    let place = DAffine2::from_scale_angle_translation(scale, 0.0, copy.at.as_dvec2());
                    copies.draw_paths.iter().for_each(|path| add_path(path, place, copy.opacity, art));
                }
            }
            Item::Space(_) => unreachable!("spaces were drawn flat"),
        }
    }
}

fn add_path(path: &DrawPath, place: DAffine2, opacity: f32, art: &mut Art) {
    let mut piece = Piece::new(path.outline.clone(), path.transform);
    match &path.style {
        DrawStyle::Fill(rule) => (piece.rule, piece.fill) = (*rule, Some(path.paint.clone())),
        DrawStyle::Stroke(style) => piece.stroke = Some((path.paint.clone(), style.clone())),
    }
    let opacity = opacity * path.opacity;
    piece.fade(opacity);
    art.pieces.push(piece.scaled_whole(place));
    if opacity < 1.0 && matches!(path.paint, Paint::Image(_)) {
        close_layer(art.pieces.len() - 1, LayerEffects::faded(opacity), art);
    }
}

fn close_layer(start: usize, effects: LayerEffects<Arc<Art>>, art: &mut Art) {
    if start < art.pieces.len() {
        art.layers.push(ArtLayer { pieces: start..art.pieces.len(), effects });
    }
}
