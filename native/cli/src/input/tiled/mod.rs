//! Tiled maps. [`tmx`] and [`json`] each read into the one [`model`], and a [`project`] joins a map to its other files.
//! [`collision`] makes a grid of that and [`listing`] a list of objects, by [`figures`] and their [`raster`],
//! which [`traced`] joins.
//! What may be an obstacle and is left out, by [`clues`] or by count, is told in [`omissions`].

mod affine;
mod canvas;
mod clues;
mod collision;
mod extent;
mod figures;
mod json;
mod layers;
mod listing;
mod model;
mod omissions;
mod project;
mod raster;
mod tile_data;
mod tmx;
mod traced;
mod xml;

pub use collision::grid;
pub use layers::find as find_layers;
pub use listing::{Listed, list};
pub use project::Project;
