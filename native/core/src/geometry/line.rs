//! The cells that a straight line touches.

use crate::grid::Grid;
use crate::space::{Cell, Diagonal, Layout, Point, Pos};

/// Lines are traced in whole 2⁻²⁸ths of a cell, so that a line and its reverse touch the same cells.
pub(super) const FRACTION_BITS: u32 = 28;
pub(super) const ONE: i64 = 1 << FRACTION_BITS;

/// Rounds down, so that a point never leaves its cell.
#[inline]
pub(super) fn fixed(coordinate: f64) -> i64 {
    let scaled = coordinate * ONE as f64;
    let truncated = scaled as i64;
    truncated - i64::from(truncated as f64 > scaled)
}

/// When a line may pass exactly through a corner.
#[inline]
pub(super) fn corner_rule(grid: &Grid) -> Diagonal {
    match grid.movement().diagonal {
        Diagonal::Never => Diagonal::NoCornerCutting,
        rule => rule,
    }
}

/// Where a line was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Collision {
    /// `None` if the line starts in the cell that stops it.
    pub last_free: Option<Cell>,
    pub hit: Cell,
}

/// The line's course along one axis.
#[derive(Clone, Copy)]
struct Axis {
    /// Counted from the grid's first cell.
    at: i64,
    step: i64,
    crossings_left: i64,
    span: i64,
    /// From the start to the first boundary.
    lead: i64,
}

impl Axis {
    #[inline]
    fn new(from: f64, to: f64, origin: i64) -> Self {
        let (from, to) = (fixed(from), fixed(to));
        let fraction = from & (ONE - 1);
        Self {
            at: (from >> FRACTION_BITS) - origin,
            step: if to > from { 1 } else { -1 },
            crossings_left: ((to >> FRACTION_BITS) - (from >> FRACTION_BITS)).abs(),
            span: (to - from).abs(),
            lead: if to > from { ONE - fraction } else { fraction },
        }
    }
}

/// A line, part of the way through being followed.
pub(crate) struct Line {
    x: Axis,
    z: Axis,
    /// Negative if the next boundary is along X, positive if along Z, zero at a corner.
    balance: i64,
    layout: Layout,
    corner_rule: Diagonal,
}

impl Line {
    #[inline]
    pub fn new(grid: &Grid, from: Point, to: Point) -> Self {
        let layout = *grid.layout();
        let (x, z) = (Axis::new(from.x, to.x, layout.origin.x), Axis::new(from.z, to.z, layout.origin.z));
        // Later crossings change the exact balance by whole cells, so of its fraction one bit will do.
        let exact = i128::from(x.lead) * i128::from(z.span) - i128::from(z.lead) * i128::from(x.span);
        let balance = 2 * (exact >> FRACTION_BITS) as i64 + i64::from(exact as i64 & (ONE - 1) != 0);
        Self { x, z, balance, layout, corner_rule: corner_rule(grid) }
    }

    /// The cell boundaries still to cross.
    #[inline]
    pub fn crossings_left(&self) -> usize {
        (self.x.crossings_left + self.z.crossings_left) as usize
    }

    /// Enters up to `limit` more cells, each of which must be on the map and pass `is_clear`. With
    /// `SPARE_END`, the line's last cell need not.
    #[inline]
    #[expect(clippy::needless_bitwise_bool, reason = "a branch on the next axis would often be mispredicted")]
    pub fn follow<const SPARE_END: bool>(
        &mut self,
        limit: usize,
        mut is_clear: impl FnMut(Pos) -> bool,
    ) -> Result<(), Collision> {
        let Layout { width, height, origin, .. } = self.layout;
        let mut passes = |x: i64, z: i64| {
            (x as u64) < width as u64 && (z as u64) < height as u64 && is_clear(Pos::new(x as i32, z as i32))
        };
        let (mut x, mut z, mut balance) = (self.x, self.z, self.balance);
        for _ in 0..limit {
            let (x_left, z_left) = (x.crossings_left > 0, z.crossings_left > 0);
            if !(x_left | z_left) {
                break;
            }
            let along_x = i64::from(x_left & (!z_left | (balance <= 0)));
            let along_z = i64::from(z_left & (!x_left | (balance >= 0)));
            let (last_x, last_z) = (x.at, z.at);
            x.at += along_x * x.step;
            z.at += along_z * z.step;
            x.crossings_left -= along_x;
            z.crossings_left -= along_z;
            balance += 2 * (along_x * z.span - along_z * x.span);

            let cell = |x, z| Cell { x: origin.x + x, z: origin.z + z };
            let collision = |x, z| Collision { last_free: Some(cell(last_x, last_z)), hit: cell(x, z) };
            if along_x & along_z != 0 && !self.corner_rule.joins_corners() {
                let sides = (passes(x.at, last_z), passes(last_x, z.at));
                if !self.corner_rule.allows(sides.0, sides.1) {
                    return Err(if sides.0 { collision(last_x, z.at) } else { collision(x.at, last_z) });
                }
            }
            if !(passes(x.at, z.at) || SPARE_END && x.crossings_left + z.crossings_left == 0) {
                return Err(collision(x.at, z.at));
            }
        }
        (self.x, self.z, self.balance) = (x, z, balance);
        Ok(())
    }
}
