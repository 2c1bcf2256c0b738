//! Tiled's XML files, through the `tiled` crate.

use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::vec;

use anyhow::{Context, Result, anyhow, ensure};
use tiled::{DefaultResourceCache, LayerType, Loader, ObjectShape, PropertyValue, ResourceReader, TilesetLocation};

use super::model::{
    Content, Layer, LazyTileset, Map, Object, Place, Point, Properties, ReadTileset, Shape, Tile, Tileset, Tilesets,
};
use super::screen::{EXTERNAL, Screened, screen};
use super::tile_data::Chunk;
use crate::input::file::{folder_of, is_json, read_text};

pub fn map(text: &str, path: &Path, read: ReadTileset) -> Result<Map> {
    let Screened { xml, chunks, first_ids } = screen(text)?;
    let map = loader(xml).load_tmx_map(path).map_err(|error| anyhow!("{error}"))?;
    let tilesets =
        Tilesets(first_ids.into_iter().zip(map.tilesets().iter().map(|tileset| lazy(tileset, read))).collect());
    let mut walk = Walk {
        read,
        tilesets: &tilesets,
        template_tilesets: Vec::new(),
        chunks: chunks.into_iter(),
        layers: Vec::new(),
    };
    for layer in map.layers() {
        walk.add(layer, &Place::default());
    }
    Ok(Map {
        orientation: map.orientation.to_string(),
        width: map.width.into(),
        height: map.height.into(),
        is_infinite: map.infinite(),
        tile_size: (map.tile_width.into(), map.tile_height.into()),
        layers: walk.layers,
        tilesets,
    })
}

pub fn tileset(text: &str, path: &Path) -> Result<Tileset> {
    let tileset = loader(screen(text)?.xml).load_tsx_tileset(path).map_err(|error| anyhow!("{error}"))?;
    Ok(convert_tileset(&tileset))
}

/// The crate reads a template only as part of a map, so this makes one up.
pub fn template(path: &Path, read: ReadTileset) -> Result<Object> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = quick_xml::escape::escape(&name);
    let text = format!(
        r#"<map orientation="orthogonal" width="1" height="1" tilewidth="1" tileheight="1">
           <objectgroup><object template="{name}"/></objectgroup></map>"#
    );
    let object = match map(&text, path, read)?.layers.pop() {
        Some(Layer { content: Content::Objects(mut objects), .. }) => objects.pop(),
        _ => None,
    };
    object.context("it has no object")
}

fn loader(xml: Vec<u8>) -> Loader<DefaultResourceCache, Files> {
    Loader::with_reader(Files { first: Some(xml) })
}

/// Gives the crate a file that is already screened, and then the templates that it names.
struct Files {
    first: Option<Vec<u8>>,
}

impl ResourceReader for Files {
    type Resource = Cursor<Vec<u8>>;
    type Error = io::Error;

    fn read_from(&mut self, path: &Path) -> io::Result<Self::Resource> {
        let template = || {
            let text = read_text(path)?;
            ensure!(!is_json(&text), "a .tmx map can use only .tx templates: save the map as JSON, or detach them");
            Ok(screen(&text)?.xml)
        };
        self.first
            .take()
            .map_or_else(template, Ok)
            .map(Cursor::new)
            .map_err(|error| io::Error::other(format!("{error:#}")))
    }
}

struct Walk<'a> {
    read: ReadTileset,
    tilesets: &'a Tilesets,
    /// By the template that names each, so that one is not read again for each object.
    template_tilesets: Vec<(PathBuf, Rc<LazyTileset>)>,
    chunks: vec::IntoIter<Vec<Chunk>>,
    layers: Vec<Layer>,
}

impl Walk<'_> {
    fn add(&mut self, layer: tiled::Layer, parent: &Place) {
        let place = parent.child(&layer.name, point(layer.offset_x, layer.offset_y));
        let content = match layer.layer_type() {
            LayerType::Tiles(_) => Content::Tiles(self.chunks.next().unwrap_or_default()),
            LayerType::Objects(objects) => {
                Content::Objects(objects.objects().map(|object| self.object(&object)).collect())
            }
            LayerType::Group(group) => return group.layers().for_each(|child| self.add(child, &place)),
            LayerType::Image(_) => return,
        };
        self.layers.push(Layer { place, content });
    }

    fn object(&mut self, object: &tiled::ObjectData) -> Object {
        let (shape, size) = match object.shape {
            ObjectShape::Rect { width, height } => (Shape::Rectangle, point(width, height)),
            ObjectShape::Ellipse { width, height } => (Shape::Ellipse, point(width, height)),
            ObjectShape::Capsule { width, height } => (Shape::Capsule, point(width, height)),
            ObjectShape::Polygon { ref points } => {
                (Shape::Polygon(points.iter().map(|&(x, y)| point(x, y)).collect()), (0.0, 0.0))
            }
            ObjectShape::Polyline { .. } | ObjectShape::Point(..) | ObjectShape::Text { .. } => {
                (Shape::NoArea, (0.0, 0.0))
            }
        };
        let tile =
            object.tile_data().map(|tile| Tile { tileset: self.tileset(tile.tileset_location()), id: tile.id() });
        let (position, rotation) = (point(object.x, object.y), widen(object.rotation));
        Object { position, size, rotation, shape, tile, properties: properties(&object.properties) }
    }

    fn tileset(&mut self, location: &TilesetLocation) -> Rc<LazyTileset> {
        let tileset = match location {
            TilesetLocation::Map(index) => return Rc::clone(&self.tilesets.0[*index].1),
            TilesetLocation::Template(tileset) => tileset,
        };
        let known = self.template_tilesets.iter().position(|(template, _)| *template == tileset.source);
        let index = known.unwrap_or_else(|| {
            self.template_tilesets.push((tileset.source.clone(), lazy(tileset, self.read)));
            self.template_tilesets.len() - 1
        });
        Rc::clone(&self.template_tilesets[index].1)
    }
}

fn lazy(tileset: &tiled::Tileset, read: ReadTileset) -> Rc<LazyTileset> {
    if tileset.user_type == EXTERNAL {
        LazyTileset::external(folder_of(&tileset.source).join(&tileset.name), read)
    } else {
        LazyTileset::embedded(convert_tileset(tileset))
    }
}

fn convert_tileset(tileset: &tiled::Tileset) -> Tileset {
    Tileset {
        tile_size: (tileset.tile_width.into(), tileset.tile_height.into()),
        alignment: tileset.object_alignment.to_string(),
        tile_properties: tileset.tiles().map(|(id, tile)| (id, properties(&tile.properties))).collect(),
    }
}

fn properties(properties: &tiled::Properties) -> Properties {
    let texts = properties.iter().filter_map(|(name, value)| match value {
        PropertyValue::StringValue(text) => Some((name.clone(), text.clone())),
        _ => None,
    });
    texts.collect()
}

fn point(x: f32, y: f32) -> Point {
    (widen(x), widen(y))
}

/// The number that the file had, so that 0.1 + 15.9 is on the same side of a centre as it is in JSON.
fn widen(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}
