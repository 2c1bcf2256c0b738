//! Which cells' centres an object covers.

use anyhow::Result;
use lib_path_core::space::{Layout, Pos};

use super::model::{Map, Object, Point, Shape};

/// Centres are moved by this much of a cell, so that one on a left or top edge is inside, and one on
/// a right or bottom edge is outside, however the arithmetic rounds.
const NUDGE: Point = (1e-7, 3e-7);

/// An object, placed on the map.
pub struct Footprint<'a> {
    shape: &'a Shape,
    /// The object's box, in pixels from its position.
    min: Point,
    max: Point,
    /// Its position, in cells.
    position: Point,
    /// From pixels around its position to cells around it.
    to_cells: Matrix,
}

impl<'a> Footprint<'a> {
    /// `offset` is that of the object's layer.
    pub fn new(object: &'a Object, offset: Point, map: &Map) -> Result<Self> {
        let (width, height) = map.tile_size;
        let is_isometric = map.orientation == "isometric";
        // Tiled measures an isometric map's objects along its axes, in tile heights on both.
        let (cells_to_screen, pixels_to_cells) = if is_isometric {
            (Matrix([width / 2.0, -width / 2.0, height / 2.0, height / 2.0]), Matrix::scale(1.0 / height, 1.0 / height))
        } else {
            (Matrix::scale(width, height), Matrix::scale(1.0 / width, 1.0 / height))
        };
        let screen_to_cells = cells_to_screen.inverse();
        let (sin, cos) = object.rotation.to_radians().sin_cos();
        let mut to_cells = screen_to_cells.after(Matrix([cos, -sin, sin, cos]));
        let (min, max) = if let Some(tile) = &object.tile {
            // A tile stands upright on the screen.
            let tileset = tile.tileset.get()?;
            let (width, height) = if object.size == (0.0, 0.0) { tileset.tile_size } else { object.size };
            let (x, y) = anchor(&tileset.alignment, is_isometric);
            ((-x * width, -y * height), ((1.0 - x) * width, (1.0 - y) * height))
        } else {
            to_cells = to_cells.after(cells_to_screen).after(pixels_to_cells);
            match &object.shape {
                Shape::Polygon(points) => bounds(points.iter().copied()),
                _ => bounds([(0.0, 0.0), object.size]),
            }
        };
        let ((x, z), (dx, dz)) = (pixels_to_cells.apply(object.position), screen_to_cells.apply(offset));
        Ok(Self { shape: &object.shape, min, max, position: (x + dx, z + dz), to_cells })
    }

    pub fn cells(&self, layout: &Layout) -> impl Iterator<Item = Pos> {
        let position = (self.position.0 - layout.origin.x as f64, self.position.1 - layout.origin.z as f64);
        let corners = [self.min, self.max, (self.min.0, self.max.1), (self.max.0, self.min.1)];
        let (min, max) = bounds(corners.map(|corner| self.to_cells.apply(corner)));
        let span = |from: f64, to: f64, cells: i32| (from.floor() as i32).max(0)..(to.ceil() as i32).min(cells);
        let columns = span(position.0 + min.0, position.0 + max.0, layout.width);
        let rows = span(position.1 + min.1, position.1 + max.1, layout.height);
        let to_pixels = self.to_cells.inverse();
        rows.flat_map(move |z| columns.clone().map(move |x| Pos::new(x, z))).filter(move |pos| {
            let centre = (f64::from(pos.x) + 0.5 + NUDGE.0 - position.0, f64::from(pos.z) + 0.5 + NUDGE.1 - position.1);
            self.contains(to_pixels.apply(centre))
        })
    }

    fn contains(&self, (x, y): Point) -> bool {
        let half = ((self.max.0 - self.min.0) / 2.0, (self.max.1 - self.min.1) / 2.0);
        let (dx, dy) = ((x - self.min.0 - half.0).abs(), (y - self.min.1 - half.1).abs());
        match self.shape {
            Shape::Rectangle => dx < half.0 && dy < half.1,
            Shape::Ellipse => (dx / half.0).hypot(dy / half.1) < 1.0,
            Shape::Capsule => {
                let radius = half.0.min(half.1);
                (dx - half.0 + radius).max(0.0).hypot((dy - half.1 + radius).max(0.0)) < radius
            }
            Shape::Polygon(points) => {
                let edges = points.iter().zip(points.iter().cycle().skip(1));
                let crossed =
                    edges.filter(|(a, b)| (a.1 > y) != (b.1 > y) && x < a.0 + (y - a.1) / (b.1 - a.1) * (b.0 - a.0));
                crossed.count() % 2 == 1
            }
            Shape::NoArea => false,
        }
    }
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

fn bounds(points: impl IntoIterator<Item = Point>) -> (Point, Point) {
    let boxes = points.into_iter().map(|point| (point, point));
    let join = |(min, max): (Point, Point), ((x, y), _): (Point, Point)| {
        ((min.0.min(x), min.1.min(y)), (max.0.max(x), max.1.max(y)))
    };
    boxes.reduce(join).unwrap_or_default()
}

/// Two by two, row by row.
#[derive(Clone, Copy)]
struct Matrix([f64; 4]);

impl Matrix {
    fn scale(x: f64, y: f64) -> Self {
        Self([x, 0.0, 0.0, y])
    }

    fn apply(self, (x, y): Point) -> Point {
        (self.0[0] * x + self.0[1] * y, self.0[2] * x + self.0[3] * y)
    }

    fn after(self, Self(first): Self) -> Self {
        let (left, right) = (self.apply((first[0], first[2])), self.apply((first[1], first[3])));
        Self([left.0, right.0, left.1, right.1])
    }

    fn inverse(self) -> Self {
        let [a, b, c, d] = self.0;
        Self([d, -b, -c, a].map(|entry| entry / (a * d - b * c)))
    }
}
