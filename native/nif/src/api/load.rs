//! What follows each loading of `lib_path_nif`.

use std::sync::atomic::Ordering::Relaxed;

use rustler::types::atom::ok;
use rustler::{Atom, Env, Resource, ResourceArc};

use crate::job;
use crate::resource::registry;

/// The VM unmaps no library while a resource with one of its destructors exists.
struct Anchor;

#[rustler::resource_impl]
impl Resource for Anchor {
    fn destructor(self, _env: Env<'_>) {}
}

/// Keeps the library mapped for good, even if its module is deleted: our thread that frees memory
/// never ends. A NIF of its own, because the VM's load callback may not make resources.
#[rustler::nif(schedule = "DirtyCpu")]
fn after_load(env: Env, dirty_schedulers: usize, keep_maps: bool) -> Atom {
    job::DIRTY_SCHEDULERS.store(dirty_schedulers, Relaxed);
    std::mem::forget(ResourceArc::new(Anchor));
    if keep_maps {
        registry::renew(env);
    } else {
        registry::clear();
    }
    ok()
}
