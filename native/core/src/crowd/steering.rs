//! The steps that each member would like, whoever else is in the way.

use super::breed::Breed;
use super::chart::Slopes;
use super::errand::{Course, Errand, Status};
use super::floor::Floor;
use super::guide::{Ending, Footing, Lead};
use super::member::{Member, Slot};
use super::mover::{Choice, Mover};
use super::party::Party;
use super::planner::Planner;
use super::state::{Crowd, living};
use crate::engine::Goal;
use crate::grid::Grid;
use crate::index::Map;
use crate::space::{Direction, Pos};
use crate::view::Tiles;
use crate::work::{Meter, Stop};

/// The work that a tick may spend on plans, and how much more for each member with an order.
const PLANNING_BUDGET: (u64, u64) = (50_000, 16);
/// A member whose course falls short spends about this much a tick on trying again...
const RETRY_WORK: u64 = 16;
/// ...but waits no more ticks than this, and a few.
const LONGEST_WAIT: u64 = 32;

/// The map as a tick has it.
pub(super) struct Scene {
    pub map: Map,
    /// With every block lifted, if it has any.
    pub lifted: Option<Map>,
}

impl Crowd {
    /// Makes a mover of each member with an order, in the order of the queue.
    pub(super) async fn steer(&mut self, scene: &Scene, meter: &mut Meter) -> Result<(), Stop> {
        let whole = PLANNING_BUDGET.0 + PLANNING_BUDGET.1 * self.queue.len() as u64;
        let mut budget = Budget { whole, spent: 0 };
        self.pass += 1;
        self.movers.clear();
        for place in 0..self.queue.len() {
            meter.spend(2).await?;
            let (slot, tick) = (self.queue[place], self.ticks + 1);
            let dice = self.dice(slot);
            let Some(errand) = &mut self.errands[slot] else { continue };
            self.members[slot].mover = Some(self.movers.len() as u32);
            let (member, party) = (&self.members[slot], &mut self.parties[errand.party]);
            let breed = &mut self.breeds[member.breed];
            if breed.is_behind(&scene.map) {
                Box::pin(breed.catch_up(&scene.map, meter)).await?;
            }
            if std::mem::replace(&mut party.followed, self.pass) != self.pass {
                let body_of = |quarry| living(&self.members, quarry).map(Member::body);
                party.follow((&self.layout, scene.map.version), body_of, meter).await?;
            }
            let mut helm = Helm { scene, floor: &self.floor, member, breed, party, errand, tick, dice };
            self.movers.push(helm.mover(slot, &mut budget, meter).await?);
        }
        Ok(())
    }
}

struct Budget {
    whole: u64,
    spent: u64,
}

impl Budget {
    /// Half of it is kept for members that have no way at all.
    fn allows(&self, is_urgent: bool) -> bool {
        self.spent < if is_urgent { self.whole } else { self.whole / 2 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Search {
    Plain,
    Wary,
    Detour,
}

/// Steers one member.
struct Helm<'a> {
    scene: &'a Scene,
    floor: &'a Floor,
    member: &'a Member,
    breed: &'a Breed,
    party: &'a mut Party,
    errand: &'a mut Errand,
    tick: u64,
    dice: u64,
}

/// Whether a member of this breed meets its goal at `pos`.
#[inline]
pub(super) async fn has_arrived(
    errand: &mut Errand,
    (party, breed): (&Party, &Breed),
    (map, pos): (&Grid, Pos),
    meter: &mut Meter,
) -> Result<bool, Stop> {
    if let Some((_, _, is_met)) = errand.checked.filter(|checked| (checked.0, checked.1) == (pos, party.version)) {
        return Ok(is_met);
    }
    let is_met = breed.surface().is_open(pos) && party.is_met_at(map, pos, breed.walker.size, meter).await?;
    errand.checked = Some((pos, party.version, is_met));
    Ok(is_met)
}

impl<'a> Helm<'a> {
    #[inline]
    async fn mover(&mut self, slot: Slot, budget: &mut Budget, meter: &mut Meter) -> Result<Mover, Stop> {
        let Member { pos, size, is_solid, .. } = *self.member;
        let place = (&*self.scene.map.grid, pos);
        let is_met = !self.party.is_void && has_arrived(self.errand, (self.party, self.breed), place, meter).await?;
        let is_ready = self.member.pace.is_ready(self.tick) && !self.party.is_void;
        // So that it is still there when its arrival is told.
        let has_just_arrived = is_met && (self.errand.is_new || self.errand.status != Status::Arrived);
        let mut mover = Mover {
            slot,
            pos,
            size,
            party: self.errand.party,
            is_solid,
            is_ready,
            status: match self.errand.status {
                _ if is_met => Status::Arrived,
                Status::Arrived => Status::Travelling,
                status => status,
            },
            is_obstructed: false,
            exits: 0,
            slopes: Slopes::default(),
            aim: pos,
            choice: if is_ready && !has_just_arrived { Choice::Open } else { Choice::Stays },
            turn: u32::MAX,
            has_deferred: false,
            has_met_fixed: false,
            is_thwarted: false,
            yields_to: self.errand.yields_to,
            cost: 0.0,
            ends_arrived: false,
            names: None,
        };
        if is_met {
            self.errand.course = Course::Unplanned;
        }
        if is_ready {
            let is_open = self.breed.surface().is_open(pos);
            mover.exits = self.exits(is_open);
            if !is_met {
                self.lead(&mut mover, budget, meter).await?;
                mover.slopes.down &= mover.exits;
                mover.slopes.level &= mover.exits;
            }
            if !is_open && mover.slopes.down == 0 && mover.exits != 0 {
                (mover.slopes.down, self.errand.course) = (mover.exits, Course::Unplanned);
            }
        }
        mover.is_obstructed = self.errand.guide().is_some_and(|guide| guide.ending.obstacle().is_some());
        Ok(mover)
    }

    #[inline]
    fn exits(&self, is_open: bool) -> u8 {
        let (Member { pos, size, .. }, mut surface) = (*self.member, self.breed.surface());
        let around = if is_open { surface.open_around_open_cell(pos) } else { surface.open_around(pos) };
        let exits = surface.movement().diagonal.legal_steps(around);
        let is_beside = self.party.chased.is_some_and(|body| body.grown(1).overlaps(self.member.body()));
        if !is_beside || self.party.is_on_target(pos, size) {
            return exits;
        }
        Direction::among(exits).filter(|&way| !self.party.is_on_target(pos.step(way), size)).map(Direction::bit).sum()
    }

    fn footing(&self, ending: Ending) -> Footing<'a> {
        let shunned = if ending == Ending::Detour { &*self.floor.solid } else { &*self.floor.fixed };
        Footing {
            surface: self.breed.surface(),
            size: self.member.size,
            shunned: self.member.is_solid.then_some(shunned),
        }
    }

    /// For a member that has not arrived.
    #[inline]
    async fn lead(&mut self, mover: &mut Mover, budget: &mut Budget, meter: &mut Meter) -> Result<(), Stop> {
        if self.seeks_detour(mover) && budget.allows(false) {
            self.plan(Search::Detour, budget, meter).await?;
        }
        let is_on_detour = self.errand.guide().is_some_and(|guide| guide.ending == Ending::Detour);
        if is_on_detour
            && self.errand.planned_for == self.party.chased.map(|body| body.min)
            && self.follow(mover, meter)
        {
            return Ok(());
        }
        if is_on_detour {
            self.errand.course = Course::Unplanned;
        }
        if let Some(hull) = self.party.hull_near(mover.pos, mover.size) {
            if self.party.lacks_chart(self.breed, mover.is_solid) {
                let audience = (self.breed, &self.footing(Ending::Goal));
                Box::pin(self.party.draw_chart(&self.scene.map.grid, hull, audience, meter)).await?;
            }
            let slopes = self.party.chart(self.breed, mover.is_solid).and_then(|chart| chart.slopes(mover.pos));
            if let Some(slopes) = slopes.filter(|slopes| slopes.down & mover.exits != 0) {
                (mover.slopes, mover.aim, self.errand.course) = (slopes, hull.centre(), Course::Unplanned);
                return Ok(());
            }
        }
        if let Some(search) = self.due_search().filter(|_| budget.allows(false)) {
            self.plan(search, budget, meter).await?;
        }
        for search in [Search::Plain, Search::Wary] {
            let was_guided = matches!(self.errand.course, Course::Guided(_));
            if self.follow(mover, meter) || !budget.allows(true) {
                return Ok(());
            }
            self.plan(if was_guided { Search::Wary } else { search }, budget, meter).await?;
        }
        self.follow(mover, meter);
        Ok(())
    }

    /// False if the member needs a plan.
    #[inline]
    fn follow(&mut self, mover: &mut Mover, meter: &mut Meter) -> bool {
        let Some(ending) = self.errand.guide().map(|guide| guide.ending) else {
            return matches!(self.errand.course, Course::Barred(_));
        };
        let footing = self.footing(ending);
        match self.errand.guide().map(|guide| guide.lead(mover.pos, mover.exits, &footing, meter)) {
            Some(Lead::On(slopes, aim)) => (mover.slopes, mover.aim) = (slopes, aim),
            Some(Lead::AtEnd) if ending.obstacle().is_some() => {
                (mover.status, mover.has_deferred) = (Status::Waiting, true)
            }
            _ => return false,
        }
        true
    }

    /// Whether it is time to look for a way round others: to a free place, or past one that can't be pushed.
    #[inline]
    fn seeks_detour(&mut self, mover: &Mover) -> bool {
        let seeks_place = mover.status == Status::Waiting && !matches!(self.party.query.goal, Goal::Cell(_));
        (seeks_place || self.errand.thwarted > 1)
            && self.tick >= self.errand.retry_at
            && !matches!(self.errand.course, Course::Barred(_))
            && self.errand.guide().is_none_or(|guide| guide.ending.obstacle().is_none())
    }

    /// The search that would improve on a course that is out of date.
    #[inline]
    fn due_search(&self) -> Option<Search> {
        let (errand, party) = (&*self.errand, &*self.party);
        let (goal_has_changed, may_retry) = (errand.planned_on.0 != party.version, self.tick >= errand.retry_at);
        let guide = match &errand.course {
            Course::Guided(guide) => guide,
            Course::Barred(_) => return (goal_has_changed && may_retry).then_some(Search::Plain),
            Course::Unplanned => return None,
        };
        match guide.ending {
            Ending::Block(pos) if goal_has_changed => {
                let is_there = self.scene.map.blocks.as_ref().is_some_and(|blocks| blocks.covers(pos));
                (may_retry || !is_there).then_some(Search::Plain)
            }
            Ending::Member(pos) if goal_has_changed || errand.planned_on.1 != self.floor.fixed_changes => {
                (may_retry || !self.floor.fixed.has(pos)).then_some(Search::Wary)
            }
            Ending::Goal | Ending::Midway => {
                let drift = errand.planned_for?.steps_to(party.chased?.min) as usize;
                (drift > 1 + guide.steps_to_go() / 2).then_some(Search::Plain)
            }
            _ => None,
        }
    }

    async fn plan(&mut self, search: Search, budget: &mut Budget, meter: &mut Meter) -> Result<(), Stop> {
        let (Scene { map, lifted }, Self { floor, member, breed, .. }) = (self.scene, &*self);
        let mut planner = Planner { map, lifted: lifted.as_ref(), floor, member, breed, meter, work: 0 };
        let (course, least_wait) = match search {
            Search::Detour => (Box::pin(planner.detour(self.party)).await?, 8 + self.dice % 16),
            _ => (Some(Box::pin(planner.plan(self.party, search == Search::Wary)).await?), 1),
        };
        budget.spent += planner.work;
        self.errand.retry_at = self.tick + least_wait + (planner.work / RETRY_WORK).min(LONGEST_WAIT);
        if let Some(course) = course {
            (self.errand.course, self.errand.has_reported) = (course, false);
            self.errand.planned_on = (self.party.version, self.floor.fixed_changes);
            self.errand.planned_for = self.party.chased.map(|body| body.min);
        }
        Ok(())
    }
}
