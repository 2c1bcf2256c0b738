//! Which of Tiled's cells make the map.

use anyhow::Result;
use lib_path_core::space::Cell;

use super::affine::{Point, bounds};
use super::figures::Figures;
use super::model::{Layer, Object};
use super::raster::Window;

#[derive(Clone, Copy)]
pub struct Extent {
    /// Tiled's coordinates for the first cell, which `--origin` does not change.
    pub first: Cell,
    pub width: u64,
    pub height: u64,
}

impl Extent {
    /// An infinite map spans the chunks of all its layers.
    pub fn of(figures: &Figures, spans_objects: bool) -> Result<Self> {
        let map = &figures.project.map;
        let mut corners = Vec::new();
        for layer in map.layers.iter().filter(|_| map.is_infinite || spans_objects) {
            for chunk in layer.chunks() {
                let (x, z) = (f64::from(chunk.x), f64::from(chunk.y));
                let (x, z) = (x + f64::from(layer.place.shift.0), z + f64::from(layer.place.shift.1));
                corners.extend([(x, z), (x + chunk.width as f64, z + chunk.height as f64)]);
            }
        }
        if corners.is_empty() || !map.is_infinite {
            corners.extend([(0.0, 0.0), (map.width as f64, map.height as f64)]);
        }
        for layer in map.layers.iter().filter(|_| spans_objects) {
            for object in layer.objects() {
                add_corners(&mut corners, object, layer, figures)?;
            }
        }
        let (min, max) = bounds(corners).unwrap_or_default();
        let first = Cell::new(min.0 as i64, min.1 as i64);
        Ok(Self { first, width: (max.0 - min.0) as u64, height: (max.1 - min.1) as u64 })
    }

    pub fn corner(&self) -> Point {
        (self.first.x as f64, self.first.z as f64)
    }

    /// Its cells, counted from the first.
    pub fn window(&self) -> Window {
        Window { columns: 0..self.width as i32, rows: 0..self.height as i32 }
    }
}

fn add_corners(corners: &mut Vec<Point>, object: &Object, layer: &Layer, figures: &Figures) -> Result<()> {
    // A missing file is an error only where the object is used.
    let Ok(instance) = figures.project.instance(object) else { return Ok(()) };
    for part in figures.of_object(&instance, &layer.place, (0.0, 0.0))?.iter().flatten() {
        if let Some((min, max)) = part.bounds() {
            let (columns, rows) = (part.touched(min.0, max.0), part.touched(min.1, max.1));
            corners.extend([(columns.start.into(), rows.start.into()), (columns.end.into(), rows.end.into())]);
        }
    }
    Ok(())
}
