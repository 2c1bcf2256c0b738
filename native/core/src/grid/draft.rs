//! A grid under construction: turns new tiles into a whole, consistent state.

use std::sync::Arc;

use super::error::GridError;
use super::regions::Regions;
use super::state::Grid;
use super::terrain::Palette;
use super::tile::{Codes, Tile};
use crate::space::bits::{COLUMNS, ROWS, SIDE};
use crate::space::{Layout, Movement};
use crate::work::{Held, Meter};

/// Work units in making a tile from its codes.
const TILE_WORK: usize = 100;

pub(super) struct Draft {
    pub layout: Layout,
    pub palette: Palette,
    movement: Movement,
    /// The first is a border tile, which every solid tile shares.
    tiles: Vec<Arc<Tile>>,
    /// The tiles whose open cells `regions` does not describe.
    is_new: Vec<bool>,
    regions: Arc<Regions>,
}

impl Draft {
    /// All wall.
    pub fn solid(layout: Layout, movement: Movement) -> Self {
        let count = layout.tile_count();
        Self {
            layout,
            palette: Palette::default(),
            movement,
            tiles: std::iter::repeat_n(Arc::new(Tile::solid()), count).collect(),
            is_new: vec![true; count],
            regions: Arc::default(),
        }
    }

    pub async fn copy_of(grid: &Grid, meter: &mut Meter) -> Self {
        let mut tiles = Vec::with_capacity(grid.tiles.len());
        for batch in grid.tiles.chunks(256) {
            tiles.extend_from_slice(batch);
            meter.pace(batch.len() / 2).await;
        }
        Self {
            layout: grid.layout,
            palette: grid.palette.clone(),
            movement: grid.movement,
            is_new: vec![false; tiles.len()],
            tiles,
            regions: Arc::clone(&grid.regions),
        }
    }

    pub async fn set_tile(&mut self, index: usize, codes: &Codes, meter: &mut Meter) {
        let mut tile = Tile::new(codes, self.movement.diagonal.joins_corners());
        let old = &self.tiles[index].bits;
        if tile.bits.rows() == old.rows() {
            tile.bits.clone_from(old);
        } else {
            self.is_new[index] = true;
        }
        let work = TILE_WORK + tile.labels.bytes() / 8;
        self.tiles[index] = if tile.is_solid() { Arc::clone(&self.tiles[0]) } else { Arc::new(tile) };
        meter.pace(work).await;
    }

    pub async fn finish(mut self, meter: &mut Meter) -> Result<Grid, GridError> {
        self.palette.check_limit()?;
        let mut shared_bytes = self.tiles[0].bytes();
        for index in 0..self.tiles.len() {
            if !self.tiles[index].is_solid() {
                let work = self.copy_neighbours_lines(index);
                shared_bytes += self.tiles[index].bytes();
                meter.pace(work).await;
            }
        }
        let Self { layout, palette, movement, tiles, is_new, mut regions } = self;
        if is_new.contains(&true) {
            let joins_corners = movement.diagonal.joins_corners();
            regions = Arc::new(regions.updated(&tiles, layout.stride, &is_new, joins_corners, meter).await);
        }
        let costs = || palette.costs_in_use().map(|(cost, _)| cost);
        let own_bytes = size_of::<Grid>() + size_of_val(&*tiles) + palette.bytes();
        Ok(Grid {
            layout,
            movement,
            cheapest: costs().reduce(f64::min).unwrap_or(1.0),
            dearest: costs().reduce(f64::max).unwrap_or(1.0),
            bytes: own_bytes + shared_bytes + regions.bytes(),
            tiles,
            palette,
            regions,
            _held: Held::new(own_bytes),
        })
    }

    /// Brings a tile's copies of its neighbours' edge lines up to date. Returns the work.
    fn copy_neighbours_lines(&mut self, index: usize) -> usize {
        let mut work = 1;
        for (axis, apart) in [(ROWS, self.layout.stride), (COLUMNS, 1)] {
            for (neighbour, theirs, ours) in [(index - apart, SIDE, 0), (index + apart, 1, SIDE + 1)] {
                if self.is_new[index] || self.is_new[neighbour] {
                    let line = self.tiles[neighbour].bits.lines[axis][theirs];
                    if self.tiles[index].bits.lines[axis][ours] != line {
                        Arc::make_mut(&mut self.tiles[index]).bits.lines[axis][ours] = line;
                    }
                    work += 2;
                }
            }
        }
        work
    }
}
