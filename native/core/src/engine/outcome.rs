//! How a search ends.

use crate::space::Route;
use crate::work::Stop;

/// Why there is no path, or no whole one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Why {
    BlockedStart,
    BlockedGoal,
    Unreachable,
    TooFar,
    Budget,
    Timeout,
    /// Only ever the reason for a partial path.
    MaxSteps,
    /// Never the reason for a partial path.
    SystemLimit,
}

impl From<Stop> for Why {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Budget => Self::Budget,
            Stop::Timeout => Self::Timeout,
            Stop::SystemLimit => Self::SystemLimit,
        }
    }
}

pub(crate) enum Attempt {
    /// A cheapest route.
    Found(Route),
    /// There is certainly none.
    Failed(Why),
    /// Gave up, with the route that got closest.
    Stopped(Stop, Route),
}

impl Attempt {
    /// For a search that has run out of cells.
    pub fn exhausted(was_limited_by_cost: bool) -> Self {
        Self::Failed(if was_limited_by_cost { Why::TooFar } else { Why::Unreachable })
    }
}
