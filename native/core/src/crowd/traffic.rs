//! Settles who steps where, by priority inheritance with backtracking (Okumura, Machida, Défago and Tamura, 2022).
//!
//! Members choose by rank, and then in the order of the queue. One that wants another's cell has that one choose next, in its turn,
//! and tries its next best step if the other can't give way. The stack is our own: a push can run through thousands.

use super::chart::Chart;
use super::errand::{Course, Status};
use super::mover::{Choice, Mover, Rank};
use super::state::Crowd;
use crate::grid::Grid;
use crate::space::{Diagonal, Direction, Pos, Size};
use crate::work::{Meter, Paged, Stop};

/// One that waits behind others takes a free cell at once, but asks them to shift only now and then.
const TICKS_BETWEEN_NUDGES: u64 = 4;

/// Why a member is choosing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    /// Its turn has come. It takes only a step that it would like.
    Turn,
    /// Another would like its place, but has no better right to it. It takes only a step that it loses nothing by.
    Nudge,
    Push,
}

/// A member that is choosing.
#[derive(Clone, Copy)]
struct Frame {
    mover: usize,
    cause: Cause,
    /// The steps that it has yet to try, in classes from the best to the worst.
    classes: [u8; 4],
    /// The steps that would keep it in its pusher's way.
    hindering: u8,
    /// Whether it only nudges those in the way of the step that it is trying.
    is_polite: bool,
    /// The mover that follows it out of a corridor.
    pulls: Option<usize>,
}

struct Traffic<'a> {
    crowd: &'a mut Crowd,
    map: &'a Grid,
    stack: Paged<Frame>,
    /// Members on the stack that cover several cells. Each may fail after some in its way have given way.
    large: usize,
    turn: u32,
    /// Whether this turn has been held up by an earlier one, or by a member in mid-step.
    is_outranked: bool,
}

impl Crowd {
    /// Gives each mover its choice.
    pub(super) async fn direct_traffic(&mut self, map: &Grid, meter: &mut Meter) -> Result<(), Stop> {
        self.floor.next_round();
        let mut queues: [Paged<u32>; Rank::Idle as usize] = Default::default();
        for index in 0..self.movers.len() as u32 {
            self.keep_in_step(index as usize);
            match self.movers[index as usize].rank {
                Rank::Idle => {}
                // The one that has been longest on its way goes before the rest, so each gets there in the end.
                Rank::Advancing | Rank::HeldUp if queues[Rank::InPassage as usize].is_empty() => {
                    queues[Rank::InPassage as usize].push(index);
                }
                rank => queues[rank as usize].push(index),
            }
            meter.spend(usize::from(index % 8 == 0)).await?;
        }
        let mut traffic = Traffic { crowd: self, map, stack: Paged::default(), large: 0, turn: 0, is_outranked: false };
        for &index in queues.iter().flat_map(Paged::iter) {
            traffic.begin_turn(index as usize, meter);
            while !traffic.go_on(meter) {
                meter.checkpoint().await?;
            }
        }
        Ok(())
    }

    /// Two that are backing out of a corridor wait for each other, or the quicker would undo the other's steps.
    #[inline]
    fn keep_in_step(&mut self, index: usize) {
        let Some(follower) = self.movers[index].yields_to.map(|slot| &self.members[slot]) else { return };
        let Some(other) = follower.mover.filter(|_| !follower.is_fixed()).map(|other| other as usize) else { return };
        let (mover, other_mover) = (&self.movers[index], &self.movers[other]);
        let is_pair = mover.pos.steps_to(other_mover.pos) == 1 && !self.members[mover.slot].is_fixed();
        if is_pair && !(mover.is_ready && other_mover.is_ready) {
            (self.movers[index].choice, self.movers[other].choice) = (Choice::Stays, Choice::Stays);
        }
    }

    fn chart_of(&self, mover: &Mover) -> Option<&Chart> {
        match &self.errands[mover.slot].as_ref()?.course {
            Course::Guided(guide) => guide.chart.as_ref(),
            _ => self.parties[mover.party].chart(&self.breeds[self.members[mover.slot].breed], mover.is_solid),
        }
    }

    /// The mover on a cell. `Err` is a member that no tick can move.
    #[inline]
    fn mover_at(&self, pos: Pos) -> Option<Result<usize, ()>> {
        let member = &self.members[self.floor.owner(pos)?];
        Some(member.mover.filter(|_| !member.is_fixed()).map(|mover| mover as usize).ok_or(()))
    }
}

fn mask(ways: impl Iterator<Item = Direction>) -> u8 {
    ways.map(Direction::bit).sum()
}

impl Traffic<'_> {
    #[inline]
    fn mover(&self, index: usize) -> &Mover {
        &self.crowd.movers[index]
    }

    /// Most turns end here, with nobody in the way of the best step.
    fn steps_freely(&mut self, index: usize) -> bool {
        let (mover, floor) = (self.mover(index), &self.crowd.floor);
        let way = self.best_of(mover, mover.slopes.down, 0);
        let to = mover.pos.step(way);
        if mover.is_solid {
            let leaves = |other: usize| self.mover(other).way().is_some() && self.may_follow(mover, self.mover(other));
            let is_clear = !floor.is_claimed(to) && self.crowd.mover_at(to).is_none_or(|other| other.is_ok_and(leaves));
            if mover.size != Size::ONE || !is_clear || self.crosses(mover.pos, way) {
                return false;
            }
            self.crowd.floor.set_claimed(to.into(), true);
        }
        let mover = &mut self.crowd.movers[index];
        (mover.choice, mover.turn, mover.yields_to) = (Choice::Steps(way), index as u32, None);
        true
    }

    fn begin_turn(&mut self, index: usize, meter: &mut Meter) {
        meter.charge(1);
        if self.mover(index).choice != Choice::Open || self.steps_freely(index) {
            return;
        }
        let mover = &mut self.crowd.movers[index];
        if mover.rank == Rank::Waiting && !(self.crowd.ticks + mover.slot as u64).is_multiple_of(TICKS_BETWEEN_NUDGES) {
            mover.has_deferred = true;
            return;
        }
        (self.turn, self.is_outranked) = (index as u32, false);
        self.begin(index, Cause::Turn, None, meter);
    }

    /// Ends the turn, unless a checkpoint falls due.
    fn go_on(&mut self, meter: &mut Meter) -> bool {
        while !meter.is_due() {
            let Some(&mut frame) = self.stack.last_mut() else { return true };
            let mover = *self.mover(frame.mover);
            match mover.choice {
                Choice::Trying(way) => self.clear_the_way(&frame, way, meter),
                _ => self.try_next(&mover, meter),
            }
            meter.charge(mover.size.cells().pow(2) as usize);
        }
        false
    }

    /// Puts a mover on the stack, with the steps that it may take.
    fn begin(&mut self, index: usize, cause: Cause, pusher: Option<Mover>, meter: &mut Meter) {
        let mover = *self.mover(index);
        let (down, mut level) = (mover.slopes.down, mover.slopes.level);
        let mut closer =
            mask(Direction::among(level).filter(|&way| mover.gap(mover.pos.step(way)) < mover.gap(mover.pos)));
        if mover.status == Status::Arrived {
            for way in Direction::among(mover.exits) {
                let party = &self.crowd.parties[mover.party];
                level |= way.bit() * u8::from(party.seems_met_at(self.map, mover.pos.step(way), mover.size, meter));
            }
            closer = level;
        }
        let mut frame =
            Frame { mover: index, cause, classes: [down, closer, 0, 0], hindering: 0, is_polite: false, pulls: None };
        match pusher {
            Some(pusher) if cause == Cause::Push => {
                frame.classes = [down, level, mover.exits & !(down | level), 0];
                self.make_way(&mut frame, &mover, &pusher, meter);
            }
            Some(_) => {}
            None => {
                frame.pulls = self.must_let_out(&mover, meter);
                frame.classes = match frame.pulls.map(|other| self.mover(other).pos) {
                    Some(other) => {
                        [mask(Direction::among(mover.exits).filter(|&way| mover.pos.step(way) != other)), 0, 0, 0]
                    }
                    None if mover.is_shut_in => [down, level & !down, 0, 0],
                    None => [down, closer, self.sidesteps(&mover), 0],
                };
            }
        }
        let yields_to = frame.pulls.map(|other| self.mover(other).slot);
        let mover = &mut self.crowd.movers[index];
        mover.turn = self.turn;
        if cause == Cause::Turn {
            mover.yields_to = yields_to;
        }
        self.large += usize::from(mover.size != Size::ONE);
        self.stack.push(frame);
    }

    /// Puts last the steps that would only have the mover pushed again.
    fn make_way(&self, frame: &mut Frame, mover: &Mover, pusher: &Mover, meter: &mut Meter) {
        let next = pusher.next_pos();
        let onward = self.crowd.chart_of(pusher).and_then(|chart| chart.slopes(next)).map_or(0, |slopes| slopes.down);
        let hinders = |&way: &Direction| {
            Direction::among(onward).any(|step| pusher.size.footprint(next.step(step)).overlaps(mover.body_after(way)))
        };
        frame.hindering = mask(Direction::among(mover.exits).filter(hinders));
        let mut last = 0;
        if mover.status != Status::Travelling || mover.slopes.down == 0 {
            // With nowhere to be, it would rather step aside than shove others.
            let is_free =
                |&way: &Direction| self.crowd.floor.owner(mover.pos.step(way)).is_none_or(|slot| slot == mover.slot);
            last = mover.exits & !mask(Direction::among(mover.exits).filter(is_free));
        }
        if pusher.size == Size::ONE && mover.size == Size::ONE && frame.hindering.is_power_of_two() {
            let way = Direction::from_index(frame.hindering.trailing_zeros() as usize);
            if self.crowd.would_corner(self.map, [pusher, mover], [mover.pos, mover.pos.step(way)], meter) {
                last |= frame.hindering;
            }
        } else if pusher.size != Size::ONE {
            last |= frame.hindering;
        }
        frame.classes = frame.classes.map(|class| class & !last);
        frame.classes[3] = last;
    }

    /// The mover ahead of this one in a corridor, if this one has to back out for it.
    fn must_let_out(&self, mover: &Mover, meter: &mut Meter) -> Option<usize> {
        if mover.size != Size::ONE {
            return None;
        }
        let ahead = mover.pos.step(self.best_of(mover, mover.slopes.down, 0));
        let Some(Ok(index)) = self.crowd.mover_at(ahead) else { return None };
        let other = self.mover(index);
        if other.choice != Choice::Open || other.size != Size::ONE || !self.crowd.is_in_corridor(mover, ahead) {
            return None;
        }
        let must = mover.yields_to == Some(other.slot)
            || !self.defers(mover, other, meter)
                && self.crowd.would_corner(self.map, [mover, other], [mover.pos, ahead], meter);
        (must && self.crowd.can_back_out(mover, ahead, meter)).then_some(index)
    }

    /// Without diagonals, the first of two steps that pass one who waits or is slower, and come closer to the aim.
    fn sidesteps(&self, mover: &Mover) -> u8 {
        if self.map.movement().diagonal != Diagonal::Never || mover.size != Size::ONE {
            return 0;
        }
        let (crowd, mut sides) = (&*self.crowd, 0);
        let (member, is_free) = (&crowd.members[mover.slot], |pos| crowd.floor.owner(pos).is_none());
        for way in Direction::among(mover.slopes.down) {
            let Some(Ok(other)) = crowd.mover_at(mover.pos.step(way)) else { continue };
            let other = self.mover(other);
            if other.status != Status::Travelling || crowd.members[other.slot].pace.speed < member.pace.speed {
                let passes = |&side: &Direction| {
                    let (beside, past) = (mover.pos.step(side), mover.pos.step(side).step(way));
                    let slopes = crowd.chart_of(mover).and_then(|chart| chart.slopes(beside));
                    slopes.is_some_and(|slopes| slopes.down & way.bit() != 0)
                        && (is_free(beside) && is_free(past) && mover.gap(past) < mover.gap(mover.pos))
                };
                sides |= mask(Direction::among(mover.exits & !mover.slopes.down).filter(passes));
            }
        }
        sides
    }

    /// Whether `other` has as good a right to its place as the mover would have.
    fn defers(&self, mover: &Mover, other: &Mover, meter: &mut Meter) -> bool {
        let is_kin = mover.is_kin(other);
        match other.status {
            _ if mover.is_shut_in => false,
            Status::Travelling => false,
            Status::Waiting => is_kin && !other.wants(mover.size.footprint(mover.pos)),
            Status::Arrived => {
                let (own, others) = (&self.crowd.parties[mover.party], &self.crowd.parties[other.party]);
                let must_have_it = own.has_one_place() && !others.has_one_place();
                is_kin || !must_have_it && own.seems_met_at(self.map, other.pos, mover.size, meter)
            }
        }
    }

    /// Of steps that are equally good for the mover, the one that is least in others' way, and then the straightest.
    #[inline]
    fn best_of(&self, mover: &Mover, ways: u8, hindering: u8) -> Direction {
        if ways.is_power_of_two() {
            return Direction::from_index(ways.trailing_zeros() as usize);
        }
        let dice = self.crowd.dice(mover.slot);
        let rank = |way: Direction| {
            let crowding = if mover.is_solid { self.crowding(mover, way) } else { 0 };
            let class = u64::from(hindering & way.bit() != 0) << 3 | u64::from(crowding);
            let luck = dice >> (8 * way.index()) & 0xff;
            class << 56 | mover.gap(mover.pos.step(way)) << 11 | luck << 3 | way.index() as u64
        };
        Direction::from_index(Direction::among(ways).map(rank).fold(u64::MAX, u64::min) as usize)
    }

    #[inline]
    fn crowding(&self, mover: &Mover, way: Direction) -> u8 {
        let to = mover.pos.step(way);
        let other = match self.crowd.mover_at(to) {
            _ if self.crowd.floor.is_claimed(to) => return 4,
            Some(Ok(other)) if self.mover(other).slot != mover.slot => self.mover(other),
            Some(Err(())) => return 4,
            _ => return 0,
        };
        match other.choice {
            Choice::Steps(_) | Choice::Trying(_) => 0,
            Choice::Stays => 4,
            Choice::Open if other.slopes.down == 0 => 2,
            Choice::Open if other.slopes.down & way.reversed().bit() != 0 => 3,
            Choice::Open => 1,
        }
    }

    /// The mover on top of the stack claims its best step that is left, or stays.
    fn try_next(&mut self, mover: &Mover, meter: &mut Meter) {
        let top = self.stack.len() - 1;
        let Frame { mover: index, cause, classes, hindering, .. } = self.stack[top];
        let Some(class) = classes.iter().position(|&class| class != 0) else {
            self.end(Choice::Stays);
            return;
        };
        let way = self.best_of(mover, classes[class], hindering);
        self.stack[top].classes[class] &= !way.bit();
        let (mut is_possible, mut is_polite, mut has_deferred) = (true, false, false);
        for pos in mover.body_after(way).cells() {
            is_possible &= !self.crosses(pos.step(way.reversed()), way);
            let is_claimed = self.crowd.floor.is_claimed(pos);
            match self.crowd.mover_at(pos) {
                Some(Ok(other)) if other != index => {
                    let other = self.mover(other);
                    has_deferred |= cause != Cause::Push && self.defers(mover, other, meter);
                    is_polite |= has_deferred || cause != Cause::Push && mover.queues_behind(other);
                    let is_free = !is_claimed && self.may_follow(mover, other);
                    self.is_outranked |= !is_free && other.turn != self.turn;
                    is_possible &= is_free;
                }
                Some(Err(())) => {
                    self.crowd.movers[index].has_met_fixed |= mover.slopes.down & way.bit() != 0;
                    is_possible = false;
                }
                _ => {
                    (is_possible, self.is_outranked) =
                        (is_possible && !is_claimed, self.is_outranked || is_claimed && top == 0);
                }
            }
        }
        self.stack[top].is_polite = is_polite;
        self.crowd.movers[index].has_deferred |= has_deferred;
        if is_possible {
            self.crowd.floor.set_claimed(mover.body_after(way), true);
            self.crowd.movers[index].choice = Choice::Trying(way);
        }
    }

    /// Whether the mover may have a cell of the other's that nobody has claimed.
    fn may_follow(&self, mover: &Mover, other: &Mover) -> bool {
        match other.choice {
            Choice::Open => true,
            Choice::Stays => false,
            Choice::Trying(_) if self.large > 0 => false,
            Choice::Trying(way) | Choice::Steps(way) => {
                !other.body_after(way).overlaps(mover.size.footprint(mover.pos))
            }
        }
    }

    /// Whether a step from a cell would cross another member's.
    #[inline]
    fn crosses(&self, from: Pos, way: Direction) -> bool {
        let (dx, dz) = way.offset();
        let steps = |beside: Pos, way: Direction| {
            self.crowd
                .mover_at(beside)
                .is_some_and(|other| other.is_ok_and(|other| self.mover(other).way() == Some(way)))
        };
        way.is_diagonal()
            && (steps(from.moved(dx, 0), Direction::of(-dx, dz)) || steps(from.moved(0, dz), Direction::of(dx, -dz)))
    }

    /// Has the next member in the way choose. With none left, the step is made; if one stays, it is given up.
    fn clear_the_way(&mut self, frame: &Frame, way: Direction, meter: &mut Meter) {
        let mover = *self.mover(frame.mover);
        let others = mover.body_after(way).cells().filter_map(|pos| self.crowd.mover_at(pos)?.ok());
        let undecided = others.filter(|&other| self.mover(other).way().is_none());
        match undecided.min_by_key(|&other| self.mover(other).choice == Choice::Open) {
            None => self.end(Choice::Steps(way)),
            Some(other) if self.mover(other).choice == Choice::Open => {
                let cause = if frame.is_polite { Cause::Nudge } else { Cause::Push };
                self.begin(other, cause, Some(mover), meter);
            }
            Some(_) => {
                self.crowd.floor.set_claimed(mover.body_after(way), false);
                self.crowd.movers[frame.mover].choice = Choice::Open;
            }
        }
    }

    /// Takes the top mover off the stack.
    fn end(&mut self, choice: Choice) {
        let Some(frame) = self.stack.pop() else { return };
        let mover = &mut self.crowd.movers[frame.mover];
        mover.choice = choice;
        mover.is_thwarted =
            frame.cause == Cause::Turn && choice == Choice::Stays && !mover.has_deferred && !self.is_outranked;
        let (vacated, is_large) = (mover.pos, mover.size != Size::ONE);
        if self.large > 0 && mover.way().is_some_and(|way| frame.hindering & !mover.slopes.down & way.bit() != 0) {
            self.crowd.movers[self.turn as usize].has_shoved = true;
        }
        self.large -= usize::from(is_large);
        let (Some(index), Choice::Steps(_)) = (frame.pulls, choice) else { return };
        let other = *self.mover(index);
        let (dx, dz) = other.pos.heading(vacated);
        let way = Direction::of(dx, dz);
        let is_free = !self.crowd.floor.is_claimed(vacated) && !self.crosses(other.pos, way);
        if other.choice == Choice::Open && other.exits & way.bit() != 0 && is_free {
            self.crowd.floor.set_claimed(vacated.into(), true);
            let other = &mut self.crowd.movers[index];
            (other.choice, other.turn) = (Choice::Steps(way), self.turn);
        }
    }
}
