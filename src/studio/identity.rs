//! How the desktop knows the window: its icon and its application id.

use resvg::tiny_skia::{Pixmap, Transform};
use winit::window::{Icon, WindowAttributes};

const ICON: &str = include_str!("../../assets/icon.svg");

pub fn identify(attributes: WindowAttributes) -> WindowAttributes {
    // This is the class on X11 too. Wayland finds the icon through a desktop entry of this name.
    #[cfg(all(unix, not(target_vendor = "apple")))]
    let attributes =
        winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "inbetween", "inbetween");
    attributes.with_window_icon(icon())
}

fn icon() -> Option<Icon> {
    let drawing = usvg::Tree::from_str(ICON, &Default::default(), &Default::default()).ok()?;
    let (width, height) = drawing.size().to_int_size().dimensions();
    let mut pixels = Pixmap::new(width, height)?;
    resvg::render(&drawing, Transform::identity(), &mut pixels.as_mut());
    Icon::from_rgba(pixels.take_demultiplied(), width, height).ok()
}
