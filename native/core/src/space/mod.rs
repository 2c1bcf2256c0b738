//! Nothing here depends on what a map holds.

pub mod bits;
mod cell;
mod layout;
pub mod limits;
mod measures;
mod movement;
mod route;

pub use cell::{Cell, Direction, Pos, Rect};
pub use layout::Layout;
pub use measures::{Cost, Size};
pub use movement::{Diagonal, Movement};
pub(crate) use route::{Route, corner};
