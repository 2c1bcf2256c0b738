//! Tilesets, which are read only when a tile's property or an object's alignment is needed.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result};

use super::model::{Point, Properties};
use super::{is_json, json, read_text, tmx};

pub struct Tileset {
    pub tile_size: Point,
    /// Tiled's name for the point of a tile object that its position gives, such as `bottomleft`.
    pub alignment: String,
    pub tile_properties: HashMap<u32, Properties>,
}

pub struct LazyTileset {
    path: PathBuf,
    tileset: OnceCell<Tileset>,
}

impl LazyTileset {
    pub fn embedded(tileset: Tileset) -> Rc<Self> {
        Rc::new(Self { path: PathBuf::new(), tileset: tileset.into() })
    }

    pub fn external(path: PathBuf) -> Rc<Self> {
        Rc::new(Self { path, tileset: OnceCell::new() })
    }

    pub fn get(&self) -> Result<&Tileset> {
        if let Some(tileset) = self.tileset.get() {
            return Ok(tileset);
        }
        let tileset = read_text(&self.path)
            .and_then(|text| if is_json(&text) { json::tileset(&text) } else { tmx::tileset(&text, &self.path) })
            .with_context(|| format!("tileset {}", self.path.display()))?;
        Ok(self.tileset.get_or_init(|| tileset))
    }
}
