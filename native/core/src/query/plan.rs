//! The one place that picks the methods for a problem.

use crate::engine::Problem;
use crate::grid::Grid;
use crate::index::{Index, Standing};
use crate::space::{Pos, Rect};
use crate::view::View;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Two legs reach the goal on the cheapest terrain.
    Straight,
    /// A small flood from the goal proves that the walker is shut out.
    Pockets,
    HubLabels,
    JumpPoints,
    Blocks,
    AStar,
}

/// All that a plan goes by.
#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "they are the columns of a table")]
pub(super) struct Facts {
    /// Whether the grid's regions tell the whole truth for this walker.
    pub is_bare: bool,
    pub is_uniform: bool,
    pub is_scattered: bool,
    pub has_hubs: bool,
}

impl Facts {
    #[inline]
    pub fn of(view: &View, problem: &Problem, index: Option<&Standing>) -> Self {
        Self {
            is_bare: view.is_bare(),
            is_uniform: view.is_uniform(),
            is_scattered: problem.target.is_scattered(),
            has_hubs: index.is_some_and(|standing| {
                matches!(standing.prepared.index, Index::Hubs(_)) && standing.prepared.size == view.key.size
            }),
        }
    }

    #[inline]
    fn allow(self, method: Method) -> bool {
        match method {
            Method::Pockets => !self.is_bare,
            Method::HubLabels => self.has_hubs,
            Method::JumpPoints => self.is_uniform,
            Method::Straight | Method::Blocks | Method::AStar => true,
        }
    }
}

/// The methods to try, in order, until one answers. `crosses_scrub` is asked only if it comes to matter.
/// A `forced` method takes the place of all but the last.
#[inline]
pub(super) fn plan(
    facts: Facts,
    crosses_scrub: impl Fn() -> bool,
    forced: Option<Method>,
) -> impl Iterator<Item = Method> {
    use Method::{AStar, Blocks, HubLabels, JumpPoints, Pockets, Straight};
    let pays = move |method| method != JumpPoints || !(facts.is_scattered || crosses_scrub());
    // Hub labels know only the routes that pass a corner.
    let serves = |method, forced| method == forced || method == AStar || (method, forced) == (Straight, HubLabels);
    [Straight, Pockets, HubLabels, JumpPoints, Blocks, AStar].into_iter().filter(move |&method| {
        facts.allow(method) && forced.map_or_else(|| pays(method), |forced| serves(method, forced))
    })
}

/// Whether a long way leads through so many small obstacles that jump points are no saving. The two
/// searches are level at about one obstacle in 18 cells, and at 80 steps.
pub(super) fn crosses_scrub(grid: &Grid, from: Pos, to: Pos) -> bool {
    let middle = Rect::spanning(from, to).centre();
    let is_scrub = |pos: Pos| {
        // A tile that is partly off the map would seem emptier than it is.
        let inside = Pos::new(pos.x.min(grid.layout().width - 64).max(0), pos.z.min(grid.layout().height - 17).max(0));
        let rows = &grid.tile_at(inside).bits.rows()[..=16];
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

#[cfg(test)]
mod tests {
    use super::Method::{AStar, Blocks, HubLabels, JumpPoints, Pockets, Straight};
    use super::*;

    const USUAL: Facts = Facts { is_bare: true, is_uniform: true, is_scattered: false, has_hubs: false };

    #[test]
    fn each_kind_of_problem_has_its_plan() {
        let table: [(Facts, bool, Option<Method>, &[Method]); 10] = [
            (USUAL, false, None, &[Straight, JumpPoints, Blocks, AStar]),
            (USUAL, true, None, &[Straight, Blocks, AStar]),
            (Facts { is_bare: false, ..USUAL }, false, None, &[Straight, Pockets, JumpPoints, Blocks, AStar]),
            (Facts { is_uniform: false, ..USUAL }, false, None, &[Straight, Blocks, AStar]),
            (Facts { is_scattered: true, ..USUAL }, false, None, &[Straight, Blocks, AStar]),
            (Facts { has_hubs: true, ..USUAL }, false, None, &[Straight, HubLabels, JumpPoints, Blocks, AStar]),
            (USUAL, true, Some(JumpPoints), &[JumpPoints, AStar]),
            (Facts { is_uniform: false, ..USUAL }, false, Some(JumpPoints), &[AStar]),
            (Facts { has_hubs: true, ..USUAL }, false, Some(HubLabels), &[Straight, HubLabels, AStar]),
            (USUAL, false, Some(AStar), &[AStar]),
        ];
        for (row, (facts, is_scrub, forced, methods)) in table.into_iter().enumerate() {
            assert_eq!(plan(facts, || is_scrub, forced).collect::<Vec<_>>(), methods, "row {row}");
        }
    }
}
