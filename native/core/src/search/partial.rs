//! The cheapest path to the reachable cell that is nearest to a goal that can't be reached.

use super::method::{self, Attempt, Problem};
use super::pages::Node;
use super::pocket::Pockets;
use super::query::{Goal, Query, Why};
use super::start::Start;
use super::target::Target;
use super::wave::{Guide, Wave};
use crate::geometry::{Aim, Nearest};
use crate::grid::{Cell, Layout, Pos};
use crate::map::Map;
use crate::meter::{Meter, Stop};
use crate::path::Route;
use crate::scratch::Lease;
use crate::view::View;

/// Pockets to rule out one by one, before flooding instead.
const MOST_POCKETS: usize = 16;

/// What "nearest the goal" is measured to.
#[derive(Clone, Copy)]
pub(super) struct Aims<'a> {
    layout: &'a Layout,
    cells: &'a [Cell],
    size: u64,
}

impl<'a> Aims<'a> {
    pub fn of(query: &'a Query, layout: &'a Layout) -> Self {
        let (cells, size) = match &query.goal {
            Goal::Cell(cell) => (std::slice::from_ref(cell), 1),
            Goal::Any(cells) => (&cells[..], 1),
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
    map: &Map,
    view: &mut View<'_>,
    start: &Start,
    aims: Aims<'_>,
    why: Why,
    max_cost: f64,
    meter: &mut Meter,
) -> Attempt {
    if why != Why::TooFar {
        match by_candidates(map, view, start, aims, max_cost, meter).await {
            Ok(Attempt::Failed(_)) => {}
            Ok(attempt) => return attempt,
            Err(stop) => return Attempt::Stopped(stop, Route::at(start.pos)),
        }
    }
    by_flooding(view, start, aims, max_cost, meter).await
}

/// Searches for the nearest cells that regions and pockets don't rule out. They are usually reachable.
async fn by_candidates(
    map: &Map,
    view: &mut View<'_>,
    start: &Start,
    aims: Aims<'_>,
    max_cost: f64,
    meter: &mut Meter,
) -> Result<Attempt, Stop> {
    let bounds = aims.layout.bounds();
    let from_start = aims.squared_distance(start.pos, meter).await;
    let mut pockets = Pockets::around(aims.each().next().map_or(start.pos, |aim| aim.closest_in(bounds)));
    for _ in 0..MOST_POCKETS {
        let mut nearest = Nearest::within(from_start);
        for aim in aims.each() {
            let accept =
                |view: &View, first, open| start.reachable_among(view.grid(), first, open & !pockets.word_from(first));
            nearest.gather(view, bounds, aim, accept, meter).await?;
        }
        let is_nearer = nearest.squared_distance < from_start;
        let Some(target) = Target::any_of(&map.grid, &nearest.cells, meter).await?.filter(|_| is_nearer) else {
            return Ok(Attempt::Found(Route::at(start.pos)));
        };
        if view.is_bare() || !pockets.enclose(view, target.zones(), start.pos, meter) {
            return Ok(method::find(
                view,
                &Problem { map, start, target: &target, max_cost, wants_closest: true },
                meter,
            )
            .await);
        }
    }
    Ok(Attempt::Failed(Why::Unreachable))
}

/// Stops the wave at each cell that may be nearer than the best so far.
struct Scout<'a> {
    aims: Aims<'a>,
    best: u128,
}

impl Guide for Scout<'_> {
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
    let mut scout = Scout { aims, best: aims.squared_distance(start.pos, meter).await };
    let mut wave = Lease::<Wave>::new();
    let mut best = wave.begin_at::<Scout>(view, start, max_cost, meter);
    loop {
        match wave.spread(view, &mut scout, meter).await {
            Ok(Some(node)) => {
                let squared_distance = aims.squared_distance(wave.pages.pos(node), meter).await;
                if squared_distance < scout.best {
                    (scout.best, best) = (squared_distance, node);
                }
            }
            Ok(None) => return Attempt::Found(wave.route_to(best, meter).await),
            Err(stop) => return Attempt::Stopped(stop, wave.route_to(best, meter).await),
        }
    }
}
