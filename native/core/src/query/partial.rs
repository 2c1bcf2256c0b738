//! The cheapest path to the reachable cell that is nearest to a goal that can't be reached.

use super::aims::{Aims, Wish};
use super::solver::Solver;
use crate::engine::{Attempt, Forward, Node, Problem, Start, Target, Visitor, Wave, Why};
use crate::geometry::Nearest;
use crate::method::Pockets;
use crate::space::{Pos, Route};
use crate::view::View;
use crate::work::{Lease, Meter, Stop};

/// Pockets to rule out one by one, before flooding instead.
const MOST_POCKETS: usize = 16;

/// The search for the goal failed because of `why`. Never gives [`Attempt::Failed`].
pub(super) async fn find(
    solver: &mut Solver<'_>,
    view: &mut View<'_>,
    start: &Start,
    aims: Aims<'_>,
    why: Why,
    max_cost: f64,
    meter: &mut Meter,
) -> Attempt {
    if why != Why::TooFar && !matches!(aims.wish, Wish::Far) {
        match by_candidates(solver, view, start, aims, max_cost, meter).await {
            Ok(Attempt::Failed(_)) => {}
            Ok(attempt) => return attempt,
            Err(stop) => return Attempt::Stopped(stop, Route::at(start.pos)),
        }
    }
    by_flooding(view, start, aims, max_cost, meter).await
}

/// Searches for the nearest cells that regions and pockets don't rule out. They are usually reachable.
async fn by_candidates(
    solver: &mut Solver<'_>,
    view: &mut View<'_>,
    start: &Start,
    aims: Aims<'_>,
    max_cost: f64,
    meter: &mut Meter,
) -> Result<Attempt, Stop> {
    let (grid, bounds) = (&*solver.map.grid, aims.layout.bounds());
    let from_start = aims.rank(start.pos, meter).await;
    let mut pockets = Pockets::around(aims.each().next().map_or(start.pos, |aim| aim.closest_in(bounds)));
    for _ in 0..MOST_POCKETS {
        let mut nearest = Nearest::within(from_start);
        for aim in aims.each() {
            let accept = |view: &View, first, open| {
                let too_near = if let Wish::Around(band) = &aims.wish { band.too_near_from(first) } else { 0 };
                start.reachable_among(view, first, open & !(pockets.word_from(first) | too_near))
            };
            nearest.gather(view, bounds, aim, accept, meter).await?;
        }
        let is_nearer = nearest.squared_distance < from_start;
        let Some(target) = Target::any_of(grid, &nearest.cells, meter).await?.filter(|_| is_nearer) else {
            if matches!(aims.wish, Wish::Around(band) if band.is_too_near(start.pos)) {
                break;
            }
            return Ok(Attempt::Found(Route::at(start.pos)));
        };
        if view.is_bare() || !pockets.enclose(view, target.zones(), start.pos, meter) {
            return Ok(solver.solve(view, &Problem::new(grid, start, &target, max_cost, true), meter).await);
        }
    }
    Ok(Attempt::Failed(Why::Unreachable))
}

/// Stops the wave at each cell that may be nearer than the best so far.
struct Nearer<'a> {
    aims: Aims<'a>,
    best: u128,
}

impl Visitor for Nearer<'_> {
    #[inline]
    fn visit(&mut self, _node: Node, pos: Pos, _cost: f64, meter: &mut Meter) -> bool {
        // A long list is measured outside the wave, where the job can pause.
        const MOST_MEASURED: usize = 256;
        meter.charge(self.aims.len().min(MOST_MEASURED) / 8);
        self.aims.len() > MOST_MEASURED
            || self
                .aims
                .each()
                .map(|aim| aim.squared_distance(pos))
                .min()
                .is_some_and(|least| self.aims.rank_at(pos, least) < self.best)
    }
}

/// Visits all that can be reached, cheapest first, so the first of equally near cells is the cheapest.
async fn by_flooding(view: &mut View<'_>, start: &Start, aims: Aims<'_>, max_cost: f64, meter: &mut Meter) -> Attempt {
    let mut nearer = Nearer { aims, best: aims.rank(start.pos, meter).await };
    let mut wave = Lease::<Wave>::new();
    let steps = Forward(view.grid().movement());
    let mut best = wave.begin_at(view, &steps, start, max_cost, meter);
    loop {
        match wave.spread(view, &steps, &mut nearer, meter).await {
            Ok(Some(node)) => {
                let rank = aims.rank(wave.pages.pos(node), meter).await;
                if rank < nearer.best {
                    (nearer.best, best) = (rank, node);
                }
            }
            Ok(None) => return Attempt::Found(wave.route_to(best, meter).await),
            Err(stop) => return Attempt::Stopped(stop, wave.route_to(best, meter).await),
        }
    }
}
