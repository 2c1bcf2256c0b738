//! Which index a grid gets.

use super::hubs::Hubs;
use super::landmarks::Landmarks;
use super::separators::Separators;
use crate::grid::Grid;
use crate::work::{Meter, Stop};

/// If only one cell in this many is dearer than the usual, most routes that ignore such cells meet none.
const RARITY: u32 = 128;

/// Speeds up searches on one state of a grid. It has one of its parts at least.
pub struct Index {
    pub router: Option<Router>,
    /// They steer a search, where the router has no route that the walker can take.
    pub(crate) landmarks: Option<Landmarks>,
}

/// Gives a route with no search.
pub enum Router {
    Hubs(Hubs),
    Separators(Separators),
}

impl Index {
    /// The best index that fits its bounds. They count work and bytes, never time.
    pub(super) async fn new(grid: &Grid, wants_router: bool) -> Result<Self, Stop> {
        let usual = grid.palette().usual();
        let is_plain = usual.is_even() && usual.dearer <= usual.cells / RARITY;
        // Each part has a meter of its own, whose claims end before the next one's begin.
        let router = match (wants_router, is_plain, usual.cheaper) {
            (true, true, 0) => Hubs::new(grid, &mut Meter::default()).await.ok().map(Router::Hubs),
            (true, false, _) => Separators::new(grid, &mut Meter::default()).await.ok().map(Router::Separators),
            _ => None,
        };
        let ceiling = if is_plain { usual.cost } else { grid.dearest() };
        let landmarks = Landmarks::new(grid, ceiling, &mut Meter::default()).await;
        Ok(Self { landmarks: if router.is_some() { landmarks.ok() } else { Some(landmarks?) }, router })
    }

    pub fn bytes(&self) -> usize {
        let router = self.router.as_ref().map_or(0, |router| match router {
            Router::Hubs(hubs) => hubs.bytes(),
            Router::Separators(separators) => separators.bytes(),
        });
        router + self.landmarks.as_ref().map_or(0, Landmarks::bytes)
    }
}
