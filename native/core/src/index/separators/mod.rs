//! Separators, for grids with costs: a contraction hierarchy on a nested dissection, in dense tables.
//!
//! A seam of cells cuts the grid in two, another cuts each half, and so on. Each part stores the lengths of the ways
//! within it between its seam and the cells around it. So a query needs no open list: it carries the lengths from each
//! end up the tree, a table at a time, until they meet.

#![expect(clippy::inline_always, reason = "only what is inlined into a hot loop gets its vector instructions")]

mod build;
mod climb;
mod dissect;
mod ground;
mod rows;
mod tree;
mod unpack;

pub use build::Separators;
pub(crate) use climb::Climbs;
