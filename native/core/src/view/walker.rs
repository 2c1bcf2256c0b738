//! Who is asking.

use crate::space::{Cell, Size};
use crate::work::memory;

#[derive(Clone, Debug, Default)]
pub struct Walker {
    pub size: Size,
    /// Cells that are blocked for this walker.
    pub avoid: Vec<Cell>,
}

impl Drop for Walker {
    fn drop(&mut self) {
        let bytes = size_of_val(&*self.avoid);
        memory::discard(std::mem::take(&mut self.avoid), bytes);
    }
}
