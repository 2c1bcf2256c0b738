//! Decides how `astar_search/5` is answered on a loaded map.

use super::exact::ExactSearch;
use super::query::{Goal, Query};
use super::start::Start;
use crate::grid::{Cell, Grid, Movement};
use crate::view::View;

pub enum Plan {
    NoPath,
    /// The start is the goal, and is open.
    AtGoal,
    /// The grid is one that the original could have.
    Exact(ExactSearch),
    /// It is not, so any cheapest path will do.
    Cheapest(Box<Query>),
}

#[inline]
pub fn plan(grid: &Grid, from: Cell, to: Cell) -> Plan {
    let layout = grid.layout();
    let goal = layout.approach(to);
    let Some(region) = grid.region(goal) else { return Plan::NoPath };
    if from == to {
        return Plan::AtGoal;
    }
    let start = Start::new(&mut View::plain(grid), from);
    if !start.reaches(region) {
        return Plan::NoPath;
    }
    let is_all_floor = grid.cheapest() >= 1.0 && grid.dearest() <= 1.0;
    if is_all_floor && grid.movement() == Movement::default() {
        Plan::Exact(ExactSearch::new(grid, start.pos, (goal.x.into(), goal.z.into())))
    } else {
        Plan::Cheapest(Box::new(Query { from_blocked: true, ..Query::new(from, Goal::Cell(to)) }))
    }
}
