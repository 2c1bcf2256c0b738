//! The NIFs behind `lib_path_job`.

use rustler::types::atom::ok;
use rustler::{Atom, NifResult, Term};

use crate::job::{self, Job};
use crate::term::values::Integer;

#[rustler::nif(schedule = "DirtyCpu")]
fn resume<'a>(job: Term<'a>, carry: Term<'a>, scratch_limit: Integer) -> NifResult<Term<'a>> {
    job::resume(job, carry, scratch_limit.count() as usize)
}

#[rustler::nif]
fn supply<'a>(job: Term<'a>, cells: Term<'a>) -> NifResult<Term<'a>> {
    job::supply(job, cells)
}

#[rustler::nif]
fn set_alarm(job: &Job, message: Term) -> bool {
    job.set_alarm(message)
}

/// Frees a job that will not be resumed, without waiting for the collector.
#[rustler::nif]
fn abandon(job: &Job) -> Atom {
    job.abandon();
    ok()
}
