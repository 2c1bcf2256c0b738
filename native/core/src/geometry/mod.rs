//! Questions that need no search.

mod line;
mod nearest;
mod walk;

pub(crate) use line::Line;
pub use line::{Collision, Point};
pub use nearest::nearest_walkable;
pub(crate) use nearest::{Aim, Nearest, widening_squares};
pub(crate) use walk::{CELLS_PER_UNIT, walk};
pub use walk::{check_move, line_of_sight};
