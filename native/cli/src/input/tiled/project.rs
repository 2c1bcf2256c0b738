//! A map with the tilesets and templates that it refers to. Each file is read once, when it is first needed.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::model::{Map, Object, Properties, Property, Template, Tile, Tileset, TilesetSource, Tilesets};
use super::tile_data::without_flips;
use super::{json, tmx};
use crate::input::args::Flag;
use crate::input::file;

const MAX_FILE_NAME_BYTES: usize = 4096;

pub struct Project {
    pub map: Map,
    tilesets: Files<Tileset>,
    templates: Files<Template>,
}

impl Project {
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let map = parse(path, bytes, [json::map, tmx::map])?;
        let orientation = map.orientation.as_str();
        ensure!(
            matches!(orientation, "orthogonal" | "isometric"),
            "the map is {orientation}, and only orthogonal and isometric maps have a square grid"
        );
        let tilesets = Files { noun: "tileset", readers: [json::tileset, tmx::tileset], known: RefCell::default() };
        let templates = Files { noun: "template", readers: [json::template, tmx::template], known: RefCell::default() };
        Ok(Self { map, tilesets, templates })
    }

    /// Those of the map's tilesets that can be read, each once.
    pub fn all_tilesets(&self) -> Vec<Rc<Tileset>> {
        let mut known = HashSet::new();
        let readable = self.map.tilesets.values().filter_map(|source| self.tileset(source).ok());
        readable.filter(|tileset| known.insert(Rc::as_ptr(tileset))).collect()
    }

    /// Those that have been needed so far.
    pub fn known_templates(&self) -> Vec<Rc<Template>> {
        self.templates.known.borrow().values().flatten().cloned().collect()
    }

    fn tileset(&self, source: &TilesetSource) -> Result<Rc<Tileset>> {
        match source {
            TilesetSource::Embedded(tileset) => Ok(Rc::clone(tileset)),
            TilesetSource::File(path) => self.tilesets.get(path),
        }
    }

    /// A tile of the map's own tilesets.
    pub fn tile(&self, global_id: u32) -> Result<PlacedTile> {
        self.tile_in(&self.map.tilesets, global_id)
    }

    fn tile_in(&self, tilesets: &Tilesets, global_id: u32) -> Result<PlacedTile> {
        let id = without_flips(global_id);
        let (first, source) =
            tilesets.range(..=id).next_back().with_context(|| format!("tile {id} is in no tileset"))?;
        Ok(PlacedTile { tileset: self.tileset(source)?, id: id - first, global_id })
    }

    pub fn instance<'a>(&self, object: &'a Object) -> Result<Instance<'a>> {
        let template = object.template.as_deref().map(|path| self.templates.get(path)).transpose()?;
        let tile = match &template {
            _ if object.global_id != 0 => Some(self.tile(object.global_id)?),
            Some(from) if from.object.global_id != 0 => Some(self.tile_in(&from.tilesets, from.object.global_id)?),
            _ => None,
        };
        Ok(Instance { object, template, tile })
    }
}

/// For JSON and for XML, given the text and its folder.
type Readers<T> = [fn(&str, &Path) -> Result<T>; 2];

fn parse<T>(path: &Path, bytes: &[u8], [json, xml]: Readers<T>) -> Result<T> {
    let text = file::text(bytes);
    let read = if text.trim_start().starts_with('{') { json } else { xml };
    read(&text, path.parent().unwrap_or(path))
}

/// An error is shared too, since any number of objects may meet it.
type Shared<T> = Result<Rc<T>, Arc<str>>;

struct Files<T> {
    noun: &'static str,
    readers: Readers<T>,
    known: RefCell<HashMap<PathBuf, Shared<T>>>,
}

impl<T> Files<T> {
    fn get(&self, path: &Path) -> Result<Rc<T>> {
        let fits = path.as_os_str().len() <= MAX_FILE_NAME_BYTES;
        ensure!(fits, "the name of a {}'s file is past {MAX_FILE_NAME_BYTES} bytes", self.noun);
        let mut known = self.known.borrow_mut();
        let entry = known.entry(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()));
        let read = || parse(path, &file::read(path)?, self.readers).map(Rc::new);
        let named = |error| format!("{} {}: {error:#}", self.noun, path.display()).into();
        entry.or_insert_with(|| read().map_err(named)).clone().map_err(anyhow::Error::msg)
    }
}

/// A tile or an object.
pub trait Owner {
    fn class(&self) -> &str;

    fn property(&self, name: &str) -> Option<&Property>;

    fn tileset(&self) -> Option<&Tileset>;

    /// A tileset's flag holds for all its tiles that don't say otherwise.
    fn has(&self, (name, value): &Flag) -> bool {
        self.property(name).or_else(|| self.tileset()?.properties.get(name)).and_then(Property::text) == Some(value)
    }
}

pub struct PlacedTile {
    pub tileset: Rc<Tileset>,
    id: u32,
    /// With its flips.
    pub global_id: u32,
}

impl PlacedTile {
    pub fn own(&self) -> Option<&Tile> {
        self.tileset.tiles.get(&self.id)
    }

    pub fn shapes(&self) -> &[Object] {
        self.own().map_or(&[], |tile| &tile.shapes)
    }
}

impl Owner for PlacedTile {
    fn class(&self) -> &str {
        self.own().map_or("", |tile| &tile.class)
    }

    fn property(&self, name: &str) -> Option<&Property> {
        self.own()?.properties.get(name)
    }

    fn tileset(&self) -> Option<&Tileset> {
        Some(&self.tileset)
    }
}

/// An object over its template, over its tile.
pub struct Instance<'a> {
    pub object: &'a Object,
    template: Option<Rc<Template>>,
    pub tile: Option<PlacedTile>,
}

impl Instance<'_> {
    /// The object's own, or else its template's.
    pub fn inherited<'a, T>(&'a self, field: impl Fn(&'a Object) -> Option<T>) -> Option<T> {
        field(self.object).or_else(|| field(&self.template.as_ref()?.object))
    }

    pub fn name(&self) -> &str {
        self.inherited(|object| Some(object.name.as_str()).filter(|name| !name.is_empty())).unwrap_or_default()
    }

    /// Each of these overrides those before it.
    pub fn properties(&self) -> impl Iterator<Item = &Properties> {
        let tile = self.tile.as_ref().and_then(PlacedTile::own).map(|tile| &tile.properties);
        let template = self.template.as_ref().map(|template| &template.object.properties);
        tile.into_iter().chain(template).chain([&self.object.properties])
    }
}

impl Owner for Instance<'_> {
    fn class(&self) -> &str {
        let class = self.inherited(|object| Some(object.class.as_str()).filter(|class| !class.is_empty()));
        class.or_else(|| Some(self.tile.as_ref()?.class())).unwrap_or_default()
    }

    fn property(&self, name: &str) -> Option<&Property> {
        self.properties().filter_map(|properties| properties.get(name)).last()
    }

    fn tileset(&self) -> Option<&Tileset> {
        self.tile.as_ref()?.tileset()
    }
}
