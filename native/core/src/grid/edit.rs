//! Makes the next state of a grid.

use std::collections::BTreeMap;

use super::draft::Draft;
use super::error::GridError;
use super::palette::{Code, FLOOR, Palette};
use super::state::Grid;
use super::terrain::Material;
use super::tile::Codes;
use crate::space::bits::{Plane, SIDE, runs, within};
use crate::space::{Area, Shape};
use crate::work::{Meter, memory};

#[derive(Clone, Debug)]
pub struct Change {
    pub area: Area,
    pub material: Material,
}

/// A tile that an edit touches.
struct Canvas {
    codes: Box<Codes>,
    /// The cells that have lost their old material, and await their new one.
    bare: Plane,
}

const CANVAS_BYTES: usize = size_of::<Codes>() + size_of::<Canvas>();

impl Canvas {
    /// Flips whether these cells of a row are bare, and gives them a code. Returns the work.
    fn paint(&mut self, z: i32, cells: u64, code: Code, palette: &mut Palette) -> usize {
        self.bare[within(z)] ^= cells;
        for run in runs(cells) {
            let first = within(z) * SIDE + run.trailing_zeros() as usize;
            palette.paint(&mut self.codes[first..first + run.count_ones() as usize], code);
        }
        cells.count_ones() as usize / 16
    }
}

/// By the index of their tiles.
#[derive(Default)]
struct Canvases(BTreeMap<usize, Box<Canvas>>);

impl Drop for Canvases {
    fn drop(&mut self) {
        let bytes = self.0.len() * CANVAS_BYTES;
        memory::discard(std::mem::take(&mut self.0), bytes);
    }
}

impl Grid {
    /// The grid after all of `changes`, in order; or `None` if they leave every cell as it is.
    /// A kind stands for its cells before any of them.
    pub async fn edited(&self, changes: &[Change], meter: &mut Meter) -> Result<Option<Self>, GridError> {
        let (mut palette, mut canvases) = (self.palette.clone(), Canvases::default());
        // Stripping first, and then painting from the last change back, spends no code on a material that won't remain.
        for (place, change) in changes.iter().enumerate() {
            if let Area::Shape(Shape::Rect(corners)) = change.area
                && corners.iter().any(|&corner| self.layout.locate(corner).is_none())
            {
                return Err(GridError::OffMap(place));
            }
            for (first, cells) in self.words(&change.area) {
                if cells != 0 {
                    let index = self.layout.tile_index(first);
                    let canvas = canvases.0.entry(index).or_insert_with(|| {
                        meter.charge(50);
                        meter.claim(CANVAS_BYTES);
                        Box::new(Canvas { codes: self.tile(index).to_codes(), bare: [0; SIDE] })
                    });
                    meter.charge(canvas.paint(first.z, cells & !canvas.bare[within(first.z)], FLOOR, &mut palette));
                }
                meter.spend(2).await?;
            }
            meter.spend(1).await?;
        }
        for change in changes.iter().rev() {
            let mut known_code = None;
            for (first, cells) in self.words(&change.area) {
                if let Some(canvas) = canvases.0.get_mut(&self.layout.tile_index(first))
                    && let due @ 1.. = cells & canvas.bare[within(first.z)]
                {
                    let code = known_code.map_or_else(|| palette.intern_or_reuse(&change.material), Ok)?;
                    known_code = Some(code);
                    meter.charge(canvas.paint(first.z, due, code, &mut palette));
                }
                meter.spend(2).await?;
            }
            meter.spend(1 + palette.costs().len() / 32).await?;
        }

        // A reused code can change a cell's material and leave its byte the same.
        let has_reused_a_code = !palette.extends(&self.palette);
        let mut draft = Draft::new(self, self.palette.renamed(&palette));
        while let Some((index, canvas)) = canvases.0.pop_first() {
            let tile = draft.make_tile(&canvas.codes, meter).await?;
            meter.release(CANVAS_BYTES);
            if has_reused_a_code || !tile.has_cells_of(self.tile(index)) {
                draft.put(index, tile);
            }
        }
        Ok(if draft.is_untouched() { None } else { Some(draft.finish(meter).await?) })
    }
}
