//! What reading a map gives.

use lib_path_core::grid::Grid;

pub struct Loaded {
    pub grid: Grid,
    pub warning: Option<String>,
}
