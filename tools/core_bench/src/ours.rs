//! `lib_path`'s core, called as the NIF calls it.

use std::f64::consts::SQRT_2;
use std::hint::black_box;
use std::time::Instant;

use lib_path_core::engine::Goal;
use lib_path_core::format::{Legend, Options, Value, read_cells};
use lib_path_core::grid::Terrain;
use lib_path_core::index::{Index, Map};
use lib_path_core::query::{Format, Query};
use lib_path_core::space::{Cell, Diagonal};
use lib_path_core::work::{Meter, complete};

use crate::level::{Level, Scenario};

pub struct Prepared {
    pub map: Map,
    pub kind: &'static str,
    pub seconds: f64,
    pub megabytes: f64,
}

pub fn load(level: &Level, diagonal: Diagonal) -> Map {
    let terrain = |cost: u8| Terrain::ground(cost.into()).unwrap_or(Terrain::Wall).into();
    let legend =
        Legend { entries: (0..=5).map(|cost| (Value::Integer(cost.into()), terrain(cost))).collect(), default: None };
    let options = Options { legend, diagonal: Some(diagonal), diagonal_cost: Some(SQRT_2), origin: None };
    let (width, height) = (level.width as u64, level.height as u64);
    complete(read_cells(width, height, &level.costs, &options, &mut Meter::default()))
        .expect("the map has loaded once")
        .into()
}

pub fn prepare(map: &Map) -> Prepared {
    let began = Instant::now();
    let map = complete(map.prepared()).expect("scratch memory has no limit here");
    let (seconds, index) = (began.elapsed().as_secs_f64(), map.index().expect("the map is prepared"));
    let kind = if matches!(index, Index::Hubs(_)) { "hub labels" } else { "landmarks" };
    Prepared { seconds, megabytes: index.bytes() as f64 / 1e6, kind, map }
}

/// The cost of the path, whose cells are all produced.
pub fn search(map: &Map, scenario: &Scenario, format: Format) -> f64 {
    let cell = |(x, z): (i32, i32)| Cell::new(x.into(), z.into());
    let query = Query { format, ..Query::new(cell(scenario.from), Goal::Cell(cell(scenario.to))) };
    lib_path_core::query::search(map, &query).map_or(f64::INFINITY, |answer| {
        let cost = answer.path.cost;
        for cell in answer.path {
            black_box(cell);
        }
        cost
    })
}
