//! A cell is open if the walker can stand there.

mod grow;
mod overlay;
mod tiles;
mod walker;
mod walker_view;

pub(crate) use overlay::Overlay;
pub(crate) use tiles::{Tiles, words_of};
pub use walker::Walker;
pub(crate) use walker_view::View;
