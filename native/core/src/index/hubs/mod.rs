//! Hub labels over the corners of a grid whose cells all cost the same.
//!
//! Each corner has a label: a few other corners, its hubs, and the length of the way to each. Any two
//! corners share a hub that is on a shortest way between them. So a query only compares the labels of
//! the corners that its two ends see.

mod bends;
mod corners;
mod labelling;
mod meeting;
mod order;
mod ruler;

pub(crate) use meeting::Board;

use super::steps::Steps;
use super::table::Table;
use crate::grid::{Grid, Movement, Pos};
use crate::memory::Held;
use crate::meter::{Meter, Stop};
use corners::Sights;
use labelling::Labelling;
use ruler::{Ruler, TOO_LONG};

const MOST_CELLS: usize = 1 << 24;
const MOST_CORNERS: usize = 1 << 17;
/// In all labels together.
const MOST_ENTRIES: usize = 6 << 20;
const MOST_WORK: u64 = 400_000_000;

/// A position on the grid, in half the room.
#[derive(Clone, Copy)]
struct Point(u16, u16);

impl From<Pos> for Point {
    fn from(pos: Pos) -> Self {
        Self(pos.x as u16, pos.z as u16)
    }
}

impl Point {
    #[inline]
    fn pos(self) -> Pos {
        Pos::new(self.0.into(), self.1.into())
    }
}

#[derive(Clone, Copy)]
struct Entry {
    /// Hubs are numbered in the order that they were chosen, so the busiest lie together.
    hub: u32,
    length: u32,
}

/// A corner on the way to a hub.
#[derive(Clone, Copy)]
struct Hop {
    point: Point,
    /// Past the end of the table at the hub.
    next: u32,
}

struct Labels {
    /// Where each corner's entries start.
    starts: Table<u32>,
    entries: Table<Entry>,
    /// For each entry, the hop at its own corner.
    first_hops: Table<u32>,
    hops: Table<Hop>,
}

pub struct Hubs {
    width: usize,
    movement: Movement,
    cost: f64,
    ruler: Ruler,
    points: Table<Point>,
    sights: Sights,
    labels: Labels,
    held: Held,
}

impl Hubs {
    /// Gives [`Stop::Budget`] for a grid that has costs or is past any of the bounds.
    pub(super) async fn new(grid: &Grid, meter: &mut Meter) -> Result<Self, Stop> {
        let (width, movement) = (grid.layout().width as usize, grid.movement());
        if !grid.is_uniform() || width * grid.layout().height as usize > MOST_CELLS {
            return Err(Stop::Budget);
        }
        meter.set_budget(MOST_WORK);
        let ruler = Ruler::new(movement);
        let (graph, sights) = corners::survey(&Steps::new(grid, meter).await?, ruler, meter).await?;
        if graph.longest_sight >= TOO_LONG.into() {
            return Err(Stop::Budget);
        }
        let mut labelling = Labelling::new(&graph, meter).await?;
        order::add_hubs(&mut labelling, meter).await?;
        let labels = labelling.finish(meter).await?;
        let label_bytes =
            labels.starts.bytes() + labels.entries.bytes() + labels.first_hops.bytes() + labels.hops.bytes();
        let held = Held::new(size_of::<Self>() + graph.points.bytes() + sights.bytes() + label_bytes);
        Ok(Self { width, movement, cost: grid.cheapest(), ruler, points: graph.points, sights, labels, held })
    }

    pub(super) fn bytes(&self) -> usize {
        self.held.bytes()
    }
}
