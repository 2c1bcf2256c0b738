//! Grids, searches and map formats for `lib_path`. Nothing here knows of Erlang.
//!
//! Anything that can take long is an `async fn` with a [`meter::Meter`]; see [`meter`].

#[cfg(target_arch = "x86_64")]
mod cpu;
pub mod draw;
mod error;
pub mod field;
pub mod format;
pub mod geometry;
pub mod grid;
pub mod index;
pub mod limits;
pub mod map;
pub mod memory;
pub mod meter;
pub mod path;
mod scratch;
pub mod search;
pub mod shard;
pub mod shared;
mod turn;
pub mod view;

pub use error::MapError;
