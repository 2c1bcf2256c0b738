//! One member's order, and how far it has come with it.

use super::breed::Breed;
use super::guide::Guide;
use super::interned::Handle;
use super::member::Slot;
use super::party::Party;
use crate::engine::Why;
use crate::grid::Grid;
use crate::space::{Pos, Size};
use crate::work::{Meter, Stop};

/// An order remembers this many of the obstacles that it has named.
const MOST_NAMED: usize = 64;
const MOST_SETBACKS: u8 = 8;

#[derive(Default)]
pub(super) enum Course {
    #[default]
    Unplanned,
    Guided(Box<Guide>),
    /// There is no way, even with every block lifted.
    Barred(Why),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Status {
    #[default]
    Travelling,
    /// It has come as close as it can: to an obstacle, or to others that have.
    Waiting,
    Arrived,
}

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub(super) struct Errand {
    pub party: Handle,
    /// Only advice, so a tick may change it before it is sure to end.
    pub course: Course,
    /// The version of the party and the count of changes to fixed members, when the course was planned.
    pub planned_on: (u64, u64),
    /// Where its target was then.
    pub planned_for: Option<Pos>,
    /// The first tick in which a course that falls short may be planned again.
    pub retry_at: u64,
    /// As of the last tick.
    pub status: Status,
    pub has_stalled: bool,
    /// Whether its goal is met at a position, for a version of the party.
    checked: Option<(Pos, u64, bool)>,
    pub is_new: bool,
    /// Ticks on end in which it could not step, though nobody ahead of it in the queue was in its way.
    pub thwarted: u8,
    pub has_shoved: bool,
    /// Whether it came closer at its last chance.
    pub has_advanced: bool,
    /// Where it was turned back, and how many times since it has been turned back close to there.
    setbacks: (Pos, u8),
    /// Steps that it is yet to take at random.
    pub wandering: u8,
    /// The member that it is backing out of a corridor for.
    pub yields_to: Option<Slot>,
    /// Whether it has named the obstacle of this course, or had done so before.
    pub has_reported: bool,
    /// Hashes of the obstacles that it has named.
    named: Vec<u64>,
}

impl Errand {
    /// The same order again keeps its course.
    pub fn renew(&mut self) {
        (self.is_new, self.has_reported) = (true, false);
        self.named.clear();
    }

    /// After the member was put elsewhere, or changed its breed.
    pub fn start_over(&mut self) {
        (self.course, self.checked, self.yields_to) = (Course::Unplanned, None, None);
    }

    #[inline]
    pub fn guide(&mut self) -> Option<&mut Guide> {
        if let Course::Guided(guide) = &mut self.course { Some(guide) } else { None }
    }

    /// Whether its goal is met at `pos`, if that is known without [`Self::check`].
    #[inline]
    pub fn is_met(&self, party: &Party, pos: Pos, size: Size) -> Option<bool> {
        if party.is_far(pos, size) {
            return Some(false);
        }
        self.checked.filter(|checked| (checked.0, checked.1) == (pos, party.version)).map(|checked| checked.2)
    }

    pub async fn check(
        &mut self,
        (party, breed): (&Party, &Breed),
        (map, pos): (&Grid, Pos),
        meter: &mut Meter,
    ) -> Result<bool, Stop> {
        let is_met = breed.surface().is_open(pos) && party.is_met_at(map, pos, breed.walker.size, meter).await?;
        self.checked = Some((pos, party.version, is_met));
        Ok(is_met)
    }

    /// A few members in a tight place can turn each other back for ever. Chance gets them out of it.
    #[inline]
    pub fn note_setback(&mut self, pos: Pos, dice: u64) {
        let (place, count) = self.setbacks;
        self.setbacks = if pos.steps_to(place) <= 3 { (place, count + 1) } else { (pos, 0) };
        if self.setbacks.1 == MOST_SETBACKS {
            (self.setbacks.1, self.wandering, self.course) = (0, 1 + (dice % 8) as u8, Course::Unplanned);
        }
    }

    pub fn has_named(&self, hash: u64) -> bool {
        self.named.contains(&hash)
    }

    pub fn note_named(&mut self, hash: u64) {
        self.has_reported = true;
        self.named.retain(|&named| named != hash);
        if self.named.len() == MOST_NAMED {
            self.named.remove(0);
        }
        self.named.push(hash);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.named) + if let Course::Guided(guide) = &self.course { guide.held.bytes() } else { 0 }
    }
}
