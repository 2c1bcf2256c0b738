//! The open list of a jump point search: a ring of narrow buckets, so that few entries are ever compared.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The length of a straight step. Whole numbers make equal paths tie exactly.
pub(super) const UNIT: u64 = 1 << 36;

/// A bucket holds the totals that agree above this bit: an eighth of a step.
const WIDTH_BITS: u32 = UNIT.ilog2() - 3;
const NUMBER_BITS: u32 = u64::BITS - WIDTH_BITS;
const BUCKETS: usize = 8192;
const END: u32 = u32::MAX;

/// How far above the last total to come out a new one may be, in steps.
pub(super) const GREATEST_RISE: u64 = ((BUCKETS as u64 - 64) << WIDTH_BITS) / UNIT;

/// Entries are numbered in the order that they are pushed. Of equal totals, the newest comes out first.
pub(super) struct OpenList {
    /// Each entry's total, and the entry below it in its bucket.
    entries: Vec<(u64, u32)>,
    /// The top entry of each bucket whose bit in `occupied` is set.
    tops: Box<[u32; BUCKETS]>,
    occupied: [u64; BUCKETS / 64],
    waiting: usize,
    current: u64,
    current_entries: BinaryHeap<Reverse<u64>>,
}

impl Default for OpenList {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            tops: vec![END; BUCKETS].try_into().expect("the lengths agree"),
            occupied: [0; BUCKETS / 64],
            waiting: 0,
            current: 0,
            current_entries: BinaryHeap::new(),
        }
    }
}

impl OpenList {
    pub const ENTRY_BYTES: usize = size_of::<(u64, u32)>();

    /// Empties the list, for totals of `least` and up.
    pub fn start(&mut self, least: u64) {
        self.entries.clear();
        self.occupied.fill(0);
        self.current_entries.clear();
        (self.waiting, self.current) = (0, least >> WIDTH_BITS);
    }

    #[inline(always)]
    pub fn push(&mut self, total: u64) {
        // Rounding in a landmark's bound can put a total a hair below its parent's.
        let total = total.max(self.current << WIDTH_BITS);
        let number = self.entries.len() as u32;
        let mut below = END;
        if total >> WIDTH_BITS == self.current {
            self.current_entries.push(key(total, number));
        } else {
            let bucket = (total >> WIDTH_BITS) as usize % BUCKETS;
            let (word, bit) = (&mut self.occupied[bucket / 64], 1 << (bucket % 64));
            let top = std::mem::replace(&mut self.tops[bucket], number);
            below = std::hint::select_unpredictable(*word & bit != 0, top, END);
            *word |= bit;
            self.waiting += 1;
        }
        self.entries.push((total, below));
    }

    /// The number of the entry with the least total, and that total.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(u32, u64)> {
        if self.current_entries.is_empty() {
            let mut number = self.take_next_bucket()?;
            if let (total, END) = self.entries[number as usize] {
                self.waiting -= 1;
                return Some((number, total));
            }
            while let Some(&(total, below)) = self.entries.get(number as usize) {
                self.current_entries.push(key(total, number));
                self.waiting -= 1;
                number = below;
            }
        }
        let Reverse(key) = self.current_entries.pop()?;
        Some((!key as u32 % (1 << NUMBER_BITS), self.current << WIDTH_BITS | key >> NUMBER_BITS))
    }

    #[inline(always)]
    fn take_next_bucket(&mut self) -> Option<u32> {
        if self.waiting == 0 {
            return None;
        }
        loop {
            let ahead = self.occupied[self.current as usize % BUCKETS / 64] >> (self.current % 64);
            if ahead != 0 {
                self.current += u64::from(ahead.trailing_zeros());
                let bucket = self.current as usize % BUCKETS;
                self.occupied[bucket / 64] &= !(1 << (bucket % 64));
                return Some(self.tops[bucket]);
            }
            self.current = (self.current | 63) + 1;
        }
    }

    pub fn bytes(&self) -> usize {
        self.entries.capacity() * Self::ENTRY_BYTES
            + size_of_val(&*self.tops)
            + self.current_entries.capacity() * size_of::<u64>()
    }
}

#[inline(always)]
fn key(total: u64, number: u32) -> Reverse<u64> {
    Reverse(total << NUMBER_BITS | u64::from(!number % (1 << NUMBER_BITS)))
}
