//! Counts the memory that the library holds, and frees large things off the caller's thread.

mod count;
mod janitor;

pub use count::{Held, ever_held_bytes, held_bytes, scratch_bytes};
pub(super) use count::{claim_scratch, release_scratch};
pub use janitor::{discard, discard_elsewhere};
