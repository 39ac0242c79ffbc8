//! The README and the pages in docs/: their scenes load, and their links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::repository;
use crate::scenes::load_as;

/// A Markdown file, split into its fenced blocks and the lines outside them.
struct Page {
    path: PathBuf,
    prose: Vec<String>,
    blocks: Vec<Block>,
}

struct Block {
    language: String,
    /// Its text, after enough empty lines to number it as the page does.
    text: String,
}

impl Page {
    fn read(path: &Path) -> Self {
        let mut page = Self { path: path.to_owned(), prose: Vec::new(), blocks: Vec::new() };
        let mut open: Option<Block> = None;
        for (index, line) in fs::read_to_string(path).unwrap().lines().enumerate() {
            match (line.trim_start().strip_prefix("```"), &mut open) {
                (Some(_), Some(_)) => page.blocks.extend(open.take()),
                (Some(language), None) => {
                    open = Some(Block { language: language.into(), text: "\n".repeat(index + 1) })
                }
                (None, Some(block)) => block.text += &format!("{line}\n"),
                (None, None) => page.prose.push(line.to_owned()),
            }
        }
        assert!(open.is_none(), "{} ends inside a block", path.display());
        page
    }

    /// The targets of its links and pictures.
    fn links(&self) -> impl Iterator<Item = &str> {
        let outside_code = self.prose.iter().flat_map(|line| line.split('`').step_by(2));
        outside_code.flat_map(|text| {
            let between =
                |opening, closing| text.split(opening).skip(1).filter_map(move |rest| rest.split(closing).next());
            between("](", ')').chain(between("src=\"", '"'))
        })
    }

    /// Whether a heading gets this anchor on GitHub.
    fn has_anchor(&self, anchor: &str) -> bool {
        self.prose.iter().filter(|line| line.starts_with('#')).any(|line| {
            let heading = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            heading.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).eq(anchor.chars())
        })
    }
}

pub fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

fn pages() -> Vec<Page> {
    [files_in("", "md"), files_in("docs", "md")].concat().iter().map(|path| Page::read(path)).collect()
}

/// What a scene reports. The files that it names are those in tests/manual.
fn complaints(origin: &Path, source: &str) -> Vec<String> {
    let loaded = load_as(&repository("tests/manual").join(origin.file_name().unwrap()), source);
    loaded.diagnostics.iter().map(ToString::to_string).collect()
}

#[track_caller]
pub fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_luau_block_is_a_scene_with_nothing_to_report() {
    let mut faults = Vec::new();
    let mut loaded = 0;
    for page in pages() {
        for block in &page.blocks {
            assert_ne!(block.language, "lua", "{}: mark scenes as `luau`", page.path.display());
            if block.language == "luau" {
                faults.extend(complaints(&page.path, &block.text));
                loaded += 1;
            }
        }
    }
    assert_ne!(loaded, 0);
    assert_none(&faults);
}

#[test]
fn every_picture_is_what_its_scene_draws_at_its_end() {
    let gpu = inbetween::render::Gpu::headless().unwrap();
    let scenes = files_in("docs/pictures", "luau");
    assert!(!scenes.is_empty());
    for scene in scenes {
        let timeline = crate::scenes::timeline(&fs::read_to_string(&scene).unwrap());
        let picture =
            inbetween::render::still(&gpu, &timeline.frame(timeline.duration()), timeline.settings().size).unwrap();
        crate::references::assert_matches(&picture, &scene.with_extension("png"));
    }
}

#[test]
fn every_relative_link_leads_to_a_file_and_heading() {
    let mut faults = Vec::new();
    let mut followed = 0;
    for page in pages() {
        for link in page.links().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.parent().unwrap().join(file) };
            if !target.exists() || !(anchor.is_empty() || Page::read(&target).has_anchor(anchor)) {
                faults.push(format!("{}: `{link}` leads nowhere", page.path.display()));
            }
            followed += 1;
        }
    }
    assert_ne!(followed, 0);
    assert_none(&faults);
}
