//! Terms in and out, resources, maps by id, and scheduling. The algorithms are in `lib_path_core`.
//!
//! The modules in `erl_src` check what callers pass, and pack every list into a binary, so nothing
//! here walks a term whose size it does not know.

mod drop_in;
mod error;
mod field;
mod geometry;
mod grid;
mod job;
mod kept;
mod load;
mod packed;
mod registry;
mod reply;
mod search;
mod source;
mod stats;
mod terms;

rustler::init!("lib_path_nif");
