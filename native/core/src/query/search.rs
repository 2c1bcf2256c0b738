//! A path query from end to end.

use super::partial::{self, Aims};
use super::path::Path;
use super::request::{Answer, Query};
use super::solver::Solver;
use crate::engine::{Attempt, Goal, Problem, Start, Target, Why};
use crate::index::Map;
use crate::space::Route;
use crate::space::limits::with_tolerance;
use crate::view::View;
use crate::work::{Meter, Stop, complete};

/// Work beyond the budget or the timeout that may go on finding a blocked or unreachable goal, so
/// that a small one does not hide the true reason.
const SURVEY_ALLOWANCE: u64 = 4096;

/// Answers a query, on the calling thread and to its end.
///
/// ```
/// use lib_path_core::engine::Goal;
/// use lib_path_core::format::{Options, read_cells};
/// use lib_path_core::query::{Query, search};
/// use lib_path_core::space::Cell;
/// use lib_path_core::work::{Meter, complete};
///
/// let grid = complete(read_cells(3, 2, &[0, 1, 0, 0, 0, 0], &Options::default(), &mut Meter::default())).unwrap();
/// let answer = search(&grid.into(), &Query::new(Cell::new(0, 0), Goal::Cell(Cell::new(2, 0)))).unwrap();
/// assert_eq!(answer.path.into_cells(), [Cell::new(0, 0), Cell::new(1, 1), Cell::new(2, 0)]);
/// ```
#[inline]
pub fn search(map: &Map, query: &Query) -> Result<Answer, Why> {
    complete(path(map, query, &mut Meter::default()))
}

/// [`search`] as a job that can pause.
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
    let mut solver = Solver { map, forced: query.forced, method: None };
    let (mut route, mut partial) = match (is_late, query.partial) {
        (false, _) => best_route(&mut solver, query, &mut view, &start, meter).await?,
        (true, true) => (Route::at(start.pos), Some(Why::Timeout)),
        (true, false) => return Err(Why::Timeout),
    };
    meter.lift_limits();
    if let Some(steps) = query.max_steps.filter(|&steps| steps < route.steps() as u64) {
        route = Box::pin(first_steps(&route, steps as usize, &view, meter)).await?;
        partial = partial.or(Some(Why::MaxSteps));
    }
    Ok(Answer {
        path: Path::new(route, query.from, query.format, &mut view, meter).await?,
        partial,
        method: solver.method,
    })
}

/// The route to the goal; or if the query allows, one toward it and the reason that it stops short.
#[inline]
async fn best_route(
    solver: &mut Solver<'_>,
    query: &Query,
    view: &mut View<'_>,
    start: &Start,
    meter: &mut Meter,
) -> Result<(Route, Option<Why>), Why> {
    let (budget, max_cost) = (query.budget.unwrap_or(u64::MAX), query.max_cost.map_or(f64::INFINITY, with_tolerance));
    let grid = &*solver.map.grid;
    // A list of goals is read whole, as the cells to avoid are: its length bounds that work.
    let allowance = if matches!(query.goal, Goal::Any(_)) { u64::MAX } else { SURVEY_ALLOWANCE };
    meter.set_budget(budget.saturating_add(allowance));
    let surveyed = Target::survey(grid, &query.goal, query.walker.size, view, start, meter).await;
    meter.set_budget(budget);
    meter.set_grace(0);
    let attempt = match &surveyed {
        Ok(target) => solver.solve(view, &Problem::new(grid, start, target, max_cost, query.partial), meter).await,
        Err(Why::Budget) => Attempt::Stopped(Stop::Budget, Route::at(start.pos)),
        Err(Why::Timeout) => Attempt::Stopped(Stop::Timeout, Route::at(start.pos)),
        Err(why) => Attempt::Failed(*why),
    };
    match attempt {
        Attempt::Found(route) => Ok((route, None)),
        attempt => Box::pin(fall_short(solver, query, view, start, attempt, max_cost, meter)).await,
    }
}

async fn fall_short(
    solver: &mut Solver<'_>,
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
    let aims = Aims::of(query, solver.map.grid.layout());
    if let Attempt::Failed(_) = attempt {
        attempt = partial::find(solver, view, start, aims, why, max_cost, meter).await;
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

/// The first `steps` steps, with their cost.
async fn first_steps(route: &Route, steps: usize, view: &View<'_>, meter: &mut Meter) -> Result<Route, Stop> {
    let mut start = Route::at(route.turns()[0]);
    for (direction, pos) in route.walk().take(steps) {
        start.extend_to(pos);
        start.cost += view.grid().movement().step_length(direction) * view.cost(pos);
        meter.spend(1 + view.cost_work()).await?;
    }
    Ok(start)
}
