//! Tiled maps. [`tmx`] and [`json`] each read into the one [`model`], and [`collision`] makes a grid of that.

mod collision;
mod json;
mod layers;
mod model;
mod screen;
mod shapes;
mod tile_data;
mod tileset;
mod tmx;

use std::path::Path;

use anyhow::Result;
use encoding_rs::UTF_8;

use super::{Loaded, MapArgs, read_bytes};
pub use json::NotAMap;

pub fn read(path: &Path, bytes: &[u8], args: &MapArgs) -> Result<Loaded> {
    let text = UTF_8.decode(bytes).0;
    let map = if is_json(&text) { json::map(&text, folder_of(path))? } else { tmx::map(&text, path)? };
    collision::grid(&map, args)
}

/// Reads a tileset or a template that a map refers to.
fn read_text(path: &Path) -> Result<String> {
    Ok(UTF_8.decode(&read_bytes(path)?).0.into_owned())
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
