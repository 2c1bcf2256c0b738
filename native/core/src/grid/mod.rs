//! A state of a map never changes: an edit makes another, which shares the untouched tiles.

mod builder;
mod disjoint;
mod draft;
mod edit;
mod error;
mod labels;
mod regions;
mod state;
mod terrain;
mod tile;

pub use builder::GridBuilder;
pub use edit::Change;
pub use error::GridError;
pub use regions::Region;
pub use state::Grid;
pub use terrain::{Code, FLOOR, PIT, Palette, Terrain, WALL};
pub use tile::Tile;
