//! The path of two legs at most, for when nothing is in the way.

use crate::grid::{Diagonal, Direction, Pos};
use crate::meter::{Meter, Stop};
use crate::path::Route;
use crate::view::{Tiles, View};

/// Steps between looks at the meter.
const STRETCH: u32 = 64;

/// A route that no other can beat: as short as the distance, and all on the cheapest terrain.
#[inline]
pub(super) async fn find(view: &mut View<'_>, from: Pos, to: Pos, meter: &mut Meter) -> Result<Option<Route>, Stop> {
    let movement = view.grid().movement();
    let corners = [corner(from, to, movement.diagonal), corner(to, from, movement.diagonal)];
    let is_one_leg = corners[0] == from || corners[0] == to;
    'corners: for &corner in &corners[..if is_one_leg { 1 } else { 2 }] {
        let mut pos = from;
        for leg_end in [corner, to] {
            let (dx, dz) = pos.heading(leg_end);
            while pos != leg_end {
                let steps = pos.steps_to(leg_end).min(STRETCH);
                let clear = clear_steps(view, pos, Direction::of(dx, dz), steps);
                view.settle(meter);
                meter.spend(1 + clear as usize / 8 + clear as usize * view.cost_work()).await?;
                if clear < steps {
                    continue 'corners;
                }
                pos = pos.moved(dx * steps as i32, dz * steps as i32);
            }
        }
        let mut route = Route::at(from);
        route.extend_to(corner);
        route.extend_to(to);
        route.cost = movement.distance(from.gaps(to)) * view.grid().cheapest();
        return Ok(Some(route));
    }
    Ok(None)
}

/// Whether the walker can take every step of a route, on the cheapest terrain.
pub(super) async fn is_clear(view: &mut View<'_>, route: &Route, meter: &mut Meter) -> Result<bool, Stop> {
    for (&from, &to) in route.turns().iter().zip(&route.turns()[1..]) {
        if find(view, from, to, meter).await?.is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Where a shortest way from `from` to `to` turns, if it goes diagonally first, or without
/// diagonals, along Z first.
#[inline]
pub(crate) fn corner(from: Pos, to: Pos, rule: Diagonal) -> Pos {
    if rule == Diagonal::Never {
        return Pos::new(from.x, to.z);
    }
    let ((dx, dz), (gap_x, gap_z)) = (from.heading(to), from.gaps(to));
    let diagonals = gap_x.min(gap_z) as i32;
    from.moved(dx * diagonals, dz * diagonals)
}

/// How many of `steps` steps are legal and enter the cheapest terrain.
#[inline]
fn clear_steps(view: &mut View, mut pos: Pos, direction: Direction, steps: u32) -> u32 {
    let (rule, cheapest) = (view.grid().movement().diagonal, view.grid().cheapest());
    let checks_sides = direction.is_diagonal() && !rule.joins_corners();
    for step in 0..steps {
        let next = pos.step(direction);
        if !view.is_open(next)
            || checks_sides
                && !rule.allows(view.is_open(Pos::new(next.x, pos.z)), view.is_open(Pos::new(pos.x, next.z)))
            || view.cost(next) > cheapest
        {
            return step;
        }
        pos = next;
    }
    steps
}
