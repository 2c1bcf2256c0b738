//! What reading a map gives.

use lib_path_core::grid::Grid;

pub struct Loaded {
    pub grid: Grid,
    pub warnings: Vec<String>,
}

impl Loaded {
    /// Warns of a map that is all walls or has none, whose source is likely to have been misread.
    pub fn with_contrast(mut self, advice: &str) -> Self {
        let (layout, walkable) = (self.grid.layout(), self.grid.walkable_count());
        if walkable == 0 || walkable == (layout.width * layout.height) as usize {
            self.warnings.push(format!("the map has no {}: {advice}", if walkable == 0 { "floor" } else { "wall" }));
        }
        self
    }
}

/// A file of another kind that shares a map's extension, such as a tileset in JSON.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NotAMap(pub &'static str);
