//! What a prepared grid's index can do for a query.

use super::straight;
use crate::engine::{Attempt, Problem, Why};
use crate::grid::Grid;
use crate::index::{Bounds, Hubs, Index, Prepared, Standing};
use crate::space::{Pos, Rect, Route};
use crate::view::{Tiles, View};
use crate::work::{Meter, Stop};

/// Goal cells whose labels one query compares.
const MOST_GOALS: usize = 64;
/// Cells of a goal's area that are looked at one by one.
const LARGEST_AREA: usize = 1024;
/// Landmarks that see less of a detour than this cost more in cache misses than they save.
const LEAST_GAIN: f64 = 1.01;

/// The answer from hub labels, unless they don't apply or their route is closed to this walker.
#[inline]
pub(crate) async fn by_hubs(
    standing: &Standing,
    view: &mut View<'_>,
    problem: &Problem<'_>,
    meter: &mut Meter,
) -> Result<Option<Attempt>, Stop> {
    let Problem { start, target, max_cost, .. } = *problem;
    let (Index::Hubs(hubs), grid) = (&standing.prepared.index, &*standing.prepared.surface) else { return Ok(None) };
    if !start.is_open {
        return Ok(None);
    }
    let is_exact = standing.is_exact() && standing.is_for(&view.key) && view.is_as_its_key();
    let route = if target.hull.min == target.hull.max {
        // The plan has tried the straight way, but as the walker sees it.
        match if is_exact && view.is_uniform() {
            None
        } else {
            straight_on(grid, start.pos, target.hull.min, meter).await?
        } {
            Some(_) => None,
            None => hubs.route(start.pos, &[target.hull.min], meter).await?,
        }
    } else {
        Box::pin(route_to_area(hubs, grid, view, problem, meter)).await?
    };
    let Some(route) = route else { return Ok(None) };
    if route.cost > max_cost {
        return Ok(Some(Attempt::Failed(Why::TooFar)));
    }
    // A route that can be walked all on the cheapest terrain costs what the index says, if that is the index's.
    let is_open =
        is_exact || view.cheapest() <= grid.cheapest() && Box::pin(straight::is_clear(view, &route, meter)).await?;
    Ok(is_open.then_some(Attempt::Found(route)))
}

async fn straight_on(grid: &Grid, from: Pos, goal: Pos, meter: &mut Meter) -> Result<Option<Route>, Stop> {
    straight::between(&mut View::plain(grid), from, goal, meter).await
}

/// The shortest route on the index's grid to a goal on which the walker can stand.
async fn route_to_area(
    hubs: &Hubs,
    grid: &Grid,
    view: &mut View<'_>,
    problem: &Problem<'_>,
    meter: &mut Meter,
) -> Result<Option<Route>, Stop> {
    let (from, target) = (problem.start.pos, problem.target);
    let Some(cells) = cells_of(target.zones()) else { return Ok(None) };
    let mut goals = Vec::new();
    for pos in cells {
        if view.is_open(pos) && target.contains(pos, meter) {
            goals.push(pos);
        }
        if goals.len() > MOST_GOALS {
            return Ok(None);
        }
        meter.spend(0).await?;
    }
    let mut best = hubs.route(from, &goals, meter).await?;
    for goal in goals {
        let least = grid.movement().distance(from.gaps(goal)) * grid.cheapest();
        if best.as_ref().is_none_or(|best| least < best.cost) {
            best = straight_on(grid, from, goal, meter).await?.or(best);
        }
    }
    Ok(best)
}

/// The bounds that landmarks give, if they say more than the distance to the goal does.
pub(crate) fn bounds<'a>(prepared: &'a Prepared, problem: &Problem<'a>, meter: &mut Meter) -> Option<Bounds<'a>> {
    let Problem { start, target, closest: (_, distance), .. } = *problem;
    let (Index::Landmarks(landmarks), grid) = (&prepared.index, &*prepared.surface) else { return None };
    if !start.is_open {
        return None;
    }
    let goals = cells_of(target.zones())?.inspect(|_| meter.charge(1));
    let bounds = landmarks.toward(grid, goals.filter(|&pos| grid.is_open(pos)));
    (bounds.at(start.pos) > LEAST_GAIN * distance * grid.cheapest()).then_some(bounds)
}

/// The cells of the zones, if they are few.
fn cells_of(zones: &[Rect]) -> Option<impl Iterator<Item = Pos>> {
    let area = |zone: &Rect| (zone.max.x - zone.min.x + 1) as usize * (zone.max.z - zone.min.z + 1) as usize;
    (zones.iter().map(area).sum::<usize>() <= LARGEST_AREA).then(|| zones.iter().copied().flat_map(Rect::cells))
}
