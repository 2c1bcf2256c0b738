//! A query: the hub at which the two ends meet soonest, and the way through it.

use std::ops::Range;

use super::{Hubs, MOST_ENTRIES};
use crate::grid::Pos;
use crate::meter::{Meter, Stop};
use crate::path::Route;
use crate::scratch::{Lease, Pool, Scratch};
use crate::search::straight::corner;

const ENTRIES_PER_UNIT: usize = 48;
const HOPS_PER_UNIT: usize = 4;

// A note on the board is, from its low bits up: an entry's number, a length, and the query's stamp.
const LENGTH_SHIFT: u32 = MOST_ENTRIES.next_power_of_two().ilog2();
const STAMP_SHIFT: u32 = LENGTH_SHIFT + 32;
const BLANK: u64 = u64::MAX >> 1;

/// The shortest way from the start to each hub. Stamps count down, so that any note of this query
/// is less than one that was left by another, and the board is seldom wiped.
#[derive(Default)]
pub(crate) struct Board {
    notes: Vec<u64>,
    stamp: u64,
}

impl Board {
    fn begin(&mut self, hubs: usize, meter: &mut Meter) {
        if self.stamp == 0 {
            self.notes.clear();
            self.stamp = BLANK >> STAMP_SHIFT;
        }
        if self.notes.len() < hubs {
            self.notes.resize(hubs, BLANK);
        }
        self.stamp -= 1;
        meter.claim(hubs * size_of::<u64>());
    }
}

impl Scratch for Board {
    fn pool() -> &'static Pool<Self> {
        static POOL: Pool<Board> = Pool::new();
        &POOL
    }

    fn bytes(&self) -> usize {
        self.notes.capacity() * size_of::<u64>()
    }

    fn reset(&mut self) {}
}

impl Hubs {
    /// The shortest route from `from` to any of `goals` that passes a corner. All are open cells. A
    /// shorter one can only be a route with nothing in its way.
    #[inline]
    pub(crate) async fn route(&self, from: Pos, goals: &[Pos], meter: &mut Meter) -> Result<Option<Route>, Stop> {
        let mut board = Lease::<Board>::new();
        board.begin(self.points.len(), meter);
        let stamp = board.stamp << STAMP_SHIFT;
        for &corner in self.seen_from(from) {
            let (label, lead) = self.approach(from, corner);
            self.post(label.clone(), stamp + lead, &mut board.notes);
            meter.spend(1 + label.len() / ENTRIES_PER_UNIT).await?;
        }
        let mut best = (stamp + (1 << STAMP_SHIFT), None);
        for &goal in goals {
            for &corner in self.seen_from(goal) {
                let (label, lead) = self.approach(goal, corner);
                let least = self.least(label.clone(), &board.notes) + lead;
                if least < best.0 {
                    best = (least, Some((goal, corner)));
                }
                meter.spend(1 + label.len() / ENTRIES_PER_UNIT).await?;
            }
        }
        let (note, Some((goal, corner))) = best else { return Ok(None) };
        let outward = note as usize % (1 << LENGTH_SHIFT);
        let (label, hub) = (self.approach(goal, corner).0, self.labels.entries[outward].hub);
        let inward = label.start + self.labels.entries[label].partition_point(|entry| entry.hub < hub);
        Ok(Some(self.unpack(from, [outward, inward], goal, meter).await))
    }

    #[inline]
    fn seen_from(&self, pos: Pos) -> &[u32] {
        self.sights.of(pos.z as usize * self.width + pos.x as usize)
    }

    /// The corner's label, and the length from `pos` to the corner as a note has it.
    #[inline]
    fn approach(&self, pos: Pos, corner: u32) -> (Range<usize>, u64) {
        let (corner, starts) = (corner as usize, &self.labels.starts);
        let length = self.ruler.across(pos.gaps(self.points[corner].pos()));
        (starts[corner] as usize..starts[corner + 1] as usize, length << LENGTH_SHIFT)
    }

    #[inline]
    fn post(&self, label: Range<usize>, lead: u64, notes: &mut [u64]) {
        for (lead, entry) in (lead + label.start as u64..).zip(&self.labels.entries[label]) {
            let note = &mut notes[entry.hub as usize];
            *note = (*note).min(lead + (u64::from(entry.length) << LENGTH_SHIFT));
        }
    }

    /// The least note of the label's hubs, with the length from the hub added.
    #[inline]
    fn least(&self, label: Range<usize>, notes: &[u64]) -> u64 {
        let through = |entry: &super::Entry| notes[entry.hub as usize] + (u64::from(entry.length) << LENGTH_SHIFT);
        self.labels.entries[label].iter().map(through).fold(BLANK, u64::min)
    }

    /// The route from `from` by one entry's hops to its hub, and back along another's to `goal`.
    async fn unpack(&self, from: Pos, entries: [usize; 2], goal: Pos, meter: &mut Meter) -> Route {
        let mut halves = [Route::at(from), Route::at(goal)];
        for (half, entry) in halves.iter_mut().zip(entries) {
            let mut next = self.labels.first_hops[entry];
            let mut count = 0;
            while let Some(hop) = self.labels.hops.get(next as usize) {
                let (end, pos) = (half.end(), hop.point.pos());
                half.cost += self.movement.distance(end.gaps(pos)) * self.cost;
                half.extend_to(corner(end, pos, self.movement.diagonal));
                half.extend_to(pos);
                (next, count) = (hop.next, count + 1);
                meter.pace(usize::from(count % HOPS_PER_UNIT == 0)).await;
            }
        }
        let [mut route, back] = halves;
        for &turn in back.turns().iter().rev() {
            route.extend_to(turn);
        }
        route.cost += back.cost;
        route
    }
}
