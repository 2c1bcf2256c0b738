//! Tiled's JSON files, through serde.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::model::{
    Content, Layer, LazyTileset, Map, Object, Place, Properties, ReadTileset, Shape, Tileset, Tilesets,
};
use super::tile_data::Chunk;
use super::tmx;
use crate::input::file::{folder_of, is_json, read_text};

/// JSON of another kind, such as a tileset, which shares the extension.
#[derive(Debug, thiserror::Error)]
#[error("this JSON is not a Tiled map: it has no \"layers\"")]
pub struct NotAMap;

pub fn map(text: &str, folder: &Path, read: ReadTileset) -> Result<Map> {
    let map: JsonMap = serde_json::from_str(text).map_err(|error| match serde_json::from_str(text) {
        Ok(AnyJson { layers: None }) => anyhow::Error::new(NotAMap),
        _ => error.into(),
    })?;
    let tilesets = convert_tilesets(map.tilesets, folder, read);
    let mut walk = Walk { folder, read, tilesets: &tilesets, templates: HashMap::new(), layers: Vec::new() };
    for layer in map.layers {
        walk.add(layer, &Place::default())?;
    }
    Ok(Map {
        orientation: map.orientation.unwrap_or_else(|| "orthogonal".into()),
        width: map.width,
        height: map.height,
        is_infinite: map.infinite,
        tile_size: (map.tilewidth, map.tileheight),
        layers: walk.layers,
        tilesets,
    })
}

pub fn tileset(text: &str) -> Result<Tileset> {
    Ok(serde_json::from_str::<JsonTileset>(text)?.into())
}

fn template(path: &Path, read: ReadTileset) -> Result<Object> {
    let text = read_text(path)?;
    if !is_json(&text) {
        return tmx::template(path, read);
    }
    let JsonTemplate { object, tileset } = serde_json::from_str(&text)?;
    object.over(Object::default(), &convert_tilesets(tileset, folder_of(path), read))
}

fn convert_tilesets(tilesets: impl IntoIterator<Item = JsonTileset>, folder: &Path, read: ReadTileset) -> Tilesets {
    let lazy = |tileset: JsonTileset| match &tileset.source {
        Some(source) => LazyTileset::external(folder.join(source), read),
        None => LazyTileset::embedded(tileset.into()),
    };
    Tilesets(tilesets.into_iter().map(|tileset| (tileset.firstgid, lazy(tileset))).collect())
}

struct Walk<'a> {
    folder: &'a Path,
    read: ReadTileset,
    tilesets: &'a Tilesets,
    templates: HashMap<String, Object>,
    layers: Vec<Layer>,
}

impl Walk<'_> {
    fn add(&mut self, layer: JsonLayer, parent: &Place) -> Result<()> {
        let place = parent.child(&layer.name, (layer.offsetx, layer.offsety));
        let content = match layer.kind.as_str() {
            "tilelayer" => layer.chunks().map(Content::Tiles),
            "objectgroup" => {
                layer.objects.into_iter().map(|object| self.object(object)).collect::<Result<_>>().map(Content::Objects)
            }
            _ => return layer.layers.into_iter().try_for_each(|child| self.add(child, &place)),
        };
        let content = content.with_context(|| format!("layer {:?}", place.path()))?;
        self.layers.push(Layer { place, content });
        Ok(())
    }

    fn object(&mut self, object: JsonObject) -> Result<Object> {
        let Some(name) = &object.template else { return object.over(Object::default(), self.tilesets) };
        if !self.templates.contains_key(name) {
            let template = template(&self.folder.join(name), self.read).with_context(|| format!("template {name}"))?;
            self.templates.insert(name.clone(), template);
        }
        let template = self.templates[name].clone();
        object.over(template, self.tilesets)
    }
}

#[derive(Deserialize)]
struct AnyJson {
    layers: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct JsonMap<'a> {
    #[serde(borrow)]
    layers: Vec<JsonLayer<'a>>,
    orientation: Option<String>,
    width: u64,
    height: u64,
    #[serde(default)]
    infinite: bool,
    tilewidth: f64,
    tileheight: f64,
    #[serde(default)]
    tilesets: Vec<JsonTileset>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonLayer<'a> {
    #[serde(rename = "type")]
    kind: String,
    name: String,
    offsetx: f64,
    offsety: f64,
    width: u64,
    height: u64,
    encoding: String,
    compression: String,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
    chunks: Option<Vec<JsonChunk<'a>>>,
    objects: Vec<JsonObject>,
    layers: Vec<JsonLayer<'a>>,
}

#[derive(Deserialize)]
struct JsonChunk<'a> {
    x: i32,
    y: i32,
    width: u64,
    height: u64,
    #[serde(borrow)]
    data: &'a RawValue,
}

impl JsonLayer<'_> {
    fn chunks(&self) -> Result<Vec<Chunk>> {
        let convert = |&JsonChunk { x, y, width, height, data }: &JsonChunk| {
            // Between its brackets, an array of ids is CSV.
            let (encoding, text) = match data.get().strip_prefix('[').and_then(|array| array.strip_suffix(']')) {
                Some(ids) => ("csv".into(), ids.to_owned()),
                None => (self.encoding.clone(), serde_json::from_str(data.get())?),
            };
            Ok(Chunk { x, y, width, height, encoding, compression: self.compression.clone(), text })
        };
        match (&self.chunks, self.data) {
            (Some(chunks), _) => chunks.iter().map(convert).collect(),
            (None, Some(data)) => {
                Ok(vec![convert(&JsonChunk { x: 0, y: 0, width: self.width, height: self.height, data })?])
            }
            (None, None) => bail!("it has no data"),
        }
    }
}

/// What is `None` comes from the template.
#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonObject {
    template: Option<String>,
    gid: Option<u32>,
    x: f64,
    y: f64,
    width: Option<f64>,
    height: Option<f64>,
    rotation: Option<f64>,
    ellipse: bool,
    capsule: bool,
    point: bool,
    polygon: Option<Vec<JsonPoint>>,
    polyline: Option<IgnoredAny>,
    text: Option<IgnoredAny>,
    properties: Value,
}

#[derive(Deserialize)]
struct JsonPoint {
    x: f64,
    y: f64,
}

impl JsonObject {
    fn over(self, mut template: Object, tilesets: &Tilesets) -> Result<Object> {
        let shape = match self.polygon {
            Some(points) => Shape::Polygon(points.iter().map(|point| (point.x, point.y)).collect()),
            None if self.ellipse => Shape::Ellipse,
            None if self.capsule => Shape::Capsule,
            None if self.point || self.polyline.is_some() || self.text.is_some() => Shape::NoArea,
            None => template.shape,
        };
        template.properties.extend(properties(&self.properties));
        Ok(Object {
            position: (self.x, self.y),
            size: (self.width.unwrap_or(template.size.0), self.height.unwrap_or(template.size.1)),
            rotation: self.rotation.unwrap_or(template.rotation),
            shape,
            tile: self.gid.filter(|&id| id != 0).map(|id| tilesets.tile(id)).transpose()?.or(template.tile),
            properties: template.properties,
        })
    }
}

#[derive(Deserialize)]
struct JsonTemplate {
    object: JsonObject,
    tileset: Option<JsonTileset>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonTileset {
    firstgid: u32,
    source: Option<String>,
    tilewidth: f64,
    tileheight: f64,
    objectalignment: String,
    tiles: Value,
    /// Where Tiled kept the tiles' properties before 1.2.
    tileproperties: HashMap<u32, Value>,
}

impl From<JsonTileset> for Tileset {
    fn from(tileset: JsonTileset) -> Self {
        let tiles = tileset.tiles.as_array().into_iter().flatten();
        let tiles = tiles.filter_map(|tile| Some((tile["id"].as_u64()?.try_into().ok()?, &tile["properties"])));
        let old_tiles = tileset.tileproperties.iter().map(|(&id, values)| (id, values));
        let tile_properties = tiles.chain(old_tiles).map(|(id, values)| (id, properties(values))).collect();
        Self { tile_size: (tileset.tilewidth, tileset.tileheight), alignment: tileset.objectalignment, tile_properties }
    }
}

/// A list of names and values or, before Tiled 1.2, an object.
fn properties(json: &Value) -> Properties {
    let listed =
        json.as_array().into_iter().flatten().filter_map(|entry| Some((entry["name"].as_str()?, &entry["value"])));
    let keyed = json.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value));
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    listed.chain(keyed).map(|(name, value)| (name.to_owned(), text(value))).collect()
}
