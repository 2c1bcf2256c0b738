//! What a method is given.

use super::start::Start;
use super::target::Target;
use crate::grid::Grid;
use crate::space::Pos;

/// A search whose goal is in a region that its start reaches.
pub(crate) struct Problem<'a> {
    /// The map itself, not a large walker's view of it.
    pub grid: &'a Grid,
    pub start: &'a Start,
    pub target: &'a Target<'a>,
    /// The goal position that is closest with nothing in the way, and its distance.
    pub closest: (Pos, f64),
    /// With the tolerance for rounding already added.
    pub max_cost: f64,
    /// Whether a search that gives up is to trace the route that got closest.
    pub wants_closest: bool,
}

impl<'a> Problem<'a> {
    #[inline]
    pub fn new(grid: &'a Grid, start: &'a Start, target: &'a Target<'a>, max_cost: f64, wants_closest: bool) -> Self {
        let measured = |lead| (lead, grid.movement().distance(start.pos.gaps(lead)));
        let closest = target.lead.map_or_else(|| target.closest(start.pos, grid.movement()), measured);
        Self { grid, start, target, closest, max_cost, wants_closest }
    }
}
