//! Where a shortest path may have to bend, as told by a cell's eight neighbours.

use crate::index::metric::Metric;
use crate::space::{Diagonal, Direction, Pos};
use crate::work::Meter;

/// What shortest paths can do at a cell with certain open neighbours.
#[derive(Clone, Copy, Default)]
pub(super) struct Bends {
    /// Whether some path bends here and has no equally short way round the cell.
    pub is_corner: bool,
    /// For a path from each neighbour, the neighbours to which it has no shorter way than through the cell.
    onward: [u8; 8],
}

impl Bends {
    /// For each mask of open neighbours. One definition serves every diagonal rule.
    pub async fn table(rule: Diagonal, metric: Metric, meter: &mut Meter) -> Vec<Self> {
        let mut table = Vec::with_capacity(256);
        for open in 0..=u8::MAX {
            table.push(Self::new(rule, metric, open));
            meter.pace(16).await;
        }
        table
    }

    fn new(rule: Diagonal, metric: Metric, open: u8) -> Self {
        let (legal, round) = (rule.legal_steps(open), ways_round(rule, metric, open));
        let step = |way: Direction| u64::from(if way.is_diagonal() { metric.diagonal } else { metric.straight });
        let mut bends = Self::default();
        for from in Direction::among(legal) {
            for to in Direction::among(legal & !from.bit()) {
                let (through, round) = (step(from) + step(to), round[from.index()][to.index()]);
                bends.onward[from.index()] |= if through <= round { to.bit() } else { 0 };
                bends.is_corner |= through < round && to != from.reversed();
            }
        }
        bends
    }

    /// Whether a shortest path that can equally well come in from either neighbour can go on.
    pub fn leads_on(self, from: [Direction; 2]) -> bool {
        self.onward[from[0].index()] & self.onward[from[1].index()] != 0
    }

    /// Whether this is a corner at which a path made of these steps can go on.
    pub fn leads_back(self, steps: [Direction; 2]) -> bool {
        self.is_corner && self.leads_on(steps.map(Direction::reversed))
    }
}

/// The shortest ways between an open cell's neighbours that stay among those neighbours.
fn ways_round(rule: Diagonal, metric: Metric, open: u8) -> [[u64; 8]; 8] {
    let centre = Pos::default();
    let is_open = |x, z| (x, z) == (0, 0) || open & Direction::of(x, z).bit() != 0;
    let mut lengths = [[u64::from(u32::MAX); 8]; 8];
    for from in Direction::among(open) {
        for to in Direction::among(open) {
            let (a, b) = (centre.step(from), centre.step(to));
            let is_diagonal = a.x != b.x && a.z != b.z;
            if a.steps_to(b) == 1 && (!is_diagonal || rule.allows(is_open(a.x, b.z), is_open(b.x, a.z))) {
                lengths[from.index()][to.index()] = metric.across(a.gaps(b));
            }
        }
    }
    for (via, from, to) in (0..512).map(|turn| (turn / 64, turn / 8 % 8, turn % 8)) {
        lengths[from][to] = lengths[from][to].min(lengths[from][via] + lengths[via][to]);
    }
    lengths
}
