//! The references that callers hold. The VM runs the destructors of all that a process held at one go, so even small
//! things are freed elsewhere.

use rustler::{Env, Resource, ResourceArc};

use lib_path_core::crowd::SharedCrowd;
use lib_path_core::live::SharedGrid;
use lib_path_core::query::Field;
use lib_path_core::work::memory;
use lib_path_core::world::World;

pub struct GridHandle(pub SharedGrid);

#[rustler::resource_impl]
impl Resource for GridHandle {
    fn destructor(self, _env: Env<'_>) {
        if !self.0.is_shared() {
            memory::discard_elsewhere(self);
        }
    }
}

pub struct FieldHandle(pub Field);

#[rustler::resource_impl]
impl Resource for FieldHandle {
    fn destructor(self, _env: Env<'_>) {
        memory::discard_elsewhere(self);
    }
}

pub struct CrowdHandle {
    pub crowd: SharedCrowd,
    pub grid: ResourceArc<GridHandle>,
}

#[rustler::resource_impl]
impl Resource for CrowdHandle {
    fn destructor(self, _env: Env<'_>) {
        memory::discard_elsewhere(self.crowd);
    }
}

pub struct WorldHandle(pub World);

#[rustler::resource_impl]
impl Resource for WorldHandle {
    fn destructor(self, _env: Env<'_>) {
        memory::discard_elsewhere(self);
    }
}
