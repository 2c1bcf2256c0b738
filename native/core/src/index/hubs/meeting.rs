//! A query: the hub at which the two ends meet soonest, and the way through it.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::build::Hubs;
use super::labels::{Entry, MOST_ENTRIES};
use crate::index::adjacency::Point;
use crate::space::{Pos, Route, corner};
use crate::work::{Lease, Meter, Pool, Scratch, Stop};

const ENTRIES_PER_UNIT: usize = 48;

// A note is, from its low bits up: an entry's number, a length, and the query's stamp.
const LENGTH_SHIFT: u32 = MOST_ENTRIES.next_power_of_two().ilog2();
const STAMP_SHIFT: u32 = LENGTH_SHIFT + 32;
const BLANK: u64 = u64::MAX >> 1;

/// The shortest way from the start to each hub. Stamps count down, so that any note of this query
/// is less than one that was left by another, and the table is seldom wiped.
#[derive(Default)]
pub(crate) struct HubDistances {
    notes: Vec<u64>,
    stamp: u64,
    outward: Vec<Approach>,
    inward: Vec<Approach>,
    /// The corners from each end to the hub.
    halves: [Vec<Point>; 2],
}

/// From one end of a query to a corner that it sees. Lengths are as a note has them.
struct Approach {
    end: Point,
    /// The bounds of the corner's label.
    entries: [u32; 2],
    lead: u64,
    /// No route between the ends by this corner is shorter.
    least: u64,
}

impl Approach {
    #[inline]
    fn label(&self) -> Range<usize> {
        self.entries[0] as usize..self.entries[1] as usize
    }
}

impl HubDistances {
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

impl Scratch for HubDistances {
    fn pool() -> &'static Pool<Self> {
        static POOL: Pool<HubDistances> = Pool::new();
        &POOL
    }

    fn bytes(&self) -> usize {
        self.notes.capacity() * size_of::<u64>()
            + (self.outward.capacity() + self.inward.capacity()) * size_of::<Approach>()
    }

    fn reset(&mut self) {
        self.outward.clear();
        self.inward.clear();
        self.halves.iter_mut().for_each(Vec::clear);
    }
}

impl Hubs {
    /// The shortest route from `from` to any of `goals` that passes a corner. All are open cells. A
    /// shorter one can only be a route with nothing in its way.
    #[inline]
    pub(crate) async fn route(&self, from: Pos, goals: &[Pos], meter: &mut Meter) -> Result<Option<Route>, Stop> {
        // Posting a label costs more than comparing one.
        if let [goal] = *goals
            && self.seen_from(goal).len() < self.seen_from(from).len()
        {
            return Ok(self.meet(goal, &[from], meter).await?.map(Route::reversed));
        }
        self.meet(from, goals, meter).await
    }

    #[inline]
    async fn meet(&self, from: Pos, goals: &[Pos], meter: &mut Meter) -> Result<Option<Route>, Stop> {
        let mut distances = Lease::<HubDistances>::new();
        distances.begin(self.points.len(), meter);
        let HubDistances { notes, stamp, outward, inward, halves } = &mut *distances;
        let stamp = *stamp << STAMP_SHIFT;
        // All the labels are found before any is read, so that the trips to memory overlap.
        self.find_approaches(from, if let [goal] = *goals { goal } else { from }, outward, meter).await?;
        for &goal in goals {
            self.find_approaches(goal, from, inward, meter).await?;
        }
        if outward.is_empty() || inward.is_empty() {
            return Ok(None);
        }
        // The likeliest pair of corners sets a length that rules out many others.
        for approaches in [&mut *outward, &mut *inward] {
            let likeliest = (0..approaches.len()).min_by_key(|&place| approaches[place].least);
            approaches.swap(0, likeliest.unwrap_or(0));
        }
        self.post(outward[0].label(), stamp + outward[0].lead, notes);
        let first_try = self.least(inward[0].label(), notes) + inward[0].lead;
        for approach in &outward[1..] {
            if goals.len() > 1 || stamp + approach.least < first_try >> LENGTH_SHIFT << LENGTH_SHIFT {
                self.post(approach.label(), stamp + approach.lead, notes);
                meter.spend(1 + approach.label().len() / ENTRIES_PER_UNIT).await?;
            }
        }
        let mut best = (first_try, &inward[0]);
        for approach in &*inward {
            if stamp + approach.least < best.0 >> LENGTH_SHIFT << LENGTH_SHIFT {
                let least = self.least(approach.label(), notes) + approach.lead;
                best = select_unpredictable(least < best.0, (least, approach), best);
                meter.spend(1 + approach.label().len() / ENTRIES_PER_UNIT).await?;
            }
        }
        let (note, approach) = best;
        if note >= stamp + (1 << STAMP_SHIFT) {
            return Ok(None);
        }
        let out = note as usize % (1 << LENGTH_SHIFT);
        let (label, hub) = (approach.label(), self.labels.entries[out].hub);
        let back = label.start + self.labels.entries[label].partition_point(|entry| entry.hub < hub);
        Ok(Some(self.unpack(from, [out, back], approach.end.pos(), halves, meter).await))
    }

    #[inline]
    fn seen_from(&self, pos: Pos) -> &[u32] {
        self.sights.of(pos.z as usize * self.width + pos.x as usize)
    }

    /// Adds the ways between `end` and the corners that it sees.
    #[inline]
    async fn find_approaches(
        &self,
        end: Pos,
        other_end: Pos,
        approaches: &mut Vec<Approach>,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        for batch in self.seen_from(end).chunks(256) {
            approaches.extend(batch.iter().map(|&corner| {
                let (pos, starts) = (self.points[corner as usize].pos(), &self.labels.starts[corner as usize..][..2]);
                let (lead, rest) = (self.metric.across(end.gaps(pos)), self.metric.across(other_end.gaps(pos)));
                // Fetches the label ahead of its turn.
                std::hint::black_box(self.labels.entries[starts[0] as usize].hub);
                Approach {
                    end: end.into(),
                    entries: [starts[0], starts[1]],
                    lead: lead << LENGTH_SHIFT,
                    least: (lead + rest) << LENGTH_SHIFT,
                }
            }));
            meter.claim(batch.len() * size_of::<Approach>());
            meter.spend(batch.len() / 8).await?;
        }
        Ok(())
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
        let through = |entry: &Entry| notes[entry.hub as usize] + (u64::from(entry.length) << LENGTH_SHIFT);
        let lesser = |one: u64, other: u64| select_unpredictable(one < other, one, other);
        let (pairs, odd) = self.labels.entries[label].as_chunks::<2>();
        let first = odd.first().map_or(BLANK, through);
        pairs.iter().fold(first, |least, [one, other]| lesser(least, lesser(through(one), through(other))))
    }

    /// The route from `from` by one entry's hops to its hub, and back along another's to `goal`.
    async fn unpack(
        &self,
        from: Pos,
        entries: [usize; 2],
        goal: Pos,
        halves: &mut [Vec<Point>; 2],
        meter: &mut Meter,
    ) -> Route {
        // A hop of each half in turn, so that the trips to memory overlap.
        let mut next = entries.map(|entry| self.labels.first_hops[entry] as usize);
        while next.iter().any(|&next| next < self.labels.hops.len()) {
            for (half, next) in halves.iter_mut().zip(&mut next) {
                if let Some(hop) = self.labels.hops.get(*next) {
                    half.push(hop.point);
                    *next = hop.next as usize;
                }
            }
            meter.pace(usize::from(halves[0].len().max(halves[1].len()).is_multiple_of(4))).await;
        }
        let [out, back] = halves;
        out.pop();
        out.extend(back.drain(..).rev().chain([goal.into()]));
        let (mut route, mut end, mut gaps) = (Route::at(from), from, (0, 0));
        for batch in out.chunks(64) {
            for pos in batch.iter().map(|point| point.pos()) {
                let (dx, dz) = end.gaps(pos);
                gaps = (gaps.0 + dx.max(dz), gaps.1 + dx.min(dz));
                route.extend_to(corner(end, pos, self.movement.diagonal));
                route.extend_to(pos);
                end = pos;
            }
            meter.pace(batch.len() / 4).await;
        }
        route.cost = self.movement.distance(gaps) * self.cost;
        route
    }
}
