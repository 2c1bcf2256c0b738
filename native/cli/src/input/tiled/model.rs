//! What collision needs of a Tiled map, whichever format it was saved in.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};

use super::tile_data::Chunk;

/// Values are kept as Tiled writes them in XML: `true`, `2.5`, `wall`.
pub type Properties = HashMap<String, String>;
pub type Point = (f64, f64);

pub struct Map {
    pub orientation: String,
    pub width: u64,
    pub height: u64,
    pub is_infinite: bool,
    /// In pixels.
    pub tile_size: Point,
    pub tilesets: Tilesets,
    /// Bottom first, without the groups and the image layers.
    pub layers: Vec<Layer>,
}

pub struct Layer {
    pub place: Place,
    pub content: Content,
}

/// Where a layer is among the groups.
#[derive(Clone, Default)]
pub struct Place {
    /// Those of its groups, then its own.
    pub names: Vec<String>,
    /// In pixels, its groups' included.
    pub offset: Point,
}

impl Place {
    pub fn child(&self, name: &str, (x, y): Point) -> Self {
        let names = self.names.iter().cloned().chain([name.to_owned()]).collect();
        Self { names, offset: (self.offset.0 + x, self.offset.1 + y) }
    }

    pub fn path(&self) -> String {
        self.names.join("/")
    }
}

pub enum Content {
    Tiles(Vec<Chunk>),
    Objects(Vec<Object>),
}

#[derive(Clone, Default)]
pub struct Object {
    pub position: Point,
    pub size: Point,
    /// Degrees clockwise, about the position.
    pub rotation: f64,
    pub shape: Shape,
    pub tile: Option<Tile>,
    pub properties: Properties,
}

#[derive(Clone, Default)]
pub enum Shape {
    #[default]
    Rectangle,
    Ellipse,
    Capsule,
    Polygon(Vec<Point>),
    /// A point, a polyline or a text.
    NoArea,
}

#[derive(Clone)]
pub struct Tile {
    pub tileset: Rc<LazyTileset>,
    pub id: u32,
}

impl Tile {
    pub fn property(&self, name: &str) -> Result<Option<&str>> {
        let properties = self.tileset.get()?.tile_properties.get(&self.id);
        Ok(properties.and_then(|properties| properties.get(name)).map(String::as_str))
    }
}

/// Each with the global id of its first tile.
pub struct Tilesets(pub Vec<(u32, Rc<LazyTileset>)>);

impl Tilesets {
    pub fn tile(&self, global_id: u32) -> Result<Tile> {
        let global_id = without_flips(global_id);
        let owner = self.0.iter().filter(|(first, _)| *first <= global_id).max_by_key(|(first, _)| *first);
        let (first, tileset) = owner.with_context(|| format!("tile {global_id} is in no tileset"))?;
        Ok(Tile { tileset: Rc::clone(tileset), id: global_id - first })
    }
}

/// A global id's top four bits say how the tile is flipped and turned.
pub fn without_flips(global_id: u32) -> u32 {
    global_id & 0x0fff_ffff
}

pub struct Tileset {
    pub tile_size: Point,
    /// Tiled's name for the point of a tile object that its position gives, such as `bottomleft`.
    pub alignment: String,
    pub tile_properties: HashMap<u32, Properties>,
}

pub type ReadTileset = fn(&Path) -> Result<Tileset>;

/// Its file is read only when a tile's property or an object's alignment is needed.
pub struct LazyTileset {
    file: Option<(PathBuf, ReadTileset)>,
    tileset: OnceCell<Tileset>,
}

impl LazyTileset {
    pub fn embedded(tileset: Tileset) -> Rc<Self> {
        Rc::new(Self { file: None, tileset: tileset.into() })
    }

    pub fn external(path: PathBuf, read: ReadTileset) -> Rc<Self> {
        Rc::new(Self { file: Some((path, read)), tileset: OnceCell::new() })
    }

    pub fn get(&self) -> Result<&Tileset> {
        if let Some(tileset) = self.tileset.get() {
            return Ok(tileset);
        }
        let (path, read) = self.file.as_ref().context("the tileset has no file")?;
        let tileset = read(path).with_context(|| format!("tileset {}", path.display()))?;
        Ok(self.tileset.get_or_init(|| tileset))
    }
}
