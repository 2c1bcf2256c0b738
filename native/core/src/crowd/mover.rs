//! A member that has an order, in the course of one tick.

use super::chart::Slopes;
use super::errand::Status;
use super::interned::Handle;
use super::member::Slot;
use crate::space::{Direction, Pos, Rect, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Choice {
    /// It stays unless it is pushed.
    Open,
    /// It will take this step if those in its way give way.
    Trying(Direction),
    Steps(Direction),
    Stays,
}

/// Who chooses first. Those in a doorway clear it, and a stream that is moving is not broken up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rank {
    ShutIn,
    InPassage,
    Advancing,
    HeldUp,
    Waiting,
    /// It has no step to take, unless it is pushed.
    Idle,
}

#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub(super) struct Mover {
    pub slot: Slot,
    pub pos: Pos,
    pub size: Size,
    pub party: Handle,
    pub is_solid: bool,
    /// Whether its speed lets it step.
    pub is_ready: bool,
    pub status: Status,
    /// Whether it is walking up to an obstacle.
    pub is_obstructed: bool,
    /// Whether it stands where it can't, as when a door has closed on it.
    pub is_shut_in: bool,
    /// Its legal steps, as a mask of [`Direction::bit`].
    pub exits: u8,
    /// Of those, the ones that it would like.
    pub slopes: Slopes,
    pub aim: Pos,

    pub rank: Rank,
    pub choice: Choice,
    /// The mover whose turn it was when this one chose.
    pub turn: u32,
    /// It stays behind others that have come as close as they can.
    pub has_deferred: bool,
    /// Its chart leads into a member that holds.
    pub has_met_fixed: bool,
    /// It stays, and not for anyone ahead of it in the queue.
    pub is_thwarted: bool,
    /// Its turn drove a member on before it, since one of the two is too large to be passed in a step.
    pub has_shoved: bool,
    pub yields_to: Option<Slot>,

    /// What its step costs.
    pub cost: f64,
    /// Whether it meets its goal where the tick leaves it.
    pub ends_arrived: bool,
    /// The hash of an obstacle that it names.
    pub names: Option<u64>,
}

impl Mover {
    #[inline]
    pub fn way(&self) -> Option<Direction> {
        if let Choice::Steps(way) | Choice::Trying(way) = self.choice { Some(way) } else { None }
    }

    #[inline]
    pub fn next_pos(&self) -> Pos {
        self.way().map_or(self.pos, |way| self.pos.step(way))
    }

    #[inline]
    pub fn body_after(&self, way: Direction) -> Rect {
        self.size.footprint(self.pos.step(way))
    }

    /// Whether a step that it would like leads into these cells.
    #[inline]
    pub fn wants(&self, cells: Rect) -> bool {
        Direction::among(self.slopes.down).any(|way| self.body_after(way).overlaps(cells))
    }

    /// Whether the two have one goal, or both wait for a way to open.
    #[inline]
    pub fn is_kin(&self, other: &Self) -> bool {
        self.party == other.party || self.is_obstructed && other.is_obstructed
    }

    /// Whether `other` is on its way to the same place. To shove it aside would gain nothing, and stir up all who wait.
    #[inline]
    pub fn queues_behind(&self, other: &Self) -> bool {
        self.is_kin(other) && !self.is_shut_in && other.slopes.down != 0 && !other.wants(self.size.footprint(self.pos))
    }

    /// The square of the way from `pos` to its aim.
    #[inline]
    pub fn gap(&self, pos: Pos) -> u64 {
        let (x, z) = pos.gaps(self.aim);
        u64::from(x).pow(2) + u64::from(z).pow(2)
    }
}
