//! Lets jobs take turns, because an edit that only retried could be starved by quicker ones.
//!
//! A job's process may be suspended while it has the turn, so a turn that is not being used is
//! taken over. A turn therefore orders work but proves nothing: publish by compare-and-swap.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::work::pause;

const FREE: u64 = 0;
/// Far longer than a job waits for its next slice.
const PATIENCE: Duration = Duration::from_millis(250);
/// About as long as a door takes to open. A longer wait gives up the scheduler.
const SPIN: Duration = Duration::from_micros(50);

#[derive(Default)]
pub(crate) struct Turns {
    issued: AtomicU64,
    /// The number of the turn that is under way.
    holder: AtomicU64,
    /// Rises with each slice of a turn.
    pulse: AtomicU64,
}

impl Turns {
    /// Waits for a turn, and does `work` in it.
    pub async fn take<T>(&self, work: impl Future<Output = T>) -> T {
        let _turn = self.wait().await;
        let mut work = pin!(work);
        poll_fn(|context| {
            self.pulse.fetch_add(1, Relaxed);
            work.as_mut().poll(context)
        })
        .await
    }

    async fn wait(&self) -> Turn<'_> {
        let number = self.issued.fetch_add(1, Relaxed) + 1;
        let replace = |holder| self.holder.compare_exchange(holder, number, Relaxed, Relaxed).is_ok();
        if !replace(FREE) {
            let began = Instant::now();
            let (mut pulse, mut heard) = (self.pulse.load(Relaxed), began);
            loop {
                let (holder, latest, now) = (self.holder.load(Relaxed), self.pulse.load(Relaxed), Instant::now());
                if latest != pulse {
                    (pulse, heard) = (latest, now);
                }
                if (holder == FREE || now - heard > PATIENCE) && replace(holder) {
                    break;
                }
                if now - began > SPIN {
                    pause().await;
                }
            }
        }
        Turn { turns: self, number }
    }
}

/// Ends when dropped, so work that panics or is abandoned makes way at once.
struct Turn<'a> {
    turns: &'a Turns,
    number: u64,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let _ = self.turns.holder.compare_exchange(self.number, FREE, Relaxed, Relaxed);
    }
}
