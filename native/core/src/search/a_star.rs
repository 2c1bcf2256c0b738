//! A*, for grids with costs and for scattered goals.

use super::method::{Attempt, Problem};
use super::pages::Node;
use super::target::Target;
use super::wave::{Guide, Wave};
use crate::grid::{Grid, Movement, Pos};
use crate::index::landmarks::Bounds;
use crate::meter::Meter;
use crate::scratch::Lease;
use crate::view::View;

struct Seeker<'a> {
    target: &'a Target<'a>,
    bounds: Option<&'a Bounds<'a>>,
    movement: Movement,
    cheapest: f64,
    /// The visited node with the least estimate.
    closest: (f64, Option<Node>),
}

impl Guide for Seeker<'_> {
    const ESTIMATES: bool = true;

    #[inline]
    fn estimate(&self, pos: Pos) -> f64 {
        let least = self.target.closest(pos, self.movement).1 * self.cheapest;
        self.bounds.map_or(least, |bounds| least.max(bounds.at(pos)))
    }

    fn steepest(&self, grid: &Grid) -> f64 {
        if self.bounds.is_some() { grid.dearest() } else { grid.cheapest() }
    }

    #[inline]
    fn visit(&mut self, node: Node, pos: Pos, _cost: f64, meter: &mut Meter) -> bool {
        let estimate = self.target.closest(pos, self.movement).1;
        if estimate < self.closest.0 {
            self.closest = (estimate, Some(node));
        }
        estimate == 0.0 && self.target.contains(pos, meter)
    }
}

pub(super) async fn find(
    view: &mut View<'_>,
    problem: &Problem<'_>,
    bounds: Option<&Bounds<'_>>,
    meter: &mut Meter,
) -> Attempt {
    let (movement, cheapest) = (view.grid().movement(), view.grid().cheapest());
    let mut seeker = Seeker { target: problem.target, bounds, movement, cheapest, closest: (f64::INFINITY, None) };
    let mut wave = Lease::<Wave>::new();
    let start = wave.begin_at(view, problem.start, &seeker, problem.max_cost, meter);
    match wave.spread(view, &mut seeker, meter).await {
        Ok(Some(goal)) => Attempt::Found(wave.route_to(goal, meter).await),
        Ok(None) => Attempt::exhausted(wave.was_limited),
        Err(stop) => Attempt::Stopped(stop, wave.route_to(seeker.closest.1.unwrap_or(start), meter).await),
    }
}
