//! What has been run.

use std::sync::atomic::AtomicUsize;

use lib_path_core::work::Counters;

/// Searches on grids, then searches on the host's map module.
pub static SEARCHES: Counters<2> = Counters::new();
pub static DIRTY_SEARCHES: AtomicUsize = AtomicUsize::new(0);
pub static JOBS: AtomicUsize = AtomicUsize::new(0);
/// Those of `JOBS` that wait for a turn.
pub static SLEEPING_JOBS: AtomicUsize = AtomicUsize::new(0);
