//! Maps by id. Finding one takes no lock, and loading one costs the same however many there are.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU64, Ordering::Relaxed};

use arc_swap::ArcSwapOption;
use lib_path_core::compat::Ties;
use lib_path_core::live::Current;
use lib_path_core::work::{Meter, memory};
use lib_path_core::world::MapId;
use rustler::{Env, LocalPid, Monitor, NifResult, OwnedEnv, Resource, ResourceArc, Term};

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
    /// No other entry has had this number.
    loading: u64,
    grid: ResourceArc<GridHandle>,
    ties: Ties,
    owner: Option<LocalPid>,
    /// False once its owner is dead. One that is replaced stays loaded for those that still read its old bucket.
    is_loaded: AtomicBool,
    is_counted: AtomicBool,
}

#[rustler::resource_impl]
impl Resource for Entry {
    /// The VM calls this for all of an owner's maps at one go, so their buckets are put right elsewhere.
    fn down(&self, _env: Env, _owner: LocalPid, _monitor: Monitor) {
        self.is_loaded.store(false, Relaxed);
        self.uncount();
        memory::discard_elsewhere(Tidying(self.hash));
    }

    fn destructor(self, _env: Env<'_>) {
        memory::discard_elsewhere(self);
    }
}

/// When dropped, takes what is no longer loaded out of this hash's bucket.
struct Tidying(u64);

impl Drop for Tidying {
    fn drop(&mut self) {
        replace(self.0, |entry| !entry.is_loaded(), None);
    }
}

impl Entry {
    #[inline]
    fn is_for(&self, hash: u64, id: Term) -> bool {
        self.hash == hash && self.is_loaded() && self.id.is(id)
    }

    #[inline]
    fn is_loaded(&self) -> bool {
        self.is_loaded.load(Relaxed)
    }

    fn uncount(&self) {
        COUNT.fetch_sub(self.is_counted.swap(false, Relaxed).into(), Relaxed);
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

/// The state of the map that is loaded under an id in the external format. A world keeps no terms, since one that
/// held the world's own handle would keep it for good; so this decodes the id, but only once for each loading.
pub fn current(id: &MapId) -> Option<Current> {
    fn with_term<T>(id: &MapId, read: impl FnOnce(Term) -> T) -> Option<T> {
        OwnedEnv::new().run(|env| env.binary_to_term(&id.bytes).map(|(term, _)| read(term)))
    }
    let hash = *id.hash.get_or_init(|| with_term(id, |term| term.hash_internal(0)).unwrap_or(0));
    let (bucket, known) = (BUCKETS[hash as usize % BUCKET_COUNT].load(), id.loading.load(Relaxed));
    let is_named = |entry: &Entry| entry.hash == hash && with_term(id, |term| entry.id.is(term)) == Some(true);
    let entry =
        bucket.as_deref()?.iter().find(|entry| entry.is_loaded() && (entry.loading == known || is_named(entry)))?;
    if entry.loading != known {
        id.loading.store(entry.loading, Relaxed);
    }
    Some(entry.grid.0.current())
}

/// Takes out the entry that `is_old`, if any, and puts in `new`, as one step.
fn replace(hash: u64, is_old: impl Fn(&Entry) -> bool, new: Option<&ResourceArc<Entry>>) {
    let before = BUCKETS[hash as usize % BUCKET_COUNT].rcu(|bucket| {
        let kept = bucket.iter().flat_map(|entries| entries.iter()).filter(|entry| !is_old(entry));
        let entries: Vec<_> = kept.chain(new).cloned().collect();
        (!entries.is_empty()).then(|| Arc::new(entries))
    });
    COUNT.fetch_add(new.is_some().into(), Relaxed);
    before.iter().flat_map(|entries| entries.iter()).filter(|entry| is_old(entry)).for_each(|entry| entry.uncount());
}

/// A module that is deleted and loaded again has new resource types, and would refuse the handles
/// of the maps that are still here.
pub fn renew(env: Env) {
    for entries in BUCKETS.iter().filter_map(ArcSwapOption::load_full) {
        for old in entries.iter().filter(|entry| entry.is_loaded()) {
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
    static LOADINGS: AtomicU64 = AtomicU64::new(1);
    let new = ResourceArc::new(Entry {
        id: KeptTerm::new(id),
        hash: id.hash_internal(0),
        loading: LOADINGS.fetch_add(1, Relaxed),
        grid,
        ties,
        owner,
        is_loaded: true.into(),
        is_counted: true.into(),
    });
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
                let ids = entries.iter().filter(|entry| entry.is_loaded()).map(|entry| entry.id.copy_to(env));
                call.built += prepend_all(&mut call.carry, ids);
                if meter.is_slice_over() {
                    return Ok(Progress::More);
                }
            }
        }
        Ok(Progress::Done(call.carry))
    }
}
