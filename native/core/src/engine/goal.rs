//! Where a search is to end.

use crate::space::Cell;

#[derive(Clone, Debug)]
pub enum Goal {
    Cell(Cell),
    /// At most this many cells from the target on each axis.
    Within(u64, Cell),
    /// A line of sight to the target, of at most this length.
    InSight(f64, Cell),
    /// The cheapest of these.
    Any(Vec<Cell>),
}
