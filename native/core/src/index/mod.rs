//! An index is of one state of a grid, and serves later ones for as long as no cell gets cheaper.

mod adjacency;
mod choice;
mod hubs;
mod landmarks;
mod map;
mod metric;
mod prepared;
mod separators;

pub use choice::{Index, Router};
pub(crate) use hubs::{HubDistances, Hubs};
pub(crate) use landmarks::Bounds;
pub use map::Map;
pub use prepared::{Prepared, Standing};
pub(crate) use separators::Climbs;
