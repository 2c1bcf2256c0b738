//! An index is of one state of a grid, and serves later ones for as long as no cell gets cheaper.

mod adjacency;
mod choice;
mod hubs;
mod landmarks;
mod map;
mod prepared;

pub use choice::Index;
pub(crate) use hubs::{HubDistances, Hubs};
pub(crate) use landmarks::Bounds;
pub use map::Map;
pub use prepared::{Prepared, Standing};
