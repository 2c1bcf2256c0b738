//! The NIFs behind `lib_path_field`.

use lib_path_core::field::{Field, Next};
use lib_path_core::meter::Meter;
use rustler::types::atom::ok;
use rustler::{Encoder, Env, NifResult, Resource, ResourceArc, Term};

use crate::error::Error;
use crate::grid::GridHandle;
use crate::job::{self, Account};
use crate::kept::KeptBytes;
use crate::packed::{self, PackedWalker};
use crate::reply::Small;
use crate::terms::{CellTerm, Integer, cell};

mod atoms {
    rustler::atoms! { arrived, unreachable }
}

struct FieldHandle(Field);

#[rustler::resource_impl]
impl Resource for FieldHandle {}

#[rustler::nif]
fn field_new<'a>(
    env: Env<'a>,
    handle: &GridHandle,
    destinations: KeptBytes,
    walker: Option<PackedWalker>,
    max_cost: Option<f64>,
) -> NifResult<Term<'a>> {
    let map = handle.0.current();
    job::run(env, Account::Search(&handle.0.usage), async move {
        let meter = &mut Meter::default();
        let walker = packed::walker(walker, meter).await?;
        let field = Field::new(&map.grid, packed::cells(&destinations), &walker, max_cost, meter).await?;
        Ok::<_, Error>(Small(ResourceArc::new(FieldHandle(field))))
    })
}

#[rustler::nif]
fn field_next<'a>(env: Env<'a>, field: &FieldHandle, x: Integer, z: Integer) -> Term<'a> {
    match field.0.next(cell(x, z)) {
        Next::Step(cell) => (ok(), CellTerm(cell)).encode(env),
        Next::Arrived => atoms::arrived().encode(env),
        Next::Unreachable => atoms::unreachable().encode(env),
    }
}

#[rustler::nif]
fn field_steps(env: Env, field: &FieldHandle, x: Integer, z: Integer) -> Vec<(CellTerm, f64)> {
    job::charge_timeslice(env, 8);
    field.0.steps(cell(x, z)).into_iter().map(|(cell, cost)| (CellTerm(cell), cost)).collect()
}

#[rustler::nif]
fn field_cost<'a>(env: Env<'a>, field: &FieldHandle, x: Integer, z: Integer) -> Term<'a> {
    field.0.cost(cell(x, z)).map_or_else(|| atoms::unreachable().encode(env), |cost| (ok(), cost).encode(env))
}
