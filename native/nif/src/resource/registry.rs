//! Maps by id. Finding one takes no lock, and loading one costs the same however many there are.

use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use arc_swap::ArcSwapOption;
use lib_path_core::compat::Ties;
use lib_path_core::work::{Meter, memory};
use rustler::{Env, LocalPid, Monitor, NifResult, Resource, ResourceArc, Term};

use super::handles::GridHandle;
use crate::job::{Call, Progress, Task, prepend_all};
use crate::term::kept::KeptTerm;

const BUCKET_COUNT: usize = 4096;

static BUCKETS: [ArcSwapOption<Vec<ResourceArc<Entry>>>; BUCKET_COUNT] =
    [const { ArcSwapOption::const_empty() }; BUCKET_COUNT];
static COUNT: AtomicIsize = AtomicIsize::new(0);

/// A resource only so that it can monitor its owner.
struct Entry {
    id: KeptTerm,
    hash: u64,
    grid: ResourceArc<GridHandle>,
    ties: Ties,
    owner: Option<LocalPid>,
}

#[rustler::resource_impl]
impl Resource for Entry {
    fn down(&self, _env: Env, _owner: LocalPid, _monitor: Monitor) {
        self.remove();
    }

    /// An id may be large.
    fn destructor(self, _env: Env<'_>) {
        memory::discard_elsewhere(self.id);
    }
}

impl Entry {
    #[inline]
    fn is_for(&self, hash: u64, id: Term) -> bool {
        self.hash == hash && self.id.is(id)
    }

    /// Does nothing if the id has since been loaded again.
    fn remove(&self) {
        replace(self.hash, |entry| std::ptr::eq(entry, self), None);
    }
}

pub fn count() -> usize {
    // An unload can be counted just before the load that it undid.
    COUNT.load(Relaxed).max(0) as usize
}

/// Calls `use_grid` with the grid that is loaded under `id`, if there is one.
#[inline]
pub fn with_grid<T>(id: Term, use_grid: impl FnOnce(&ResourceArc<GridHandle>, Ties) -> T) -> Option<T> {
    let hash = id.hash_internal(0);
    let bucket = BUCKETS[hash as usize % BUCKET_COUNT].load();
    bucket.as_deref()?.iter().find(|entry| entry.is_for(hash, id)).map(|entry| use_grid(&entry.grid, entry.ties))
}

/// Takes out the entry that `is_old`, if any, and puts in `new`, as one step.
fn replace(hash: u64, is_old: impl Fn(&Entry) -> bool, new: Option<&ResourceArc<Entry>>) {
    let before = BUCKETS[hash as usize % BUCKET_COUNT].rcu(|bucket| {
        let kept = bucket.iter().flat_map(|entries| entries.iter()).filter(|entry| !is_old(entry));
        let entries: Vec<_> = kept.chain(new).cloned().collect();
        (!entries.is_empty()).then(|| Arc::new(entries))
    });
    let had_old = before.is_some_and(|entries| entries.iter().any(|entry| is_old(entry)));
    COUNT.fetch_add(isize::from(new.is_some()) - isize::from(had_old), Relaxed);
}

/// A module that is deleted and loaded again has new resource types, and would refuse the handles
/// of the maps that are still here.
pub fn renew(env: Env) {
    for entries in BUCKETS.iter().filter_map(ArcSwapOption::load_full) {
        for old in entries.iter() {
            let grid = ResourceArc::new(GridHandle(old.grid.0.copy()));
            load(old.id.copy_to(env), grid, old.ties, old.owner);
        }
    }
}

pub fn clear() {
    for entries in BUCKETS.iter().filter_map(ArcSwapOption::load_full) {
        entries.iter().for_each(|entry| entry.remove());
    }
}

pub fn load(id: Term, grid: ResourceArc<GridHandle>, ties: Ties, owner: Option<LocalPid>) {
    let new = ResourceArc::new(Entry { id: KeptTerm::new(id), hash: id.hash_internal(0), grid, ties, owner });
    replace(new.hash, |entry| entry.is_for(new.hash, id), Some(&new));
    // Only now, or the owner could die before there was anything to remove.
    if owner.is_some_and(|owner| id.get_env().monitor(&new, &owner).is_none()) {
        new.remove();
    }
}

pub fn unload(id: Term) {
    let hash = id.hash_internal(0);
    replace(hash, |entry| entry.is_for(hash, id), None);
}

/// Lists the ids from this bucket on. An id never changes bucket, so none is listed twice.
#[derive(Default)]
pub struct Listing(usize);

impl Task for Listing {
    fn advance<'a>(&mut self, call: &mut Call<'a>) -> NifResult<Progress<'a>> {
        let (env, mut meter) = (call.carry.get_env(), Meter::default());
        while let Some(bucket) = BUCKETS.get(self.0) {
            self.0 += 1;
            if let Some(entries) = &*bucket.load() {
                call.built += prepend_all(&mut call.carry, entries.iter().map(|entry| entry.id.copy_to(env)));
                if meter.is_slice_over() {
                    return Ok(Progress::More);
                }
            }
        }
        Ok(Progress::Done(call.carry))
    }
}
