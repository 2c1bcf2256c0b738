//! From lengths to cells: a leg is split at a seam that it crosses, until two straight lines are as short.

use super::build::Separators;
use super::ground::Ground;
use super::rows::place_of_sum;
use super::tree::{NO_SLOT, Way};
use crate::space::{Direction, Pos, Route, corner};
use crate::work::{Meter, vectorised};

/// A leg with more steps is tried in straight lines only if its length is what even ground would give.
const SHORT: u32 = 12;

/// A shortest way between two slots, with no other cell outside their part.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub part: u32,
    pub slots: [usize; 2],
    pub length: u32,
}

#[derive(Default)]
pub(super) struct Unpacking {
    /// The next one last.
    pub legs: Vec<Leg>,
    /// One leg, in the parts that may hold it.
    guesses: Vec<Leg>,
}

impl Unpacking {
    pub fn bytes(&self) -> usize {
        (self.legs.capacity() + self.guesses.capacity()) * size_of::<Leg>()
    }

    pub async fn route(&mut self, index: &Separators, from: Pos, meter: &mut Meter) -> Route {
        // The units of cost that straight steps enter, and those that diagonal ones do.
        let (mut route, mut units) = (Route::at(from), [0; 2]);
        while !self.legs.is_empty() {
            vectorised(
                #[inline(always)]
                || {
                    while let Some(leg) = self.legs.pop() {
                        self.take(index, leg, &mut route, &mut units, meter);
                        if meter.is_due() {
                            break;
                        }
                    }
                },
            );
            meter.pace(0).await;
        }
        route.cost = (units[0] as f64 + units[1] as f64 * index.ground.movement.diagonal_cost) * index.ground.unit;
        route
    }

    /// Adds the leg to the route, or puts its halves back.
    #[inline(always)]
    fn take(&mut self, index: &Separators, leg: Leg, route: &mut Route, units: &mut [u64; 2], meter: &mut Meter) {
        let (ground, from) = (&index.ground, route.end());
        let to = index.tree.slots_of(&index.tree.parts[leg.part as usize])[leg.slots[1]].point.pos();
        let even = ground.metric.across(from.gaps(to)) * ground.units(ground.adjacency.cell(to));
        if from.steps_to(to) <= SHORT || even == leg.length.into() {
            meter.charge(from.steps_to(to) as usize / 16);
            for corner in [corner(from, to, ground.movement.diagonal), corner(to, from, ground.movement.diagonal)] {
                if let Some(more) = walk(ground, [from, corner, to], leg.length) {
                    route.extend_to(corner);
                    route.extend_to(to);
                    *units = [units[0] + more[0], units[1] + more[1]];
                    return;
                }
            }
        }
        self.guesses.clear();
        let mut guess = leg;
        loop {
            let (part, [first, last]) = (&index.tree.parts[guess.part as usize], guess.slots);
            let rows = [index.row(part, Way::FromSlot, first), index.row(part, Way::ToSlot, last)];
            meter.charge(1 + usize::from(part.own) / 256);
            if let Some(middle) = place_of_sum(rows, part.own.into(), leg.length, guess.slots) {
                self.legs.push(Leg { slots: [middle, last], length: rows[1][middle], ..guess });
                return self.legs.push(Leg { slots: [first, middle], length: rows[0][middle], ..guess });
            }
            let slots = index.tree.slots_of(part);
            for (side, child) in part.children.into_iter().enumerate() {
                let below = [slots[first].below[side], slots[last].below[side]];
                if !below.contains(&NO_SLOT) {
                    self.guesses.push(Leg { part: child, slots: below.map(usize::from), ..leg });
                }
            }
            guess = self.guesses.pop().expect("a leg of several steps passes a cell that some part owns");
        }
    }
}

/// The units that straight and diagonal steps enter along two lines, if those are legal and have this length.
#[inline(always)]
fn walk(ground: &Ground, [from, corner, to]: [Pos; 3], length: u32) -> Option<[u64; 2]> {
    let (mut cell, mut units) = (ground.adjacency.cell(from), [0; 2]);
    for (start, end) in [(from, corner), (corner, to)] {
        let (dx, dz) = start.heading(end);
        let (way, mut sum) = (Direction::of(dx, dz), 0);
        for _ in 0..start.steps_to(end) {
            if ground.adjacency.legal(cell) & way.bit() == 0 {
                return None;
            }
            cell = ground.adjacency.neighbour(cell, way);
            sum += ground.units(cell);
        }
        units[usize::from(way.is_diagonal())] += sum;
    }
    let walked = units[0] * u64::from(ground.metric.straight) + units[1] * u64::from(ground.metric.diagonal);
    (walked == length.into()).then_some(units)
}
