//! Who saw what. Views are not stored: each is worked out from where everyone was, and will be.

use super::member::{Member, Presence, Slot};
use super::report::{Report, Seen, Watcher};
use super::state::{Crowd, next_body};
use crate::space::Rect;
use crate::space::limits::MAX_RESULT_CELLS;
use crate::work::{Meter, Paged, Stop};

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
            let member = self.members[slot];
            let body = if has_views { self.body_to_tell(&member) } else { None };
            let mut note = |watcher: Slot, _| {
                if std::mem::replace(&mut self.members[watcher].viewed, self.pass) != self.pass {
                    watchers.push(watcher);
                }
            };
            if member.sees.is_some() || has_views && self.told_views.get(slot).is_some() {
                note(slot, Rect::default());
            }
            let places = match (has_views.then(|| self.told_bodies.get(slot)).flatten(), body) {
                (Some(old), Some(new)) if old.grown(1).overlaps(new) => {
                    [Some(old.including(new.min).including(new.max)), None]
                }
                (old, new) => [old, new],
            };
            for cells in places.into_iter().flatten() {
                self.told_views.each(cells, &mut note, meter).await?;
            }
            meter.spend(1).await?;
        }
        for &slot in watchers.iter().filter(|&&slot| self.members[slot].presence != Presence::Gone) {
            self.report_view(slot, report, meter).await?;
            if report.entered.len() + report.moved.len() + report.left.len() > MAX_RESULT_CELLS {
                return Err(Stop::SystemLimit);
            }
        }
        Ok(())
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
                let body = if member.is_changed { self.body_to_tell(member) } else { Some(old) };
                match body.filter(|_| is_in(view, body)) {
                    _ if slot == own_slot => {}
                    None => report.left.push(member.id),
                    Some(body) if body.min != old.min && member.presence == Presence::Known => {
                        let mover = member
                            .mover
                            .map(|mover| &self.movers[mover as usize])
                            .filter(|mover| mover.way().is_some());
                        let ticks = mover.map_or(0.0, |mover| member.pace.ticks(mover.cost));
                        report.moved.push(Seen { id: member.id, to: body.min.cell(origin), ticks });
                    }
                    Some(_) => {}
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
            meter.claim(2 * size_of::<Seen>() * (1 + entered + moved + left));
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
