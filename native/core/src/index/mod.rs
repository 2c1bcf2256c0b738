//! An index is of one state of a grid.

mod adjacency;
mod choice;
mod hubs;
mod landmarks;
mod map;

pub use choice::Index;
pub(crate) use hubs::{HubDistances, Hubs};
pub(crate) use landmarks::{Bounds, Landmarks};
pub use map::Map;
