//! A grid as one walker sees it: a cell is open if the walker can stand there.

use super::grow;
use super::overlay::Overlay;
use super::tiles::Tiles;
use super::walker::Walker;
use crate::grid::{Code, FLOOR, Grid};
use crate::space::bits::{Bits, SIDE, within};
use crate::space::{Cell, Layout, Pos, Size};
use crate::work::{Lease, Meter, Stop};

/// Up to this size, tiles are worked out as a search reaches them. A larger walker's grid is
/// built whole beforehand, because each of its tiles would depend on too many others.
const LARGEST_LAZY_SIZE: i32 = 16;

pub(crate) struct View<'g> {
    base: &'g Grid,
    /// The whole view of a very large walker, on which it then moves like a small one.
    grown: Option<Box<Grid>>,
    overlay: Option<Lease<Overlay>>,
    /// The size that `overlay` accounts for.
    size: i32,
}

impl<'g> View<'g> {
    /// As a one-cell walker with nothing to avoid sees it.
    #[inline]
    pub fn plain(grid: &'g Grid) -> Self {
        Self { base: grid, grown: None, overlay: None, size: 1 }
    }

    /// The cells that the walker covers at `start` are never avoided.
    #[inline]
    pub async fn new(grid: &'g Grid, walker: &Walker, start: Option<Cell>, meter: &mut Meter) -> Result<Self, Stop> {
        let mut view = Self::plain(grid);
        if walker.size == Size::ONE && walker.avoid.is_empty() {
            return Ok(view);
        }
        let layout = grid.layout();
        let exempt = start.and_then(|start| layout.footprint(start, walker.size));
        let avoided = |cell: &Cell| layout.locate(*cell).filter(|&pos| !exempt.is_some_and(|area| area.contains(pos)));
        if walker.size.cells() > LARGEST_LAZY_SIZE {
            let growing = grow::grown(grid, walker.size, walker.avoid.iter().map(avoided), meter);
            view.grown = Some(Box::new(Box::pin(growing).await?));
            return Ok(view);
        }
        let mut overlay = Lease::<Overlay>::new();
        overlay.cover(layout);
        for cell in &walker.avoid {
            if let Some(pos) = avoided(cell) {
                overlay.block(grid, pos);
                overlay.settle(meter);
            }
            meter.spend(1).await?;
        }
        view.size = walker.size.cells();
        view.overlay = Some(overlay);
        Ok(view)
    }

    /// The grid under the view. It has at least the view's open cells, and no dearer costs.
    #[inline]
    pub fn grid(&self) -> &Grid {
        self.grown.as_deref().unwrap_or(self.base)
    }

    /// Whether the view is exactly [`Self::grid`], whose regions then tell the whole truth.
    #[inline]
    pub fn is_bare(&self) -> bool {
        self.overlay.is_none()
    }

    /// Whether the walker covers one cell.
    #[inline]
    pub fn is_one_cell(&self) -> bool {
        self.size == 1 && self.grown.is_none()
    }

    /// The 64 cells from `first` eastward, which may lie partly off the map.
    pub fn word_from(&mut self, first: Pos) -> u64 {
        if !(0..self.layout().height).contains(&first.z) {
            return 0;
        }
        let west = self.bits_at(first).row(first.z);
        let east = self.bits_at(first.moved(SIDE as i32, 0)).row(first.z);
        ((u128::from(east) << SIDE | u128::from(west)) >> within(first.x)) as u64
    }

    /// What the walker pays to enter an open cell: the dearest cell that it covers.
    #[inline]
    pub fn cost(&self, pos: Pos) -> f64 {
        let grid = self.grid();
        if grid.is_uniform() {
            return grid.cheapest();
        }
        let covered = (0..self.size).flat_map(|dz| (0..self.size).map(move |dx| pos.moved(dx, dz)));
        covered.map(|pos| grid.cost(pos)).fold(0.0, f64::max)
    }

    /// Work units in [`Self::cost`].
    pub fn cost_work(&self) -> usize {
        if self.grid().is_uniform() { 0 } else { (self.size * self.size) as usize / 8 }
    }

    /// The codes of [`Self::cost`] for the open cells of a square, whose corner is on the map. Returns the work.
    #[inline]
    pub fn read_costs<const N: usize>(&self, corner: Pos, rows: &mut [[Code; N]; N]) -> usize {
        let grid = self.grid();
        if self.size > 1 && !grid.is_uniform() {
            return self.read_dearest_costs(corner, rows);
        }
        let (x, tile) = (within(corner.x), grid.tile_at(corner));
        if x + N <= SIDE && within(corner.z) + N <= SIDE {
            for (z, row) in (corner.z..).zip(rows) {
                *row = *tile.cost_row(z).and_then(|codes| codes[x..].first_chunk()).unwrap_or(&[FLOOR; N]);
            }
            return 0;
        }
        for (z, row) in (corner.z..).zip(rows) {
            let [west, east] = [0, N as i32 - 1]
                .map(|dx| grid.tile_at(Pos::new(corner.x + dx, z)).cost_row(z).unwrap_or(&[FLOOR; SIDE]));
            *row = match west[x..].first_chunk() {
                Some(codes) => *codes,
                None => std::array::from_fn(|dx| if x + dx < SIDE { west } else { east }[(x + dx) % SIDE]),
            };
        }
        1
    }

    fn read_dearest_costs<const N: usize>(&self, corner: Pos, rows: &mut [[Code; N]; N]) -> usize {
        const WIDEST: usize = 2 * LARGEST_LAZY_SIZE as usize;
        let (grid, size) = (self.grid(), self.size as usize);
        let costs = grid.palette().costs();
        let dearer = |a: Code, b: Code| if costs[usize::from(a)] >= costs[usize::from(b)] { a } else { b };
        let mut widened = [[FLOOR; N]; WIDEST];
        for (z, row) in (corner.z..).zip(&mut widened[..N + size - 1]) {
            let mut cells = [FLOOR; WIDEST];
            for (x, code) in (corner.x..).zip(&mut cells[..N + size - 1]) {
                *code = grid.code(Pos::new(x, z));
            }
            *row = std::array::from_fn(|x| cells[x..x + size].iter().copied().fold(cells[x], dearer));
        }
        for (z, row) in rows.iter_mut().enumerate() {
            *row = std::array::from_fn(|x| widened[z..z + size].iter().map(|row| row[x]).fold(widened[z][x], dearer));
        }
        N * N * size / 16
    }

    /// The open cells of an 8×8 square whose corner is on the map, a byte a row.
    #[inline]
    pub fn eight_square(&mut self, corner: Pos) -> u64 {
        let (x, z) = (within(corner.x), within(corner.z));
        let mut rows = [0; 8];
        if x + 8 <= SIDE && z + 8 <= SIDE {
            for (row, word) in rows.iter_mut().zip(&self.bits_at(corner).rows()[z..z + 8]) {
                *row = (word >> x) as u8;
            }
        } else {
            for (dz, row) in (0..).zip(&mut rows) {
                *row = self.word_from(corner.moved(0, dz)) as u8;
            }
        }
        u64::from_le_bytes(rows)
    }
}

impl Tiles for View<'_> {
    #[inline]
    fn layout(&self) -> &Layout {
        self.base.layout()
    }

    #[inline]
    fn bits(&mut self, index: usize) -> &Bits {
        match &mut self.overlay {
            Some(overlay) => overlay.bits(self.base, self.size, index),
            None => &self.grown.as_deref().unwrap_or(self.base).tile(index).bits,
        }
    }

    #[inline]
    fn settle(&mut self, meter: &mut Meter) {
        if let Some(overlay) = &mut self.overlay {
            overlay.settle(meter);
        }
    }
}
