//! The cheapest ways within one block.

use super::lanes::{Lanes, SIDE, Square};
use crate::grid::{Code, Diagonal, Pos, WALL};
use crate::meter::Meter;
use crate::view::{Tiles, View};

/// A block's cells, as the walker sees them.
#[derive(Clone, Copy)]
pub(super) struct Ground {
    pub codes: [[Code; SIDE]; SIDE],
    /// Where four cells meet, whether diagonal steps may cross there: a byte for each pair of rows.
    pub crossings: u64,
}

impl Ground {
    pub const CLOSED: Self = Self { codes: [[WALL; SIDE]; SIDE], crossings: 0 };

    #[inline(always)]
    pub fn read(view: &mut View, corner: Pos, meter: &mut Meter) -> Self {
        let open = view.eight_square(corner);
        let mut codes = [[WALL; SIDE]; SIDE];
        meter.charge(view.read_costs(corner, &mut codes));
        view.settle(meter);
        for (place, code) in codes.as_flattened_mut().iter_mut().enumerate() {
            *code = if open >> place & 1 != 0 { *code } else { WALL };
        }
        Self { codes, crossings: crossings(open, view.grid().movement().diagonal) }
    }
}

/// If both diagonals of four cells have open ends, all are open, so one bit serves for both.
#[inline(always)]
fn crossings(open: u64, rule: Diagonal) -> u64 {
    let (east, south, south_east) = (open >> 1, open >> SIDE, open >> (SIDE + 1));
    let either = open & south_east & rule.allows_each(east, south) | east & south & rule.allows_each(open, south_east);
    either & 0x7f7f_7f7f_7f7f_7f7f
}

/// A block's costs by row and by column, and the work of finding them.
pub(super) struct Relaxed {
    pub rows: Square,
    pub columns: Square,
    pub passes: usize,
}

/// Lowers the costs in `rows` until no step within the block lowers any.
///
/// A pass takes every step between rows, or between columns. Once one changes nothing, only straight
/// steps of the pass before could be left. But a cell that such a pass lowered late was reached from
/// the very line that it would lower, and the steps along that line are cheaper.
#[inline(always)]
pub(super) fn relax(
    lanes: impl Lanes,
    mut rows: Square,
    ground: &Ground,
    prices: &[f64; 256],
    diagonal: f64,
) -> Relaxed {
    let mut row_prices = [[0.0; SIDE]; SIDE];
    for (price, code) in row_prices.as_flattened_mut().iter_mut().zip(ground.codes.as_flattened()) {
        *price = prices[usize::from(*code)];
    }
    let (column_prices, column_crossings) = (lanes.transposed(&row_prices), transposed_bits(ground.crossings));
    pass(lanes, &mut rows, &row_prices, diagonal, ground.crossings);
    let mut passes = 1;
    loop {
        let mut columns = lanes.transposed(&rows);
        if !pass(lanes, &mut columns, &column_prices, diagonal, column_crossings) {
            return Relaxed { rows, columns, passes: passes + 1 };
        }
        rows = lanes.transposed(&columns);
        passes += 2;
        if !pass(lanes, &mut rows, &row_prices, diagonal, ground.crossings) {
            return Relaxed { rows, columns, passes };
        }
    }
}

/// Sweeps both ways at once, since each sweep waits on its own last line. Says whether any cost fell.
#[inline(always)]
fn pass(lanes: impl Lanes, costs: &mut Square, prices: &Square, diagonal: f64, crossings: u64) -> bool {
    let (before, crossings) = (*costs, crossings.to_le_bytes());
    for step in 0..SIDE - 1 {
        for (from, to) in [(step, step + 1), (SIDE - 1 - step, SIDE - 2 - step)] {
            costs[to] =
                lanes.least(costs[to], lanes.offers(costs[from], prices[to], diagonal, crossings[from.min(to)]));
        }
    }
    let mut improved = 0;
    for line in 0..SIDE {
        improved |= lanes.improved(costs[line], before[line]);
    }
    improved != 0
}

#[inline(always)]
fn transposed_bits(mut bits: u64) -> u64 {
    for (shift, mask) in [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0x0000_0000_f0f0_f0f0)] {
        let difference = (bits ^ bits >> shift) & mask;
        bits ^= difference ^ difference << shift;
    }
    bits
}
