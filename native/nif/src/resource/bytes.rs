//! A long binary that a job has made.

use lib_path_core::work::{Held, memory};
use rustler::{Encoder, Env, NifResult, Resource, ResourceArc, Term};

use crate::job::Reply;

/// Becomes a binary without being copied.
pub struct Bytes {
    bytes: Vec<u8>,
    _held: Held,
}

impl Bytes {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { _held: Held::new(bytes.capacity()), bytes }
    }
}

#[rustler::resource_impl]
impl Resource for Bytes {
    fn destructor(self, _env: Env<'_>) {
        memory::discard_elsewhere(self);
    }
}

impl Reply for Bytes {
    fn finish(self, list: Term<'_>) -> NifResult<Term<'_>> {
        let env = list.get_env();
        Ok(ResourceArc::new(self).make_binary(env, |own| &own.bytes).encode(env))
    }
}
