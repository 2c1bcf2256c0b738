//! Where Tiled draws an object or a tile, measured in the map's cells.

use anyhow::{Result, ensure};

use super::affine::{Affine, Point, bounds};
use super::model::{Map, Object, Place, Shape};
use super::project::{Instance, PlacedTile, Project};
use super::raster::{Budget, Figure, Part};
use super::tile_data::flips;

pub struct Figures<'a> {
    pub project: &'a Project,
    pub budget: Budget,
}

impl<'a> Figures<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, budget: Budget::default() }
    }

    /// A tile object is its tile's shapes or, if it has none, its whole picture. `first` is to be the cell 0,0.
    pub fn of_object(&self, instance: &Instance, place: &Place, first: Point) -> Result<Vec<Figure>> {
        let view = View::of(&self.project.map)?;
        let shift = (f64::from(place.shift.0) - first.0, f64::from(place.shift.1) - first.1);
        let to_cells = Affine::IDENTITY.moved(place.offset).then(view.screen_to_cells()).moved(shift);
        let Some(tile) = &instance.tile else { return Ok(vec![self.of_shape(instance, view, to_cells)?]) };
        let (given, own) = (size_of(instance), picture_size(tile));
        let size = (if given.0 == 0.0 { own.0 } else { given.0 }, if given.1 == 0.0 { own.1 } else { given.1 });
        let own = if own.0 * own.1 == 0.0 { size } else { own };
        let anchor = anchor(&tile.tileset.alignment, view.is_isometric);
        // A tile stands upright on the screen, whatever the view.
        let upright = fitted(tile, own, size).moved((-anchor.0 * size.0, -anchor.1 * size.1));
        let to_cells = upright.then(view.pose(instance)).then(to_cells);
        let shapes = self.of_tile_shapes(tile, own, to_cells)?;
        Ok(if shapes.is_empty() { vec![figure(&Shape::Rectangle, own, to_cells)] } else { shapes })
    }

    /// The shapes of a tile that a tile layer has in the cell 0,0.
    pub fn of_tile(&self, tile: &PlacedTile) -> Result<Vec<Figure>> {
        let view = View::of(&self.project.map)?;
        let (own, size) = (picture_size(tile), drawn_size(tile, &self.project.map));
        let left = if view.is_isometric { -view.cell.0 / 2.0 } else { 0.0 };
        let to_screen = fitted(tile, own, size).moved((left, view.cell.1 - size.1));
        self.of_tile_shapes(tile, own, to_screen.then(view.screen_to_cells()))
    }

    fn of_tile_shapes(&self, tile: &PlacedTile, picture: Point, to_cells: Affine) -> Result<Vec<Figure>> {
        let (view, corner) = match tile.tileset.isometric_grid {
            Some(cell) => (View { is_isometric: true, cell }, (cell.0 / 2.0, picture.1 - cell.1)),
            None => (View { is_isometric: false, cell: (1.0, 1.0) }, (0.0, 0.0)),
        };
        let to_cells = Affine::IDENTITY.moved(corner).then(to_cells);
        tile.shapes().iter().map(|shape| self.of_shape(&self.project.instance(shape)?, view, to_cells)).collect()
    }

    fn of_shape(&self, instance: &Instance, view: View, screen_to_cells: Affine) -> Result<Figure> {
        let shape = instance.inherited(|object| object.shape.as_ref()).unwrap_or(&Shape::Rectangle);
        self.budget.spend(if let Shape::Polygon(points) | Shape::Polyline(points) = shape {
            points.len()
        } else {
            4
        })?;
        Ok(figure(shape, size_of(instance), view.pixels_to_screen().then(view.pose(instance)).then(screen_to_cells)))
    }
}

/// Whether a tile layer draws it half a cell or more past its own. An isometric tile is taller than its cell as a rule.
pub fn outgrows_its_cell(tile: &PlacedTile, map: &Map) -> bool {
    let (size, offset, cell) = (drawn_size(tile, map), tile.tileset.offset, map.tile_size);
    let outgrows = |size: f64, offset: f64, cell: f64| (size - cell).max(offset.abs()) >= cell / 2.0;
    map.orientation == "orthogonal" && (outgrows(size.0, offset.0, cell.0) || outgrows(size.1, offset.1, cell.1))
}

/// In pixels, on a tile layer.
fn drawn_size(tile: &PlacedTile, map: &Map) -> Point {
    if tile.tileset.render_size == "grid" { map.tile_size } else { picture_size(tile) }
}

fn picture_size(tile: &PlacedTile) -> Point {
    tile.own().and_then(|tile| tile.size).unwrap_or(tile.tileset.tile_size)
}

fn size_of(instance: &Instance) -> Point {
    let length = |field: fn(&Object) -> Option<f64>| instance.inherited(field).unwrap_or_default();
    (length(|object| object.width), length(|object| object.height))
}

/// From a tile's picture to the box of `size` that it is drawn in.
fn fitted(tile: &PlacedTile, picture: Point, size: Point) -> Affine {
    let stretch = |to: f64, from: f64| if from == 0.0 { 1.0 } else { to / from };
    let mut scale = (stretch(size.0, picture.0), stretch(size.1, picture.1));
    if tile.tileset.fill_mode == "preserve-aspect-fit" {
        scale = (scale.0.min(scale.1), scale.0.min(scale.1));
    }
    let [across, upside_down, diagonally] = flips(tile.global_id);
    let mut centred = Affine::IDENTITY.moved((-picture.0 / 2.0, -picture.1 / 2.0)).scaled(scale);
    let mut centre = (size.0 / 2.0, size.1 / 2.0);
    if diagonally {
        centred = centred.then(Affine::linear((0.0, 1.0), (1.0, 0.0)));
        // On its side, it still stands on the box's bottom left corner.
        centre = (size.1 / 2.0, size.1 - size.0 / 2.0);
    }
    let sign = |is_flipped| if is_flipped { -1.0 } else { 1.0 };
    let offset = (tile.tileset.offset.0 * scale.0, tile.tileset.offset.1 * scale.1);
    centred.scaled((sign(across), sign(upside_down))).moved(centre).moved(offset)
}

/// The point of a tile object that its position gives, in parts of its size.
fn anchor(alignment: &str, is_isometric: bool) -> Point {
    match alignment {
        "topleft" => (0.0, 0.0),
        "top" => (0.5, 0.0),
        "topright" => (1.0, 0.0),
        "left" => (0.0, 0.5),
        "center" => (0.5, 0.5),
        "right" => (1.0, 0.5),
        "bottomleft" => (0.0, 1.0),
        "bottom" => (0.5, 1.0),
        "bottomright" => (1.0, 1.0),
        _ => (if is_isometric { 0.5 } else { 0.0 }, 1.0),
    }
}

/// A shape that is flat is a line.
fn figure(shape: &Shape, (width, height): Point, to_cells: Affine) -> Figure {
    let placed = |points: &[Point]| points.iter().map(|&point| to_cells.apply(point)).collect();
    let is_flat =
        |points: &[Point]| bounds(points.iter().copied()).is_none_or(|(min, max)| min.0 >= max.0 || min.1 >= max.1);
    let rectangle = |(left, top): Point| {
        let (right, bottom) = (width - left, height - top);
        Part::Polygon(placed(&[(left, top), (right, top), (right, bottom), (left, bottom)]))
    };
    let oval = |radii, centre| Part::Oval(Affine::IDENTITY.scaled(radii).moved(centre).then(to_cells));
    match shape {
        Shape::Text => vec![],
        Shape::Point => vec![Part::Line(placed(&[(0.0, 0.0); 2]))],
        Shape::Polygon(points) if !is_flat(points) => vec![Part::Polygon(placed(points))],
        Shape::Polygon(points) | Shape::Polyline(points) => vec![Part::Line(placed(points))],
        _ if width * height == 0.0 => vec![Part::Line(placed(&[(0.0, 0.0), (width, height)]))],
        Shape::Rectangle => vec![rectangle((0.0, 0.0))],
        Shape::Ellipse => vec![oval((width / 2.0, height / 2.0), (width / 2.0, height / 2.0))],
        Shape::Capsule => {
            let radius = width.abs().min(height.abs()) / 2.0;
            let (x, y) = (radius.copysign(width), radius.copysign(height));
            let middle = rectangle(if width.abs() > height.abs() { (x, 0.0) } else { (0.0, y) });
            vec![oval((x, y), (x, y)), middle, oval((x, y), (width - x, height - y))]
        }
    }
}

/// How cells lie on the screen, whose origin is the first corner of the cell 0,0.
#[derive(Clone, Copy)]
struct View {
    is_isometric: bool,
    /// In pixels.
    cell: Point,
}

impl View {
    fn of(map: &Map) -> Result<Self> {
        ensure!(map.tile_size.0 > 0.0 && map.tile_size.1 > 0.0, "the map's tiles have no size");
        Ok(Self { is_isometric: map.orientation == "isometric", cell: map.tile_size })
    }

    /// Tiled measures an isometric map's objects along its axes, in tile heights on both.
    fn pixels_to_screen(self) -> Affine {
        let across = self.cell.0 / self.cell.1 / 2.0;
        if self.is_isometric { Affine::linear((across, 0.5), (-across, 0.5)) } else { Affine::IDENTITY }
    }

    fn screen_to_cells(self) -> Affine {
        let (x, y) = (1.0 / self.cell.0, 1.0 / self.cell.1);
        if self.is_isometric { Affine::linear((x, -x), (y, y)) } else { Affine::linear((x, 0.0), (0.0, y)) }
    }

    /// Turns what is drawn around the screen's origin, and takes it to the object's position.
    fn pose(self, instance: &Instance) -> Affine {
        let rotation = instance.inherited(|object| object.rotation).unwrap_or_default();
        Affine::IDENTITY.turned(rotation).moved(self.pixels_to_screen().apply(instance.object.position))
    }
}
