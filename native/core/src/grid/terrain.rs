//! What a cell can be, and the byte that stands for it in one grid.

use super::error::GridError;
use crate::space::Cost;
use crate::space::limits::MAX_COSTS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Terrain {
    /// Can be walked at this cost.
    Ground(Cost),
    /// Stops walking and sight.
    Wall,
    /// Stops walking only.
    Pit,
}

impl Terrain {
    pub const FLOOR: Self = Self::Ground(Cost::FLOOR);

    /// `None` if the cost is out of range.
    pub fn ground(cost: f64) -> Option<Self> {
        Cost::new(cost).map(Self::Ground)
    }
}

/// A terrain's number in a [`Palette`].
pub type Code = u8;

pub const FLOOR: Code = 0;
pub const WALL: Code = 1;
pub const PIT: Code = 2;
const FIRST_COST: usize = 3;

/// The terrains of one grid, and how many cells have each.
#[derive(Clone, Debug)]
pub struct Palette {
    costs: Vec<f64>,
    counts: Vec<u32>,
}

impl Default for Palette {
    fn default() -> Self {
        Self { costs: vec![1.0, f64::INFINITY, f64::INFINITY], counts: vec![0; FIRST_COST] }
    }
}

impl Palette {
    pub fn terrain(&self, code: Code) -> Terrain {
        Terrain::ground(self.costs[usize::from(code)]).unwrap_or(if code == PIT { Terrain::Pit } else { Terrain::Wall })
    }

    /// The cost of each code: infinite for walls and pits.
    #[inline]
    pub fn costs(&self) -> &[f64] {
        &self.costs
    }

    /// Each walkable cost that some cell has, with the number of those cells.
    pub fn costs_in_use(&self) -> impl Iterator<Item = (f64, u32)> {
        let entries = self.costs.iter().copied().zip(self.counts.iter().copied());
        entries.filter(|&(cost, cells)| cells > 0 && cost.is_finite())
    }

    pub fn pit_count(&self) -> u32 {
        self.counts[usize::from(PIT)]
    }

    /// The terrain's code, which is a new one if need be.
    pub(super) fn intern(&mut self, terrain: Terrain) -> Result<Code, GridError> {
        let cost = match terrain {
            Terrain::Wall => return Ok(WALL),
            Terrain::Pit => return Ok(PIT),
            Terrain::Ground(cost) => cost.get(),
        };
        if let Some(code) = self.costs.iter().position(|known| known.to_bits() == cost.to_bits()) {
            return Ok(code as Code);
        }
        let code = Code::try_from(self.costs.len()).map_err(|_| GridError::TooManyCosts)?;
        self.costs.push(cost);
        self.counts.push(0);
        Ok(code)
    }

    /// Like [`Self::intern`], but once the codes run out, takes over one that no cell has.
    pub(super) fn intern_or_reuse(&mut self, terrain: Terrain) -> Result<Code, GridError> {
        self.intern(terrain).or_else(|full| {
            let unused = (FIRST_COST..self.counts.len()).find(|&code| self.counts[code] == 0);
            let (Some(code), Terrain::Ground(cost)) = (unused, terrain) else { return Err(full) };
            self.costs[code] = cost.get();
            Ok(code as Code)
        })
    }

    pub(super) fn count(&mut self, codes: &[Code]) {
        if codes.iter().fold(0, |all, code| all | code) <= WALL {
            let walls: u32 = codes.iter().map(|&code| u32::from(code)).sum();
            self.counts[usize::from(WALL)] += walls;
            self.counts[usize::from(FLOOR)] += codes.len() as u32 - walls;
        } else {
            for &code in codes {
                self.counts[usize::from(code)] += 1;
            }
        }
    }

    /// Gives every one of `cells` the code, and keeps the counts right.
    pub(super) fn paint(&mut self, cells: &mut [Code], code: Code) {
        self.counts[usize::from(code)] += cells.len() as u32;
        for cell in cells {
            self.counts[usize::from(std::mem::replace(cell, code))] -= 1;
        }
    }

    pub(super) fn check_limit(&self) -> Result<(), GridError> {
        let in_use = self.counts[FIRST_COST..].iter().filter(|&&cells| cells > 0).count();
        if in_use > MAX_COSTS { Err(GridError::TooManyCosts) } else { Ok(()) }
    }

    pub(super) fn bytes(&self) -> usize {
        self.costs.capacity() * size_of::<f64>() + self.counts.capacity() * size_of::<u32>()
    }
}
