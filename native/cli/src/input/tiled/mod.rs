//! Tiled maps. [`tmx`] and [`json`] each read into the one [`model`], and [`collision`] makes a grid of that.

mod collision;
mod json;
mod layers;
mod model;
mod screen;
mod shapes;
mod tile_data;
mod tmx;

use std::path::Path;

use anyhow::Result;
use encoding_rs::UTF_8;

use super::args::MapArgs;
use super::file::{folder_of, is_json, read_text};
use super::loaded::Loaded;
pub use json::NotAMap;
use model::Tileset;

pub fn read(path: &Path, bytes: &[u8], args: &MapArgs) -> Result<Loaded> {
    let text = UTF_8.decode(bytes).0;
    let map = if is_json(&text) {
        json::map(&text, folder_of(path), read_tileset)?
    } else {
        tmx::map(&text, path, read_tileset)?
    };
    collision::grid(&map, args)
}

fn read_tileset(path: &Path) -> Result<Tileset> {
    let text = read_text(path)?;
    if is_json(&text) { json::tileset(&text) } else { tmx::tileset(&text, path) }
}
