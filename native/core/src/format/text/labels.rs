//! Notices a first row or column that only numbers the others, as data frames write them.

use super::head::HeadLine;
use crate::format::error::{LineFault, MapError};
use crate::format::legend::{Legend, Value};

/// A shorter count is too likely to be cells.
const LEAST_LAST_LABEL: i64 = 3;

/// Sees each row of a mask in turn.
#[derive(Default)]
pub struct Labels {
    /// The first row's line and last value, if it counts up.
    top: Option<(u64, i64)>,
    /// The same for the first column, while it does.
    left: Option<(u64, i64)>,
    rows: u64,
    /// Outside the first row, and outside the first column.
    highest_below: i64,
    highest_beside: i64,
}

impl Labels {
    pub fn see(&mut self, line: u64, row: &[i64]) {
        let Some((&first, rest)) = row.split_first() else { return };
        let highest = rest.iter().copied().max();
        if self.rows == 0 {
            // The corner above a column of labels is empty, and so 0.
            let counts =
                |labels: &[i64]| matches!(labels, [0 | 1, ..]) && labels.iter().zip(labels[0]..).all(|(a, b)| *a == b);
            self.top = highest.filter(|_| counts(row) || first == 0 && counts(rest)).map(|last| (line, last));
            self.left = (highest.is_some() && matches!(first, 0 | 1)).then_some((line, first));
        } else {
            self.left =
                self.left.filter(|&(_, last)| first == last + 1 || self.rows == 1 && first == 0).map(|_| (line, first));
            self.highest_below =
                self.highest_below.max(highest.unwrap_or(0)).max(if self.left.is_some() { 0 } else { first });
        }
        self.highest_beside = self.highest_beside.max(highest.unwrap_or(0));
        self.rows += 1;
    }

    /// A count is taken for labels when it runs past every other value, to one that the legend does not name.
    pub fn check(&self, legend: &Legend) -> Result<(), MapError> {
        let labels = |count: Option<(u64, i64)>, highest_other| {
            count.filter(|&(_, last)| {
                last >= LEAST_LAST_LABEL && last > highest_other && !legend.entries.contains_key(&Value::Integer(last))
            })
        };
        match (labels(self.top, self.highest_below), labels(self.left, self.highest_beside)) {
            (Some((line, _)), _) if self.rows > 1 => Err(LineFault::ColumnLabels.at(line)),
            (_, Some((line, _))) => Err(LineFault::RowLabels.at(line)),
            _ => Ok(()),
        }
    }
}

/// Refuses a ruler, `0123456789012`, above rows of characters that have no such digits.
pub fn check_ruler<'a>(mut rows: impl Iterator<Item = &'a HeadLine>, legend: &Legend) -> Result<(), MapError> {
    let Some(first) = rows.next() else { return Ok(()) };
    let digits = first.text.as_bytes();
    let counts = matches!(digits, [b'0' | b'1', ..])
        && digits.iter().zip((b'0'..=b'9').cycle().skip(usize::from(digits[0] - b'0'))).all(|(&a, b)| a == b);
    let Some(last) = digits.iter().max().filter(|_| counts).map(|digit| i64::from(digit - b'0')) else { return Ok(()) };
    let highest_below = rows.map(|row| row.text.bytes().filter(u8::is_ascii_digit).max()).max();
    let is_ruler = match highest_below {
        None => false,
        Some(None) => last >= LEAST_LAST_LABEL,
        // Among digits, only one that starts over stands out.
        Some(Some(highest)) => digits.len() > 10 && highest < b'9',
    };
    if is_ruler && !legend.entries.contains_key(&Value::Integer(last)) {
        Err(LineFault::ColumnLabels.at(first.number))
    } else {
        Ok(())
    }
}
