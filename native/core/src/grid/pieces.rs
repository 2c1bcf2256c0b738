//! Groups the pieces on the tiles' edges after an edit, going no farther than it must.
//!
//! Floods start from every piece beside a changed tile, each knowing its old region. Two are at odds if they are
//! of one old region but not yet joined, or joined but of two. Those at odds spread in step until they meet or one
//! runs dry, so the work follows the smaller side of a split or a join, and only that side needs a new region.

use std::collections::VecDeque;
use std::ops::Range;

use super::disjoint::{find, join};
use super::seams::{Link, Seams};
use crate::work::{Meter, Stop};

const UNMET: u32 = u32::MAX;

pub(super) struct Flood {
    pub old_region: u32,
    /// The number of one of its pieces.
    pub piece: u32,
    /// Pieces to spread from, as a tile's place in [`Pieces::met`] and a label.
    queue: VecDeque<(u16, u8)>,
}

/// A tile that has a piece in some group.
pub(super) struct Met {
    pub tile: usize,
    pub first_piece: u32,
    /// Where its links are, once they have been needed.
    links: Option<Range<usize>>,
}

pub(super) struct Pieces<'a> {
    seams: Seams<'a>,
    /// For each tile, its place in `met` plus one, or zero.
    places: Vec<u16>,
    pub met: Vec<Met>,
    /// Disjoint sets of the pieces of those tiles.
    parents: Vec<u32>,
    links: Vec<Link>,
}

impl<'a> Pieces<'a> {
    pub fn new(seams: Seams<'a>, tile_count: usize) -> Self {
        let (met, parents, links) = (Vec::with_capacity(64), Vec::with_capacity(256), Vec::with_capacity(256));
        Self { seams, places: vec![0; tile_count], met, parents, links }
    }

    pub fn count(&self) -> usize {
        self.parents.len()
    }

    /// The piece that stands for this one's group, unless it is in none.
    #[inline]
    pub fn group(&mut self, piece: u32) -> Option<u32> {
        (self.parents[piece as usize] != UNMET).then(|| find(&mut self.parents, piece))
    }

    /// The tile's place in `met`.
    #[inline]
    fn meet_tile(&mut self, tile: usize, meter: &mut Meter) -> usize {
        if self.places[tile] == 0 {
            let pieces = usize::from(self.seams.tiles[tile].labels.on_edge);
            self.met.push(Met { tile, first_piece: self.parents.len() as u32, links: None });
            self.parents.resize(self.parents.len() + pieces, UNMET);
            self.places[tile] = self.met.len() as u16;
            meter.claim(2 * (size_of::<Met>() + pieces * size_of::<u32>()));
        }
        usize::from(self.places[tile]) - 1
    }

    /// The number of the piece at the far end of a link. If it was in no group, it is now in its own, and is given too.
    #[inline]
    fn meet(&mut self, link: Link, meter: &mut Meter) -> (u32, Option<(u16, u8)>) {
        let place = self.meet_tile(link.other_tile.into(), meter);
        let piece = self.met[place].first_piece + u32::from(link.other_label);
        let is_new = self.parents[piece as usize] == UNMET;
        if is_new {
            self.parents[piece as usize] = piece;
        }
        (piece, is_new.then_some((place as u16, link.other_label)))
    }

    /// Groups the pieces of the changed tiles. Gives a flood for each other piece that touches them, or that did `before`.
    pub async fn join_changed(
        &mut self,
        changed: &[usize],
        before: Seams<'_>,
        old_region: impl Fn(Link) -> u32,
        meter: &mut Meter,
    ) -> Result<Vec<Flood>, Stop> {
        for &tile in changed {
            let first = self.parents.len();
            self.meet_tile(tile, meter);
            (first..self.parents.len()).for_each(|piece| self.parents[piece] = piece as u32);
            meter.spend(1).await?;
        }
        let (mut floods, mut links) = (Vec::new(), Vec::new());
        for (place, &tile) in changed.iter().enumerate() {
            let rank = |other: usize| usize::from(self.places[other]).wrapping_sub(1);
            links.clear();
            let mut work = self.seams.link(tile, |other| rank(other) > place, &mut links);
            let present = links.len();
            work += before.link(tile, |other| rank(other) >= changed.len(), &mut links);
            for (number, &link) in links.iter().enumerate() {
                let (piece, new) = self.meet(link, meter);
                floods.extend(new.map(|new| Flood { old_region: old_region(link), piece, queue: [new].into() }));
                if number < present {
                    join(&mut self.parents, self.met[place].first_piece + u32::from(link.label), piece);
                }
            }
            meter.spend(work).await?;
        }
        Ok(floods)
    }

    /// Spreads the floods until none are at odds. Gives those that have not run dry: one for a group at most.
    pub async fn settle(&mut self, mut floods: Vec<Flood>, meter: &mut Meter) -> Result<Vec<Flood>, Stop> {
        let (mut settled, mut regions) = (Vec::new(), Vec::new());
        for round in 0.. {
            floods.retain(|flood| !flood.queue.is_empty());
            if floods.is_empty() {
                break;
            }
            for flood in &mut floods {
                flood.piece = find(&mut self.parents, flood.piece);
            }
            floods.sort_unstable_by_key(|flood| (flood.piece, flood.old_region, flood.queue.len().wrapping_neg()));
            floods.dedup_by(|shorter, longer| {
                let is_same = (shorter.piece, shorter.old_region) == (longer.piece, longer.old_region);
                is_same.then(|| longer.queue.append(&mut shorter.queue)).is_some()
            });
            regions.clear();
            regions.extend(floods.iter().map(|flood| flood.old_region));
            regions.sort_unstable();
            meter.spend(2 * floods.len()).await?;

            let mut last_group = None;
            let mut waiting = std::mem::take(&mut floods).into_iter().peekable();
            while let Some(mut flood) = waiting.next() {
                let shares_group = last_group.replace(flood.piece) == Some(flood.piece)
                    || waiting.peek().is_some_and(|next| next.piece == flood.piece);
                let first_of_region = regions.partition_point(|&region| region < flood.old_region);
                if shares_group || regions.get(first_of_region + 1) == Some(&flood.old_region) {
                    for _ in 0..1_usize << round.min(6) {
                        let work = self.spread(&mut flood, meter);
                        meter.spend(work).await?;
                    }
                    floods.push(flood);
                } else {
                    settled.push(flood);
                }
            }
        }
        Ok(settled)
    }

    /// Goes on from the flood's next piece, if it has one. Returns the work.
    fn spread(&mut self, flood: &mut Flood, meter: &mut Meter) -> usize {
        let Some((place, label)) = flood.queue.pop_front() else { return 0 };
        let (met, mut work) = (&mut self.met[usize::from(place)], 1);
        let links = met.links.get_or_insert_with(|| {
            let first = self.links.len();
            work += self.seams.link(met.tile, |_| true, &mut self.links);
            meter.claim(4 * size_of_val(&self.links[first..]));
            first..self.links.len()
        });
        work += links.len() / 32;
        for number in links.clone() {
            let link = self.links[number];
            if link.label == label {
                let (piece, new) = self.meet(link, meter);
                flood.queue.extend(new);
                join(&mut self.parents, flood.piece, piece);
            }
        }
        work
    }
}
