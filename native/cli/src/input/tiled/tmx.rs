//! Tiled's XML files. `folder` is always that of the file, from which its references start.

use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};

use super::affine::Point;
use super::model::{
    Content, Layer, Map, Object, Place, Properties, Property, Shape, Template, Tile, Tileset, TilesetSource, Tilesets,
    member_name,
};
use super::tile_data::Chunk;
use super::xml::{self, Element};

pub fn map(text: &str, folder: &Path) -> Result<Map> {
    let root = root(text, "map")?;
    let mut map = Map {
        orientation: root.get("orientation").unwrap_or("orthogonal").to_owned(),
        width: root.required("width")?,
        height: root.required("height")?,
        is_infinite: root.get("infinite") == Some("1"),
        tile_size: root.pair("tilewidth", "tileheight")?,
        tilesets: tilesets(&root, folder)?,
        layers: Vec::new(),
    };
    add_layers(&mut map, root.children, &Place::default(), folder)?;
    Ok(map)
}

pub fn tileset(text: &str, folder: &Path) -> Result<Tileset> {
    embedded_tileset(&root(text, "tileset")?, folder)
}

pub fn template(text: &str, folder: &Path) -> Result<Template> {
    let root = root(text, "template")?;
    let object = objects(&root, folder)?.pop().context("it has no object")?;
    Ok(Template { object, tilesets: tilesets(&root, folder)? })
}

fn root(text: &str, name: &str) -> Result<Element> {
    let root = Element::parse(text)?;
    let is_tiled = matches!(root.name.as_str(), "map" | "tileset" | "template");
    ensure!(is_tiled, "<{}> does not begin a Tiled file", root.name);
    ensure!(root.name == name, "this is a Tiled {}, and not a {name}", root.name);
    Ok(root)
}

fn add_layers(map: &mut Map, elements: Vec<Element>, parent: &Place, folder: &Path) -> Result<()> {
    for mut element in elements {
        if !matches!(element.name.as_str(), "layer" | "objectgroup" | "imagelayer" | "group") {
            continue;
        }
        let (name, offset) = (element.string("name"), element.pair("offsetx", "offsety")?);
        let place = parent.child(&name, offset, element.pair("x", "y")?)?;
        let content = match element.name.as_str() {
            "layer" => chunks(&mut element, map.is_infinite).map(Content::Tiles),
            "objectgroup" => objects(&element, folder).map(Content::Objects),
            "imagelayer" => Ok(Content::Image),
            _ => Ok(Content::Group),
        };
        let content = content.with_context(|| format!("layer {:?}", place.path))?;
        map.layers.push(Layer {
            place: place.clone(),
            class: element.string("class"),
            properties: properties(&element)?,
            content,
        });
        add_layers(map, element.children, &place, folder)?;
    }
    Ok(())
}

fn chunks(layer: &mut Element, is_infinite: bool) -> Result<Vec<Chunk>> {
    let (width, height) = (layer.required("width")?, layer.required("height")?);
    let data = layer.children.extract_if(.., |child| child.name == "data").next().unwrap_or_default();
    let (encoding, compression) = (data.string("encoding").into(), data.string("compression").into());
    let whole = Chunk { x: 0, y: 0, width, height, encoding, compression, text: String::new() };
    let has_chunks = data.all("chunk").next().is_some();
    ensure!(is_infinite || !has_chunks, "a map that is not infinite has a <chunk>");
    if !has_chunks && (!is_infinite || !data.text.trim().is_empty()) {
        return Ok(vec![Chunk { text: data.text, ..whole }]);
    }
    let chunk = |chunk: Element| {
        let (x, y) = (chunk.required("x")?, chunk.required("y")?);
        let (width, height) = (chunk.required("width")?, chunk.required("height")?);
        Ok(Chunk { x, y, width, height, text: chunk.text, ..whole.clone() })
    };
    data.children.into_iter().filter(|child| child.name == "chunk").map(chunk).collect()
}

fn objects(parent: &Element, folder: &Path) -> Result<Vec<Object>> {
    let object = |object: &Element| {
        Ok(Object {
            id: object.number("id")?.unwrap_or_default(),
            name: object.string("name"),
            class: class(object),
            template: object.get("template").map(|name| folder.join(name)),
            global_id: object.number("gid")?.unwrap_or_default(),
            position: object.pair("x", "y")?,
            width: object.number("width")?,
            height: object.number("height")?,
            rotation: object.number("rotation")?,
            shape: object.children.iter().find_map(|child| shape(child).transpose()).transpose()?,
            properties: properties(object)?,
        })
    };
    parent.all("object").map(object).collect()
}

fn shape(element: &Element) -> Result<Option<Shape>> {
    let point = |text: &str| {
        let point = text.split_once(',').and_then(|(x, y)| xml::number(x).ok().zip(xml::number(y).ok()));
        point.with_context(|| format!("<{}> has the point {text:?}, which is not X,Y", element.name))
    };
    let points = || element.get("points").unwrap_or_default().split_whitespace().map(point).collect::<Result<_>>();
    Ok(Some(match element.name.as_str() {
        "ellipse" => Shape::Ellipse,
        "capsule" => Shape::Capsule,
        "polygon" => Shape::Polygon(points()?),
        "polyline" => Shape::Polyline(points()?),
        "point" => Shape::Point,
        "text" => Shape::Text,
        _ => return Ok(None),
    }))
}

/// Only Tiled 1.9 wrote `class`.
fn class(element: &Element) -> String {
    element.get("type").or(element.get("class")).unwrap_or_default().to_owned()
}

fn tilesets(parent: &Element, folder: &Path) -> Result<Tilesets> {
    let entry = |tileset: &Element| {
        let source = match tileset.get("source").filter(|name| !name.is_empty()) {
            Some(name) => TilesetSource::File(folder.join(name)),
            None => TilesetSource::Embedded(Rc::new(embedded_tileset(tileset, folder)?)),
        };
        Ok((tileset.required("firstgid")?, source))
    };
    parent.all("tileset").map(entry).collect()
}

fn embedded_tileset(tileset: &Element, folder: &Path) -> Result<Tileset> {
    let tile = |tile: &Element| {
        // A tile's own size is that of the part of its image that it shows.
        let size = [tile].into_iter().chain(tile.all("image")).find(|element| element.get("width").is_some());
        let shapes = tile.all("objectgroup").next().map_or(Ok(Vec::new()), |group| objects(group, folder))?;
        Ok((tile.required("id")?, Tile::new(class(tile), size.map(size_of).transpose()?, shapes, properties(tile)?)))
    };
    let isometric_grid = tileset.all("grid").find(|grid| grid.get("orientation") == Some("isometric"));
    let terrains = tileset.all("wangsets").chain(tileset.all("terraintypes")).flat_map(|list| &list.children);
    let terrains = terrains.flat_map(|set| set.all("wangcolor").chain([set]));
    Ok(Tileset {
        properties: properties(tileset)?,
        terrain_properties: terrains.map(properties).collect::<Result<_>>()?,
        tile_size: tileset.pair("tilewidth", "tileheight")?,
        offset: tileset.all("tileoffset").next().map_or(Ok((0.0, 0.0)), |offset| offset.pair("x", "y"))?,
        alignment: tileset.string("objectalignment"),
        render_size: tileset.string("tilerendersize"),
        fill_mode: tileset.string("fillmode"),
        isometric_grid: isometric_grid.map(size_of).transpose()?,
        tiles: tileset.all("tile").map(tile).collect::<Result<_>>()?,
    })
}

fn size_of(element: &Element) -> Result<Point> {
    element.pair("width", "height")
}

fn properties(owner: &Element) -> Result<Properties> {
    let mut properties = Properties::new();
    for (name, property) in members(owner) {
        add_property(&mut properties, name, property)?;
    }
    Ok(properties)
}

fn members(owner: &Element) -> impl Iterator<Item = (String, &Element)> {
    let named = owner.all("properties").flat_map(|list| list.all("property")).map(|one| (one.string("name"), one));
    named.chain(owner.all("item").enumerate().map(|(index, item)| (index.to_string(), item)))
}

fn add_property(properties: &mut Properties, name: String, element: &Element) -> Result<()> {
    for (member, element) in members(element) {
        add_property(properties, member_name(&name, &member)?, element)?;
    }
    // A value of several lines is the element's text.
    let text = element.get("value").unwrap_or(&element.text).to_owned();
    let property = match element.get("type") {
        Some("class" | "list") => Property::Compound,
        Some("int") if element.get("propertytype").is_some() => Property::Index(text),
        _ => Property::Text(text),
    };
    properties.insert(name, property);
    Ok(())
}
