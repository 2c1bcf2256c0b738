//! What can be wrong with map data.

use crate::format::{ForeignFormat, LineFault, SnapshotFault, Value};
use crate::grid::Cell;
use crate::limits::{MAX_CELLS, MAX_COSTS, MAX_SIDE};

/// Why a grid could not be made or edited.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MapError {
    #[error("the map has no cells")]
    Empty,
    #[error("a map of {width} by {height} is past the limit of {MAX_SIDE} a side and {MAX_CELLS} cells")]
    TooLarge { width: u64, height: u64 },
    #[error("with its first cell at {0}, the map does not fit in 32-bit coordinates")]
    OutOfRange(Cell),
    #[error("the map has more than {MAX_COSTS} distinct costs")]
    TooManyCosts,
    #[error("the map needs {expected} bytes, one a cell, and has {actual}")]
    WrongLength { expected: u64, actual: u64 },
    #[error("the value {value} at {cell} is not in the legend")]
    UnknownValue { value: Value, cell: Cell },
    /// Lines are counted from 1, blank ones included.
    #[error("line {line} {fault}")]
    BadLine { line: u64, fault: LineFault },
    #[error(transparent)]
    BadSnapshot(#[from] SnapshotFault),
    #[error("this is {0}: run `lib_path convert` on it, and load the result")]
    NeedsConversion(ForeignFormat),
    /// Holds the change's place in its list, from 0.
    #[error("change {} is off the map", .0 + 1)]
    OffMap(usize),
}
