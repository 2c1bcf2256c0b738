//! A cell is open if the walker can stand there.

mod fitted;
mod grow;
mod layer;
mod occupancy;
mod overlay;
mod penalties;
mod recode;
mod set_up;
mod surface_key;
mod surfaces;
mod terrain_table;
mod tiles;
mod walker;
mod walker_view;

pub use occupancy::Occupancy;
pub(crate) use overlay::Overlay;
pub(crate) use penalties::Penalties;
pub use surface_key::SurfaceKey;
pub use surfaces::{SurfaceCache, Surfaces};
pub use terrain_table::{TerrainName, TerrainTable};
pub(crate) use tiles::{Tiles, words_of};
pub use walker::{Avoid, Walker};
pub(crate) use walker_view::View;
