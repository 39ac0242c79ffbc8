//! Every benchmark. `cargo bench -- WORD` runs those whose name has that word in it.

#[path = "../../tests/all/common.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod common;
#[path = "../../tests/all/desktop.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod desktop;
mod engine;
mod export;
mod film;
mod functions;
mod measure;
mod render;
mod scenes;
mod shape;
mod simulate;
mod studio;
mod timeline;
mod web;

/// Each prints its own figures.
const BENCHMARKS: &[(&str, fn())] = &[
    ("frames", render::frames),
    ("crowds", render::crowds),
    ("shape", shape::run),
    ("engine", engine::run),
    ("functions", functions::run),
    ("simulate", simulate::run),
    ("export", export::run),
    ("export memory", export::memory),
    ("web", web::run),
    ("timeline", timeline::run),
    ("film", film::run),
    ("studio saves", studio::saves),
    ("studio reloads", studio::reloads),
    ("studio answers", studio::answers),
    ("studio drags", studio::drags),
    (HOUR, studio::hour),
];

/// It takes an hour, so it runs only when it is named.
const HOUR: &str = "hour";

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let filters: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, run) in BENCHMARKS {
        if (filters.is_empty() && *name != HOUR) || filters.iter().any(|filter| name.contains(filter)) {
            println!("\n## {name}");
            run();
        }
    }
}
