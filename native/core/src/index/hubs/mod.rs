//! Hub labels over the corners of a grid whose cells are all taken to cost the least that any does.
//!
//! Each corner has a label: a few other corners, its hubs, and the length of the way to each. Any two
//! corners share a hub that is on a shortest way between them. So a query only compares the labels of
//! the corners that its two ends see.

mod bends;
mod build;
mod corners;
mod labelling;
mod labels;
mod meeting;
mod order;

pub use build::Hubs;
pub(crate) use meeting::HubDistances;
