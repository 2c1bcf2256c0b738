//! The NIFs behind `lib_path_grid`, but for making one.

use lib_path_core::format::{draw, write_snapshot};
use lib_path_core::index::Index;
use lib_path_core::work::{Meter, memory, pause};
use rustler::types::atom::ok;
use rustler::{Atom, Encoder, Env, NifMap, NifResult, ResourceArc, Term};

use crate::job::{self, Account, Small};
use crate::resource::{Bytes, GridHandle};
use crate::term::error::Error;
use crate::term::kept::KeptBytes;
use crate::term::packed;
use crate::term::values::{CellTerm, DiagonalTerm, Integer, Number, TerrainTerm, cell};

mod atoms {
    rustler::atoms! { outside, none, hub_labels, landmarks }
}

#[derive(NifMap)]
#[rustler(encode)]
struct Info {
    width: i32,
    height: i32,
    origin: CellTerm,
    diagonal: DiagonalTerm,
    diagonal_cost: Number,
    walkable: usize,
    regions: usize,
    prepared: bool,
    index: Atom,
    bytes: usize,
    searches: u64,
    work: u64,
}

#[rustler::nif]
fn grid_info(handle: &GridHandle) -> Info {
    let map = handle.0.current();
    let (grid, [searches, work]) = (&map.grid, handle.0.usage.totals());
    Info {
        width: grid.layout().width,
        height: grid.layout().height,
        origin: CellTerm(grid.layout().origin),
        diagonal: DiagonalTerm(grid.movement().diagonal),
        diagonal_cost: Number(grid.movement().diagonal_cost),
        walkable: grid.walkable_count(),
        regions: grid.region_count(),
        prepared: map.index().is_some(),
        index: match map.index() {
            Some(Index::Hubs(_)) => atoms::hub_labels(),
            Some(Index::Landmarks(_)) => atoms::landmarks(),
            None => atoms::none(),
        },
        bytes: map.bytes(),
        searches,
        work,
    }
}

#[rustler::nif]
fn grid_get<'a>(env: Env<'a>, handle: &GridHandle, x: Integer, z: Integer) -> Term<'a> {
    let terrain = handle.0.peek(|map| map.grid.terrain(cell(x, z)));
    terrain.map_or_else(|| atoms::outside().encode(env), |terrain| TerrainTerm(terrain).encode(env))
}

#[rustler::nif]
fn grid_set(env: Env<'_>, handle: ResourceArc<GridHandle>, changes: KeptBytes) -> NifResult<Term<'_>> {
    job::run(env, Account::Nobody, async move {
        handle.0.edit(packed::changes(&changes), &mut Meter::default()).await?;
        Ok::<_, Error>(Small(ok()))
    })
}

#[rustler::nif]
fn grid_prepare(env: Env<'_>, handle: ResourceArc<GridHandle>) -> NifResult<Term<'_>> {
    if handle.0.current().index().is_some() {
        return Ok(ok().encode(env));
    }
    job::run(env, Account::Nobody, async move {
        // Straight to a dirty scheduler: some of the steps are too long for this one.
        pause().await;
        if handle.0.prepare().await? { Ok(Small(ok())) } else { Err(Error::KeptChanging) }
    })
}

#[rustler::nif]
fn grid_copy(env: Env, handle: &GridHandle) -> ResourceArc<GridHandle> {
    job::charge_timeslice(env, 5);
    ResourceArc::new(GridHandle(handle.0.copy()))
}

#[rustler::nif]
fn grid_snapshot<'a>(env: Env<'a>, handle: &GridHandle) -> NifResult<Term<'a>> {
    let map = handle.0.current();
    job::run(env, Account::Nobody, async move {
        let cells = map.grid.layout().width as usize * map.grid.layout().height as usize;
        if cells > 1 << 20 && !memory::has_room(cells) {
            return Err(Error::SystemLimit);
        }
        Ok(Bytes(write_snapshot(&map.grid, &mut Meter::default()).await))
    })
}

#[rustler::nif]
fn grid_draw<'a>(env: Env<'a>, handle: &GridHandle, path: KeptBytes) -> NifResult<Term<'a>> {
    let map = handle.0.current();
    job::run(env, Account::Nobody, async move {
        let meter = &mut Meter::default();
        let path = packed::cell_list(&path, meter).await?;
        Ok::<_, Error>(Bytes(draw(&map.grid, &path, meter).await?))
    })
}
