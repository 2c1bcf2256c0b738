//! From a Tiled map's layers to a grid.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, ensure};
use lib_path_core::grid::{Code, Material, Terrain, WALL};

use super::canvas::Canvas;
use super::clues;
use super::extent::Extent;
use super::figures::{Figures, outgrows_its_cell};
use super::layers;
use super::model::{Layer, Property};
use super::omissions::Omissions;
use super::project::{Instance, Owner, Project};
use super::raster::Window;
use super::tile_data::without_flips;
use super::traced::{Traced, moved};
use crate::input::args::{Flag, MapArgs};
use crate::input::legend;
use crate::input::loaded::Loaded;
use crate::terminal::for_shell;
use crate::values;

/// The steps that each tile of a tile layer, and each object, brings with it.
const FREE_STEPS: usize = 16;

pub fn grid(project: &Project, path: &Path, args: &MapArgs) -> Result<Loaded> {
    let figures = Figures::new(project);
    let extent = Extent::of(&figures, args.placing.span_objects)?;
    let canvas = Canvas::new(extent, args.options())?;
    let chosen = layers::choose(&project.map, args)?;
    let looks_solid = clues::solid_layers(&project.map, args, &chosen);
    let everywhere: Vec<_> = (0..project.map.layers.len()).collect();
    let (is_used, stamps, omissions) = (vec![false; everywhere.len()], HashMap::new(), Omissions::default());
    let mut painter = Painter { project, args, figures, extent, canvas, is_used, stamps, omissions };
    let name = args.property.as_deref().unwrap_or_default();
    if args.property.is_some() {
        let reading = Reading::Property(name);
        if !(!args.layer.is_empty() && painter.paint(&chosen, reading)? || painter.paint(&everywhere, reading)?) {
            painter.note_clues(&chosen, &looks_solid);
            let missing = format!("no tile or object on the map has the property {name:?}");
            return Err(anyhow!([vec![missing], painter.omissions.warnings(path, name)].concat().join("; ")));
        }
    }
    for (index, layer) in project.map.layers.iter().enumerate() {
        let is_chosen = chosen.binary_search(&index).is_ok();
        if painter.is_used[index]
            && (looks_solid[index] || is_chosen && (args.else_wall || layers::is_for_obstacles(layer)))
        {
            painter.visit_unmarked(layer).with_context(|| layer.label())?;
        }
    }
    let plain: Vec<_> = chosen.into_iter().filter(|&index| !painter.is_used[index]).collect();
    painter.paint(&plain, Reading::AllWalls)?;
    for flag in &args.wall_if {
        if !painter.paint(&everywhere, Reading::WallIf(flag))? && !args.is_for_several {
            painter.omissions.idle_flags.insert(format!("{}={}", flag.0, flag.1));
        }
    }
    painter.visit_tile_shapes(&plain)?;
    painter.note_clues(&plain, &looks_solid);
    let (grid, hidden) = painter.canvas.finish()?;
    let mut loaded = Loaded { grid, warnings: Omissions { hidden, ..painter.omissions }.warnings(path, name) };
    if args.property.is_none() {
        loaded.warnings.extend(args.idle_legend("in a Tiled map, its keys are the values of a --property"));
    }
    Ok(loaded.with_contrast("see --layer, --property and --tile-shapes"))
}

struct Painter<'a> {
    project: &'a Project,
    args: &'a MapArgs,
    figures: Figures<'a>,
    extent: Extent,
    canvas: Canvas,
    /// For each layer, whether it gave any terrain, apart from `--wall-if`.
    is_used: Vec<bool>,
    /// By the tile's global id.
    stamps: HashMap<u32, Option<Rc<Traced>>>,
    omissions: Omissions,
}

/// What gives a tile or an object its terrain.
#[derive(Clone, Copy)]
enum Reading<'a> {
    AllWalls,
    Property(&'a str),
    WallIf(&'a Flag),
}

impl Painter<'_> {
    /// Says whether anything had a terrain.
    fn paint(&mut self, layers: &[usize], reading: Reading) -> Result<bool> {
        let mut has_any = false;
        for &index in layers {
            let layer = &self.project.map.layers[index];
            let has_tiles = self.paint_tiles(layer, reading).with_context(|| layer.label())?;
            let has_some = self.paint_objects(layer, reading).with_context(|| layer.label())? || has_tiles;
            self.is_used[index] |= has_some && !matches!(reading, Reading::WallIf(_));
            has_any |= has_some;
        }
        Ok(has_any)
    }

    fn read(&mut self, owner: &dyn Owner, reading: Reading) -> Result<Option<Code>> {
        match reading {
            Reading::AllWalls => Ok(Some(WALL)),
            Reading::Property(name) => self.code(name, owner.property(name), owner.class()),
            Reading::WallIf(flag) => Ok(owner.has(flag).then_some(WALL)),
        }
    }

    fn paint_tiles(&mut self, layer: &Layer, reading: Reading) -> Result<bool> {
        let project = self.project;
        let meaning = |painter: &mut Self, id| {
            let tile = match project.tile(id) {
                // A wall needs no tileset.
                Err(_) if matches!(reading, Reading::AllWalls) => return Ok(Some((WALL, false))),
                tile => tile?,
            };
            let code = painter.read(&tile, reading)?;
            let is_left_to_shapes = painter.args.tile_shapes && !tile.shapes().is_empty();
            let is_large = outgrows_its_cell(&tile, &project.map) && !is_left_to_shapes;
            Ok(code.map(|code| (code, is_large && painter.canvas.blocks(code))))
        };
        self.for_each_tile(layer, meaning, |painter, &(code, is_large), x, z| {
            painter.omissions.large_tiles += usize::from(is_large);
            painter.paint_cell(x, z, code);
            Ok(())
        })
    }

    fn paint_cell(&mut self, x: i32, z: i32, code: Code) {
        match self.extent.window().span(z, x..x.saturating_add(1)) {
            Some(span) => self.canvas.paint(span, code),
            None => self.omissions.off_the_map += 1,
        }
    }

    /// Makes walls of what lacks the property on a collision layer where some things have it, or only counts that.
    fn visit_unmarked(&mut self, layer: &Layer) -> Result<()> {
        let (project, args, paints) = (self.project, self.args, self.args.else_wall);
        let unmarked = |_: &mut Self, id| Ok(clues::is_unmarked(&project.tile(id)?, args).then_some(()));
        self.for_each_tile(layer, unmarked, |painter, (), x, z| {
            if paints {
                painter.paint_cell(x, z, WALL);
            } else {
                painter.omissions.unmarked += 1;
            }
            Ok(())
        })?;
        for object in layer.objects() {
            let instance = project.instance(object)?;
            match clues::is_unmarked(&instance, args) {
                true if paints => self.paint_object(&instance, layer, WALL)?,
                is_unmarked => self.omissions.unmarked += usize::from(is_unmarked),
            }
        }
        Ok(())
    }

    /// Works out once what each of the layer's tiles means, and acts on those that mean something, in each of their
    /// cells. Says whether any does.
    fn for_each_tile<T>(
        &mut self,
        layer: &Layer,
        meaning: impl Fn(&mut Self, u32) -> Result<Option<T>>,
        mut act: impl FnMut(&mut Self, &T, i32, i32) -> Result<()>,
    ) -> Result<bool> {
        let (first, shift) = (self.extent.first, layer.place.shift);
        let from_first = |tiled: i64, first: i64| (tiled - first).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        let (mut indexes, mut meanings) = (HashMap::from([(0, 0)]), vec![None]);
        let mut last = (0, 0);
        for chunk in layer.chunks() {
            let (left, top) = (i64::from(chunk.x) + i64::from(shift.0), i64::from(chunk.y) + i64::from(shift.1));
            for (row, z) in chunk.decode()?.chunks(chunk.width as usize).zip(top..) {
                for (&id, x) in row.iter().zip(left..).filter(|&(&id, _)| without_flips(id) != 0) {
                    if last.0 != id {
                        last = (id, *indexes.entry(id).or_insert(meanings.len()));
                        if last.1 == meanings.len() {
                            meanings.push(meaning(self, id).with_context(|| format!("the tile at {x},{z}"))?);
                        }
                    }
                    if let Some(meaning) = &meanings[last.1] {
                        act(self, meaning, from_first(x, first.x), from_first(z, first.z))?;
                    }
                }
            }
        }
        Ok(meanings.iter().any(Option::is_some))
    }

    fn paint_objects(&mut self, layer: &Layer, reading: Reading) -> Result<bool> {
        let mut has_any = false;
        for object in layer.objects() {
            let instance = self.project.instance(object).with_context(|| object.label())?;
            if let Some(code) = self.read(&instance, reading).with_context(|| object.label())? {
                has_any = true;
                self.paint_object(&instance, layer, code)?;
            }
        }
        Ok(has_any)
    }

    fn paint_object(&mut self, instance: &Instance, layer: &Layer, code: Code) -> Result<()> {
        self.paint_traced(&self.trace_object(instance, layer)?, (0, 0), code)
    }

    /// Makes walls of the shapes that tiles have from the collision editor, or only counts those that would add one.
    fn visit_tile_shapes(&mut self, wall_layers: &[usize]) -> Result<()> {
        let project = self.project;
        let has_shapes =
            project.all_tilesets().iter().any(|tileset| tileset.tiles.values().any(|tile| !tile.shapes.is_empty()));
        let mut has_any = false;
        for (index, layer) in project.map.layers.iter().enumerate() {
            if self.args.tile_shapes || has_shapes || layer.chunks().is_empty() {
                match self.visit_tile_shapes_on(layer, wall_layers.binary_search(&index).is_ok()) {
                    Ok(has_some) => has_any |= has_some,
                    Err(error) if self.args.tile_shapes => return Err(error.context(layer.label())),
                    // The map does not need this layer.
                    Err(_) => {}
                }
            }
        }
        let needs_some = self.args.tile_shapes
            && wall_layers.is_empty()
            && self.args.property.is_none()
            && self.args.wall_if.is_empty();
        ensure!(has_any || !needs_some, "no tile on the map has a shape from Tiled's collision editor");
        Ok(())
    }

    fn visit_tile_shapes_on(&mut self, layer: &Layer, is_wall_layer: bool) -> Result<bool> {
        let stamp = |painter: &mut Self, id| match painter.stamp(id) {
            Err(_) if !painter.args.tile_shapes => Ok(None),
            stamp => stamp,
        };
        let mut has_any = self.for_each_tile(layer, stamp, |painter, stamp, x, z| painter.visit(stamp, (x, z)))?;
        // The tile objects on a layer of walls are their shapes already.
        for object in layer.objects().iter().filter(|_| !is_wall_layer) {
            let instance = match self.project.instance(object) {
                Err(_) if !self.args.tile_shapes => continue,
                instance => instance.with_context(|| object.label())?,
            };
            if instance.tile.as_ref().is_some_and(|tile| !tile.shapes().is_empty()) {
                has_any = true;
                self.visit(&self.trace_object(&instance, layer)?, (0, 0))?;
            }
        }
        Ok(has_any)
    }

    /// A tile's shapes in the cell 0,0, if it has any.
    fn stamp(&mut self, id: u32) -> Result<Option<Rc<Traced>>> {
        if !self.stamps.contains_key(&id) {
            let (width, height) = (self.extent.width as i32, self.extent.height as i32);
            let around = Window { columns: -width..width, rows: -height..height };
            let figures = self.figures.of_tile(&self.project.tile(id)?)?;
            let traced = Traced::new(&figures, self.args.placing.cover, &around, &self.figures.budget)?;
            self.stamps.insert(id, (!figures.is_empty()).then(|| Rc::new(traced)));
        }
        Ok(self.stamps[&id].clone())
    }

    fn visit(&mut self, shapes: &Traced, at: (i32, i32)) -> Result<()> {
        if self.args.tile_shapes {
            return self.paint_traced(shapes, at, WALL);
        }
        self.omissions.tiles_with_shapes += usize::from(self.leaves_open(shapes, at)?);
        Ok(())
    }

    fn leaves_open(&self, traced: &Traced, at: (i32, i32)) -> Result<bool> {
        self.figures.budget.spend(traced.steps().saturating_sub(FREE_STEPS))?;
        Ok(self.canvas.has_open_cell(moved(&traced.meant, at, self.extent.window())))
    }

    fn trace_object(&self, instance: &Instance, layer: &Layer) -> Result<Traced> {
        let figures = self.figures.of_object(instance, &layer.place, self.extent.corner())?;
        Traced::new(&figures, self.args.placing.cover, &self.extent.window(), &self.figures.budget)
    }

    fn paint_traced(&mut self, traced: &Traced, at: (i32, i32), code: Code) -> Result<()> {
        self.figures.budget.spend(traced.steps().saturating_sub(FREE_STEPS))?;
        moved(&traced.taken, at, self.extent.window()).for_each(|span| self.canvas.paint(span, code));
        self.omissions.without_area += traced.without_area;
        match moved(&traced.meant, at, self.extent.window()).next() {
            Some(_) => self.omissions.thin += traced.thin,
            None => self.omissions.off_the_map += traced.solid,
        }
        Ok(())
    }

    fn code(&mut self, name: &str, property: Option<&Property>, class: &str) -> Result<Option<Code>> {
        // Many objects can share one template's words.
        self.figures.budget.spend((class.len() + property.and_then(Property::text).map_or(0, str::len)) / 64)?;
        let omissions = &mut self.omissions;
        if property.is_none() && !class.is_empty() && !omissions.classes.contains(class) {
            omissions.classes.insert(class.to_owned());
        }
        omissions.has_compound_value |= matches!(property, Some(Property::Compound));
        let Some(value) = property.and_then(Property::text).filter(|value| !value.is_empty()) else { return Ok(None) };
        if in_legend(self.args, value).is_none() && !matches!(value, "true" | "false") {
            match property {
                Some(Property::Index(index)) => _ = omissions.indexes.insert(index.clone()),
                _ => *omissions.is_always_one.get_or_insert(true) &= value == "1",
            }
        }
        let material = material(self.args, value).map_err(|error| {
            let entry = for_shell(&format!("{value}=wall"));
            anyhow!("its property {name:?}: {error}; say what it is with --legend {entry} or the like")
        })?;
        self.canvas.code(material).map(Some)
    }

    fn note_clues(&mut self, wall_layers: &[usize], looks_solid: &[bool]) {
        let (project, args) = (self.project, self.args);
        clues::note_layers(project, args, wall_layers, looks_solid, &self.is_used, &mut self.omissions);
        clues::note_misplaced(project, args, &mut self.omissions);
        let flags = clues::wall_flags(project, args);
        for (index, layer) in project.map.layers.iter().enumerate() {
            if wall_layers.binary_search(&index).is_ok() {
                continue;
            }
            // The map does not need this layer, so it is no error if it can't be read.
            if !flags.is_empty() {
                let flag_of = |owner: &dyn Owner| flags.iter().find(|flag| owner.has(flag));
                for (flag, count) in self.count_open(layer, flag_of).unwrap_or_default() {
                    *self.omissions.flagged.entry(flag.clone()).or_default() += count;
                }
            }
            if let Some(name) = args.property.as_ref().filter(|_| !self.is_used[index] && !args.layer.is_empty()) {
                let blocks = |owner: &dyn Owner| {
                    let terrain = material(args, owner.property(name)?.text()?).ok()?.terrain;
                    matches!(terrain, Terrain::Wall | Terrain::Pit).then_some(())
                };
                if self.count_open(layer, blocks).is_ok_and(|counts| !counts.is_empty()) {
                    self.omissions.unread.insert(layer.place.path.clone());
                }
            }
        }
        self.omissions.is_incomplete = self.figures.budget.is_spent();
    }

    /// Counts, by sort, the tiles and objects that have one and lie on some open cell.
    fn count_open<Sort: Copy + Ord>(
        &mut self,
        layer: &Layer,
        sort_of: impl Fn(&dyn Owner) -> Option<Sort>,
    ) -> Result<BTreeMap<Sort, usize>> {
        let (project, window) = (self.project, self.extent.window());
        let mut counts = BTreeMap::new();
        let sort = |_: &mut Self, id| Ok(project.tile(id).ok().and_then(|tile| sort_of(&tile)));
        self.for_each_tile(layer, sort, |painter, &sort, x, z| {
            if painter.canvas.has_open_cell(window.span(z, x..x.saturating_add(1))) {
                *counts.entry(sort).or_default() += 1;
            }
            Ok(())
        })?;
        for instance in layer.objects().iter().filter_map(|object| project.instance(object).ok()) {
            if let Some(sort) = sort_of(&instance)
                && self.leaves_open(&self.trace_object(&instance, layer)?, (0, 0))?
            {
                *counts.entry(sort).or_default() += 1;
            }
        }
        Ok(counts)
    }
}

/// What a value of the property means.
fn material(args: &MapArgs, value: &str) -> Result<Material> {
    match (in_legend(args, value), value) {
        (Some(material), _) => Ok(material),
        (None, "true") => Ok(Terrain::Wall.into()),
        (None, "false") => Ok(Terrain::FLOOR.into()),
        (None, _) => values::material(value),
    }
}

fn in_legend(args: &MapArgs, value: &str) -> Option<Material> {
    legend::look_up(&args.legend, value).or_else(|| legend::look_up(&args.legend, legend::DEFAULT))
}
