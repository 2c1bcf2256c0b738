//! How wide each row is, and whether the rows make a rectangle.

use super::head::{Head, HeadLine};
use crate::format::error::{LineFault, MapError};
use crate::grid::GridError;
use crate::space::limits::{MAX_CELLS, MAX_SIDE};
use crate::work::Meter;

/// The cells of one line. Empty fields and spaces at its end may be cells, or only padding.
#[derive(Clone, Copy)]
pub struct Extent {
    pub line: u64,
    /// Without those at the end.
    pub filled: u32,
    pub total: u32,
}

/// The lines that may be rows.
#[derive(Default)]
pub struct Shape {
    pub rows: Vec<Extent>,
    cells: u64,
}

impl Shape {
    /// Gives up as soon as the map is surely past the limits, whichever lines turn out to be titles.
    pub fn push(&mut self, row: Extent) -> Result<(), MapError> {
        self.rows.push(row);
        self.cells += u64::from(row.filled);
        let (width, height) = (u64::from(row.filled), self.rows.len() as u64);
        if width > MAX_SIDE || height > 2 * MAX_SIDE || self.cells > MAX_CELLS + MAX_SIDE {
            return Err(GridError::TooLarge { width: width.max(1), height }.into());
        }
        Ok(())
    }

    /// Drops the lines at the top that read as a title, given the widest row below them. Says if there were any.
    pub async fn drop_title(
        &mut self,
        head: &Head,
        may_be_title: impl Fn(&HeadLine) -> bool,
        is_title: impl Fn(&HeadLine, Extent, Extent) -> bool,
        meter: &mut Meter,
    ) -> bool {
        let mut candidates = Vec::new();
        for line in &head.lines {
            let Ok(index) = self.rows.binary_search_by_key(&line.number, |row| row.line) else { continue };
            if may_be_title(line) {
                candidates.push((line, index));
            } else if self.rows[index].filled > 0 {
                break;
            }
        }
        let Some(&(_, last)) = candidates.last() else { return false };
        let widest = self.rows[last + 1..].iter().copied().max_by_key(|row| row.filled);
        meter.pace(self.rows.len() / 16).await;
        let Some(widest) = widest.filter(|widest| widest.filled > 0) else { return false };
        let titles = candidates.iter().take_while(|&&(line, index)| is_title(line, self.rows[index], widest));
        let dropped = titles.last().map_or(0, |&(_, index)| index + 1);
        self.rows.drain(..dropped);
        meter.pace(self.rows.len() / 16).await;
        dropped > 0
    }

    /// The first of the rows with the most filled cells.
    pub async fn widest(&self, meter: &mut Meter) -> Result<Extent, MapError> {
        meter.pace(self.rows.len() / 16).await;
        self.rows.iter().copied().rev().max_by_key(|row| row.filled).ok_or(GridError::Empty.into())
    }

    /// The width that all rows share. One with fewer filled cells needs the padding to make up for them.
    pub async fn width(&self, padded_width: impl Fn(Extent) -> u32, meter: &mut Meter) -> Result<u32, MapError> {
        let widest = self.widest(meter).await?;
        let needed = padded_width(widest);
        let fits = |row: &Extent| row.filled == widest.filled || row.total >= needed;
        let misfits = self.rows.iter().filter(|row| !fits(row)).count();
        meter.pace(self.rows.len() / 16).await;
        let Some(&short) = self.rows.iter().find(|row| !fits(row)) else { return Ok(widest.filled) };
        let short = Extent { filled: short.total.saturating_sub(needed - widest.filled).max(short.filled), ..short };
        // The fewer are the likelier to be wrong; of as many, the later.
        let blames_widest = (2 * misfits, widest.line) > (self.rows.len(), short.line);
        let (odd, usual) = if blames_widest { (widest, short) } else { (short, widest) };
        let fault =
            LineFault::Ragged { actual: odd.filled.into(), expected: usual.filled.into(), other_line: usual.line };
        Err(fault.at(odd.line))
    }
}
