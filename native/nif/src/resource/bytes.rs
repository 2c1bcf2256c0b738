//! A long binary that a job has made.

use lib_path_core::work::memory;
use rustler::{Encoder, NifResult, Resource, ResourceArc, Term};

use crate::job::Reply;

/// Becomes a binary without being copied.
pub struct Bytes(pub Vec<u8>);

#[rustler::resource_impl]
impl Resource for Bytes {}

impl Reply for Bytes {
    fn finish(self, list: Term<'_>) -> NifResult<Term<'_>> {
        let env = list.get_env();
        Ok(ResourceArc::new(self).make_binary(env, |bytes| &bytes.0).encode(env))
    }
}

impl Drop for Bytes {
    fn drop(&mut self) {
        let size = self.0.len();
        memory::discard(std::mem::take(&mut self.0), size);
    }
}
