//! One state of a map.

use std::sync::Arc;

use super::regions::{Region, Regions};
use super::terrain::{Code, Palette, Terrain};
use super::tile::Tile;
use crate::space::bits::SIDE;
use crate::space::{Cell, Layout, Movement, Pos, Rect};
use crate::work::{Held, memory};

#[derive(Debug)]
pub struct Grid {
    pub(super) layout: Layout,
    pub(super) movement: Movement,
    pub(super) tiles: Vec<Arc<Tile>>,
    pub(super) palette: Palette,
    pub(super) cheapest: f64,
    pub(super) dearest: f64,
    pub(super) regions: Arc<Regions>,
    pub(super) bytes: usize,
    pub(super) _held: Held,
}

impl Grid {
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    #[inline]
    pub fn movement(&self) -> Movement {
        self.movement
    }

    #[inline]
    pub fn palette(&self) -> &Palette {
        &self.palette
    }

    /// The least cost of any walkable cell.
    #[inline]
    pub fn cheapest(&self) -> f64 {
        self.cheapest
    }

    /// The greatest cost of any walkable cell.
    #[inline]
    pub fn dearest(&self) -> f64 {
        self.dearest
    }

    /// Whether all walkable cells cost the same.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        self.cheapest >= self.dearest
    }

    /// The tile at a [`Layout::tile_index`].
    #[inline]
    pub fn tile(&self, index: usize) -> &Tile {
        &self.tiles[index]
    }

    #[inline]
    pub fn tile_at(&self, pos: Pos) -> &Tile {
        self.tile(self.layout.tile_index(pos))
    }

    #[inline]
    pub fn is_open(&self, pos: Pos) -> bool {
        self.tile_at(pos).bits.is_open(pos.x, pos.z)
    }

    /// For an area that is on the map or close to it.
    #[inline]
    pub fn is_all_open(&self, area: Rect) -> bool {
        let Rect { min, max } = area;
        let is_open_in = |left: i32, top: i32| {
            let rows = &self.tile_at(Pos::new(left, top)).bits.rows()
                [(min.z - top).max(0) as usize..=(max.z - top).min(63) as usize];
            let inside = area.columns_from(left);
            rows.iter().fold(inside, |open, row| open & row) == inside
        };
        (min.z >> 6..=max.z >> 6).all(|down| (min.x >> 6..=max.x >> 6).all(|across| is_open_in(across << 6, down << 6)))
    }

    #[inline]
    pub fn is_transparent(&self, pos: Pos) -> bool {
        self.tile_at(pos).is_transparent(pos.x, pos.z)
    }

    #[inline]
    pub fn code(&self, pos: Pos) -> Code {
        self.tile_at(pos).code(pos.x, pos.z)
    }

    /// What the cell costs to enter: infinite if it is blocked.
    #[inline]
    pub fn cost(&self, pos: Pos) -> f64 {
        self.palette.costs()[usize::from(self.code(pos))]
    }

    /// The cell's terrain, if it is on the map.
    pub fn terrain(&self, cell: Cell) -> Option<Terrain> {
        self.layout.locate(cell).map(|pos| self.palette.terrain(self.code(pos)))
    }

    /// Writes row `z`'s codes over `row`, which is as long as the grid is wide.
    pub fn read_row(&self, z: i32, row: &mut [Code]) {
        let first = self.layout.tile_index(Pos::new(0, z));
        for (tile, cells) in self.tiles[first..].iter().zip(row.chunks_mut(SIDE)) {
            cells.copy_from_slice(&tile.row(z)[..cells.len()]);
        }
    }

    /// The cell's region, unless it is blocked.
    #[inline]
    pub fn region(&self, pos: Pos) -> Option<Region> {
        let index = self.layout.tile_index(pos);
        let tile = self.tile(index);
        tile.bits.is_open(pos.x, pos.z).then(|| self.regions.at(index, tile, pos.x, pos.z))
    }

    /// Whether both cells are walkable and a path joins them.
    pub fn connects(&self, a: Cell, b: Cell) -> bool {
        let region = |cell| self.region(self.layout.approach(cell));
        region(a).is_some_and(|first| region(b) == Some(first))
    }

    pub fn region_count(&self) -> usize {
        self.regions.count
    }

    pub fn walkable_count(&self) -> usize {
        self.palette.costs_in_use().map(|(_, cells)| cells as usize).sum()
    }

    /// The memory that this grid keeps alive, including what it shares with copies.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Drop for Grid {
    fn drop(&mut self) {
        // Most tiles usually live on in the next state, and letting go of one is far cheaper than
        // freeing its bytes.
        memory::discard((std::mem::take(&mut self.tiles), Arc::clone(&self.regions)), self.bytes / 2);
    }
}
