//! Many cells as an answer.

use crate::space::limits::MAX_RESULT_CELLS;
use crate::space::{Cell, Layout, Pos};
use crate::work::{Meter, Stop, Table};

/// As an iterator, gives its cells from the last to the first, which is how a linked list is built.
pub struct CellList {
    /// Tile-wide words, none of them empty: each one's first cell, and a bit for each cell.
    words: Table<(Pos, u64)>,
    origin: Cell,
}

impl CellList {
    /// The cells of such words, of which some may be empty.
    pub async fn collect(
        layout: &Layout,
        words: impl Iterator<Item = (Pos, u64)>,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let (mut list, mut count) = (Self { words: Table::default(), origin: layout.origin }, 0);
        for word in words {
            count += word.1.count_ones() as usize;
            if count > MAX_RESULT_CELLS {
                return Err(Stop::SystemLimit);
            }
            if word.1 != 0 {
                list.words.make_room(16, meter).await?;
                list.words.push(word);
            }
            meter.spend(2).await?;
        }
        Ok(list)
    }
}

impl Iterator for CellList {
    type Item = Cell;

    #[inline]
    fn next(&mut self) -> Option<Cell> {
        let (first, cells) = self.words.last_mut()?;
        let last = cells.ilog2();
        let cell = first.moved(last as i32, 0).cell(self.origin);
        *cells ^= 1 << last;
        self.words.pop_if(|(_, cells)| *cells == 0);
        Some(cell)
    }
}
