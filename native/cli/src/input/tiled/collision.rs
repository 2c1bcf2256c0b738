//! From a Tiled map's layers to a grid.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use lib_path_core::grid::{Code, Terrain, WALL};

use super::canvas::Canvas;
use super::clues;
use super::extent::Extent;
use super::figures::{Figures, outgrows_its_cell};
use super::layers;
use super::model::{Layer, Property};
use super::omissions::{Flag, Omissions};
use super::project::{Instance, PlacedTile, Project};
use super::raster::{Figure, Footprint, Part, Span, Window};
use super::tile_data::without_flips;
use crate::input::args::{Cover, MapArgs};
use crate::input::legend;
use crate::input::loaded::Loaded;
use crate::terminal::for_shell;
use crate::values;

/// How many cells are filled for one step of the budget.
const CELLS_A_STEP: usize = 64;
/// The steps that each tile of a tile layer brings with it.
const STEPS_A_TILE: usize = 16;

pub fn grid(project: &Project, path: &Path, args: &MapArgs) -> Result<Loaded> {
    let figures = Figures::new(project);
    let extent = Extent::of(&figures, args.placing.span_objects)?;
    let canvas = Canvas::new(extent, args.options())?;
    let chosen = layers::choose(&project.map, args)?;
    let is_used = vec![false; project.map.layers.len()];
    let mut painter = Painter { project, args, figures, extent, canvas, is_used, omissions: Omissions::default() };
    let name = args.property.as_deref().unwrap_or_default();
    if args.property.is_some() {
        let everywhere: Vec<_> = (0..project.map.layers.len()).collect();
        let is_found =
            !args.layer.is_empty() && painter.paint(&chosen, Some(name))? || painter.paint(&everywhere, Some(name))?;
        if !is_found {
            painter.note_clues(&chosen, &chosen);
            let missing = format!("no tile or object on the map has the property {name:?}");
            return Err(anyhow!([vec![missing], painter.omissions.warnings(path, name)].concat().join("; ")));
        }
    }
    let (marked, plain): (Vec<usize>, Vec<usize>) = chosen.iter().partition(|&&index| painter.is_used[index]);
    for layer in marked.into_iter().map(|index| &project.map.layers[index]) {
        if args.else_wall || layers::is_for_obstacles(layer) {
            painter.visit_unmarked(layer, name).with_context(|| layer.label())?;
        }
    }
    painter.paint(&plain, None)?;
    painter.visit_tile_shapes(&plain)?;
    painter.note_clues(&chosen, &plain);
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
    /// For each layer, whether it gave any terrain.
    is_used: Vec<bool>,
    omissions: Omissions,
}

/// A figure's cells, and whether it has any inside.
struct Traced {
    footprint: Footprint,
    has_area: bool,
    is_text: bool,
    is_too_thin: bool,
}

impl Painter<'_> {
    /// Paints what has the property or, without one, everything as a wall. Says whether there was any.
    fn paint(&mut self, layers: &[usize], property: Option<&str>) -> Result<bool> {
        for &index in layers {
            let layer = &self.project.map.layers[index];
            let has_tiles = self.paint_tiles(layer, property).with_context(|| layer.label())?;
            self.is_used[index] |= self.paint_objects(layer, property).with_context(|| layer.label())? || has_tiles;
        }
        Ok(layers.iter().any(|&index| self.is_used[index]))
    }

    fn paint_tiles(&mut self, layer: &Layer, property: Option<&str>) -> Result<bool> {
        let project = self.project;
        let meaning = |painter: &mut Self, id| {
            let (code, tile) = match (property, project.tile(id)) {
                (Some(name), tile) => {
                    let tile = tile?;
                    (painter.code(name, tile.property(name), tile.class())?, Some(tile))
                }
                // A wall needs no tileset.
                (None, tile) => (Some(WALL), tile.ok()),
            };
            let is_left_to_shapes = |tile: &PlacedTile| painter.args.tile_shapes && !tile.shapes().is_empty();
            let is_large = tile.is_some_and(|tile| outgrows_its_cell(&tile, &project.map) && !is_left_to_shapes(&tile));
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
    fn visit_unmarked(&mut self, layer: &Layer, name: &str) -> Result<()> {
        let (project, paints) = (self.project, self.args.else_wall);
        let lacks = |property: Option<&Property>| property.and_then(Property::text).is_none_or(str::is_empty);
        let unmarked = |_: &mut Self, id| Ok(lacks(project.tile(id)?.property(name)).then_some(()));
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
            match lacks(instance.property(name)) {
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

    fn paint_objects(&mut self, layer: &Layer, property: Option<&str>) -> Result<bool> {
        let mut has_any = false;
        for object in layer.objects() {
            let instance = self.project.instance(object).with_context(|| object.label())?;
            let code =
                property.map_or(Ok(Some(WALL)), |name| self.code(name, instance.property(name), instance.class()));
            if let Some(code) = code.with_context(|| object.label())? {
                has_any = true;
                self.paint_object(&instance, layer, code)?;
            }
        }
        Ok(has_any)
    }

    fn paint_object(&mut self, instance: &Instance, layer: &Layer, code: Code) -> Result<()> {
        self.trace_object(instance, layer)?.iter().try_for_each(|traced| self.paint_figure(traced, (0, 0), code, 0))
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
        let needs_some = self.args.tile_shapes && wall_layers.is_empty() && self.args.property.is_none();
        ensure!(has_any || !needs_some, "no tile on the map has a shape from Tiled's collision editor");
        Ok(())
    }

    fn visit_tile_shapes_on(&mut self, layer: &Layer, is_wall_layer: bool) -> Result<bool> {
        let (width, height) = (self.extent.width as i32, self.extent.height as i32);
        let around = Window { columns: -width..width, rows: -height..height };
        let stamp = |painter: &mut Self, id| {
            let stamp = painter.trace(&painter.figures.of_tile(&painter.project.tile(id)?)?, &around)?;
            Ok((!stamp.is_empty()).then_some(stamp))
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

    fn visit(&mut self, shapes: &[Traced], at: (i32, i32)) -> Result<()> {
        if self.args.tile_shapes {
            let allowance = STEPS_A_TILE / shapes.len();
            return shapes.iter().try_for_each(|traced| self.paint_figure(traced, at, WALL, allowance));
        }
        let spans = || shapes.iter().flat_map(|traced| &traced.footprint.touched);
        self.figures.budget.spend((shapes.len() + steps(spans())).saturating_sub(STEPS_A_TILE))?;
        self.omissions.tiles_with_shapes += usize::from(self.canvas.is_open(moved(spans(), at, self.extent.window())));
        Ok(())
    }

    fn trace_object(&self, instance: &Instance, layer: &Layer) -> Result<Vec<Traced>> {
        self.trace(&self.figures.of_object(instance, &layer.place, self.extent.corner())?, &self.extent.window())
    }

    fn trace(&self, figures: &[Figure], window: &Window) -> Result<Vec<Traced>> {
        let trace = |figure: &Figure| {
            let footprint = window.trace(figure, &self.figures.budget)?;
            let has_area = figure.iter().any(|part| !matches!(part, Part::Line(_)));
            Ok(Traced { is_too_thin: footprint.is_too_thin(), footprint, has_area, is_text: figure.is_empty() })
        };
        figures.iter().map(trace).collect()
    }

    fn paint_figure(&mut self, traced: &Traced, at: (i32, i32), code: Code, allowance: usize) -> Result<()> {
        let Footprint { centres, touched } = &traced.footprint;
        let by_centres = self.args.placing.cover == Cover::Centres;
        self.figures.budget.spend((1 + steps(touched.iter())).saturating_sub(allowance))?;
        for span in moved(if by_centres { centres } else { touched }.iter(), at, self.extent.window()) {
            self.canvas.paint(span, code);
        }
        if traced.is_text || by_centres && !traced.has_area {
            self.omissions.without_area += 1;
        } else if moved(touched.iter(), at, self.extent.window()).next().is_none() {
            self.omissions.off_the_map += 1;
        } else if by_centres && traced.is_too_thin {
            self.omissions.thin += 1;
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
        let legend = |key| legend::look_up(&self.args.legend, key);
        let material = match (legend(value).or_else(|| legend(legend::DEFAULT)), value) {
            (Some(material), _) => material,
            (None, "true") => Terrain::Wall.into(),
            (None, "false") => Terrain::FLOOR.into(),
            (None, _) => {
                match property {
                    Some(Property::Index(index)) => _ = omissions.indexes.insert(index.clone()),
                    _ => *omissions.is_always_one.get_or_insert(true) &= value == "1",
                }
                values::material(value).map_err(|error| {
                    let entry = for_shell(&format!("{value}=wall"));
                    anyhow!("its property {name:?}: {error}; say what it is with --legend {entry} or the like")
                })?
            }
        };
        self.canvas.code(material).map(Some)
    }

    fn note_clues(&mut self, chosen: &[usize], wall_layers: &[usize]) {
        clues::note_layers(self.project, self.args, chosen, wall_layers, &self.is_used, &mut self.omissions);
        if let Some(name) = &self.args.property {
            return clues::note_misplaced(self.project, name, &mut self.omissions);
        }
        let flags = clues::wall_flags(self.project);
        for (index, layer) in self.project.map.layers.iter().enumerate() {
            if !flags.is_empty() && wall_layers.binary_search(&index).is_err() {
                // The map does not need this layer, so it is no error if it can't be read.
                _ = self.count_flagged(layer, &flags);
            }
        }
    }

    /// Counts what has a property that says it is solid, and touches no blocked cell.
    fn count_flagged(&mut self, layer: &Layer, flags: &[Flag]) -> Result<()> {
        let (project, window) = (self.project, self.extent.window());
        let has = |property: Option<&Property>, value: &str| property.and_then(Property::text) == Some(value);
        let mut counts = vec![0; flags.len()];
        let flag_of = |_: &mut Self, id| {
            let tile = project.tile(id)?;
            Ok(flags.iter().position(|(name, value)| has(tile.property(name), value)))
        };
        self.for_each_tile(layer, flag_of, |painter, &flag, x, z| {
            counts[flag] += usize::from(painter.canvas.is_open(window.span(z, x..x.saturating_add(1))));
            Ok(())
        })?;
        for instance in layer.objects().iter().filter_map(|object| project.instance(object).ok()) {
            if let Some(flag) = flags.iter().position(|(name, value)| has(instance.property(name), value)) {
                let shapes = self.trace_object(&instance, layer)?;
                let spans = || shapes.iter().flat_map(|traced| &traced.footprint.touched);
                self.figures.budget.spend(steps(spans()))?;
                counts[flag] += usize::from(self.canvas.is_open(spans().copied()));
            }
        }
        for (flag, count) in flags.iter().zip(counts) {
            *self.omissions.flagged.entry(flag.clone()).or_default() += count;
        }
        Ok(())
    }
}

fn steps<'a>(spans: impl Iterator<Item = &'a Span>) -> usize {
    spans.map(|span| 1 + span.len() / CELLS_A_STEP).sum()
}

/// What is left in the window of spans that are moved by so many cells.
fn moved<'a>(spans: impl Iterator<Item = &'a Span>, (x, z): (i32, i32), window: Window) -> impl Iterator<Item = Span> {
    spans.filter_map(move |span| {
        window.span(span.z.saturating_add(z), span.from.saturating_add(x)..span.to.saturating_add(x))
    })
}
