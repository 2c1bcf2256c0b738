//! Grids from the forms that maps are kept in.

mod cells;
mod fault;
mod foreign;
mod legend;
mod snapshot;
mod text;

pub use cells::read_cells;
pub use fault::{LineFault, SnapshotFault};
pub use foreign::ForeignFormat;
pub use legend::{Legend, Value};
pub use snapshot::{read_snapshot, write_snapshot};
pub use text::{read_rows, read_text};

use crate::MapError;
use crate::grid::{Cell, Diagonal, Grid, GridBuilder, Movement};
use crate::meter::Meter;

/// Reads a mask, a Moving AI map or a snapshot, whichever the bytes are.
pub async fn read_file(bytes: &[u8], options: &Options, meter: &mut Meter) -> Result<Grid, MapError> {
    if snapshot::is_snapshot(bytes) {
        read_snapshot(bytes, options, meter).await
    } else {
        read_text(bytes, options, meter).await
    }
}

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
