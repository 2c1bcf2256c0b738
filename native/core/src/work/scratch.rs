//! Working memory that searches borrow, so that a short one allocates none.

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::memory;
use super::shard::{Padded, thread_number};

/// The most that one idle scratch keeps. A larger one is freed after its search.
const MOST_KEPT: usize = 4 << 20;
const SLOTS: usize = 32;

pub(crate) trait Scratch: Default + Send + 'static {
    fn pool() -> &'static Pool<Self>;
    fn bytes(&self) -> usize;
    /// Forgets the last search and keeps the memory.
    fn reset(&mut self);
}

/// An idle scratch for each thread, near enough.
pub(crate) struct Pool<T>([Padded<Mutex<Option<Box<T>>>>; SLOTS]);

impl<T: Scratch> Pool<T> {
    pub const fn new() -> Self {
        Self([const { Padded(Mutex::new(None)) }; SLOTS])
    }

    pub fn idle_bytes(&self) -> usize {
        (0..SLOTS).filter_map(|slot| self.slot(slot).as_deref().map(T::bytes)).sum()
    }

    fn slot(&self, slot: usize) -> MutexGuard<'_, Option<Box<T>>> {
        self.0[slot % SLOTS].0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A borrowed scratch. It goes back to the thread that began the search, whichever one ends it.
pub(crate) struct Lease<T: Scratch> {
    scratch: Option<Box<T>>,
    home: usize,
}

impl<T: Scratch> Lease<T> {
    pub fn new() -> Self {
        let home = thread_number();
        let idle = T::pool().slot(home).take();
        Self { scratch: Some(idle.unwrap_or_default()), home }
    }
}

impl<T: Scratch> Deref for Lease<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.scratch.as_deref().expect("a lease holds its scratch until it is dropped")
    }
}

impl<T: Scratch> DerefMut for Lease<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.scratch.as_deref_mut().expect("a lease holds its scratch until it is dropped")
    }
}

impl<T: Scratch> Drop for Lease<T> {
    fn drop(&mut self) {
        let mut spare = self.scratch.take();
        // A panic may have left it half updated.
        if let Some(scratch) = &mut spare
            && scratch.bytes() <= MOST_KEPT
            && !std::thread::panicking()
        {
            scratch.reset();
            spare = std::mem::replace(&mut T::pool().slot(self.home), spare);
        }
        if let Some(scratch) = spare {
            let bytes = scratch.bytes();
            memory::discard(scratch, bytes);
        }
    }
}
