//! Notices a first row or column that only numbers the others, as data frames write them.

use crate::MapError;
use crate::format::{Legend, LineFault, Value};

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
