//! Grids, searches and map formats for `lib_path`. Nothing here knows of Erlang.
//!
//! Anything that can take long is an `async fn` with a [`meter::Meter`]; see [`meter`].

mod error;
pub mod format;
pub mod grid;
pub mod limits;
pub mod memory;
pub mod meter;
pub mod shard;

pub use error::MapError;
