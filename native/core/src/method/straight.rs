//! The path of two legs at most, for when nothing is in the way.

use crate::engine::Problem;
use crate::grid::Grid;
use crate::space::bits::{COLUMNS, ROWS, within};
use crate::space::{Pos, Route, corner};
use crate::view::{Tiles, View};
use crate::work::{Meter, Stop};

/// The way to the closest goal position, if that is clear.
#[inline]
pub(crate) async fn find(view: &mut View<'_>, problem: &Problem<'_>, meter: &mut Meter) -> Result<Option<Route>, Stop> {
    let Problem { start, target, closest: (closest, _), .. } = *problem;
    if (start.is_open || closest != start.pos) && target.contains(closest, meter) {
        between(view, start.pos, closest, meter).await
    } else {
        Ok(None)
    }
}

/// A route that no other can beat: as short as the distance, and all on the cheapest terrain.
#[inline]
pub(super) async fn between(view: &mut View<'_>, from: Pos, to: Pos, meter: &mut Meter) -> Result<Option<Route>, Stop> {
    let movement = view.grid().movement();
    let corners = [corner(from, to, movement.diagonal), corner(to, from, movement.diagonal)];
    let is_one_leg = corners[0] == from || corners[0] == to;
    'corners: for &corner in &corners[..if is_one_leg { 1 } else { 2 }] {
        if from.steps_to(to) > 16 && !view.is_lazy() && is_plainly_blocked(view.grid(), [from, corner, to]) {
            continue;
        }
        let mut pos = from;
        for leg_end in [corner, to] {
            let (dx, dz) = pos.heading(leg_end);
            while pos != leg_end {
                let first = pos.moved(dx, dz);
                let steps = pos.steps_to(leg_end).min(first.room_in_tile((dx, dz)) as u32) as i32;
                let is_clear = is_stretch_clear(view, first, (dx, dz), steps);
                view.settle(meter);
                meter.spend(1 + steps as usize / 16 + steps as usize * view.cost_work()).await?;
                if !is_clear {
                    continue 'corners;
                }
                pos = pos.moved(dx * steps, dz * steps);
            }
        }
        let mut route = Route::at(from);
        route.extend_to(corner);
        route.extend_to(to);
        route.cost = movement.distance(from.gaps(to)) * view.cheapest();
        return Ok(Some(route));
    }
    Ok(None)
}

/// Whether the walker can take every step of a route, on the cheapest terrain.
pub(crate) async fn is_clear(view: &mut View<'_>, route: &Route, meter: &mut Meter) -> Result<bool, Stop> {
    for (&from, &to) in route.turns().iter().zip(&route.turns()[1..]) {
        if between(view, from, to, meter).await?.is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Looks at a few cells of two legs, with no branch to mispredict. That rules out most long ones.
#[inline]
fn is_plainly_blocked(grid: &Grid, [from, corner, to]: [Pos; 3]) -> bool {
    let mut is_open = true;
    for (start, end) in [(from, corner), (corner, to)] {
        let ((dx, dz), steps) = (start.heading(end), start.steps_to(end) as i32);
        for quarter in 1..=4 {
            let taken = (steps * quarter + 3) / 4;
            is_open &= (taken == 0) | grid.is_open(start.moved(dx * taken, dz * taken));
        }
    }
    !is_open
}

/// Whether `steps` steps, into `first` and on within its tile, are legal and enter the cheapest terrain.
#[inline]
fn is_stretch_clear(view: &mut View, first: Pos, (dx, dz): (i32, i32), steps: i32) -> bool {
    let (rule, cheapest, last) =
        (view.grid().movement().diagonal, view.cheapest(), first.moved(dx * (steps - 1), dz * (steps - 1)));
    let lines = &view.bits_at(first).lines;
    let mut cells = (0..steps).map(|step| first.moved(dx * step, dz * step));
    let is_open = if dx == 0 || dz == 0 {
        let (axis, line, lowest) =
            if dz == 0 { (ROWS, first.z, first.x.min(last.x)) } else { (COLUMNS, first.x, first.z.min(last.z)) };
        (lines[axis][within(line) + 1] >> within(lowest)).trailing_ones() >= steps as u32
    } else {
        let line = |axis: usize, at: i32, back: i32| lines[axis][(within(at) + 1).wrapping_add_signed(-back as isize)];
        cells.clone().all(|Pos { x, z }| {
            let sides = rule.allows_each(line(ROWS, z, dz) >> within(x), line(COLUMNS, x, dx) >> within(z));
            line(ROWS, z, 0) >> within(x) & sides & 1 != 0
        })
    };
    is_open && (view.is_uniform() || cells.all(|pos| view.cost(pos) <= cheapest))
}
