//! `astar_search/5`.

mod drop_in;
mod exact;

pub use drop_in::{DropIn, Ties, drop_in};
pub(crate) use exact::ExactScratch;
pub use exact::{ExactSearch, Host, Progress};
