//! A grid that many threads search and edit at once.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use arc_swap::{ArcSwap, Guard};

use crate::MapError;
use crate::grid::Change;
use crate::map::Map;
use crate::meter::Meter;
use crate::shard::Counters;

static ALIVE: AtomicUsize = AtomicUsize::new(0);

/// Keeps one state of a grid alive. Taking one writes to nothing that other threads read.
pub type Current = Guard<Arc<Map>>;

/// Counts a grid's searches, then their work.
pub type Usage = Counters<2>;

/// A search holds one state and takes no lock; an edit publishes the next state.
pub struct SharedGrid {
    state: ArcSwap<Map>,
    is_being_edited: AtomicBool,
    pub usage: Arc<Usage>,
}

impl SharedGrid {
    pub fn new(map: impl Into<Arc<Map>>) -> Self {
        ALIVE.fetch_add(1, Relaxed);
        Self { state: ArcSwap::new(map.into()), is_being_edited: AtomicBool::new(false), usage: Arc::default() }
    }

    /// How many exist.
    pub fn count() -> usize {
        ALIVE.load(Relaxed)
    }

    #[inline]
    pub fn current(&self) -> Current {
        self.state.load()
    }

    /// Shares all memory with this one, until either is edited.
    #[must_use]
    pub fn copy(&self) -> Self {
        Self::new(self.state.load_full())
    }

    /// Makes all of the changes, or none.
    pub async fn edit(&self, changes: impl Iterator<Item = Change>, meter: &mut Meter) -> Result<(), MapError> {
        let _turn = self.turn_to_edit(meter).await;
        if let Some(grid) = self.state.load_full().grid.edited(changes, meter).await? {
            self.state.store(Arc::new(grid.into()));
        }
        Ok(())
    }

    /// Edits take turns, because one that retried could be starved by quicker ones. Waiting is
    /// metered like any work, so it never blocks a scheduler.
    async fn turn_to_edit(&self, meter: &mut Meter) -> Turn<'_> {
        while self.is_being_edited.swap(true, Acquire) {
            std::thread::yield_now();
            meter.pace(256).await;
        }
        Turn(&self.is_being_edited)
    }
}

impl Drop for SharedGrid {
    fn drop(&mut self) {
        ALIVE.fetch_sub(1, Relaxed);
    }
}

/// Ends when dropped, so an edit that panics or is abandoned leaves the grid free.
struct Turn<'a>(&'a AtomicBool);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.store(false, Release);
    }
}
