//! Searches on prepared grids give legal paths that cost what Dijkstra's do.

use fastrand::Rng;
use lib_path_core::grid::{Cell, Diagonal};
use lib_path_core::index::Index;
use lib_path_core::map::Map;
use lib_path_core::meter::{Meter, complete};
use lib_path_core::search::{Goal, Query, Why, path};

use crate::world::{At, World};

pub fn cell((x, z): At) -> Cell {
    Cell::new(x, z)
}

/// Checks the answer, given the cells that are goals and what each costs to reach.
fn check(world: &World, map: &Map, query: &Query, goals: &[(At, f64)], seed: u64) {
    let least = goals.iter().map(|goal| goal.1).fold(f64::INFINITY, f64::min);
    let agrees = |cost: f64| (cost - least).abs() <= 1e-9 * least;
    match complete(path(map, query, &mut Meter::default())) {
        Ok(answer) => {
            let cost = answer.path.cost;
            let cells: Vec<At> = answer.path.into_cells().iter().map(|cell| (cell.x, cell.z)).collect();
            let walked: f64 = cells.windows(2).map(|step| world.step(step[0], step[1], query.walker.size as i64)).sum();
            let is_right = least.is_finite() && agrees(cost) && agrees(walked);
            assert!(is_right, "seed {seed}: {query:?} costs {cost}, walked {walked}, and not {least}");
            assert_eq!(cell(cells[0]), query.from, "seed {seed}");
            assert!(goals.iter().any(|goal| Some(&goal.0) == cells.last()), "seed {seed}: {query:?} ends elsewhere");
            assert!(query.max_cost.is_none_or(|most| cost <= most * (1.0 + 1e-9)), "seed {seed}: {query:?}");
        }
        Err(Why::TooFar) => assert!(least > query.max_cost.unwrap(), "seed {seed}: {query:?} costs only {least}"),
        Err(why) => assert!(least.is_infinite(), "seed {seed}: {query:?} gives {why:?}, not {least}"),
    }
}

/// From `starts` open cells to every `stride`th cell.
fn check_pairs(world: &World, map: &Map, starts: usize, stride: usize, seed: u64) {
    let mut random = Rng::with_seed(seed);
    let cells: Vec<_> = (0..8 * starts).map(|_| world.random_cell(&mut random)).collect();
    for &from in cells.iter().filter(|&&at| world.cost(at, 1).is_finite()).take(starts) {
        for goal in world.costs_from(from, 1).into_iter().skip(random.usize(..stride)).step_by(stride) {
            check(world, map, &Query::new(cell(from), Goal::Cell(cell(goal.0))), &[goal], seed);
        }
    }
}

fn with_hubs(world: &World) -> Map {
    let map = complete(world.map().prepared()).unwrap();
    assert!(matches!(map.index(), Some(Index::Hubs(_))));
    map
}

fn with_landmarks(world: &World) -> Map {
    complete(world.map().with_landmarks()).unwrap()
}

#[test]
fn hub_labels_are_right_on_small_maps() {
    for seed in 0..300 {
        let world = World::random(&mut Rng::with_seed(seed), 28, 1);
        check_pairs(&world, &with_hubs(&world), 4, 1, seed);
    }
}

#[test]
fn hub_labels_are_right_across_tiles() {
    for seed in 0..24 {
        let world = World::random(&mut Rng::with_seed(seed), 150, 1);
        check_pairs(&world, &with_hubs(&world), 3, 13, seed);
    }
}

#[test]
fn landmarks_are_right_with_and_without_costs() {
    for seed in 0..200 {
        let (side, stride) = if seed % 11 == 0 { (150, 197) } else { (28, 5) };
        let world = World::random(&mut Rng::with_seed(seed), side, 1 + (seed % 4) as u8);
        check_pairs(&world, &with_landmarks(&world), 3, stride, seed);
    }
}

#[test]
fn walkers_areas_and_limits_are_right_with_either_index() {
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let world = World::random(&mut random, 80, if seed % 4 == 0 { 3 } else { 1 });
        let map = if seed % 4 < 2 { with_landmarks(&world) } else { with_hubs(&world) };
        let (from, size) = (world.random_cell(&mut random), [1, 1, 1, 2][random.usize(..4)]);
        let covers = |(x, z): At| (from.0..from.0 + size).contains(&x) && (from.1..from.1 + size).contains(&z);
        let avoid: Vec<_> = (0..[0, 3, 40][random.usize(..3)]).map(|_| world.random_cell(&mut random)).collect();
        let mut seen = world.clone();
        avoid.iter().filter(|&&at| !covers(at)).for_each(|&at| seen.set(at, 0));
        let mut costs = seen.costs_from(from, size);
        costs.retain(|&(at, _)| seen.cost(at, size).is_finite());

        for _ in 0..30 {
            let targets: Vec<_> = (0..random.usize(1..=12)).map(|_| world.random_cell(&mut random)).collect();
            let (target, range) = (targets[0], random.i64(0..=4));
            let is_near = |at: i64, target: i64| (at - range..at + size + range).contains(&target);
            let (goal, is_goal): (_, &dyn Fn(At) -> bool) = match random.u8(..3) {
                0 => (Goal::Cell(cell(target)), &|at| at == target),
                1 => (Goal::Any(targets.iter().copied().map(cell).collect()), &|at| targets.contains(&at)),
                _ => (Goal::Within(range as u64, cell(target)), &|(x, z)| is_near(x, target.0) && is_near(z, target.1)),
            };
            let goals: Vec<_> = costs.iter().copied().filter(|goal| is_goal(goal.0)).collect();
            let least = goals.iter().map(|goal| goal.1).fold(1e9, f64::min);
            let max_cost = [None, Some(least), Some(least * 0.99)][random.usize(..3)];
            let mut query = Query { from_blocked: true, max_cost, ..Query::new(cell(from), goal) };
            (query.walker.size, query.walker.avoid) = (size as u64, avoid.iter().copied().map(cell).collect());
            check(&seen, &map, &query, &goals, seed);
        }
    }
}

#[test]
fn a_path_too_long_for_hub_labels_falls_back_to_landmarks() {
    let mut world = World::open(400, 401, Diagonal::Always, 1.0);
    for z in (1..world.height).step_by(2) {
        (1..world.width).for_each(|x| world.set((x - z / 2 % 2, z), 0));
    }
    let map = complete(world.map().prepared()).unwrap();
    assert!(matches!(map.index(), Some(Index::Landmarks(_))));
    check_pairs(&world, &map, 1, 20_011, 0);
}

#[test]
fn too_many_corners_fall_back_to_landmarks() {
    let (mut world, mut random) = (World::open(600, 600, Diagonal::NoCornerCutting, 1.414), Rng::with_seed(0));
    for (x, z) in (0..200 * 200).map(|pillar| (pillar % 200 * 3 + 1, pillar / 200 * 3 + 1)) {
        world.set((x, z), u8::from(random.u8(..20) == 0));
    }
    let map = complete(world.map().prepared()).unwrap();
    assert!(matches!(map.index(), Some(Index::Landmarks(_))));
    check_pairs(&world, &map, 1, 30_011, 0);
}
