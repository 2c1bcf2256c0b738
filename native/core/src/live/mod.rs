//! Searches take no lock, and editors take turns.

mod idle;
mod shared;
mod turn;
mod version;

pub use idle::idle_scratch_bytes;
pub use shared::{SharedGrid, Usage};
pub use turn::Turns;
pub use version::Current;
