//! Terms in and out, resources, maps by id, and scheduling. The algorithms are in `lib_path_core`.
//!
//! The modules in `erl_src` check what callers pass, and pack every list into a binary, so nothing
//! here walks a term whose size it does not know.
//!
//! Each layer imports only from those listed before it.

/// Values as terms, and back.
mod term;

/// Runs work in slices.
mod job;

/// What the VM holds for us, and maps by id.
mod resource;

/// The NIFs.
mod api;

rustler::init!("lib_path_nif");
