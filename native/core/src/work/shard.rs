//! Keeps threads off each other's cache lines.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

/// A value with a cache line to itself.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct Padded<T>(pub T);

/// A small number that stays with the calling thread.
pub(crate) fn thread_number() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    thread_local!(static NUMBER: Cell<usize> = const { Cell::new(0) });
    NUMBER.with(|number| {
        if number.get() == 0 {
            number.set(NEXT.fetch_add(1, Relaxed));
        }
        number.get()
    })
}

/// `N` counters that many threads add to at once.
pub struct Counters<const N: usize>([Padded<[AtomicU64; N]>; 8]);

impl<const N: usize> Counters<N> {
    pub const fn new() -> Self {
        Self([const { Padded([const { AtomicU64::new(0) }; N]) }; 8])
    }

    pub fn add(&self, amounts: [u64; N]) {
        let shard = &self.0[thread_number() % self.0.len()].0;
        for (counter, amount) in shard.iter().zip(amounts) {
            if amount != 0 {
                counter.fetch_add(amount, Relaxed);
            }
        }
    }

    pub fn totals(&self) -> [u64; N] {
        std::array::from_fn(|which| self.0.iter().map(|shard| shard.0[which].load(Relaxed)).sum())
    }
}

impl<const N: usize> Default for Counters<N> {
    fn default() -> Self {
        Self::new()
    }
}
