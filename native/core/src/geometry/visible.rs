//! A field of view.

use super::cell_list::CellList;
use super::shadowcast::Shadowcast;
use crate::grid::Grid;
use crate::space::{Area, Point, Pos};
use crate::work::{Meter, Stop};

const FEW_WORDS: usize = 512;

/// The area's cells that don't stop sight and are in line of sight, and those that stop it and touch such a cell.
pub async fn visible(grid: &Grid, from: Point, area: &Area, meter: &mut Meter) -> Result<CellList, Stop> {
    let layout = grid.layout();
    let eye = layout.approach(from.cell());
    let bounds = match area {
        Area::Shape(shape) => shape.bounds(layout),
        Area::Kind(_) => Some(layout.bounds()),
    };
    // Only its first cell may be off the map, so a line from further out sees nothing.
    let Some(bounds) = bounds.filter(|_| layout.bounds().grown(1).contains(eye)) else {
        return Ok(CellList::new(layout));
    };
    // A wall in the area may be shown by a cell just outside it.
    let cast = Shadowcast::new(grid, from, bounds.grown(1).including(eye), meter).await?;
    let shown = |(first, cells): (Pos, u64)| {
        if cells == 0 {
            return (first, 0);
        }
        let [above, level, below] = [-1, 0, 1].map(|dz| cast.lit_around(first.moved(0, dz)));
        let [before, here, after] = [0, 1, 2].map(|word| above[word] | level[word] | below[word]);
        let touching = here | here << 1 | here >> 1 | before >> 63 | after << 63;
        (first, cells & (level[1] | touching & !grid.tile_at(first).transparent_row(first.z)))
    };
    let words = (bounds.max.z - bounds.min.z + 1) as usize * ((bounds.max.x >> 6) - (bounds.min.x >> 6) + 1) as usize;
    match area {
        Area::Shape(shape) if words <= FEW_WORDS => {
            Ok(CellList::collect_few(layout, shape.words(layout).map(shown), words, meter))
        }
        _ => CellList::collect(layout, grid.words(area).map(shown), meter).await,
    }
}
