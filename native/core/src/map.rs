//! What a search runs on.

use std::sync::Arc;

use crate::grid::Grid;

/// One state of a grid.
#[derive(Clone)]
pub struct Map {
    pub grid: Arc<Grid>,
}

impl From<Grid> for Map {
    fn from(grid: Grid) -> Self {
        Self { grid: Arc::new(grid) }
    }
}
