//! What a caller asks of a search, and what comes back.

use std::time::Duration;

use crate::grid::Cell;
use crate::meter::Stop;
use crate::path::{Format, Path};
use crate::view::Walker;

#[derive(Clone, Debug)]
pub enum Goal {
    Cell(Cell),
    /// At most this many cells from the target on each axis.
    Within(u64, Cell),
    /// A line of sight to the target, of at most this length.
    InSight(f64, Cell),
    /// The cheapest of these.
    Any(Vec<Cell>),
}

#[derive(Clone, Debug)]
pub struct Query {
    pub from: Cell,
    pub goal: Goal,
    pub walker: Walker,
    /// Allows a first step out of a blocked start.
    pub from_blocked: bool,
    pub budget: Option<u64>,
    pub max_cost: Option<f64>,
    pub timeout: Option<Duration>,
    /// In place of a failure, asks for a path toward the goal.
    pub partial: bool,
    pub max_steps: Option<u64>,
    pub format: Format,
}

impl Query {
    /// With no options.
    pub fn new(from: Cell, goal: Goal) -> Self {
        Self {
            from,
            goal,
            walker: Walker::default(),
            from_blocked: false,
            budget: None,
            max_cost: None,
            timeout: None,
            partial: false,
            max_steps: None,
            format: Format::Cells,
        }
    }
}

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

#[derive(Clone, Debug)]
pub struct Answer {
    pub path: Path,
    /// `None` for a cheapest path all the way to the goal.
    pub partial: Option<Why>,
}
