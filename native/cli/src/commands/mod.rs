//! A module for each subcommand.

pub mod convert;
pub mod find;
pub mod info;
pub mod objects;
pub mod render;
