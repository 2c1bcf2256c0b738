//! Prepared grids beside unprepared ones.

use lib_path_core::query::Format;
use lib_path_core::space::Diagonal;
use lib_path_core::work::complete;

use crate::level::Level;
use crate::ours::{self, Prepared};
use crate::report::{figure, heading, means, row};
use crate::tables::{COMPUTED, checked, time_ours};

/// The columns that [`describe`] fills.
pub const INDEX: [&str; 3] = ["Index", "Preparing, s", "MB"];

pub fn describe(index: &Prepared) -> [String; 3] {
    [index.kind.into(), figure(index.seconds), figure(index.megabytes)]
}

/// The mean µs of the level's queries, unprepared and prepared.
fn before_and_after(level: &Level, index: &Prepared) -> [f64; 2] {
    let plain = time_ours(level, &ours::load(level, Diagonal::NoCornerCutting), Format::Turns);
    [plain.micros, checked(level, index.kind, &time_ours(level, &index.map, Format::Turns), &plain.results, COMPUTED)]
}

fn prepare(level: &Level) -> Prepared {
    ours::prepare(&ours::load(level, Diagonal::NoCornerCutting))
}

/// Seeded pairs of open cells, as near together as most of a game's queries are.
pub fn by_length(levels: &[Level]) {
    const REACHES: [i32; 3] = [4, 16, 64];
    heading("Short queries: µs unprepared → prepared", &["Map", "Within 4 cells", "Within 16", "Within 64"]);
    let patched = levels.iter().map(|level| Level { name: format!("{}, costs", level.name), ..level.with_patches() });
    for level in levels.iter().cloned().chain(patched) {
        let index = prepare(&level);
        let times = |reach| before_and_after(&level.with_short_queries(reach), &index).map(figure).join(" → ");
        row(&level.name, REACHES.map(times));
    }
    println!();
}

pub fn alone(levels: &[Level]) {
    heading("lib_path alone, prepared", &[&["Map", "Unprepared, µs", "Prepared, µs"][..], &INDEX].concat());
    for level in levels {
        let index = prepare(level);
        row(&level.name, before_and_after(level, &index).map(figure).into_iter().chain(describe(&index)));
    }
}

pub fn alone_with_costs(levels: &[Level]) {
    alone(&levels.iter().map(Level::with_patches).collect::<Vec<_>>());
}

pub fn beside_landmarks(levels: &[Level]) {
    heading(
        "With costs: separators beside landmarks alone",
        &[&["Map", "Landmarks, µs", "Prepared, µs", "×"][..], &INDEX].concat(),
    );
    let mut gains = Vec::new();
    for level in levels {
        let patched = level.with_patches();
        let index = prepare(&patched);
        let landmarks = complete(index.map.with_landmarks()).expect("scratch memory has no limit here");
        let slow = time_ours(&patched, &landmarks, Format::Turns);
        let quick = checked(level, index.kind, &time_ours(level, &index.map, Format::Turns), &slow.results, COMPUTED);
        row(&level.name, [slow.micros, quick, slow.micros / quick].map(figure).into_iter().chain(describe(&index)));
        gains.push((&*level.name, slow.micros / quick));
    }
    means("Separators", &gains);
}
