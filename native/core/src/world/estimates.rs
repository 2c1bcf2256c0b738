//! How much at least is left from each entry to the goal: A* backward, toward the start, over what is known of the walks.
//! It does no search of a map, and goes only as far as it is asked to.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::atlas::{Atlas, Node};
use crate::work::{Meter, Stop};

/// Nodes to a turn. After that, another offer may be the one worth knowing more of.
const TURN: usize = 64;

#[derive(Default)]
pub(super) struct Estimates {
    /// The bits of a total, above a node.
    open: BinaryHeap<Reverse<u128>>,
    /// The outset's.
    reach: f64,
}

impl Estimates {
    pub fn new(reach: f64) -> Self {
        Self { open: BinaryHeap::new(), reach }
    }

    /// No route by this node costs less, if its estimate is final.
    #[inline]
    fn total(&self, node: &Node) -> f64 {
        node.behind.min(self.reach) + node.left
    }

    /// Totals up to this are final, and no other will be less.
    #[inline]
    fn horizon(&self) -> f64 {
        self.open.peek().map_or(f64::INFINITY, |Reverse(key)| f64::from_bits((key >> 64) as u64))
    }

    #[inline]
    pub fn is_final(&self, node: &Node) -> bool {
        self.total(node) <= self.horizon()
    }

    /// No more than the node's estimate will come to.
    #[inline]
    pub fn at_least(&self, node: &Node) -> f64 {
        if self.is_final(node) { node.left } else { (self.horizon() - node.behind.min(self.reach)).max(0.0) }
    }

    #[inline]
    pub fn lower(&mut self, node: &mut Node, number: usize, left: f64, meter: &mut Meter) {
        if left < node.left {
            node.left = left;
            self.open.push(Reverse(u128::from(self.total(node).to_bits()) << 64 | number as u128));
            meter.charge(1);
            meter.claim(2 * size_of::<u128>());
        }
    }

    /// Goes on for a turn, or until the node's estimate is final.
    pub async fn work_toward(&mut self, atlas: &mut Atlas<'_>, wanted: usize, meter: &mut Meter) -> Result<(), Stop> {
        for _ in 0..TURN {
            let total = self.horizon();
            if self.is_final(&atlas.nodes[wanted]) {
                break;
            }
            let Some(node) = self.open.pop().map(|Reverse(key)| key as u32 as usize) else { break };
            if self.total(&atlas.nodes[node]) < total {
                continue;
            }
            let left = atlas.nodes[node].left;
            let visit = &atlas.visits[atlas.nodes[node].visit as usize];
            let Some(entry) = visit.survey.entries.get(node - visit.first_node) else {
                // Walks on a flooded map count as free, so that all of its cells have one estimate.
                for entry in visit.first_node..node {
                    self.lower(&mut atlas.nodes[entry], entry, left, meter);
                    meter.spend(0).await?;
                }
                continue;
            };
            let (way, site) = (entry.passage.way, entry.passage.beyond);
            let Some(toll) = entry.passage.toll(&atlas.trip.tolls) else { continue };
            if atlas.is_unseen(site) {
                atlas.visit(site, meter).await?;
            }
            self.go_back(atlas, site, way, left + toll, meter);
            if meter.is_due() {
                meter.checkpoint().await?;
            }
        }
        meter.spend(1).await
    }

    /// To the entries that can walk to the exit of this way.
    #[inline]
    fn go_back(&mut self, atlas: &mut Atlas, site: u32, way: u64, left: f64, meter: &mut Meter) {
        let Some(visit) = atlas.visited(site).map(|visit| &atlas.visits[visit]) else { return };
        meter.charge(1 + visit.survey.entries.len().min(256) / 16);
        let Some(exit) = visit.survey.exit_by(way) else { return };
        if visit.is_flooded {
            return self.lower(&mut atlas.nodes[visit.whole_node()], visit.whole_node(), left, meter);
        }
        let nodes = (visit.first_node..).zip(&mut atlas.nodes[visit.first_node..]);
        for (walk, (number, node)) in visit.survey.walks_to(exit).zip(nodes) {
            self.lower(node, number, left + walk.at_least, meter);
        }
    }
}
