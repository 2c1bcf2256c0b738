//! Looks along a row or column for the next jump point, a machine word at a time.

use crate::grid::bits::{ROWS, within};
use crate::grid::{Diagonal, Pos};
use crate::view::Tiles;

/// Tiles that one scan crosses at most, so that a short search on a huge open map stays short.
const MOST_WORDS: i32 = 4;

pub(super) struct Scan {
    /// The steps that can be taken.
    pub steps: i32,
    /// Whether the search must go on from where they end.
    pub ends_at_jump_point: bool,
}

/// A straight path has reason to turn only where a wall beside it ends. A walker that may cut
/// corners turns one cell before that opening; any other turns level with it.
#[inline]
pub(super) fn scan<const AXIS: usize, const FORWARD: bool>(tiles: &mut impl Tiles, from: Pos, rule: Diagonal) -> Scan {
    let turns_early = rule.allows(true, false);
    let (along, across) = if AXIS == ROWS { (from.x, from.z) } else { (from.z, from.x) };
    let apart = if AXIS == ROWS { 1 } else { tiles.layout().stride };
    let (line, bit) = (within(across), within(along));
    let onward = |word: u64| if FORWARD { word << 1 } else { word >> 1 };
    let carried = |word: u64| if FORWARD { word >> 63 } else { word << 63 };

    let mut index = tiles.layout().tile_index(from);
    let mut ahead = onward(if FORWARD { u64::MAX << bit } else { u64::MAX >> (63 - bit) });
    // An early turn at `from` itself is the caller's business.
    let mut pretend_open = u64::from(turns_early) << bit;
    let mut behind = (0, 0);
    let mut steps_to_word = if FORWARD { -(bit as i32) } else { bit as i32 - 63 };
    for _ in 0..MOST_WORDS {
        let lines = &tiles.bits(index).lines[AXIS];
        let (one_side, open, other_side) =
            (lines[line] | pretend_open, lines[line + 1], lines[line + 2] | pretend_open);
        let openings = one_side & !(onward(one_side) | behind.0) | other_side & !(onward(other_side) | behind.1);
        let barriers = (openings | !open) & ahead;
        if barriers != 0 {
            let offset = if FORWARD { barriers.trailing_zeros() } else { barriers.leading_zeros() };
            let first = if FORWARD { 1 << offset } else { 1 << 63 >> offset };
            let is_open = open & first != 0;
            let is_turn = if rule.joins_corners() { openings & first != 0 } else { is_open };
            let steps = steps_to_word + offset as i32 - i32::from(turns_early || !is_open);
            return Scan { steps, ends_at_jump_point: is_turn };
        }
        behind = (carried(one_side), carried(other_side));
        (ahead, pretend_open) = (u64::MAX, 0);
        steps_to_word += 64;
        index = if FORWARD { index + apart } else { index - apart };
    }
    Scan { steps: steps_to_word - 1, ends_at_jump_point: true }
}
