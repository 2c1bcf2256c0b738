//! What a Tiled file says, whichever format it was saved in. The files that it refers to are only named here.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Result, ensure};

use super::affine::Point;
use super::tile_data::Chunk;

/// A layer's path repeats its groups' names, and a member's its property's, so each needs a bound.
pub const MAX_PATH_BYTES: usize = 1024;

pub struct Map {
    pub orientation: String,
    pub width: u64,
    pub height: u64,
    pub is_infinite: bool,
    /// In pixels.
    pub tile_size: Point,
    pub tilesets: Tilesets,
    /// Bottom first, each group before what it holds.
    pub layers: Vec<Layer>,
}

pub struct Layer {
    pub place: Place,
    pub class: String,
    pub properties: Properties,
    pub content: Content,
}

pub enum Content {
    Tiles(Vec<Chunk>),
    Objects(Vec<Object>),
    Image,
    Group,
}

impl Layer {
    pub fn chunks(&self) -> &[Chunk] {
        if let Content::Tiles(chunks) = &self.content { chunks } else { &[] }
    }

    pub fn objects(&self) -> &[Object] {
        if let Content::Objects(objects) = &self.content { objects } else { &[] }
    }

    pub fn label(&self) -> String {
        format!("layer {:?}", self.place.path)
    }
}

/// Where a layer is, among the groups and on the map.
#[derive(Clone, Default)]
pub struct Place {
    /// Its groups' names and then its own, with `/` between them.
    pub path: String,
    /// Where each of those names ends.
    ends: Vec<usize>,
    /// In pixels, its groups' included.
    pub offset: Point,
    /// In cells: the layer's `x` and `y`.
    pub shift: (i32, i32),
}

impl Place {
    pub fn child(&self, name: &str, (x, y): Point, shift: Point) -> Result<Self> {
        let path = if self.ends.is_empty() { name.to_owned() } else { format!("{}/{name}", self.path) };
        ensure!(path.len() <= MAX_PATH_BYTES, "a layer's name, with its groups', is past {MAX_PATH_BYTES} bytes");
        let ends = [&self.ends[..], &[path.len()]].concat();
        let (offset, shift) = ((self.offset.0 + x, self.offset.1 + y), (shift.0 as i32, shift.1 as i32));
        Ok(Self { path, ends, offset, shift })
    }

    /// The path and the name of each of its groups, and then its own.
    pub fn lineage(&self) -> impl Iterator<Item = (&str, &str)> {
        let starts = [0].into_iter().chain(self.ends.iter().map(|end| end + 1));
        starts.zip(&self.ends).map(|(start, &end)| (&self.path[..end], &self.path[start..end]))
    }
}

/// What is `None` or empty comes from the template, if there is one.
pub struct Object {
    pub id: u32,
    pub name: String,
    pub class: String,
    pub template: Option<PathBuf>,
    /// Of its tile, or 0.
    pub global_id: u32,
    pub position: Point,
    pub width: Option<f64>,
    pub height: Option<f64>,
    /// Degrees clockwise, about the position.
    pub rotation: Option<f64>,
    pub shape: Option<Shape>,
    pub properties: Properties,
}

impl Object {
    pub fn label(&self) -> String {
        format!("the object at pixel {},{}", self.position.0, self.position.1)
    }
}

pub enum Shape {
    Rectangle,
    Ellipse,
    Capsule,
    Polygon(Vec<Point>),
    Polyline(Vec<Point>),
    Point,
    Text,
}

pub struct Template {
    pub object: Object,
    pub tilesets: Tilesets,
}

/// By the global id of each one's first tile.
pub type Tilesets = BTreeMap<u32, TilesetSource>;

pub enum TilesetSource {
    Embedded(Rc<Tileset>),
    File(PathBuf),
}

pub struct Tileset {
    pub tile_size: Point,
    /// In pixels of a tile's picture.
    pub offset: Point,
    /// Tiled's name for the point of a tile object that its position gives, such as `bottomleft`.
    pub alignment: String,
    /// How large a tile is drawn on a tile layer: `grid`, or else as its picture.
    pub render_size: String,
    /// How a picture is fitted to another size: `preserve-aspect-fit`, or else stretched.
    pub fill_mode: String,
    /// The size of a cell, if the tiles' shapes are drawn on an isometric grid.
    pub isometric_grid: Option<Point>,
    pub properties: Properties,
    /// Its terrains' and its terrain sets'.
    pub terrain_properties: Vec<Properties>,
    /// Only those that have something of their own.
    pub tiles: HashMap<u32, Tile>,
}

#[derive(Default)]
pub struct Tile {
    pub class: String,
    /// Of its own picture, in a collection of images.
    pub size: Option<Point>,
    /// From the collision editor.
    pub shapes: Vec<Object>,
    pub properties: Properties,
}

impl Tile {
    /// Leaves out the collision editor's points and texts, which only mark places on the tile.
    pub fn new(class: String, size: Option<Point>, mut shapes: Vec<Object>, properties: Properties) -> Self {
        shapes.retain(|object| !matches!(object.shape, Some(Shape::Point | Shape::Text)));
        Self { class, size, shapes, properties }
    }
}

pub type Properties = BTreeMap<String, Property>;

/// Values are kept as Tiled writes them in XML: `true`, `2.5`, `wall`.
pub enum Property {
    Text(String),
    /// An enum's value, saved as its number.
    Index(String),
    /// A class or a list. Each member is a property too, under its [`member_name`].
    Compound,
}

impl Property {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Index(text) => Some(text),
            Self::Compound => None,
        }
    }

    /// Whether it has a value that could make an obstacle or a cost.
    pub fn is_set(&self) -> bool {
        self.text().is_some_and(|value| !matches!(value, "" | "false"))
    }
}

pub fn member_name(property: &str, member: &str) -> Result<String> {
    ensure!(property.len() + member.len() < MAX_PATH_BYTES, "a property's name is past {MAX_PATH_BYTES} bytes");
    Ok(format!("{property}.{member}"))
}
