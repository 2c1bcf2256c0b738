//! A search's two ends, its memory of cells, its open list, and how it can end.

mod band;
mod frontier;
mod goal;
mod marks;
mod outcome;
mod pages;
mod problem;
mod sight;
mod start;
mod steps;
mod survey;
mod target;
mod wave;

pub(crate) use band::Band;
pub(crate) use frontier::Frontier;
pub use goal::Goal;
pub(crate) use outcome::Attempt;
pub use outcome::Why;
pub(crate) use pages::{BLOCKED, Node, Page, Pages, starting_costs};
pub(crate) use problem::Problem;
pub(crate) use start::Start;
pub(crate) use steps::{Backward, Forward, Steps};
pub(crate) use target::Target;
pub(crate) use wave::{Visitor, Wave, way_to_source};
