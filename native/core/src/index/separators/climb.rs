//! A query: the lengths from each end are carried up the tree, and meet on the highest seam that the way touches.

use super::build::Separators;
use super::rows::{BATCH, LANES, LENGTHS_PER_UNIT, Lanes, NO_WAY, least_sum};
use super::tree::{NO_PART, Part, Way};
use super::unpack::{Leg, Unpacking};
use crate::space::{Pos, Route};
use crate::work::{Lease, Meter, Pool, Scratch, Stop, vectorised};

/// From one end of a query up through the parts that hold it.
#[derive(Default)]
struct Climb {
    /// Each part, with the start of its slots' `lengths`.
    stages: Vec<(u32, usize)>,
    /// Of the shortest way to each slot that has no other cell outside the child that holds the end; and for the outer
    /// slots of a part that has been left, outside the part.
    lengths: Vec<u32>,
    /// Those of the highest part's own slots.
    padded: Vec<Lanes>,
}

/// From the start, and back from the goal.
#[derive(Default)]
pub(crate) struct Climbs {
    ends: [Climb; 2],
    unpacking: Unpacking,
}

impl Scratch for Climbs {
    fn pool() -> &'static Pool<Self> {
        static POOL: Pool<Climbs> = Pool::new();
        &POOL
    }

    fn bytes(&self) -> usize {
        let bytes = |climb: &Climb| (climb.lengths.capacity() + climb.padded.capacity() * LANES) * size_of::<u32>();
        bytes(&self.ends[0]) + bytes(&self.ends[1]) + self.unpacking.bytes()
    }

    fn reset(&mut self) {
        for climb in &mut self.ends {
            climb.stages.clear();
            climb.lengths.clear();
        }
        self.unpacking.legs.clear();
    }
}

const WAYS: [Way; 2] = [Way::ToSlot, Way::FromSlot];

impl Separators {
    /// The cheapest route between two open cells, unless there is none or it is too dear for 31 bits.
    pub(crate) async fn route(&self, from: Pos, to: Pos, meter: &mut Meter) -> Result<Option<Route>, Stop> {
        let mut climbs = Lease::<Climbs>::new();
        let Climbs { ends, unpacking } = &mut *climbs;
        ends[0].begin(self, from);
        ends[1].begin(self, to);
        // With the part, and the slot at which the way leaves its seam for good.
        let mut best = (NO_WAY, NO_PART, 0);
        loop {
            let numbers = [ends[0].part(), ends[1].part()];
            if numbers[0] != numbers[1] {
                let lower = usize::from(numbers[1] > numbers[0]);
                ends[lower].rise(self, WAYS[lower], meter).await?;
                continue;
            }
            let part = &self.tree.parts[numbers[0] as usize];
            let (length, slot) = self.meet(part, ends, best.0, meter).await?;
            if length < best.0 {
                best = (length, numbers[0], slot);
            }
            if part.parent == NO_PART {
                break;
            }
            let way_out = ends[0].rise(self, WAYS[0], meter).await? + ends[1].rise(self, WAYS[1], meter).await?;
            if way_out >= best.0 {
                break;
            }
        }
        meter.claim(size_of_val(&*ends[0].lengths) + size_of_val(&*ends[1].lengths));
        let (length, number, last) = best;
        let Some(part) = self.tree.parts.get(number as usize) else { return Ok(None) };
        let stages = ends.each_ref().map(|end| end.stages.iter().take_while(|stage| stage.0 != number).count());
        let rest = ends[1].at(stages[1])[last];
        let (first, middle) = ends[0].before(self, stages[0], self.row(part, Way::ToSlot, last), length - rest);
        let legs = &mut unpacking.legs;
        ends[1].descend(self, Way::FromSlot, stages[1], last, legs);
        legs.reverse();
        legs.push(Leg { part: number, slots: [first, last], length: middle });
        ends[0].descend(self, Way::ToSlot, stages[0], first, legs);
        Ok(Some(unpacking.route(self, from, meter).await))
    }

    /// The shortest way by the part's own cells if it is under `limit`, and the last of those cells.
    async fn meet(&self, part: &Part, ends: &[Climb; 2], limit: u32, meter: &mut Meter) -> Result<(u32, usize), Stop> {
        let (own, leads) = (usize::from(part.own), &ends[0].padded[..]);
        let least_lead = leads.as_flattened().iter().copied().fold(NO_WAY, u32::min);
        let (rests, mut best) = (&ends[1].padded.as_flattened()[..own], (limit, 0));
        for (first, batch) in (0..).step_by(rows_per_batch(own)).zip(rests.chunks(rows_per_batch(own))) {
            vectorised(
                #[inline(always)]
                || {
                    for (slot, &rest) in (first..).zip(batch) {
                        if least_lead + rest < best.0 {
                            best = best.min((least_sum(leads, self.row(part, Way::ToSlot, slot)) + rest, slot));
                        }
                    }
                },
            );
            meter.spend(1 + batch.len() * own / LENGTHS_PER_UNIT).await?;
        }
        Ok(best)
    }
}

fn rows_per_batch(own: usize) -> usize {
    BATCH / (own + LANES)
}

impl Climb {
    fn part(&self) -> u32 {
        self.stages[self.stages.len() - 1].0
    }

    fn at(&self, stage: usize) -> &[u32] {
        &self.lengths[self.stages[stage].1..]
    }

    fn begin(&mut self, index: &Separators, end: Pos) {
        let number = index.tree.owners[index.ground.adjacency.cell(end)];
        let slots = index.tree.slots_of(&index.tree.parts[number as usize]);
        self.lengths.extend(slots.iter().map(|slot| if slot.point.pos() == end { 0 } else { NO_WAY }));
        self.enter(index, number, 0);
    }

    fn enter(&mut self, index: &Separators, number: u32, start: usize) {
        let own = usize::from(index.tree.parts[number as usize].own);
        self.stages.push((number, start));
        self.padded.clear();
        self.padded.resize(own.div_ceil(LANES), [NO_WAY; LANES]);
        self.padded.as_flattened_mut()[..own].copy_from_slice(&self.lengths[start..][..own]);
    }

    /// Goes on to the parent. Gives the length of the shortest way out of the part.
    async fn rise(&mut self, index: &Separators, way: Way, meter: &mut Meter) -> Result<u32, Stop> {
        let (number, start) = self.stages[self.stages.len() - 1];
        let part = &index.tree.parts[number as usize];
        let (own, leads, mut least) = (usize::from(part.own), &self.padded[..], NO_WAY);
        let batches = self.lengths[start + own..].chunks_mut(rows_per_batch(own));
        for (first, batch) in (own..).step_by(rows_per_batch(own)).zip(batches) {
            vectorised(
                #[inline(always)]
                || {
                    for (slot, length) in (first..).zip(&mut *batch) {
                        *length = least_sum(leads, index.row(part, way, slot)).min(*length);
                        least = least.min(*length);
                    }
                },
            );
            meter.spend(1 + batch.len() * (own + 2 * LANES) / LENGTHS_PER_UNIT).await?;
        }
        let (parent, end) = (&index.tree.parts[part.parent as usize], self.lengths.len());
        let side = usize::from(parent.children[1] == number);
        self.lengths.resize(end + usize::from(parent.slots), NO_WAY);
        let (below, above) = self.lengths[start..].split_at_mut(end - start);
        for (length, slot) in above.iter_mut().zip(index.tree.slots_of(parent)) {
            *length = *below.get(usize::from(slot.below[side])).unwrap_or(&NO_WAY);
        }
        self.enter(index, part.parent, end);
        Ok(least)
    }

    /// The own slot of a stage by which `row` adds up to `length`, and the length of that last leg.
    fn before(&self, index: &Separators, stage: usize, row: &[u32], length: u32) -> (usize, u32) {
        let own = usize::from(index.tree.parts[self.stages[stage].0 as usize].own);
        let slot = self.at(stage)[..own].iter().zip(row).position(|(lead, leg)| lead + leg == length);
        let slot = slot.expect("a length is the least of these sums");
        (slot, row[slot])
    }

    /// Adds the legs between an own slot of a stage and the end, from that slot down.
    fn descend(&self, index: &Separators, way: Way, top: usize, mut slot: usize, legs: &mut Vec<Leg>) {
        // The slot and its length in the stage below.
        let beneath = |stage: usize, slot: usize| {
            let (child, part) =
                (self.stages[stage.checked_sub(1)?].0, &index.tree.parts[self.stages[stage].0 as usize]);
            let below = usize::from(index.tree.slots_of(part)[slot].below[usize::from(part.children[1] == child)]);
            let lengths = &self.lengths[self.stages[stage - 1].1..self.stages[stage].1];
            Some((below, *lengths.get(below)?))
        };
        for stage in (0..top).rev() {
            let length;
            (slot, length) = beneath(stage + 1, slot).expect("the length came from below");
            if beneath(stage, slot).is_none_or(|(_, below)| below > length) {
                let number = self.stages[stage].0;
                let row = index.row(&index.tree.parts[number as usize], way, slot);
                let (own, length) = self.before(index, stage, row, length);
                legs.push(Leg {
                    part: number,
                    slots: if way == Way::ToSlot { [own, slot] } else { [slot, own] },
                    length,
                });
                slot = own;
            }
        }
    }
}
