//! One published state of a shared grid, and the references that keep it alive.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use crate::index::Map;
use crate::work::{Padded, thread_number};

/// Threads count their references apart, so that searches on one map share no cache line that they write.
pub(super) struct Version {
    pub map: Map,
    references: [OnceLock<Current>; 8],
}

impl Version {
    pub fn new(map: Map) -> Arc<Self> {
        Arc::new(Self { map, references: Default::default() })
    }

    #[inline]
    pub fn current(&self) -> Current {
        let reference = &self.references[thread_number() % self.references.len()];
        reference.get_or_init(|| Current(Arc::new(Padded(self.map.clone())))).clone()
    }
}

/// Keeps one state of a grid alive, for as long as a job may be paused.
#[derive(Clone)]
pub struct Current(Arc<Padded<Map>>);

impl Deref for Current {
    type Target = Map;

    #[inline]
    fn deref(&self) -> &Map {
        &self.0.0
    }
}
