//! The grid of a very large walker: each cell becomes the worst of those that the walker covers there.

use crate::grid::{Code, Grid, GridBuilder, Terrain};
use crate::space::{Pos, Size};
use crate::work::{Meter, Stop};

/// Ranks above every cost.
const BLOCKED: u8 = u8::MAX;

pub(super) async fn grown(
    grid: &Grid,
    size: Size,
    avoided: impl Iterator<Item = Option<Pos>>,
    meter: &mut Meter,
) -> Result<Grid, Stop> {
    let layout = grid.layout();
    let (width, height) = (layout.width as usize, layout.height as usize);
    let mut costs: Vec<f64> = grid.palette().costs_in_use().map(|(cost, _)| cost).collect();
    costs.sort_by(f64::total_cmp);
    let rank = |cost: &f64| costs.binary_search_by(|known| known.total_cmp(cost)).map_or(BLOCKED, |rank| rank as u8);
    let ranks: Vec<u8> = grid.palette().costs().iter().map(rank).collect();

    let mut cells = meter.reserve::<u8>(width * height).await?;
    let mut row = vec![0; width];
    for z in 0..layout.height {
        grid.read_row(z, &mut row);
        cells.extend(row.iter().map(|&code| ranks[usize::from(code)]));
        meter.spend(1 + width / 32).await?;
    }
    for pos in avoided {
        if let Some(pos) = pos {
            cells[pos.z as usize * width + pos.x as usize] = BLOCKED;
        }
        meter.spend(1).await?;
    }

    let size = (size.cells() as usize).min(width.min(height) + 1);
    let mut covered = 1;
    while covered < size {
        let shift = covered.min(size - covered);
        for z in 0..height {
            let (here, below) = cells[z * width..].split_at_mut(width);
            row.fill(BLOCKED);
            if z + shift < height {
                worst_of(&mut row, here, &below[(shift - 1) * width..]);
            }
            here.fill(BLOCKED);
            worst_of(here, &row, &row[shift.min(width)..]);
            meter.spend(1 + width / 128).await?;
        }
        covered += shift;
    }

    meter.claim(grid.bytes());
    let within_limits = |_| Stop::SystemLimit;
    let mut builder =
        GridBuilder::new(width as u64, height as u64, layout.origin, grid.movement()).map_err(within_limits)?;
    let mut codes: Vec<Code> = vec![builder.code(Terrain::Wall).map_err(within_limits)?; 256];
    for (code, terrain) in codes.iter_mut().zip(costs.into_iter().filter_map(Terrain::ground)) {
        *code = builder.code(terrain).map_err(within_limits)?;
    }
    for ranks in cells.chunks_mut(width) {
        for cell in &mut *ranks {
            *cell = codes[usize::from(*cell)];
        }
        builder.push_row(ranks, meter).await;
        meter.spend(1 + width / 64).await?;
    }
    meter.release(cells.len());
    builder.finish(meter).await.map_err(within_limits)
}

/// Fills `target` for as long as both rows last.
fn worst_of(target: &mut [u8], one: &[u8], other: &[u8]) {
    for (cell, (&one, &other)) in target.iter_mut().zip(one.iter().zip(other)) {
        *cell = one.max(other);
    }
}
