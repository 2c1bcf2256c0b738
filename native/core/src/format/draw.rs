//! A picture of a path, in text.

use crate::grid::{Grid, Terrain};
use crate::space::limits::MAX_RESULT_CELLS;
use crate::space::{Cell, Pos, Rect};
use crate::work::{Meter, Stop};

/// Cells shown on each side of the path.
const MARGIN: i32 = 8;

/// The map around `path` in ASCII, a line a row; all of the map if none of the path is on it.
pub async fn draw(grid: &Grid, path: &[Cell], meter: &mut Meter) -> Result<Vec<u8>, Stop> {
    let layout = grid.layout();
    let mut extent: Option<Rect> = None;
    for &cell in path {
        if let Some(pos) = layout.locate(cell) {
            extent = Some(extent.unwrap_or(pos.into()).including(pos));
        }
        meter.spend(1).await?;
    }
    let Rect { min, max } =
        extent.and_then(|extent| extent.grown(MARGIN).intersection(layout.bounds())).unwrap_or(layout.bounds());
    let (width, height) = ((max.x - min.x + 1) as usize, (max.z - min.z + 1) as usize);
    if width * height > MAX_RESULT_CELLS {
        return Err(Stop::SystemLimit);
    }

    let mut text = meter.reserve((width + 1) * height).await?;
    for z in min.z..=max.z {
        for x in min.x..=max.x {
            text.push(symbol(grid.palette().terrain(grid.code(Pos::new(x, z)))));
            meter.spend(usize::from(x % 8 == 0)).await?;
        }
        text.push(b'\n');
    }
    let ends = [(path.last(), b'G'), (path.first(), b'S')].into_iter().filter_map(|(cell, mark)| Some((cell?, mark)));
    for (&cell, mark) in path.iter().zip(std::iter::repeat(b'*')).chain(ends) {
        if let Some(pos) = layout.locate(cell) {
            text[(pos.z - min.z) as usize * (width + 1) + (pos.x - min.x) as usize] = mark;
        }
        meter.spend(1).await?;
    }
    Ok(text)
}

fn symbol(terrain: Terrain) -> u8 {
    match terrain {
        Terrain::Wall => b'#',
        Terrain::Pit => b'~',
        Terrain::Ground(cost) => match cost.get() {
            ..1.0 => b'-',
            1.0 => b'.',
            cost @ ..9.5 => b'0' + cost.round() as u8,
            _ => b'+',
        },
    }
}
