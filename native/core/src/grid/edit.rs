//! Makes the next state of a grid.

use std::collections::BTreeMap;

use super::bits::{SIDE, within};
use super::draft::Draft;
use super::{Cell, Grid, Pos, Rect, Terrain};
use crate::MapError;
use crate::meter::Meter;

/// Gives one terrain to the rectangle between two opposite corners.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub corners: [Cell; 2],
    pub terrain: Terrain,
}

impl Grid {
    /// The grid after all of `changes`, in order; or `None` if they leave every cell as it is.
    pub async fn edited(
        &self,
        changes: impl Iterator<Item = Change>,
        meter: &mut Meter,
    ) -> Result<Option<Self>, MapError> {
        let mut palette = self.palette.clone();
        let mut touched = BTreeMap::new();
        for (place, Change { corners, terrain }) in changes.enumerate() {
            let [Some(a), Some(b)] = corners.map(|corner| self.layout.locate(corner)) else {
                return Err(MapError::OffMap(place));
            };
            let code = palette.intern_or_reuse(terrain)?;
            for part in parts_by_tile(Rect::spanning(a, b)) {
                let index = self.layout.tile_index(part.min);
                let codes = touched.entry(index).or_insert_with(|| {
                    meter.charge(50);
                    self.tile(index).to_codes()
                });
                let columns = within(part.min.x)..=within(part.max.x);
                let rows = &mut codes.as_chunks_mut::<SIDE>().0[within(part.min.z)..=within(part.max.z)];
                for row in &mut *rows {
                    palette.paint(&mut row[columns.clone()], code);
                }
                let work = 2 + rows.len() * columns.count() / 16;
                meter.pace(work).await;
            }
        }

        // A reused code can change a cell's cost and leave its byte the same.
        let mut differs = !palette.costs().starts_with(self.palette.costs());
        let mut draft = Draft::copy_of(self, meter).await;
        draft.palette = palette;
        for (index, codes) in touched {
            meter.pace(20).await;
            if codes != self.tile(index).to_codes() {
                differs = true;
                draft.set_tile(index, &codes, meter).await;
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
