//! The positions that are in range of a target, and see it.

use std::ops::RangeInclusive;

use super::band::Band;
use crate::geometry::{CELLS_PER_UNIT, Line};
use crate::grid::Grid;
use crate::space::{Cell, Point, Pos, Rect, Size};
use crate::work::{Meter, Stop};

pub(crate) struct Sight<'g> {
    /// The map itself, not a walker's view of it.
    grid: &'g Grid,
    pub band: Band,
    /// The target's cells that are on the map or beside it. No line reaches the others.
    cells: Option<Rect>,
    size: Size,
}

impl<'g> Sight<'g> {
    #[inline]
    pub fn new(grid: &'g Grid, range: &RangeInclusive<f64>, target: [Cell; 2], size: Size) -> Self {
        let layout = grid.layout();
        let [one, other] = target.map(|cell| layout.approach(cell));
        let cells = Rect::spanning(one, other).intersection(layout.bounds().grown(1));
        Self { grid, band: Band::round(layout, range, target, size), cells, size }
    }

    /// Whether [`Self::holds`] is too short to need a pause, anywhere in the band's hull.
    #[inline]
    pub fn is_quick(&self, hull: Rect) -> bool {
        const MOST_CELLS: u64 = 1 << 17;
        let count = |Rect { min, max }| (u64::from(min.gaps(max).0) + 1) * (u64::from(min.gaps(max).1) + 1);
        self.cells.map_or(0, count) * u64::from(hull.min.steps_to(hull.max) + 1) <= MOST_CELLS
    }

    #[inline]
    pub fn holds(&self, pos: Pos, meter: &mut Meter) -> bool {
        self.band.holds(pos) && self.cells.is_some_and(|cells| cells.cells().any(|cell| self.sees(pos, cell, meter)))
    }

    /// [`Self::holds`], with pauses.
    pub async fn comes_to_hold(&self, pos: Pos, meter: &mut Meter) -> Result<bool, Stop> {
        for cell in self.cells.filter(|_| self.band.holds(pos)).into_iter().flat_map(Rect::cells) {
            if self.sees(pos, cell, meter) {
                return Ok(true);
            }
            meter.spend(0).await?;
        }
        Ok(false)
    }

    /// The walker looks from its own cell that is nearest.
    fn sees(&self, pos: Pos, cell: Pos, meter: &mut Meter) -> bool {
        let ends = [cell, self.size.footprint(pos).nearest(cell)];
        // From the target outward, because what hides it is usually close to it.
        let [from, to] = ends.map(|end| Point::centre(end.cell(self.grid.layout().origin)));
        let mut cells = 0;
        let outcome = Line::new(self.grid, from, to).follow::<true>(usize::MAX, |pos| {
            cells += 1;
            self.grid.is_transparent(pos)
        });
        meter.charge(1 + cells / CELLS_PER_UNIT);
        outcome.is_ok()
    }
}
