//! What a crowd tells its callers.

use super::member::Id;
use crate::space::Cell;
use crate::work::{Paged, Stop};

#[derive(Default)]
pub struct Report {
    pub steps: Paged<Step>,
    pub arrived: Paged<Id>,
    pub stuck: Paged<(Id, Obstacle)>,
    pub moves: Paged<Seen>,
    /// Those whose views changed. Each has the next so many items of the three lists below.
    pub watchers: Paged<Watcher>,
    pub entered: Paged<(Id, Cell)>,
    /// Places in `moves`.
    pub moved: Paged<u32>,
    pub left: Paged<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub id: Id,
    pub from: Cell,
    pub to: Cell,
    /// How long it lasts, and at least 1.
    pub ticks: f64,
}

/// Why a member can't meet its goal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    Unreachable,
    BlockedGoal,
    /// A member that its goal speaks of was removed.
    NotFound,
    /// With its key.
    Block(Box<[u8]>),
    Member(Id),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Watcher {
    pub id: Id,
    pub entered: usize,
    pub moved: usize,
    pub left: usize,
}

/// A move within a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seen {
    pub id: Id,
    pub to: Cell,
    /// 0 for a member that was put there.
    pub ticks: f64,
}

/// Why a call left the crowd as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NotFound,
    Blocked,
    Occupied(Id),
    TooManyMembers,
    Stopped(Stop),
}

impl From<Stop> for Refusal {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}
