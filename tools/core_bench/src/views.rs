//! Fields of view, from the scenarios' starts.

use lib_path_core::geometry::{self, CellList};
use lib_path_core::space::{Cell, Diagonal, Point, Shape};
use lib_path_core::work::{Meter, complete};

use crate::level::{Level, Scenario};
use crate::ours;
use crate::report::{figure, heading, row, timed};

/// Each side's time ends with a bit or a flag for each cell, which are then counted off the clock.
pub fn visible(levels: &[Level]) {
    let peer = if cfg!(feature = "libtcod") { &["libtcod, µs", "Cells"][..] } else { &[] };
    heading("A field of view in a circle", &[&["Map", "Radius", "lib_path, µs", "Cells"], peer].concat());
    for level in levels {
        let map = ours::load(level, Diagonal::Always);
        for radius in [10, 20, 200] {
            let ours = timed(&level.scenarios, |&Scenario { from: (x, z), .. }| {
                let centre = Point::centre(Cell::new(x.into(), z.into()));
                let area = Shape::Circle { centre, radius: radius.into() }.into();
                complete(geometry::visible(&map.grid, centre, &area, &mut Meter::default()))
            });
            let cells = ours.results.into_iter().flatten().map(CellList::count).sum();
            let sides = [
                (ours.micros, cells),
                #[cfg(feature = "libtcod")]
                crate::libtcod::time(level, radius),
            ];
            let figures = sides.into_iter().flat_map(|(micros, cells): (f64, usize)| {
                [figure(micros), (cells / level.scenarios.len()).to_string()]
            });
            row(&level.name, [radius.to_string()].into_iter().chain(figures));
        }
    }
    println!();
}
