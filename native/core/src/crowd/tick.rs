//! A tick from end to end. All that can fail comes before anything is changed.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::errand::{Course, Status};
use super::guide::Ending;
use super::mover::Mover;
use super::report::{Obstacle, Report, Step};
use super::state::{Crowd, living, next_body};
use super::steering::{Scene, has_arrived};
use crate::engine::Why;
use crate::index::Map;
use crate::space::Pos;
use crate::work::{Meter, Paged, Stop};

/// After this many ticks of being thwarted, a member goes to the back of the queue, so that others may push it.
const PATIENCE: u8 = 4;

impl Crowd {
    pub async fn tick(&mut self, map: &Map, meter: &mut Meter) -> Result<Report, Stop> {
        let scene = Scene { map: map.with_cache(&self.surfaces[0]), lifted: map.lifted(&self.surfaces[1]) };
        let mut report = Report::default();
        self.steer(&scene, meter).await?;
        self.direct_traffic(&map.grid, meter).await?;
        self.report_movers(map, &mut report, meter).await?;
        self.report_views(&mut report, meter).await?;
        self.ticks += 1;
        self.commit_steps(meter).await;
        self.commit_errands(meter).await;
        self.commit_views(meter).await;
        Ok(report)
    }

    async fn report_movers(&mut self, map: &Map, report: &mut Report, meter: &mut Meter) -> Result<(), Stop> {
        self.pass += 1;
        let (origin, mut last_block) = (self.layout.origin, None);
        for index in 0..self.movers.len() {
            meter.spend(1).await?;
            let mover = self.movers[index];
            let (member, to) = (&self.members[mover.slot], mover.next_pos());
            let (id, breed, party) = (member.id, &self.breeds[member.breed], &mut self.parties[mover.party]);
            let Some(errand) = &mut self.errands[mover.slot] else { continue };
            if party.is_void {
                report.stuck.push((id, Obstacle::NotFound));
                continue;
            }
            if !party.quarry.is_empty() && std::mem::replace(&mut party.followed, self.pass) != self.pass {
                let body_of = |quarry| living(&self.members, quarry).map(|member| next_body(member, &self.movers));
                party.follow((&self.layout, map.version), body_of, meter).await?;
            }
            let ends_arrived = has_arrived(errand, (party, breed), (&map.grid, to), meter).await?;
            let began_arrived = mover.status == Status::Arrived;
            if errand.is_new && began_arrived || ends_arrived && !(began_arrived && errand.status == Status::Arrived) {
                report.arrived.push(id);
            }
            self.movers[index].ends_arrived = ends_arrived;
            if let Some(way) = mover.way() {
                let cost = map.grid.movement().step_length(way) * breed.surface().cost(to);
                self.movers[index].cost = cost;
                let (from, to) = (mover.pos.cell(origin), to.cell(origin));
                report.steps.push(Step { id, from, to, ticks: member.pace.ticks(cost) });
                self.note_change(mover.slot);
            } else if !ends_arrived
                && (mover.has_deferred && mover.is_obstructed || matches!(errand.course, Course::Barred(_)))
            {
                Box::pin(self.report_obstacle(index, map, &mut last_block, report, meter)).await?;
            }
        }
        Ok(())
    }

    /// Finding a cell's block is slow, and many members name the same one.
    async fn report_obstacle(
        &mut self,
        index: usize,
        map: &Map,
        last_block: &mut Option<(Pos, Option<Obstacle>)>,
        report: &mut Report,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let slot = self.movers[index].slot;
        let Some(errand) = &mut self.errands[slot] else { return Ok(()) };
        if errand.has_reported {
            return Ok(());
        }
        let obstacle = match (&errand.course, &map.blocks) {
            (Course::Barred(Why::BlockedGoal), _) => Some(Obstacle::BlockedGoal),
            (Course::Barred(_), _) => Some(Obstacle::Unreachable),
            (Course::Guided(guide), blocks) => match (guide.ending, blocks) {
                (Ending::Member(pos), _) => self.floor.owner(pos).map(|slot| Obstacle::Member(self.members[slot].id)),
                (Ending::Block(pos), Some(blocks)) => {
                    if last_block.as_ref().is_none_or(|last| last.0 != pos) {
                        *last_block =
                            Some((pos, blocks.on(pos, meter).await?.map(|block| Obstacle::Block(block.key().into()))));
                    }
                    last_block.as_ref().and_then(|last| last.1.clone())
                }
                _ => None,
            },
            (Course::Unplanned, _) => None,
        };
        if let Some(obstacle) = obstacle {
            let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&obstacle);
            let key_bytes = if let Obstacle::Block(key) = &obstacle { key.len() } else { 0 };
            meter.claim(2 * key_bytes);
            meter.charge(key_bytes / 32);
            self.movers[index].names = Some(hash);
            if !errand.has_named(hash) {
                report.stuck.push((self.members[slot].id, obstacle));
            }
        }
        Ok(())
    }

    async fn commit_steps(&mut self, meter: &mut Meter) {
        let work = |mover: &Mover| mover.size.cells().pow(2) as usize;
        for mover in self.movers.iter() {
            if mover.way().is_some() {
                self.floor.leave(&self.members[mover.slot]);
            }
            meter.pace(work(mover)).await;
        }
        for mover in self.movers.iter() {
            if mover.way().is_some() {
                let member = &mut self.members[mover.slot];
                member.pos = mover.next_pos();
                member.pace.step(mover.cost, self.ticks);
                self.floor.enter(mover.slot, member);
                self.bodies.set(mover.slot, Some(member.body()));
            }
            meter.pace(work(mover)).await;
        }
    }

    /// Also sends to the back of the queue those that have come as far as they can.
    async fn commit_errands(&mut self, meter: &mut Meter) {
        while let Some(slot) = self.queue.pop() {
            self.members[slot].is_queued = self.errands[slot].is_some();
            meter.pace(usize::from(slot % 8 == 0)).await;
        }
        let mut settled = Paged::default();
        for index in 0..self.movers.len() {
            meter.pace(1).await;
            let mover = self.movers[index];
            if self.parties[mover.party].is_void {
                self.end_errand(mover.slot);
                self.members[mover.slot].is_queued = false;
                meter.charge(mover.size.cells().pow(2) as usize);
                continue;
            }
            let Some(errand) = &mut self.errands[mover.slot] else { continue };
            let has_stalled = mover.is_ready && mover.way().is_none();
            errand.status = match mover.status {
                _ if mover.ends_arrived => Status::Arrived,
                _ if has_stalled && mover.has_deferred => Status::Waiting,
                Status::Waiting if !mover.is_ready => Status::Waiting,
                _ => Status::Travelling,
            };
            (errand.has_stalled, errand.is_new) = (has_stalled || self.members[mover.slot].is_fixed(), false);
            errand.thwarted = if mover.is_thwarted { errand.thwarted % PATIENCE + 1 } else { 0 };
            errand.yields_to = mover.yields_to;
            mover.names.inspect(|&hash| errand.note_named(hash));
            if let Some(guide) = errand.guide() {
                mover.way().inspect(|&way| guide.note_step(way, mover.slopes));
                if mover.has_met_fixed || has_stalled && guide.ending == Ending::Detour {
                    guide.chart = None;
                }
            } else if mover.has_met_fixed {
                self.parties[mover.party].forget_charts();
            }
            let is_barred = matches!(errand.course, Course::Barred(_));
            let keeps_place = errand.status == Status::Travelling && errand.thwarted < PATIENCE && !is_barred;
            if keeps_place { &mut self.queue } else { &mut settled }.push(mover.slot);
        }
        for &slot in settled.iter() {
            self.queue.push(slot);
            meter.pace(usize::from(slot % 8 == 0)).await;
        }
    }
}
