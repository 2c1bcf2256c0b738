//! A grid that many threads search and edit at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use arc_swap::ArcSwap;

use super::turn::Turns;
use super::version::{Current, Version};
use crate::grid::{Change, GridError};
use crate::index::Map;
use crate::work::{Counters, Meter, Stop};

const PREPARE_ATTEMPTS: usize = 3;

static ALIVE: AtomicUsize = AtomicUsize::new(0);

/// Counts a grid's searches, then their work.
pub type Usage = Counters<2>;

/// A search holds one state and takes no lock; an edit publishes the next state.
pub struct SharedGrid {
    state: ArcSwap<Version>,
    turns: Turns,
    pub usage: Arc<Usage>,
}

impl SharedGrid {
    pub fn new(map: Map) -> Self {
        Self::at(Version::new(map))
    }

    fn at(version: Arc<Version>) -> Self {
        ALIVE.fetch_add(1, Relaxed);
        Self { state: ArcSwap::new(version), turns: Turns::default(), usage: Arc::default() }
    }

    /// How many exist.
    pub fn count() -> usize {
        ALIVE.load(Relaxed)
    }

    #[inline]
    pub fn current(&self) -> Current {
        self.state.load().current()
    }

    /// Quicker than [`Self::current`], for a look that never pauses.
    #[inline]
    pub fn peek<T>(&self, look: impl FnOnce(&Map) -> T) -> T {
        look(&self.state.load().map)
    }

    /// Shares all memory with this one, until either is edited.
    #[must_use]
    pub fn copy(&self) -> Self {
        Self::at(self.state.load_full())
    }

    /// Makes all of the changes, or none.
    pub async fn edit(
        &self,
        changes: impl DoubleEndedIterator<Item = Change> + Clone,
        meter: &mut Meter,
    ) -> Result<(), GridError> {
        loop {
            if self.turns.take(self.try_edit(changes.clone(), meter)).await? {
                return Ok(());
            }
        }
    }

    /// False if another state was published meanwhile.
    async fn try_edit(
        &self,
        changes: impl DoubleEndedIterator<Item = Change> + Clone,
        meter: &mut Meter,
    ) -> Result<bool, GridError> {
        let old = self.state.load_full();
        let Some(grid) = old.map.grid.edited(changes, meter).await? else { return Ok(true) };
        Ok(Arc::ptr_eq(&old, &self.state.compare_and_swap(&old, Version::new(grid.into()))))
    }

    /// Gives the grid an index, unless it has one. Edits go on meanwhile, and one that comes first
    /// wastes the index. Says whether any attempt ended before an edit.
    pub async fn prepare(&self) -> Result<bool, Stop> {
        for _ in 0..PREPARE_ATTEMPTS {
            let before = self.state.load_full();
            if before.map.index().is_some() {
                return Ok(true);
            }
            let prepared = Version::new(before.map.prepared().await?);
            if Arc::ptr_eq(&self.state.compare_and_swap(&before, prepared), &before) {
                return Ok(true);
            }
        }
        Ok(self.current().index().is_some())
    }
}

impl Drop for SharedGrid {
    fn drop(&mut self) {
        ALIVE.fetch_sub(1, Relaxed);
    }
}
