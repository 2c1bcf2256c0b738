//! A map and its queries, in a form that every pathfinder here can start from.

use std::error::Error;
use std::fs;
use std::path::Path;

use lib_path_core::format::{Options, read_file};
use lib_path_core::space::Pos;
use lib_path_core::work::{Meter, complete};

pub const GAME_SET: [&str; 5] = ["den520d", "brc202d", "AR0011SR", "Aftershock", "Paris_1_512"];
/// Evenly spaced scenarios taken from each map.
const QUERIES: usize = 400;

#[derive(Clone, Copy)]
pub struct Scenario {
    pub from: (i32, i32),
    pub to: (i32, i32),
    /// As published: diagonals of √2 that cut no corner, rounded.
    pub length: f64,
}

#[derive(Clone)]
pub struct Level {
    pub name: String,
    pub width: i32,
    pub height: i32,
    /// Each cell's cost, row by row, with 0 for a wall.
    pub costs: Vec<u8>,
    pub scenarios: Vec<Scenario>,
}

impl Level {
    /// The maps that have scenarios; only those in `names`, if there are any.
    pub fn all_in(folder: &Path, names: &[String]) -> Result<Vec<Self>, Box<dyn Error>> {
        let mut levels = Vec::new();
        for entry in fs::read_dir(folder)? {
            let file = entry?.file_name().to_string_lossy().into_owned();
            if let Some(name) = file.strip_suffix(".map.scen")
                && (names.is_empty()
                    || names.iter().any(|wanted| wanted == name || wanted == "game" && GAME_SET.contains(&name)))
            {
                levels.push(Self::read(folder, name).map_err(|error| format!("{name}: {error}"))?);
            }
        }
        levels.sort_by_key(|level| level.name.to_lowercase());
        if levels.is_empty() { Err("no map with scenarios is there".into()) } else { Ok(levels) }
    }

    fn read(folder: &Path, name: &str) -> Result<Self, Box<dyn Error>> {
        let bytes = fs::read(folder.join(format!("{name}.map")))?;
        let grid = complete(read_file(&bytes, &Options::default(), &mut Meter::default()))?;
        let (width, height) = (grid.layout().width, grid.layout().height);
        let costs = (0..width * height).map(|cell| grid.is_open(Pos::new(cell % width, cell / width)).into()).collect();

        let mut all = Vec::new();
        for line in fs::read_to_string(folder.join(format!("{name}.map.scen")))?.lines() {
            if let [_, _, _, _, x, z, to_x, to_z, length] = line.split_whitespace().collect::<Vec<_>>()[..] {
                let (from, to) = ((x.parse()?, z.parse()?), (to_x.parse()?, to_z.parse()?));
                all.push(Scenario { from, to, length: length.parse()? });
            }
        }
        all.sort_by(|a, b| a.length.total_cmp(&b.length));
        let count = QUERIES.min(all.len());
        let scenarios = (0..count).map(|query| all[(2 * query + 1) * all.len() / (2 * count)]).collect();
        Ok(Self { name: name.into(), width, height, costs, scenarios })
    }

    #[inline]
    pub fn cost(&self, x: i32, z: i32) -> u8 {
        let is_on_map = (0..self.width).contains(&x) && (0..self.height).contains(&z);
        if is_on_map { self.costs[(z * self.width + x) as usize] } else { 0 }
    }

    pub fn random_open_cell(&self, random: &mut fastrand::Rng) -> (i32, i32) {
        let mut cells = std::iter::repeat_with(|| (random.i32(0..self.width), random.i32(0..self.height)));
        cells.find(|&(x, z)| self.cost(x, z) > 0).expect("the cells never end")
    }

    /// The map under seeded rectangles, 8 to 40 cells a side, that cost 1 to 5. Their area is that of the map.
    pub fn with_patches(&self) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut patched = self.clone();
        for _ in 0..self.costs.len() / (24 * 24) {
            let (left, top, cost) = (random.i32(0..self.width), random.i32(0..self.height), random.u8(1..=5));
            let (right, bottom) = (left + random.i32(8..=40), top + random.i32(8..=40));
            for z in top..bottom.min(self.height) {
                for x in (left..right.min(self.width)).filter(|&x| self.cost(x, z) > 0) {
                    patched.costs[(z * self.width + x) as usize] = cost;
                }
            }
        }
        patched
    }

    /// With each scenario's goal moved to a seeded open cell at most `reach` from its start on each axis.
    pub fn with_short_queries(&self, reach: i32) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut near = self.clone();
        for scenario in &mut near.scenarios {
            let (x, z) = scenario.from;
            let mut cells = std::iter::repeat_with(|| (x + random.i32(-reach..=reach), z + random.i32(-reach..=reach)));
            (scenario.to, scenario.length) = (cells.find(|&(x, z)| self.cost(x, z) > 0).unwrap_or((x, z)), f64::NAN);
        }
        near
    }

    /// Copies of the map, each the mirror image of its neighbours, so that what touches an edge is joined.
    pub fn repeated(&self, across: i32, down: i32) -> Self {
        let mirrored = |at: i32, size: i32| if at / size % 2 == 0 { at % size } else { size - 1 - at % size };
        let (width, height) = (self.width * across, self.height * down);
        let cost = |cell: i32| self.cost(mirrored(cell % width, self.width), mirrored(cell / width, self.height));
        Self { width, height, costs: (0..width * height).map(cost).collect(), ..self.clone() }
    }
}
