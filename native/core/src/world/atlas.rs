//! The maps that one route has come to. Each is taken in the state that it then has, and keeps that.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::cache::{MOST_BYTES, Total};
use super::links::{Links, Site};
use super::request::{Failure, FindMap, Leg, Trip};
use super::survey::Survey;
use crate::grid::Grid;
use crate::live::Current;
use crate::view::{SurfaceKey, View};
use crate::work::{Meter, Stop, Table, memory, pause};

/// The first two nodes.
pub(super) const GOAL: usize = 0;
pub(super) const START: usize = 1;

const UNSEEN: u32 = 0;
const NOT_LOADED: u32 = u32::MAX;
/// Finding the map of a longer id takes a slice of its own.
const LONG_ID: usize = 2048;

pub(super) struct Visit {
    pub site: u32,
    pub map: Current,
    key: SurfaceKey,
    /// Once it has been needed.
    surface: Option<Arc<Grid>>,
    pub survey: Arc<Survey>,
    /// It has a node for each entry, and then one for the whole map.
    pub first_node: usize,
    /// Its place among those of all visits.
    pub groups: Range<usize>,
}

impl Visit {
    /// The node that stands for all the cells of a map that is flooded.
    pub fn whole_node(&self) -> usize {
        self.first_node + self.survey.entries.len()
    }

    /// The map as the walker has it.
    pub async fn surface(&mut self, meter: &mut Meter) -> Result<Arc<Grid>, Stop> {
        if let Some(surface) = &self.surface {
            return Ok(Arc::clone(surface));
        }
        let claimed = meter.claimed();
        let surface = Box::pin(self.map.surfaces().whole(self.key.clone(), meter)).await?;
        meter.release(meter.claimed() - claimed);
        Ok(Arc::clone(self.surface.insert(surface)))
    }

    pub fn view(&self, surface: Arc<Grid>) -> View<'_> {
        View::of_surface(&self.map.grid, surface, self.key.clone())
    }
}

/// A place that a route can be at.
#[derive(Clone, Copy)]
pub(super) struct Node {
    /// No more than it costs from here to the goal, once the estimates have come this far.
    pub left: f64,
    pub visit: u32,
    /// The offer that is the cheapest way here, once that is known.
    pub arrival: Option<u32>,
}

pub(super) struct Atlas<'a> {
    pub trip: &'a Trip<'a>,
    links: &'a Links,
    /// The route's own maps, if no link touches them. They have the numbers after the others.
    lone_sites: Vec<Site>,
    cached: &'a Total,
    find_map: &'a FindMap,
    /// By the site's number, one more than that of its visit.
    seen: Table<u32>,
    pub visits: Vec<Visit>,
    pub nodes: Table<Node>,
    pub group_count: usize,
}

impl<'a> Atlas<'a> {
    pub async fn new(
        trip: &'a Trip<'a>,
        links: &'a Links,
        cached: &'a Total,
        find_map: &'a FindMap,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        // Fresh zeroes cost nothing until they are touched.
        let seen = vec![UNSEEN; links.numbers as usize + 2].into();
        meter.claim(links.numbers as usize * size_of::<u32>());
        let few = (links.numbers as usize + 2).min(512);
        let mut nodes = Table::with_room(8 * few, meter).await?;
        nodes.extend([Node { left: 0.0, visit: 0, arrival: None }; 2]);
        let (lone_sites, visits) = (Vec::new(), Vec::with_capacity(few));
        Ok(Self { trip, links, lone_sites, cached, find_map, seen, visits, nodes, group_count: 0 })
    }

    /// The visits to the start's map and the goal's.
    pub async fn visit_ends(&mut self, meter: &mut Meter) -> Result<[usize; 2], Failure> {
        let mut visits = [0; 2];
        for (end, id) in self.trip.maps.into_iter().enumerate() {
            meter.charge(id.len() / 32);
            let site = self.links.number_of(id).unwrap_or_else(|| {
                if self.lone_sites.last().is_none_or(|site| *site.id.bytes != *id) {
                    self.lone_sites.push(Site::new(id));
                }
                self.links.numbers + self.lone_sites.len() as u32 - 1
            });
            if self.is_unseen(site) {
                self.visit(site, meter).await?;
            }
            visits[end] = self.visited(site).ok_or(Failure::NotLoaded(end))?;
        }
        Ok(visits)
    }

    #[inline]
    pub fn site(&self, number: u32) -> &Site {
        number
            .checked_sub(self.links.numbers)
            .map_or_else(|| self.links.site(number), |lone| &self.lone_sites[lone as usize])
    }

    /// The link that leaves by one of a visit's exits.
    pub fn link_leg(&self, visit: usize, exit: usize) -> Leg {
        let visit = &self.visits[visit];
        let key = visit.survey.exits[exit].passage.way;
        let placed = self.site(visit.site).links.get(key & !1, |_| true).expect("a survey is of these very links");
        let (site, cell) = placed.ways().find(|way| way.key == key).expect("a link has its ways").to;
        Leg::Link(Arc::clone(&placed.link), Arc::clone(&self.site(site).id), cell)
    }

    /// The visit to a site, if there has been one.
    #[inline]
    pub fn visited(&self, site: u32) -> Option<usize> {
        let seen = self.seen[site as usize];
        (seen != UNSEEN && seen != NOT_LOADED).then(|| seen as usize - 1)
    }

    /// Whether [`Self::visit`] is due. Hot loops ask this first, and so seldom await.
    #[inline]
    pub fn is_unseen(&self, site: u32) -> bool {
        self.seen[site as usize] == UNSEEN
    }

    /// For a site that is unseen. If its map is not loaded, there is no visit.
    pub async fn visit(&mut self, number: u32, meter: &mut Meter) -> Result<(), Stop> {
        let site = self.site(number);
        meter.charge(4 + site.id.bytes.len() / 8);
        if site.id.bytes.len() > LONG_ID {
            pause().await;
        }
        let Some(map) = (self.find_map)(&site.id) else {
            site.shelf.clear();
            self.seen[number as usize] = NOT_LOADED;
            return Ok(());
        };
        let walker = &self.trip.query.walker;
        let key = SurfaceKey::new(&map.grid, &walker.terrain, walker.size, meter).await?;
        let survey = match site.shelf.find((map.version, site.version), &key) {
            Some(survey) => survey,
            None => Box::pin(self.survey(number, site, &map, &key, meter)).await?,
        };
        let (first_node, first_group) = (self.nodes.len(), self.group_count);
        let node = Node { left: f64::INFINITY, visit: self.visits.len() as u32, arrival: None };
        self.nodes.fill_to(first_node + survey.entries.len() + 1, node, meter).await?;
        self.group_count += survey.groups.len();
        meter.claim(2 * size_of::<Visit>());
        self.visits.push(Visit {
            site: number,
            map,
            key,
            surface: None,
            survey,
            first_node,
            groups: first_group..self.group_count,
        });
        self.seen[number as usize] = self.visits.len() as u32;
        Ok(())
    }

    /// Makes one, and keeps it for other routes.
    async fn survey(
        &self,
        number: u32,
        site: &Site,
        map: &Current,
        key: &SurfaceKey,
        meter: &mut Meter,
    ) -> Result<Arc<Survey>, Stop> {
        let claimed = meter.claimed();
        let surface = map.surfaces().whole(key.clone(), meter).await?;
        let survey = Arc::new(Survey::new(&site.links, number, &surface, meter).await?);
        meter.release(meter.claimed() - claimed);
        if survey.bytes() > MOST_BYTES {
            meter.claim(survey.bytes());
            return Ok(survey);
        }
        if self.cached.load(Relaxed) + survey.bytes() > MOST_BYTES {
            for site in self.links.sites() {
                site.shelf.clear();
                meter.spend(16).await?;
            }
        }
        site.shelf.keep((map.version, site.version), key.clone(), Arc::clone(&survey), self.cached);
        Ok(survey)
    }
}

impl Drop for Atlas<'_> {
    fn drop(&mut self) {
        // Each may be the last to hold a map.
        let weight = 256 * self.visits.len();
        memory::discard(std::mem::take(&mut self.visits), weight);
    }
}
