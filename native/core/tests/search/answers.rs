//! Searches on prepared grids give legal paths that cost what Dijkstra's do.

use fastrand::Rng;
use lib_path_core::engine::Goal;
use lib_path_core::index::{Index, Map};
use lib_path_core::query::Query;
use lib_path_core::space::Diagonal;
use lib_path_core::work::complete;

use crate::cases::{Case, cell, check};
use crate::world::World;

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
        for case in Case::several(&world, 30, &mut random) {
            check(&case.seen, &map, &case.query, &case.goals, seed);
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
