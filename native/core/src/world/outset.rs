//! How much at least it costs to come to the entries around the start. With that, the estimates head for the start,
//! and so visit fewer maps than if they spread evenly from the goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::atlas::{Atlas, Ends};
use super::survey::straight_cost;
use crate::work::{Meter, Stop};

struct Outset {
    /// The bits of a cost, and a node.
    open: BinaryHeap<Reverse<(u64, u32)>>,
    reach: f64,
}

/// Sets the nodes' `behind`, by Dijkstra's search over the maps that have been visited. Gives the cost that it went
/// up to: no other node costs less to come to.
pub(super) async fn look_ahead(atlas: &mut Atlas<'_>, ends: &Ends<'_>, meter: &mut Meter) -> Result<f64, Stop> {
    let is_last = |atlas: &Atlas, visit: usize| visit == ends.goal_visit || atlas.visits[visit].is_flooded;
    if is_last(atlas, ends.start_visit) {
        return Ok(0.0);
    }
    let mut outset = Outset { open: BinaryHeap::new(), reach: f64::INFINITY };
    let surface = atlas.visits[ends.start_visit].surface(meter).await?;
    for &exit in ends.start_exits {
        let area = atlas.visits[ends.start_visit].survey.exits[exit as usize].area;
        outset.leave(atlas, ends.start_visit, exit, straight_cost(&surface, ends.start, area), meter);
    }
    while let Some(Reverse((bits, number))) = outset.open.pop() {
        let (cost, node) = (f64::from_bits(bits), atlas.nodes[number as usize]);
        let visit = node.visit as usize;
        if cost >= outset.reach || is_last(atlas, visit) {
            return Ok(cost.min(outset.reach));
        } else if node.behind < cost {
            continue;
        }
        let entry = number as usize - atlas.visits[visit].first_node;
        let group = atlas.visits[visit].survey.entries[entry].group as usize;
        for place in 0..atlas.visits[visit].survey.groups[group].exits.len() {
            let survey = &atlas.visits[visit].survey;
            let exit = survey.groups[group].exits[place];
            outset.leave(atlas, visit, exit, cost + survey.walk(entry, exit as usize).at_least, meter);
        }
        meter.spend(1).await?;
    }
    Ok(outset.reach)
}

impl Outset {
    /// Takes the link of an exit that costs this much to come to.
    #[inline]
    fn leave(&mut self, atlas: &mut Atlas, visit: usize, exit: u32, cost: f64, meter: &mut Meter) {
        meter.charge(1);
        let passage = &atlas.visits[visit].survey.exits[exit as usize].passage;
        let Some(cost) = passage.toll(&atlas.trip.tolls).map(|toll| cost + toll) else { return };
        if cost >= self.reach {
            return;
        }
        match atlas.node_beyond(passage) {
            Err(site) if atlas.is_unseen(site) => self.reach = cost,
            Ok(Some(node)) if cost < atlas.nodes[node].behind => {
                atlas.nodes[node].behind = cost;
                self.open.push(Reverse((cost.to_bits(), node as u32)));
                meter.claim(2 * size_of::<(u64, u32)>());
            }
            _ => {}
        }
    }
}
