//! Nothing here takes longer for a larger term.

pub mod error;
pub mod goal;
pub mod kept;
pub mod packed;
pub mod reader;
pub mod report;
pub mod values;
