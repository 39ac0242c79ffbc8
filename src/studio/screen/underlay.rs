//! What lies under all that egui draws: the panels' colour, the stage, and the picture on it.
//!
//! These cover most of the window, so they are copied into it. A software driver would take many times as long to shade them.

use egui::Color32;
use glam::UVec2;

use super::damage::{Area, Damage};
use super::textures::{begin_pass, copy, new_texture};
use crate::render::Gpu;
use crate::studio::theme;

/// A texture that lies with its first pixel at `corner`, and shows within `area`.
#[derive(Clone, PartialEq)]
struct Plane {
    texture: wgpu::Texture,
    corner: UVec2,
    area: Area,
}

pub struct Underlay {
    panels: Plane,
    stage: Plane,
    stage_color: Color32,
    picture: Option<Plane>,
}

impl Underlay {
    /// For a window of this size, with no stage yet.
    pub fn new(gpu: &Gpu, size: UVec2, format: wgpu::TextureFormat) -> Self {
        let plane = |color, to| {
            let texture = new_texture(gpu, size, format);
            fill(gpu, &texture, color);
            Plane { texture, corner: UVec2::ZERO, area: Area { from: UVec2::ZERO, to } }
        };
        let stage_color = theme::BACKDROP;
        Self { panels: plane(theme::PANEL, size), stage: plane(stage_color, UVec2::ZERO), stage_color, picture: None }
    }

    /// Puts the stage in this area.
    pub fn set_stage(&mut self, gpu: &Gpu, area: Area, color: Color32, damage: &mut Damage) {
        if (area, color) != (self.stage.area, self.stage_color) {
            damage.add(std::mem::replace(&mut self.stage.area, area));
            damage.add(area);
        }
        if std::mem::replace(&mut self.stage_color, color) != color {
            fill(gpu, &self.stage.texture, color);
        }
    }

    /// Shows an opaque texture with its first pixel at a corner, or no picture.
    pub fn set_picture(&mut self, picture: Option<(&wgpu::Texture, UVec2)>, damage: &mut Damage) {
        let picture = picture.map(|(texture, corner)| {
            let area = Area::at(corner, [texture.width(), texture.height()]);
            Plane { texture: texture.clone(), corner, area }
        });
        if picture != self.picture {
            self.picture.iter().chain(&picture).for_each(|plane| damage.add(plane.area));
            self.picture = picture;
        }
    }

    /// Copies an area of it to the same place in `canvas`.
    pub fn copy_to(&self, encoder: &mut wgpu::CommandEncoder, canvas: &wgpu::Texture, area: Area) {
        let planes: Vec<&Plane> = [&self.panels, &self.stage].into_iter().chain(&self.picture).collect();
        let lowest_seen = planes.iter().rposition(|plane| area.within(plane.area) == area).unwrap_or(0);
        for plane in &planes[lowest_seen..] {
            let part = area.within(plane.area);
            if !part.is_empty() {
                copy(encoder, &plane.texture, part.from - plane.corner, canvas, part);
            }
        }
    }
}

fn fill(gpu: &Gpu, texture: &wgpu::Texture, color: Color32) {
    let [r, g, b, a] = color.to_normalized_gamma_f32().map(f64::from);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    begin_pass(&mut encoder, texture, wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }));
    gpu.queue.submit([encoder.finish()]);
}
