//! From a Tiled map's layers to a grid.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use lib_path_core::grid::{Code, FLOOR, GridBuilder, Terrain, WALL};
use lib_path_core::space::{Cell, Pos};
use lib_path_core::work::{Meter, complete};

use super::layers;
use super::model::{Content, Layer, Map, Object, Shape, without_flips};
use super::shapes::Footprint;
use super::tile_data::Chunk;
use crate::input::args::MapArgs;
use crate::input::legend;
use crate::input::loaded::Loaded;

pub fn grid(map: &Map, args: &MapArgs) -> Result<Loaded> {
    let orientation = map.orientation.as_str();
    ensure!(
        matches!(orientation, "orthogonal" | "isometric"),
        "the map is {orientation}, and only orthogonal and isometric maps have a square grid"
    );
    let mut canvas = Canvas::new(map, args)?;
    let collision_layers = layers::choose(map, args)?;
    let mut with_property = Vec::new();
    if let Some(property) = &args.property {
        if !args.layer.is_empty() {
            with_property = canvas.paint(collision_layers.iter().copied(), Some(property))?;
        }
        if with_property.is_empty() {
            with_property = canvas.paint(0..map.layers.len(), Some(property))?;
        }
        ensure!(!with_property.is_empty(), "no tile or object on the map has the property {property:?}");
    }
    canvas.paint(collision_layers.into_iter().filter(|index| !with_property.contains(index)), None)?;
    canvas.finish()
}

struct Canvas<'a> {
    map: &'a Map,
    args: &'a MapArgs,
    builder: GridBuilder,
    /// Tiled's coordinates for the first cell, which `--origin` does not change.
    first: Cell,
    codes: Vec<Code>,
    objects_without_area: usize,
}

impl<'a> Canvas<'a> {
    fn new(map: &'a Map, args: &'a MapArgs) -> Result<Self> {
        let (first, width, height) = extent(map);
        let mut options = args.options();
        options.origin.get_or_insert(first);
        let builder = options.builder(width, height)?;
        Ok(Self { map, args, builder, first, codes: vec![FLOOR; (width * height) as usize], objects_without_area: 0 })
    }

    /// Paints what has the property or, without one, everything as a wall. Returns the layers that had any.
    fn paint(&mut self, layers: impl Iterator<Item = usize>, property: Option<&str>) -> Result<Vec<usize>> {
        let mut painted = Vec::new();
        for index in layers {
            let layer = &self.map.layers[index];
            let has_any = match &layer.content {
                Content::Tiles(chunks) => self.paint_tiles(chunks, property),
                Content::Objects(objects) => self.paint_objects(objects, layer, property),
            };
            if has_any.with_context(|| format!("layer {:?}", layer.place.path()))? {
                painted.push(index);
            }
        }
        Ok(painted)
    }

    fn paint_tiles(&mut self, chunks: &[Chunk], property: Option<&str>) -> Result<bool> {
        let layout = *self.builder.layout();
        let mut known = HashMap::new();
        let mut last = (0, None);
        for chunk in chunks {
            for (row, z) in chunk.decode()?.chunks(chunk.width as usize).zip(i64::from(chunk.y)..) {
                for (id, x) in
                    row.iter().map(|&id| without_flips(id)).zip(i64::from(chunk.x)..).filter(|&(id, _)| id != 0)
                {
                    if last.0 != id {
                        let code = match known.get(&id) {
                            Some(&code) => code,
                            None => self.tile_code(id, property).with_context(|| format!("the tile at {x},{z}"))?,
                        };
                        known.insert(id, code);
                        last = (id, code);
                    }
                    let pos = layout
                        .locate(Cell::new(x - self.first.x + layout.origin.x, z - self.first.z + layout.origin.z));
                    if let (Some(pos), Some(code)) = (pos, last.1) {
                        self.set(pos, code);
                    }
                }
            }
        }
        Ok(known.values().any(Option::is_some))
    }

    fn paint_objects(&mut self, objects: &[Object], layer: &Layer, property: Option<&str>) -> Result<bool> {
        ensure!(self.map.tile_size.0 > 0.0 && self.map.tile_size.1 > 0.0, "the map's tiles have no size");
        let mut layout = *self.builder.layout();
        layout.origin = self.first;
        let mut has_any = false;
        for object in objects {
            let (x, y) = object.position;
            let code = self.object_code(object, property).with_context(|| format!("the object at pixel {x},{y}"))?;
            let Some(code) = code else { continue };
            has_any = true;
            self.objects_without_area += usize::from(matches!(object.shape, Shape::NoArea));
            for pos in Footprint::new(object, layer.place.offset, self.map)?.cells(&layout) {
                self.set(pos, code);
            }
        }
        Ok(has_any)
    }

    fn tile_code(&mut self, id: u32, property: Option<&str>) -> Result<Option<Code>> {
        let Some(name) = property else { return Ok(Some(WALL)) };
        self.code(name, self.map.tilesets.tile(id)?.property(name)?)
    }

    fn object_code(&mut self, object: &Object, property: Option<&str>) -> Result<Option<Code>> {
        let Some(name) = property else { return Ok(Some(WALL)) };
        match (object.properties.get(name), &object.tile) {
            (Some(value), _) => self.code(name, Some(value)),
            (None, Some(tile)) => self.code(name, tile.property(name)?),
            (None, None) => Ok(None),
        }
    }

    fn code(&mut self, name: &str, value: Option<&str>) -> Result<Option<Code>> {
        let Some(value) = value.filter(|value| !value.is_empty()) else { return Ok(None) };
        let legend = |key| legend::look_up(&self.args.legend, key);
        let terrain = match (legend(value).or_else(|| legend(legend::DEFAULT)), value) {
            (Some(terrain), _) => terrain,
            (None, "true") => Terrain::Wall,
            (None, "false") => Terrain::FLOOR,
            (None, _) => match legend::terrain(value) {
                Ok(terrain) => terrain,
                Err(error) => {
                    bail!("its property {name:?}: {error}; say what it is with --legend '{value}=wall' or the like")
                }
            },
        };
        Ok(Some(self.builder.code(terrain)?))
    }

    /// A wall on any layer stays. Otherwise the upper layer wins, as a bridge does over water.
    fn set(&mut self, pos: Pos, code: Code) {
        let cell = &mut self.codes[pos.z as usize * self.builder.layout().width as usize + pos.x as usize];
        if *cell != WALL {
            *cell = code;
        }
    }

    fn finish(mut self) -> Result<Loaded> {
        let meter = &mut Meter::default();
        for row in self.codes.chunks(self.builder.layout().width as usize) {
            complete(self.builder.push_row(row, meter));
        }
        let count = self.objects_without_area;
        let warning =
            (count > 0).then(|| format!("points, polylines and texts cover no cell, and the map has {count}"));
        Ok(Loaded { grid: complete(self.builder.finish(meter))?, warning })
    }
}

/// The first cell, the width and the height. An infinite map spans the chunks of all its layers.
fn extent(map: &Map) -> (Cell, u64, u64) {
    let chunks = map.layers.iter().filter(|_| map.is_infinite).flat_map(|layer| match &layer.content {
        Content::Tiles(chunks) => chunks.as_slice(),
        Content::Objects(_) => &[],
    });
    let span = |along: fn(&Chunk) -> (i32, u64)| {
        let start = chunks.clone().map(|chunk| along(chunk).0).min()?;
        let length =
            chunks.clone().map(along).map(|(from, length)| length.saturating_add(from.abs_diff(start).into())).max()?;
        Some((start.into(), length))
    };
    let (x, width) = span(|chunk| (chunk.x, chunk.width)).unwrap_or((0, map.width));
    let (z, height) = span(|chunk| (chunk.y, chunk.height)).unwrap_or((0, map.height));
    (Cell::new(x, z), width, height)
}
