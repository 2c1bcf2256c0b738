//! The tiles that differ for one walker, made only where it looks.

use crate::grid::Grid;
use crate::space::bits::{Bits, COLUMNS, ROWS, SIDE, within};
use crate::space::{Layout, Pos};
use crate::work::{Meter, Pool, Scratch};

/// Replacements for some of a grid's tiles.
#[derive(Default)]
struct Layer {
    /// For each tile of the grid, its place in `tiles` plus one, or zero.
    places: Vec<u16>,
    replaced: Vec<usize>,
    #[expect(clippy::vec_box, reason = "growing must not move megabytes at once")]
    tiles: Vec<Box<Bits>>,
}

impl Layer {
    #[inline]
    fn place(&self, index: usize) -> Option<usize> {
        usize::from(self.places[index]).checked_sub(1)
    }

    fn insert(&mut self, index: usize, bits: &Bits) -> usize {
        let place = self.replaced.len();
        match self.tiles.get_mut(place) {
            Some(spare) => (**spare).clone_from(bits),
            None => self.tiles.push(Box::new(bits.clone())),
        }
        self.replaced.push(index);
        self.places[index] = place as u16 + 1;
        place
    }

    #[inline]
    fn over<'a>(&'a self, grid: &'a Grid, index: usize) -> &'a Bits {
        self.place(index).map_or_else(|| &grid.tile(index).bits, |place| &self.tiles[place])
    }
}

#[derive(Default)]
pub(crate) struct Overlay {
    /// The grid less the avoided cells.
    avoided: Layer,
    /// Where a walker of several cells fits in `avoided`.
    fitting: Layer,
    unpaid_tiles: usize,
}

impl Overlay {
    pub fn cover(&mut self, layout: &Layout) {
        for layer in [&mut self.avoided, &mut self.fitting] {
            layer.places.resize(layer.places.len().max(layout.tile_count()), 0);
        }
    }

    pub fn block(&mut self, grid: &Grid, pos: Pos) {
        let index = grid.layout().tile_index(pos);
        let (x, z) = (within(pos.x), within(pos.z));
        for (axis, line, bit, apart) in [(ROWS, z, x, grid.layout().stride), (COLUMNS, x, z, 1)] {
            let neighbours_copy = match line {
                0 => Some((index - apart, SIDE + 1)),
                63 => Some((index + apart, 0)),
                _ => None,
            };
            for (tile, line) in [(index, line + 1)].into_iter().chain(neighbours_copy) {
                let place = self.avoided.place(tile).unwrap_or_else(|| {
                    self.unpaid_tiles += 1;
                    self.avoided.insert(tile, &grid.tile(tile).bits)
                });
                self.avoided.tiles[place].lines[axis][line] &= !(1 << bit);
            }
        }
    }

    #[inline]
    pub fn bits<'a>(&'a mut self, grid: &'a Grid, size: i32, index: usize) -> &'a Bits {
        if size == 1 || grid.tile(index).is_closed() {
            return self.avoided.over(grid, index);
        }
        let place = self.fitting.place(index).unwrap_or_else(|| self.fit(grid, size as usize, index));
        &self.fitting.tiles[place]
    }

    #[cold]
    fn fit(&mut self, grid: &Grid, size: usize, index: usize) -> usize {
        // Row `n` is the tile's row `n - 1`, from one cell west of it, so the neighbours' lines come out too.
        let mut rows = [0_u128; 2 * SIDE];
        let stride = grid.layout().stride;
        let mut filled = 0;
        for (middle, lines) in [(index - stride, SIDE - 1..SIDE), (index, 0..SIDE), (index + stride, 0..size)] {
            let [west, here, east] = [middle - 1, middle, middle + 1].map(|tile| self.avoided.over(grid, tile).rows());
            for z in lines {
                rows[filled] = u128::from(east[z]) << (SIDE + 1) | u128::from(here[z]) << 1 | u128::from(west[z] >> 63);
                filled += 1;
            }
        }
        let mut covered = 1;
        while covered < size {
            let shift = covered.min(size - covered);
            for z in 0..filled - shift {
                let both = rows[z] & rows[z + shift];
                rows[z] = both & both >> shift;
            }
            covered += shift;
        }

        let mut bits = Bits::from_rows(&std::array::from_fn(|z| (rows[z + 1] >> 1) as u64));
        for edge in [0, SIDE + 1] {
            bits.lines[ROWS][edge] = (rows[edge] >> 1) as u64;
            bits.lines[COLUMNS][edge] = (0..SIDE).fold(0, |column, z| column | ((rows[z + 1] >> edge) as u64 & 1) << z);
        }
        self.unpaid_tiles += 1;
        self.fitting.insert(index, &bits)
    }

    #[inline]
    pub fn settle(&mut self, meter: &mut Meter) {
        let tiles = std::mem::take(&mut self.unpaid_tiles);
        meter.charge(8 * tiles);
        meter.claim(size_of::<Bits>() * tiles);
    }
}

impl Scratch for Overlay {
    fn pool() -> &'static Pool<Self> {
        static POOL: Pool<Overlay> = Pool::new();
        &POOL
    }

    fn bytes(&self) -> usize {
        let bytes = |layer: &Layer| layer.tiles.len() * size_of::<Bits>() + size_of_val(&*layer.places);
        bytes(&self.avoided) + bytes(&self.fitting)
    }

    fn reset(&mut self) {
        for layer in [&mut self.avoided, &mut self.fitting] {
            for index in layer.replaced.drain(..) {
                layer.places[index] = 0;
            }
        }
        self.unpaid_tiles = 0;
    }
}
