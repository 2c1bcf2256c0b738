//! Paths, and what can be reached.

mod blocks;
pub mod drop_in;
pub mod exact;
mod frontier;
mod indexed;
mod jump;
mod method;
pub(crate) mod pages;
mod partial;
mod pocket;
mod query;
mod reach;
mod start;
pub(crate) mod straight;
mod target;
pub(crate) mod wave;

pub use query::{Answer, Goal, Query, Why};
pub use reach::{Reach, random_reachable, reachable};

use crate::limits::with_tolerance;
use crate::map::Map;
use crate::meter::{Meter, Stop};
use crate::path::{Path, Route};
use crate::scratch::Scratch;
use crate::view::View;
use method::{Attempt, Problem};
use partial::Aims;
use start::Start;
use target::Target;

/// Work beyond the budget or the timeout that may go on finding a blocked or unreachable goal, so
/// that a small one does not hide the true reason.
const SURVEY_ALLOWANCE: u64 = 4096;

/// Answers a query.
///
/// ```
/// use lib_path_core::format::{Options, read_cells};
/// use lib_path_core::grid::Cell;
/// use lib_path_core::meter::{Meter, complete};
/// use lib_path_core::search::{Goal, Query, path};
///
/// let mut meter = Meter::default();
/// let grid = complete(read_cells(3, 2, &[0, 1, 0, 0, 0, 0], &Options::default(), &mut meter)).unwrap();
/// let query = Query::new(Cell::new(0, 0), Goal::Cell(Cell::new(2, 0)));
/// let answer = complete(path(&grid.into(), &query, &mut meter)).unwrap();
/// assert_eq!(answer.path.into_cells(), [Cell::new(0, 0), Cell::new(1, 1), Cell::new(2, 0)]);
/// ```
pub async fn path(map: &Map, query: &Query, meter: &mut Meter) -> Result<Answer, Why> {
    if let Some(timeout) = query.timeout {
        meter.set_timeout(timeout);
        meter.set_grace(SURVEY_ALLOWANCE);
    }
    let (mut view, is_late) = match View::new(&map.grid, &query.walker, Some(query.from), meter).await {
        Err(Stop::Timeout) => (View::plain(&map.grid), true),
        view => (view?, false),
    };
    let start = Start::new(&mut view, query.from);
    if !(start.is_open || query.from_blocked) {
        return Err(Why::BlockedStart);
    }
    let (mut route, mut partial) = match (is_late, query.partial) {
        (false, _) => best_route(map, query, &mut view, &start, meter).await?,
        (true, true) => (Route::at(start.pos), Some(Why::Timeout)),
        (true, false) => return Err(Why::Timeout),
    };
    meter.lift_limits();
    if let Some(steps) = query.max_steps.filter(|&steps| steps < route.steps() as u64) {
        route = Box::pin(route.first_steps(steps as usize, &view, meter)).await?;
        partial = partial.or(Some(Why::MaxSteps));
    }
    Ok(Answer { path: Path::new(route, query.from, query.format, &mut view, meter).await?, partial })
}

/// The route to the goal; or if the query allows, one toward it and the reason that it stops short.
#[inline]
async fn best_route(
    map: &Map,
    query: &Query,
    view: &mut View<'_>,
    start: &Start,
    meter: &mut Meter,
) -> Result<(Route, Option<Why>), Why> {
    let (budget, max_cost) = (query.budget.unwrap_or(u64::MAX), query.max_cost.map_or(f64::INFINITY, with_tolerance));
    // A list of goals is read whole, as the cells to avoid are: its length bounds that work.
    let allowance = if matches!(query.goal, Goal::Any(_)) { u64::MAX } else { SURVEY_ALLOWANCE };
    meter.set_budget(budget.saturating_add(allowance));
    let surveyed = Target::survey(&map.grid, &query.goal, query.walker.size, view, start, meter).await;
    meter.set_budget(budget);
    meter.set_grace(0);
    let attempt = match &surveyed {
        Ok(target) => {
            method::find(view, &Problem { map, start, target, max_cost, wants_closest: query.partial }, meter).await
        }
        Err(Why::Budget) => Attempt::Stopped(Stop::Budget, Route::at(start.pos)),
        Err(Why::Timeout) => Attempt::Stopped(Stop::Timeout, Route::at(start.pos)),
        Err(why) => Attempt::Failed(*why),
    };
    match attempt {
        Attempt::Found(route) => Ok((route, None)),
        attempt => Box::pin(fall_short(map, query, view, start, attempt, max_cost, meter)).await,
    }
}

async fn fall_short(
    map: &Map,
    query: &Query,
    view: &mut View<'_>,
    start: &Start,
    mut attempt: Attempt,
    max_cost: f64,
    meter: &mut Meter,
) -> Result<(Route, Option<Why>), Why> {
    let why = match attempt {
        Attempt::Found(route) => return Ok((route, None)),
        Attempt::Failed(why) => why,
        Attempt::Stopped(stop, _) => stop.into(),
    };
    if !query.partial || why == Why::SystemLimit {
        return Err(why);
    }
    let aims = Aims::of(query, map.grid.layout());
    if let Attempt::Failed(_) = attempt {
        attempt = partial::find(map, view, start, aims, why, max_cost, meter).await;
    }
    meter.lift_limits();
    let route = match attempt {
        Attempt::Found(route) => route,
        Attempt::Stopped(Stop::SystemLimit, _) => return Err(Why::SystemLimit),
        Attempt::Stopped(_, route)
            if aims.squared_distance(route.end(), meter).await < aims.squared_distance(start.pos, meter).await =>
        {
            route
        }
        _ => Route::at(start.pos),
    };
    Ok((route, Some(why)))
}

/// Bytes of scratch memory kept for the next searches.
pub fn idle_scratch_bytes() -> usize {
    exact::ExactScratch::pool().idle_bytes()
        + blocks::Blocks::pool().idle_bytes()
        + wave::Wave::pool().idle_bytes()
        + jump::Nodes::pool().idle_bytes()
        + crate::index::hubs::Board::pool().idle_bytes()
        + crate::view::idle_scratch_bytes()
}
