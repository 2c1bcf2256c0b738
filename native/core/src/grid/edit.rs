//! Makes the next state of a grid.

use std::collections::BTreeMap;

use super::draft::Draft;
use super::error::GridError;
use super::state::Grid;
use super::terrain::{Palette, Terrain};
use super::tile::Codes;
use crate::space::bits::{Plane, SIDE, runs, within};
use crate::space::{Cell, Pos, Rect};
use crate::work::Meter;

/// Gives one terrain to the rectangle between two opposite corners.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub corners: [Cell; 2],
    pub terrain: Terrain,
}

/// A tile that an edit touches.
struct Canvas {
    codes: Box<Codes>,
    /// The cells that have lost their old terrain, and await their new one.
    bare: Plane,
}

impl Canvas {
    /// Paints the cells of `part` that are not yet as `bare` says, and makes them so. Returns the work.
    fn paint(&mut self, part: Rect, bare: bool, palette: &mut Palette, terrain: Terrain) -> Result<usize, GridError> {
        let columns = part.columns_from(part.min.x & !63);
        let (mut known_code, mut cells) = (None, 0);
        for z in within(part.min.z)..=within(part.max.z) {
            let due = columns & if bare { !self.bare[z] } else { self.bare[z] };
            self.bare[z] ^= due;
            for run in runs(due) {
                let code = known_code.map_or_else(|| palette.intern_or_reuse(terrain), Ok)?;
                known_code = Some(code);
                let (first, length) = (z * SIDE + run.trailing_zeros() as usize, run.count_ones() as usize);
                palette.paint(&mut self.codes[first..first + length], code);
                cells += length;
            }
        }
        Ok(2 + cells / 16)
    }
}

impl Grid {
    /// The grid after all of `changes`, in order; or `None` if they leave every cell as it is.
    pub async fn edited(
        &self,
        changes: impl DoubleEndedIterator<Item = Change> + Clone,
        meter: &mut Meter,
    ) -> Result<Option<Self>, GridError> {
        let area = |change: Change| {
            let [a, b] = change.corners.map(|corner| self.layout.locate(corner));
            Some(Rect::spanning(a?, b?))
        };
        let mut palette = self.palette.clone();
        let mut touched = BTreeMap::new();
        // Stripping first, and then painting from the last change back, spends no code on a cost that won't remain.
        for (place, change) in changes.clone().enumerate() {
            for part in parts_by_tile(area(change).ok_or(GridError::OffMap(place))?) {
                let index = self.layout.tile_index(part.min);
                let canvas = touched.entry(index).or_insert_with(|| {
                    meter.charge(50);
                    Box::new(Canvas { codes: self.tile(index).to_codes(), bare: [0; SIDE] })
                });
                let work = canvas.paint(part, true, &mut palette, Terrain::FLOOR)?;
                meter.pace(work).await;
            }
        }
        for change in changes.rev() {
            for part in area(change).into_iter().flat_map(parts_by_tile) {
                if let Some(canvas) = touched.get_mut(&self.layout.tile_index(part.min)) {
                    let work = canvas.paint(part, false, &mut palette, change.terrain)?;
                    meter.pace(work).await;
                }
            }
        }

        // A reused code can change a cell's cost and leave its byte the same.
        let mut differs = !palette.costs().starts_with(self.palette.costs());
        let mut draft = Draft::copy_of(self, meter).await;
        draft.palette = palette;
        for (index, canvas) in touched {
            meter.pace(20).await;
            if canvas.codes != self.tile(index).to_codes() {
                differs = true;
                draft.set_tile(index, &canvas.codes, meter).await;
            }
        }
        if differs { draft.finish(meter).await.map(Some) } else { Ok(None) }
    }
}

fn parts_by_tile(area: Rect) -> impl Iterator<Item = Rect> {
    let spans =
        |min: i32, max: i32| (min >> 6..=max >> 6).map(move |tile| (min.max(tile << 6), max.min(tile << 6 | 63)));
    spans(area.min.z, area.max.z).flat_map(move |(top, bottom)| {
        spans(area.min.x, area.max.x)
            .map(move |(left, right)| Rect { min: Pos::new(left, top), max: Pos::new(right, bottom) })
    })
}
