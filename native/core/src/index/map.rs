//! What a search runs on.

use std::sync::Arc;

use super::choice::Index;
use crate::grid::Grid;
use crate::work::Stop;

/// One state of a grid.
#[derive(Clone)]
pub struct Map {
    pub grid: Arc<Grid>,
    /// Of this very grid.
    index: Option<Arc<Index>>,
}

impl Map {
    #[inline]
    pub fn index(&self) -> Option<&Index> {
        self.index.as_deref()
    }

    /// The same grid with an index.
    pub async fn prepared(&self) -> Result<Self, Stop> {
        Ok(self.with(Index::new(&self.grid).await?))
    }

    /// The same grid with landmarks, even if hub labels would fit.
    pub async fn with_landmarks(&self) -> Result<Self, Stop> {
        Ok(self.with(Index::landmarks(&self.grid).await?))
    }

    fn with(&self, index: Index) -> Self {
        Self { grid: Arc::clone(&self.grid), index: Some(Arc::new(index)) }
    }

    /// The memory that the grid and its index keep alive.
    pub fn bytes(&self) -> usize {
        self.grid.bytes() + self.index().map_or(0, Index::bytes)
    }
}

impl From<Grid> for Map {
    fn from(grid: Grid) -> Self {
        Self { grid: Arc::new(grid), index: None }
    }
}
