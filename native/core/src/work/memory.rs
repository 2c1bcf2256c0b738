//! Counts the memory that the library holds, asks whether there is more, and frees large things off
//! the caller's thread.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

static HELD: AtomicUsize = AtomicUsize::new(0);
static EVER_HELD: AtomicU64 = AtomicU64::new(0);

/// Bytes in grids, indexes and fields. What several of them share counts once.
pub fn held_bytes() -> usize {
    HELD.load(Relaxed)
}

/// Like [`held_bytes`], but it never falls.
pub fn ever_held_bytes() -> u64 {
    EVER_HELD.load(Relaxed)
}

/// Counts its owner's bytes in [`held_bytes`] for as long as it lives.
#[derive(Debug, Default)]
pub struct Held(usize);

impl Held {
    pub fn new(bytes: usize) -> Self {
        HELD.fetch_add(bytes, Relaxed);
        EVER_HELD.fetch_add(bytes as u64, Relaxed);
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

/// Room for every job's next slice, and for the program around us.
const HEADROOM: usize = 128 << 20;

/// Whether the system would give `bytes`, and a margin. A small allocation that fails ends the
/// program, so work that grows asks this as it goes. The memory is never touched.
pub fn has_room(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    let is_granted = probe.try_reserve_exact(bytes.saturating_add(HEADROOM)).is_ok();
    // Or the compiler would drop the allocation, and assume that it succeeds.
    std::hint::black_box(&mut probe);
    is_granted
}

/// Freeing this much takes tens of microseconds.
const SLOW_TO_FREE: usize = 512 << 10;

static JANITOR: LazyLock<Sender<Box<dyn Send>>> = LazyLock::new(|| {
    let (sender, garbage) = channel();
    // If no thread can be had, sends fail and hand the value back to be dropped in place.
    let _ = thread::Builder::new().name("lib_path_free".into()).spawn(move || sweep(&garbage));
    sender
});

/// Bytes of large values since memory was last given back to the system.
static DISCARDED: AtomicUsize = AtomicUsize::new(0);

fn sweep(garbage: &Receiver<Box<dyn Send>>) {
    const WORTH_GIVING_BACK: usize = 32 << 20;
    /// Until garbage stops coming, its memory will be used again.
    const LULL: Duration = Duration::from_millis(200);
    for value in garbage {
        drop(value);
        while garbage.recv_timeout(LULL).is_ok() {}
        if DISCARDED.load(Relaxed) >= WORTH_GIVING_BACK {
            DISCARDED.store(0, Relaxed);
            give_back();
        }
    }
}

/// By itself, glibc keeps all the freed memory that lies below any that is in use.
fn give_back() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the standard library has no such call")]
    {
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

/// Drops a value that owns `bytes`, on another thread if that would hold this one up.
pub fn discard(value: impl Send + 'static, bytes: usize) {
    if bytes >= SLOW_TO_FREE {
        DISCARDED.fetch_add(bytes, Relaxed);
        discard_elsewhere(value);
    }
}

/// Drops a value on another thread.
pub fn discard_elsewhere(value: impl Send + 'static) {
    let _ = JANITOR.send(Box::new(value));
}
