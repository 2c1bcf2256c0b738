//! Hub labels where they fit, and landmarks everywhere else.

use super::hubs::Hubs;
use super::landmarks::Landmarks;
use crate::grid::Grid;
use crate::work::{Meter, Stop};

/// Speeds up searches on one state of a grid.
pub enum Index {
    /// Gives a route with no search.
    Hubs(Hubs),
    /// Steers a search.
    Landmarks(Landmarks),
}

impl Index {
    /// The best index that fits its bounds. They count work and bytes, never time.
    pub async fn new(grid: &Grid) -> Result<Self, Stop> {
        // A statement of its own, so that the meter's claims end before the landmarks' begin.
        let hubs = Hubs::new(grid, &mut Meter::default()).await;
        match hubs {
            Err(Stop::Budget | Stop::SystemLimit) => Self::landmarks(grid).await,
            hubs => hubs.map(Self::Hubs),
        }
    }

    pub(crate) async fn landmarks(grid: &Grid) -> Result<Self, Stop> {
        Landmarks::new(grid, &mut Meter::default()).await.map(Self::Landmarks)
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Hubs(hubs) => hubs.bytes(),
            Self::Landmarks(landmarks) => landmarks.bytes(),
        }
    }
}
