//! Counts the memory that the library holds, and frees large things off the caller's thread.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Sender, channel};
use std::thread;

static HELD: AtomicUsize = AtomicUsize::new(0);

/// Bytes in grids, indexes and fields. What several of them share counts once.
pub fn held_bytes() -> usize {
    HELD.load(Relaxed)
}

/// Counts its owner's bytes in [`held_bytes`] for as long as it lives.
#[derive(Debug, Default)]
pub struct Held(usize);

impl Held {
    pub fn new(bytes: usize) -> Self {
        HELD.fetch_add(bytes, Relaxed);
        Self(bytes)
    }

    pub fn bytes(&self) -> usize {
        self.0
    }
}

impl Clone for Held {
    fn clone(&self) -> Self {
        Self::new(self.0)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        HELD.fetch_sub(self.0, Relaxed);
    }
}

/// Freeing this much takes tens of microseconds.
const SLOW_TO_FREE: usize = 512 << 10;

static JANITOR: LazyLock<Sender<Box<dyn Send>>> = LazyLock::new(|| {
    let (sender, garbage) = channel();
    // If no thread can be had, sends fail and hand the value back to be dropped in place.
    let _ = thread::Builder::new().name("lib_path_free".into()).spawn(move || garbage.into_iter().for_each(drop));
    sender
});

/// Drops a value that owns `bytes`, on another thread if that would hold this one up.
pub fn discard(value: impl Send + 'static, bytes: usize) {
    if bytes >= SLOW_TO_FREE {
        discard_elsewhere(value);
    }
}

/// Drops a value on another thread.
pub fn discard_elsewhere(value: impl Send + 'static) {
    let _ = JANITOR.send(Box::new(value));
}
