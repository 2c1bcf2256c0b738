//! Which cells are connected: the tiles' pieces, joined across the seams between tiles.

use std::sync::Arc;

use super::disjoint::join;
use super::tile::Tile;
use crate::space::bits::{COLUMNS, ROWS, SIDE, ones, run_starts};
use crate::work::{Held, Meter};

/// Two cells have the same region if and only if a path joins them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region(u32);

/// Joins a piece of one tile to a piece of the tile at `other_tile`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Link {
    other_tile: u16,
    label: u8,
    other_label: u8,
}

#[derive(Debug, Default)]
pub(super) struct Regions {
    /// Where each tile's edge pieces start in `roots`.
    first_piece: Vec<u32>,
    roots: Vec<u32>,
    /// Where each tile's links start in `links`. They lead east, south-west, south and south-east.
    first_link: Vec<u32>,
    links: Vec<Link>,
    pub count: usize,
    held: Held,
}

impl Regions {
    /// The regions of `tiles`, which are those that `self` describes wherever not `is_new`.
    pub async fn updated(
        &self,
        tiles: &[Arc<Tile>],
        stride: usize,
        is_new: &[bool],
        joins_corners: bool,
        meter: &mut Meter,
    ) -> Self {
        let mut first_piece = Vec::with_capacity(tiles.len());
        let mut first_link = Vec::with_capacity(tiles.len() + 1);
        let mut links = Vec::with_capacity(self.links.len());
        let (mut pieces, mut count) = (0, 0);
        for (index, tile) in tiles.iter().enumerate() {
            first_piece.push(pieces);
            first_link.push(links.len() as u32);
            pieces += u32::from(tile.labels.on_edge);
            count += usize::from(tile.labels.count - tile.labels.on_edge);
            let mut work = 1;
            if tile.labels.on_edge > 0 {
                if [0, 1, stride - 1, stride, stride + 1].iter().any(|offset| is_new[index + offset]) {
                    work += 4 + link_tile(tiles, stride, index, joins_corners, &mut links);
                } else {
                    links.extend_from_slice(self.links_of(index));
                }
            }
            meter.pace(work).await;
        }
        first_link.push(links.len() as u32);
        links.shrink_to_fit();

        let roots = Vec::with_capacity(pieces as usize);
        let mut regions = Self { first_piece, roots, first_link, links, count, held: Held::default() };
        regions.join_pieces(pieces, meter).await;
        let words = 2 * tiles.len() + regions.roots.len() + regions.links.len();
        regions.held = Held::new(size_of::<Self>() + words * size_of::<u32>());
        regions
    }

    async fn join_pieces(&mut self, pieces: u32, meter: &mut Meter) {
        const BATCH: u32 = 1024;
        let batches = || (0..pieces).step_by(BATCH as usize).map(|first| first..pieces.min(first + BATCH));
        let mut roots = std::mem::take(&mut self.roots);
        for batch in batches() {
            meter.pace(batch.len() / 32).await;
            roots.extend(batch);
        }
        for (tile, &first) in self.first_piece.iter().enumerate() {
            let links = self.links_of(tile);
            for link in links {
                let other = self.first_piece[usize::from(link.other_tile)] + u32::from(link.other_label);
                join(&mut roots, first + u32::from(link.label), other);
            }
            meter.pace(links.len().div_ceil(4)).await;
        }
        for batch in batches() {
            meter.pace(batch.len() / 16).await;
            for piece in batch {
                // A parent is never above its child, so it already names the root.
                let root = roots[roots[piece as usize] as usize];
                roots[piece as usize] = root;
                self.count += usize::from(root == piece);
            }
        }
        self.roots = roots;
    }

    fn links_of(&self, tile: usize) -> &[Link] {
        &self.links[self.first_link[tile] as usize..self.first_link[tile + 1] as usize]
    }

    /// The region of an open cell of the tile at `index`.
    #[inline]
    pub fn at(&self, index: usize, tile: &Tile, x: i32, z: i32) -> Region {
        let label = tile.labels.at(&tile.bits, x, z);
        if label < tile.labels.on_edge {
            Region(self.roots[self.first_piece[index] as usize + usize::from(label)])
        } else {
            Region(1 << 31 | (index as u32) << 12 | u32::from(label))
        }
    }

    pub fn bytes(&self) -> usize {
        self.held.bytes()
    }
}

/// Adds the links of the tile at `index`, and says how many crossings it looked at.
fn link_tile(tiles: &[Arc<Tile>], stride: usize, index: usize, joins_corners: bool, links: &mut Vec<Link>) -> usize {
    const LAST: i32 = SIDE as i32 - 1;
    let tile = &tiles[index];
    let first = links.len();
    let mut crossings = 0;
    let mut link = |(x, z), other_tile: usize, (other_x, other_z)| {
        let other = &tiles[other_tile];
        let link = Link {
            other_tile: other_tile as u16,
            label: tile.labels.at(&tile.bits, x, z) as u8,
            other_label: other.labels.at(&other.bits, other_x, other_z) as u8,
        };
        crossings += 1;
        if links[first..].last() != Some(&link) {
            links.push(link);
        }
    };
    for (axis, other) in [(COLUMNS, index + 1), (ROWS, index + stride)] {
        let (near, far) = (tile.bits.lines[axis][SIDE], tiles[other].bits.lines[axis][1]);
        let place = |line: i32, along: i32| if axis == ROWS { (along, line) } else { (line, along) };
        let (near_only, far_only) = if joins_corners { (near & !far, far & !near) } else { (0, 0) };
        for (cells, slant) in
            [(run_starts(near & far), 0), (near_only & far_only >> 1, 1), (near_only & far_only << 1, -1)]
        {
            for along in ones(cells).map(|along| along as i32) {
                link(place(LAST, along), other, place(0, along + slant));
            }
        }
    }
    if joins_corners {
        for (x, other) in [(0, index + stride - 1), (LAST, index + stride + 1)] {
            if tile.bits.is_open(x, LAST) && tiles[other].bits.is_open(LAST - x, 0) {
                link((x, LAST), other, (LAST - x, 0));
            }
        }
    }
    crossings
}
