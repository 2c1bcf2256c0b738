//! The connected pieces within one tile.

use super::disjoint::{find, join};
use crate::space::bits::{Bits, SIDE, run_starts, runs, within};

const MOST_RUNS: usize = SIDE * SIDE / 2;

/// Numbers a tile's pieces. Those that touch its edge come first: only they can join other tiles'.
#[derive(Clone, Debug, Default)]
pub(super) struct Labels {
    pub count: u16,
    pub on_edge: u16,
    /// The number of each row's first run of open cells, then each run's label. Empty when there
    /// is one piece at most.
    table: Box<[u16]>,
}

impl Labels {
    pub fn new(bits: &Bits, joins_corners: bool) -> Self {
        let rows = bits.rows();
        let mut parents = [0_u32; MOST_RUNS];
        let mut first_runs = [0_u16; SIDE];
        let mut edge_runs = Vec::with_capacity(3 * SIDE);
        let mut total = 0;
        for (z, &row) in rows.iter().enumerate() {
            first_runs[z] = total as u16;
            let above = if z == 0 { 0 } else { rows[z - 1] };
            for run in runs(row) {
                parents[total] = total as u32;
                let reach = if joins_corners { run | run << 1 | run >> 1 } else { run };
                for touching in runs(reach & above) {
                    let other = usize::from(first_runs[z - 1]) + run_at(above, touching.trailing_zeros() as usize);
                    join(&mut parents, total as u32, other as u32);
                }
                if z == 0 || z == SIDE - 1 || run & (1 | 1 << (SIDE - 1)) != 0 {
                    edge_runs.push(total as u32);
                }
                total += 1;
            }
        }

        let mut labels = vec![u16::MAX; total];
        let mut count = 0;
        let mut label_run = |run: u32| {
            let root = find(&mut parents, run) as usize;
            if labels[root] == u16::MAX {
                labels[root] = count;
                count += 1;
            }
            labels[run as usize] = labels[root];
            count
        };
        let on_edge = edge_runs.into_iter().fold(0, |_, run| label_run(run));
        let count = (0..total as u32).fold(0, |_, run| label_run(run));
        let table = if count > 1 { [&first_runs[..], &labels].concat().into() } else { Box::default() };
        Self { count, on_edge, table }
    }

    /// The label of an open cell.
    #[inline]
    pub fn at(&self, bits: &Bits, x: i32, z: i32) -> u16 {
        if self.table.is_empty() {
            return 0;
        }
        self.table[SIDE + usize::from(self.table[within(z)]) + run_at(bits.row(z), within(x))]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.table)
    }
}

/// Which of the row's runs holds the open cell `x`.
#[inline]
fn run_at(row: u64, x: usize) -> usize {
    (run_starts(row) << (SIDE - 1 - x)).count_ones() as usize - 1
}
