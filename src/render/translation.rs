//! Tests that every shader translates for Metal and for Direct3D, which the other tests cannot reach.

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::paint::PaintKind;
use super::pipelines::Technique::*;
use super::space;

const PAINTS: [PaintKind; 4] = [PaintKind::Solid, PaintKind::Linear, PaintKind::Radial, PaintKind::Image];

fn sources() -> Vec<String> {
    let techniques = [
        Sprite,
        EdgedCells,
        SolidCells,
        CoverageSpan,
        Block,
        Erase,
        Layer,
        MaskedLayer,
        RecoloredLayer,
        BlendedLayer,
        SoftLayer,
        Blur,
    ];
    let flat = techniques.into_iter().flat_map(|technique| PAINTS.map(|paint| technique.source(paint)));
    let mut sources: Vec<String> = flat.chain(space::every_source(&PAINTS)).collect();
    sources.sort();
    sources.dedup();
    sources
}

/// Translates for the oldest versions that wgpu runs on.
fn translate(source: &str) -> Result<(), Box<dyn std::error::Error>> {
    let module = naga::front::wgsl::parse_str(source)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module)?;
    let options = msl::Options { lang_version: (2, 0), ..Default::default() };
    let (_, metal) = msl::write_string(&module, &info, &options, &Default::default())?;
    let direct3d =
        hlsl::Writer::new(&mut String::new(), &Default::default(), &Default::default()).write(&module, &info, None)?;
    metal.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    Ok(direct3d.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
}

#[test]
fn every_shader_translates_to_msl_and_hlsl() {
    let sources = sources();
    for source in &sources {
        translate(source).unwrap_or_else(|error| panic!("{error:?} in\n{source}"));
    }
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap() {
        let file = file.unwrap().path();
        let text = std::fs::read_to_string(&file).unwrap();
        assert!(sources.iter().any(|source| source.contains(&text)), "{} is not translated", file.display());
    }
}
