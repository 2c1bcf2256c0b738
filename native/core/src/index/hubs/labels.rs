//! What the index stores.

use crate::space::Pos;
use crate::work::Table;

pub(super) const MOST_CORNERS: usize = 1 << 17;
/// In all labels together.
pub(super) const MOST_ENTRIES: usize = 6 << 20;

/// A position on the grid, in half the room.
#[derive(Clone, Copy)]
pub(super) struct Point(u16, u16);

impl From<Pos> for Point {
    fn from(pos: Pos) -> Self {
        Self(pos.x as u16, pos.z as u16)
    }
}

impl Point {
    #[inline]
    pub fn pos(self) -> Pos {
        Pos::new(self.0.into(), self.1.into())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Hubs are numbered in the order that they were chosen, so the busiest lie together.
    pub hub: u32,
    pub length: u32,
}

/// A corner on the way to a hub.
#[derive(Clone, Copy)]
pub(super) struct Hop {
    pub point: Point,
    /// Past the end of the table at the hub.
    pub next: u32,
}

pub(super) struct Labels {
    /// Where each corner's entries start.
    pub starts: Table<u32>,
    pub entries: Table<Entry>,
    /// For each entry, the hop at its own corner.
    pub first_hops: Table<u32>,
    pub hops: Table<Hop>,
}
