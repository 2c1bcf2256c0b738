//! Paths, what can be reached, and fields.

mod aims;
mod costs;
mod field;
mod partial;
mod path;
mod plan;
mod reach;
mod request;
mod search;
mod shortlist;
mod smooth;
mod solver;

pub use costs::costs;
pub use field::{Field, Next};
pub use path::{Format, Path};
pub use plan::Method;
pub use reach::{Reach, random_reachable, reachable};
pub use request::{Answer, Query};
pub use search::{connected, path, search};
pub(crate) use solver::cheapest_route;
