//! One state of a map. It never changes: an edit makes another, which shares the untouched tiles.

pub mod bits;
mod builder;
mod cell;
mod disjoint;
mod draft;
mod edit;
mod labels;
mod movement;
mod regions;
pub mod terrain;
mod tile;

use std::sync::Arc;

pub use builder::GridBuilder;
pub use cell::{Cell, Direction, Pos, Rect};
pub use edit::Change;
pub use movement::{Diagonal, Movement};
pub use regions::Region;
pub use terrain::{Code, FLOOR, Palette, Terrain, WALL};
pub use tile::Tile;

use crate::memory::{self, Held};
use bits::SIDE;
use regions::Regions;

/// Where a grid lies, and where its tiles are in its table of them.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub origin: Cell,
    pub width: i32,
    pub height: i32,
    /// Tiles in a row of the table. A border of solid tiles surrounds the map, so cells up to a
    /// tile away from it are read without a check.
    pub stride: usize,
}

impl Layout {
    #[inline]
    pub fn tile_index(&self, pos: Pos) -> usize {
        ((pos.z >> 6) + 1) as usize * self.stride + ((pos.x >> 6) + 1) as usize
    }

    pub fn tile_count(&self) -> usize {
        self.stride * ((self.height as usize).div_ceil(SIDE) + 2)
    }

    #[inline]
    pub fn bounds(&self) -> Rect {
        Rect { min: Pos::new(0, 0), max: Pos::new(self.width - 1, self.height - 1) }
    }

    /// The cell's position, if it is on the map.
    #[inline]
    pub fn locate(&self, cell: Cell) -> Option<Pos> {
        Some(self.approach(cell)).filter(|&pos| self.bounds().contains(pos))
    }

    /// The cell's position, or for a cell far off the map, a position two cells off it.
    #[inline]
    pub fn approach(&self, cell: Cell) -> Pos {
        let (x, z) = self.offset(cell);
        Pos::new(x.max(-2).min(i64::from(self.width) + 1) as i32, z.max(-2).min(i64::from(self.height) + 1) as i32)
    }

    /// How far the cell is from the first cell.
    #[inline]
    pub fn offset(&self, cell: Cell) -> (i64, i64) {
        (cell.x - self.origin.x, cell.z - self.origin.z)
    }

    /// The part of the map from `before` cells short of `centre` to `after` cells past it, on each axis.
    pub fn square(&self, centre: Cell, before: u64, after: u64) -> Option<Rect> {
        let corner = |by: i64| self.approach(Cell { x: centre.x + by, z: centre.z + by });
        let far = |cells: u64| cells.min(1 << 40) as i64;
        Rect { min: corner(-far(before)), max: corner(far(after)) }.intersection(self.bounds())
    }
}

#[derive(Debug)]
pub struct Grid {
    layout: Layout,
    movement: Movement,
    tiles: Vec<Arc<Tile>>,
    palette: Palette,
    cheapest: f64,
    dearest: f64,
    regions: Arc<Regions>,
    bytes: usize,
    _held: Held,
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
