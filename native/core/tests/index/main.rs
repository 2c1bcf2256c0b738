//! What `prepare` builds, and searches that use it.

mod answers;
mod preparing;
mod world;
