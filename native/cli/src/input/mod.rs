//! Loads a map of any format.

mod args;
mod file;
mod image;
mod legend;
mod load;
mod loaded;
mod masks;
mod tiled;

pub use args::{MapArgs, PlacingArgs};
pub use load::objects;
pub use loaded::{Loaded, NotAMap};
pub use tiled::Listed;
