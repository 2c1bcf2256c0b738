//! Lengths as small whole numbers that still tell the shorter of two paths.

use crate::space::{Diagonal, Movement};

/// Every length in the index is below this, so that two can be added in 32 bits.
pub(super) const TOO_LONG: u32 = 1 << 31;

/// The lengths of a straight step and of a move along both axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Metric {
    pub straight: u32,
    pub diagonal: u32,
}

impl Metric {
    /// Closes in on the diagonal cost by mediants, from between 1 and 2. It stops at an equal
    /// fraction, or at one that only paths of 2^16 diagonals or more could tell from the cost, and
    /// those are too long. So a cost of exactly 1 or 2 is nudged inward, which only breaks ties.
    pub fn new(movement: Movement) -> Self {
        let (mut below, mut above) = (Self { straight: 1, diagonal: 1 }, Self { straight: 1, diagonal: 2 });
        if movement.diagonal == Diagonal::Never {
            return above;
        }
        loop {
            let middle = Self { straight: below.straight + above.straight, diagonal: below.diagonal + above.diagonal };
            let excess = f64::from(middle.diagonal) / f64::from(middle.straight) - movement.diagonal_cost;
            if excess.abs() < 4e-10 || middle.straight >= 1 << 16 {
                return middle;
            }
            *(if excess < 0.0 { &mut below } else { &mut above }) = middle;
        }
    }

    /// The shortest way across these gaps, with nothing in the way.
    #[inline]
    pub fn across(self, (dx, dz): (u32, u32)) -> u64 {
        u64::from(dx.abs_diff(dz)) * u64::from(self.straight) + u64::from(dx.min(dz)) * u64::from(self.diagonal)
    }
}
