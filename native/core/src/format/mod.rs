//! Grids from the forms that maps are kept in.

mod cells;
mod legend;

pub use cells::read_cells;
pub use legend::{Legend, Value};

use crate::MapError;
use crate::grid::{Cell, Diagonal, GridBuilder, Movement};

/// What the caller says about a map. What is `None` is the source's own, or else the default.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub origin: Option<Cell>,
    pub legend: Legend,
    pub diagonal: Option<Diagonal>,
    pub diagonal_cost: Option<f64>,
}

impl Options {
    /// A builder for a source that has no settings of its own.
    pub fn builder(&self, width: u64, height: u64) -> Result<GridBuilder, MapError> {
        GridBuilder::new(width, height, self.origin.unwrap_or_default(), self.movement(Movement::default()))
    }

    fn movement(&self, own: Movement) -> Movement {
        Movement {
            diagonal: self.diagonal.unwrap_or(own.diagonal),
            diagonal_cost: self.diagonal_cost.unwrap_or(own.diagonal_cost),
        }
    }
}
