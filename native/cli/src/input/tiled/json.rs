//! Tiled's JSON files. `folder` is always that of the file, from which its references start.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::model::{
    Content, Layer, Map, Object, Place, Properties, Property, Shape, Template, Tile, Tileset, TilesetSource, Tilesets,
    member_name,
};
use super::tile_data::Chunk;
use crate::input::loaded::NotAMap;

pub fn map(text: &str, folder: &Path) -> Result<Map> {
    let map: JsonMap = serde_json::from_str(text).map_err(|error| match serde_json::from_str(text) {
        Ok(AnyJson { layers: None }) => NotAMap("this JSON is not a Tiled map: it has no \"layers\"").into(),
        _ => anyhow::Error::new(error),
    })?;
    let mut layers = Vec::new();
    add_layers(&mut layers, map.layers, &Place::default(), folder)?;
    Ok(Map {
        orientation: map.orientation.unwrap_or_else(|| "orthogonal".into()),
        width: map.width,
        height: map.height,
        is_infinite: map.infinite,
        tile_size: (map.tilewidth, map.tileheight),
        tilesets: tilesets(map.tilesets, folder)?,
        layers,
    })
}

pub fn tileset(text: &str, folder: &Path) -> Result<Tileset> {
    serde_json::from_str::<JsonTileset>(text)?.convert(folder)
}

pub fn template(text: &str, folder: &Path) -> Result<Template> {
    let JsonTemplate { object, tileset } = serde_json::from_str(text)?;
    Ok(Template { object: object.convert(folder)?, tilesets: tilesets(tileset, folder)? })
}

fn add_layers(all: &mut Vec<Layer>, layers: Vec<JsonLayer>, parent: &Place, folder: &Path) -> Result<()> {
    for layer in layers {
        let place = parent.child(&layer.name, (layer.offsetx, layer.offsety), (layer.x, layer.y))?;
        let content = match layer.kind.as_str() {
            "tilelayer" => layer.chunks().map(Content::Tiles),
            "objectgroup" => objects(layer.objects, folder).map(Content::Objects),
            "imagelayer" => Ok(Content::Image),
            _ => Ok(Content::Group),
        };
        let content = content.with_context(|| format!("layer {:?}", place.path))?;
        all.push(Layer {
            place: place.clone(),
            class: layer.class,
            properties: properties(&layer.properties)?,
            content,
        });
        add_layers(all, layer.layers, &place, folder)?;
    }
    Ok(())
}

fn objects(objects: Vec<JsonObject>, folder: &Path) -> Result<Vec<Object>> {
    objects.into_iter().map(|object| object.convert(folder)).collect()
}

fn tilesets(tilesets: impl IntoIterator<Item = JsonTileset>, folder: &Path) -> Result<Tilesets> {
    let entry = |tileset: JsonTileset| match &tileset.source {
        Some(name) => Ok((tileset.firstgid, TilesetSource::File(folder.join(name)))),
        None => Ok((tileset.firstgid, TilesetSource::Embedded(Rc::new(tileset.convert(folder)?)))),
    };
    tilesets.into_iter().map(entry).collect()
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
    class: String,
    x: f64,
    y: f64,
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
    properties: Value,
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
        let (encoding, compression) = (Rc::from(self.encoding.as_str()), Rc::from(self.compression.as_str()));
        let convert = |&JsonChunk { x, y, width, height, data }: &JsonChunk| {
            // Between its brackets, an array of ids is CSV.
            let (encoding, text) = match data.get().strip_prefix('[').and_then(|array| array.strip_suffix(']')) {
                Some(ids) => ("csv".into(), ids.to_owned()),
                None => (Rc::clone(&encoding), serde_json::from_str(data.get())?),
            };
            Ok(Chunk { x, y, width, height, encoding, compression: Rc::clone(&compression), text })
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

#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonObject {
    id: u32,
    name: String,
    #[serde(rename = "type")]
    kind: Option<String>,
    /// What Tiled 1.9 called the type.
    class: String,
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
    polyline: Option<Vec<JsonPoint>>,
    text: Option<IgnoredAny>,
    properties: Value,
}

#[derive(Default, Deserialize)]
struct JsonPoint {
    x: f64,
    y: f64,
}

impl JsonObject {
    fn convert(self, folder: &Path) -> Result<Object> {
        let points = |points: Vec<JsonPoint>| points.iter().map(|point| (point.x, point.y)).collect();
        let shape = match (self.polygon, self.polyline) {
            (Some(corners), _) => Some(Shape::Polygon(points(corners))),
            (_, Some(corners)) => Some(Shape::Polyline(points(corners))),
            _ if self.ellipse => Some(Shape::Ellipse),
            _ if self.capsule => Some(Shape::Capsule),
            _ if self.point => Some(Shape::Point),
            _ => self.text.map(|_| Shape::Text),
        };
        Ok(Object {
            id: self.id,
            name: self.name,
            class: self.kind.unwrap_or(self.class),
            template: self.template.map(|name| folder.join(name)),
            global_id: self.gid.unwrap_or_default(),
            position: (self.x, self.y),
            width: self.width,
            height: self.height,
            rotation: self.rotation,
            shape,
            properties: properties(&self.properties)?,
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
    tileoffset: JsonPoint,
    objectalignment: String,
    tilerendersize: String,
    fillmode: String,
    grid: Value,
    properties: Value,
    terrains: Vec<Value>,
    wangsets: Vec<Value>,
    /// A list or, before Tiled 1.2, an object by id.
    tiles: Value,
    /// Where Tiled kept the tiles' properties before 1.2.
    tileproperties: HashMap<u32, Value>,
}

impl JsonTileset {
    fn convert(self, folder: &Path) -> Result<Tileset> {
        let size = |json: &Value, width, height| json[width].as_f64().zip(json[height].as_f64());
        let listed = self.tiles.as_array().into_iter().flatten().map(|tile| (tile["id"].to_string(), tile));
        let keyed = self.tiles.as_object().into_iter().flatten().map(|(id, tile)| (id.clone(), tile));
        let mut tiles = HashMap::new();
        for (id, tile) in listed.chain(keyed).filter_map(|(id, tile)| Some((id.parse().ok()?, tile))) {
            let class = tile["type"].as_str().or(tile["class"].as_str()).unwrap_or_default().to_owned();
            let size = size(tile, "width", "height").or(size(tile, "imagewidth", "imageheight"));
            let shapes = objects(Option::deserialize(&tile["objectgroup"]["objects"])?.unwrap_or_default(), folder)?;
            tiles.insert(id, Tile::new(class, size, shapes, properties(&tile["properties"])?));
        }
        for (&id, values) in &self.tileproperties {
            tiles.entry(id).or_default().properties = properties(values)?;
        }
        let colours = self.wangsets.iter().filter_map(|set| set["colors"].as_array()).flatten();
        let terrains = colours.chain(&self.wangsets).chain(&self.terrains).map(|terrain| &terrain["properties"]);
        Ok(Tileset {
            properties: properties(&self.properties)?,
            terrain_properties: terrains.map(properties).collect::<Result<_>>()?,
            tile_size: (self.tilewidth, self.tileheight),
            offset: (self.tileoffset.x, self.tileoffset.y),
            alignment: self.objectalignment,
            render_size: self.tilerendersize,
            fill_mode: self.fillmode,
            isometric_grid: size(&self.grid, "width", "height").filter(|_| self.grid["orientation"] == "isometric"),
            tiles,
        })
    }
}

/// A list of names and values or, before Tiled 1.2, an object.
fn properties(json: &Value) -> Result<Properties> {
    let mut properties = Properties::new();
    for entry in json.as_array().into_iter().flatten() {
        let is_enum = entry["type"] == "int" && entry["propertytype"].is_string();
        add_property(&mut properties, entry["name"].as_str().unwrap_or_default().to_owned(), &entry["value"], is_enum)?;
    }
    for (name, value) in json.as_object().into_iter().flatten() {
        add_property(&mut properties, name.clone(), value, false)?;
    }
    Ok(properties)
}

fn add_property(properties: &mut Properties, name: String, value: &Value, is_enum: bool) -> Result<()> {
    let named = value.as_object().into_iter().flatten().map(|(member, value)| (member.clone(), value));
    let items = value.as_array().into_iter().flatten().map(|item| item.get("value").unwrap_or(item));
    for (member, value) in named.chain(items.enumerate().map(|(index, item)| (index.to_string(), item))) {
        add_property(properties, member_name(&name, &member)?, value, false)?;
    }
    let property = match value {
        Value::Object(_) | Value::Array(_) => Property::Compound,
        Value::String(text) => Property::Text(text.clone()),
        _ if is_enum => Property::Index(value.to_string()),
        _ => Property::Text(value.to_string()),
    };
    properties.insert(name, property);
    Ok(())
}
