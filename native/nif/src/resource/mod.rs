//! Each resource is a thin wrapper.

mod bytes;
mod handles;
pub mod registry;

pub use bytes::Bytes;
pub use handles::{CrowdHandle, FieldHandle, GridHandle, WorldHandle};
