//! The cheapest path to the reachable cell that is nearest to a goal that can't be reached.

use super::request::Query;
use super::solver::Solver;
use crate::engine::{Attempt, Forward, Goal, Node, Problem, Start, Target, Visitor, Wave, Why};
use crate::geometry::{Aim, Nearest};
use crate::method::Pockets;
use crate::space::{Cell, Layout, Pos, Route, Size};
use crate::view::View;
use crate::work::{Lease, Meter, Stop};

/// Pockets to rule out one by one, before flooding instead.
const MOST_POCKETS: usize = 16;

/// What "nearest the goal" is measured to.
#[derive(Clone, Copy)]
pub(super) struct Aims<'a> {
    layout: &'a Layout,
    cells: &'a [Cell],
    size: Size,
}

impl<'a> Aims<'a> {
    pub fn of(query: &'a Query, layout: &'a Layout) -> Self {
        let (cells, size) = match &query.goal {
            Goal::Cell(cell) => (std::slice::from_ref(cell), Size::ONE),
            Goal::Any(cells) => (&cells[..], Size::ONE),
            Goal::Within(_, target) | Goal::InSight(_, target) => (std::slice::from_ref(target), query.walker.size),
        };
        Self { layout, cells, size }
    }

    fn each(self) -> impl Iterator<Item = Aim> {
        self.cells.iter().map(move |&cell| Aim::new(self.layout, cell, self.size))
    }

    pub async fn squared_distance(self, pos: Pos, meter: &mut Meter) -> u128 {
        let mut least = u128::MAX;
        for (count, aim) in self.each().enumerate() {
            least = least.min(aim.squared_distance(pos));
            meter.pace(usize::from(count % 8 == 0)).await;
        }
        least
    }
}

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
    if why != Why::TooFar {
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
    let from_start = aims.squared_distance(start.pos, meter).await;
    let mut pockets = Pockets::around(aims.each().next().map_or(start.pos, |aim| aim.closest_in(bounds)));
    for _ in 0..MOST_POCKETS {
        let mut nearest = Nearest::within(from_start);
        for aim in aims.each() {
            let accept =
                |view: &View, first, open| start.reachable_among(view, first, open & !pockets.word_from(first));
            nearest.gather(view, bounds, aim, accept, meter).await?;
        }
        let is_nearer = nearest.squared_distance < from_start;
        let Some(target) = Target::any_of(grid, &nearest.cells, meter).await?.filter(|_| is_nearer) else {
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
        meter.charge(self.aims.cells.len().min(MOST_MEASURED) / 8);
        self.aims.cells.len() > MOST_MEASURED || self.aims.each().any(|aim| aim.squared_distance(pos) < self.best)
    }
}

/// Visits all that can be reached, cheapest first, so the first of equally near cells is the cheapest.
async fn by_flooding(view: &mut View<'_>, start: &Start, aims: Aims<'_>, max_cost: f64, meter: &mut Meter) -> Attempt {
    let mut nearer = Nearer { aims, best: aims.squared_distance(start.pos, meter).await };
    let mut wave = Lease::<Wave>::new();
    let steps = Forward(view.grid().movement());
    let mut best = wave.begin_at(view, &steps, start, max_cost, meter);
    loop {
        match wave.spread(view, &steps, &mut nearer, meter).await {
            Ok(Some(node)) => {
                let squared_distance = aims.squared_distance(wave.pages.pos(node), meter).await;
                if squared_distance < nearer.best {
                    (nearer.best, best) = (squared_distance, node);
                }
            }
            Ok(None) => return Attempt::Found(wave.route_to(best, meter).await),
            Err(stop) => return Attempt::Stopped(stop, wave.route_to(best, meter).await),
        }
    }
}
