//! Who saw what. Views are not stored: each is worked out from where everyone was, and will be.

use super::member::{Id, Member, Presence, Slot};
use super::report::{Report, Seen, Watcher};
use super::state::{Crowd, next_body};
use crate::space::Rect;
use crate::space::limits::MAX_RESULT_CELLS;
use crate::work::{Meter, Paged, Stop};

#[inline]
fn note_watcher(members: &mut Paged<Member>, slot: Slot, pass: u64, watchers: &mut Paged<Slot>) {
    if std::mem::replace(&mut members[slot].viewed, pass) != pass {
        watchers.push(slot);
    }
}

impl Crowd {
    #[inline]
    fn body_to_tell(&self, member: &Member) -> Option<Rect> {
        (member.presence != Presence::Gone).then(|| next_body(member, &self.movers))
    }

    #[inline]
    fn view_from(&self, member: &Member, body: Option<Rect>) -> Option<Rect> {
        body?.grown(member.sees?).intersection(self.layout.bounds())
    }

    /// Reports how the steps that are chosen, and the calls since the last tick, change each view.
    pub(super) async fn report_views(&mut self, report: &mut Report, meter: &mut Meter) -> Result<(), Stop> {
        self.pass += 1;
        let (mut watchers, has_views) = (Paged::default(), !self.told_views.is_empty());
        for place in 0..self.changed.len() {
            let slot = self.changed[place];
            let member = &self.members[slot];
            if member.sees.is_some() || has_views && self.told_views.get(slot).is_some() {
                note_watcher(&mut self.members, slot, self.pass, &mut watchers);
            }
            meter.spend(1).await?;
            if !has_views {
                continue;
            }
            let (old, body) = (self.told_bodies.get(slot), self.body_to_tell(&self.members[slot]));
            let places = match (old, body) {
                (Some(old), Some(new)) if old.grown(1).overlaps(new) => {
                    [Some(old.including(new.min).including(new.max)), None]
                }
                (old, new) => [old, new],
            };
            let mut is_seen = false;
            for cells in places.into_iter().flatten() {
                let note = |watcher, _| {
                    note_watcher(&mut self.members, watcher, self.pass, &mut watchers);
                    is_seen = true;
                };
                self.told_views.each(cells, note, meter).await?;
            }
            if is_seen {
                self.report_move(slot, report);
                meter.claim(2 * size_of::<Seen>());
            }
        }
        for &slot in watchers.iter().filter(|&&slot| self.members[slot].presence != Presence::Gone) {
            self.report_view(slot, report, meter).await?;
            if report.entered.len() + report.moved.len() + report.left.len() > MAX_RESULT_CELLS {
                return Err(Stop::SystemLimit);
            }
        }
        Ok(())
    }

    /// Once, for all who see it.
    fn report_move(&mut self, slot: Slot, report: &mut Report) {
        let member = &mut self.members[slot];
        let step = member.mover.map(|mover| &self.movers[mover as usize]).filter(|mover| mover.way().is_some());
        let (to, ticks) = step.map_or((member.pos, 0.0), |mover| (mover.next_pos(), member.pace.ticks(mover.cost)));
        member.told_move = (to, report.moves.len() as u32);
        report.moves.push(Seen { id: member.id, to: to.cell(self.layout.origin), ticks });
    }

    async fn report_view(&self, own_slot: Slot, report: &mut Report, meter: &mut Meter) -> Result<(), Stop> {
        let (watcher, origin) = (&self.members[own_slot], self.layout.origin);
        let old_view = self.told_views.get(own_slot).filter(|_| watcher.presence == Presence::Known);
        let view = self.view_from(watcher, self.body_to_tell(watcher));
        let before = (report.entered.len(), report.moved.len(), report.left.len());
        let is_in =
            |view: Option<Rect>, body: Option<Rect>| view.zip(body).is_some_and(|(view, body)| view.overlaps(body));
        if let Some(old_view) = old_view {
            let compare = |slot: Slot, old: Rect| {
                let member = &self.members[slot];
                let to = if member.is_changed { member.told_move.0 } else { old.min };
                if slot == own_slot {
                    return;
                }
                if member.presence == Presence::Gone || !is_in(view, Some(member.size.footprint(to))) {
                    report.left.push(member.id);
                } else if to != old.min && member.presence == Presence::Known {
                    report.moved.push(member.told_move.1);
                }
            };
            self.told_bodies.each(old_view, compare, meter).await?;
        }
        if let Some(cells) = view {
            let welcome = |slot: Slot, _| {
                let member = &self.members[slot];
                if !(member.presence == Presence::Known && is_in(old_view, self.told_bodies.get(slot)))
                    && slot != own_slot
                {
                    let body = next_body(member, &self.movers);
                    if cells.overlaps(body) {
                        report.entered.push((member.id, body.min.cell(origin)));
                    }
                }
            };
            // The steps are not taken yet.
            self.bodies.each(cells.grown(1), welcome, meter).await?;
        }
        let (entered, moved, left) =
            (report.entered.len() - before.0, report.moved.len() - before.1, report.left.len() - before.2);
        if entered + moved + left > 0 {
            report.watchers.push(Watcher { id: watcher.id, entered, moved, left });
            meter.claim(2 * size_of::<Seen>() * (1 + entered) + 2 * size_of::<Id>() * (moved + left));
        }
        meter.spend(2 + (entered + moved + left) / 4).await
    }

    /// Once the steps are taken, makes what is so what watchers know.
    pub(super) async fn commit_views(&mut self, meter: &mut Meter) {
        while let Some(slot) = self.changed.pop() {
            let body = self.bodies.get(slot);
            let member = &mut self.members[slot];
            member.is_changed = false;
            if body.is_some() {
                member.presence = Presence::Known;
            } else if self.told_bodies.get(slot).is_some() {
                self.free(slot);
            }
            self.told_bodies.set(slot, body);
            self.told_views.set(slot, self.view_from(&self.members[slot], body));
            meter.pace(1).await;
        }
    }
}
