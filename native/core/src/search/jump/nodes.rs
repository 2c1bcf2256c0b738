//! The jump points that a search has found, and its open list.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::grid::bits::{SIDE, within};
use crate::grid::{Direction, Layout, Pos};
use crate::meter::Meter;
use crate::scratch::{Pool, Scratch};

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub pos: Pos,
    /// The length of the shortest known way here.
    pub length: u64,
    /// The start is its own parent.
    pub parent: u32,
    pub arrival: Direction,
    pub is_closed: bool,
}

type Block = [u32; SIDE * SIDE];

#[derive(Default)]
pub(crate) struct Nodes {
    pub(super) all: Vec<Node>,
    /// Ordered by total, then by the length left; the node's number is the low 32 bits.
    open: BinaryHeap<Reverse<u128>>,
    /// For each tile of the grid, its place in `blocks` plus one, or zero.
    places: Vec<u16>,
    tiles_in_use: Vec<usize>,
    /// A node's number for each cell of a tile. Blocks are never cleared: a number counts only
    /// if that node is at that cell.
    blocks: Vec<Box<Block>>,
}

impl Nodes {
    pub(super) fn cover(&mut self, layout: &Layout) {
        self.places.resize(self.places.len().max(layout.tile_count()), 0);
    }

    /// Opens `node`, unless its cell already has a way that is as short.
    #[inline]
    pub(super) fn offer(&mut self, node: Node, tile: usize, length_left: u64, meter: &mut Meter) {
        if self.places[tile] == 0 {
            self.add_block(tile, meter);
        }
        let number =
            &mut self.blocks[usize::from(self.places[tile]) - 1][within(node.pos.z) * SIDE + within(node.pos.x)];
        match self.all.get_mut(*number as usize) {
            Some(known) if known.pos == node.pos => {
                if known.length <= node.length {
                    return;
                }
                *known = node;
            }
            _ => {
                *number = self.all.len() as u32;
                self.all.push(node);
            }
        }
        let order = u128::from(node.length + length_left) << 64 | u128::from(length_left >> 24 & 0xffff_ffff) << 32;
        self.open.push(Reverse(order | u128::from(*number)));
        meter.claim(size_of::<Node>() + size_of::<u128>());
    }

    #[cold]
    fn add_block(&mut self, tile: usize, meter: &mut Meter) {
        if self.tiles_in_use.len() == self.blocks.len() {
            self.blocks.push(Box::new([0; SIDE * SIDE]));
        }
        self.tiles_in_use.push(tile);
        self.places[tile] = self.tiles_in_use.len() as u16;
        meter.charge(8);
        meter.claim(size_of::<Block>());
    }

    /// Closes the open node with the least total, and gives its number and that total.
    #[inline]
    pub(super) fn close_next(&mut self) -> Option<(u32, u64)> {
        loop {
            let Reverse(key) = self.open.pop()?;
            if !std::mem::replace(&mut self.all[key as u32 as usize].is_closed, true) {
                return Some((key as u32, (key >> 64) as u64));
            }
        }
    }
}

impl Scratch for Nodes {
    fn pool() -> &'static Pool<Self> {
        static POOL: Pool<Nodes> = Pool::new();
        &POOL
    }

    fn bytes(&self) -> usize {
        self.all.capacity() * size_of::<Node>()
            + self.open.capacity() * size_of::<u128>()
            + self.blocks.len() * size_of::<Block>()
            + size_of_val(&*self.places)
    }

    fn reset(&mut self) {
        self.all.clear();
        self.open.clear();
        for tile in self.tiles_in_use.drain(..) {
            self.places[tile] = 0;
        }
    }
}
