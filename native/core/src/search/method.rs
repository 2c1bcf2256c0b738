//! The one place that picks the search for a query.

use super::pocket::Pockets;
use super::query::Why;
use super::start::Start;
use super::target::Target;
use super::{blocks, indexed, jump, straight};
use crate::grid::{Grid, Pos, Rect};
use crate::index::Index;
use crate::map::Map;
use crate::meter::{Meter, Stop};
use crate::path::Route;
use crate::view::View;

/// A search whose goal is in a region that its start reaches.
pub(crate) struct Problem<'a> {
    pub map: &'a Map,
    pub start: &'a Start,
    pub target: &'a Target<'a>,
    /// With the tolerance for rounding already added.
    pub max_cost: f64,
    /// Whether a search that gives up is to trace the route that got closest.
    pub wants_closest: bool,
}

pub(crate) enum Attempt {
    /// A cheapest route.
    Found(Route),
    /// There is certainly none.
    Failed(Why),
    /// Gave up, with the route that got closest.
    Stopped(Stop, Route),
}

impl Attempt {
    /// For a search that has run out of cells.
    pub fn exhausted(was_limited_by_cost: bool) -> Self {
        Self::Failed(if was_limited_by_cost { Why::TooFar } else { Why::Unreachable })
    }
}

#[inline]
pub(super) async fn find(view: &mut View<'_>, problem: &Problem<'_>, meter: &mut Meter) -> Attempt {
    let Problem { start, target, max_cost, .. } = *problem;
    let (closest, distance) = target.closest(start.pos, view.grid().movement());
    if distance * view.grid().cheapest() > max_cost {
        return Attempt::Failed(Why::TooFar);
    }
    if (start.is_open || closest != start.pos) && target.contains(closest, meter) {
        match straight::find(view, start.pos, closest, meter).await {
            Ok(Some(route)) => return Attempt::Found(route),
            Ok(None) => {}
            Err(stop) => return Attempt::Stopped(stop, Route::at(start.pos)),
        }
    }
    if !view.is_bare() && Pockets::around(target.hull.centre()).enclose(view, target.zones(), start.pos, meter) {
        return Attempt::Failed(Why::Unreachable);
    }
    let bounds = match problem.map.index() {
        Some(Index::Hubs(hubs)) => match indexed::by_hubs(hubs, view, problem, meter).await {
            Ok(Some(attempt)) => return attempt,
            Ok(None) => None,
            Err(stop) => return Attempt::Stopped(stop, Route::at(start.pos)),
        },
        Some(Index::Landmarks(landmarks)) => indexed::bounds(landmarks, problem, distance, meter),
        None => None,
    };
    if problem.map.grid.is_uniform() && !target.is_scattered() && !crosses_scrub(view.grid(), start.pos, closest) {
        jump::find(view, problem, bounds.as_ref(), meter).await
    } else {
        blocks::find(view, problem, bounds.as_ref(), meter).await
    }
}

/// Whether a long way leads through so many small obstacles that jump points are no saving. The two
/// searches are level at about one obstacle in 18 cells, and at 80 steps.
fn crosses_scrub(grid: &Grid, from: Pos, to: Pos) -> bool {
    let middle = Rect::spanning(from, to).centre();
    let is_scrub = |pos: Pos| {
        let rows = &grid.tile_at(pos).bits.rows()[..=16];
        18 * obstacle_count(rows) > 16 * 63
    };
    from.steps_to(to) > 80 && [from, middle, to].into_iter().all(is_scrub)
}

/// Near enough, by the Euler number: each has one more outer than inner corner on its north-west.
fn obstacle_count(rows: &[u64]) -> i32 {
    let corners = |(&upper, &lower): (&u64, &u64)| {
        let (outer, inner) = (upper & upper << 1 & lower << 1 & !lower, !upper & !upper << 1 & !lower << 1 & lower);
        outer.count_ones() as i32 - inner.count_ones() as i32
    };
    rows.iter().zip(&rows[1..]).map(corners).sum()
}
