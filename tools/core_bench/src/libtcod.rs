//! libtcod's symmetric shadowcasting.
#![expect(unsafe_code, reason = "the peer is a C library")]

use std::ffi::{c_int, c_void};

use crate::level::{Level, Scenario};
use crate::report::timed;

const SYMMETRIC_SHADOWCAST: c_int = 13;

#[link(name = "tcod")]
unsafe extern "C" {
    fn TCOD_map_new(width: c_int, height: c_int) -> *mut c_void;
    fn TCOD_map_set_properties(map: *mut c_void, x: c_int, y: c_int, is_transparent: bool, is_walkable: bool);
    fn TCOD_map_compute_fov(
        map: *mut c_void,
        x: c_int,
        y: c_int,
        radius: c_int,
        lights_walls: bool,
        how: c_int,
    ) -> c_int;
    fn TCOD_map_is_in_fov(map: *const c_void, x: c_int, y: c_int) -> bool;
    fn TCOD_map_delete(map: *mut c_void);
}

/// The mean µs, and the cells seen in all. libtcod goes over the whole of its map in each call, so each view gets a
/// map of only the square around it, made off the clock.
pub fn time(level: &Level, radius: i32) -> (f64, usize) {
    let side = 2 * radius + 1;
    let square = || (0..side * side).map(|cell| (cell % side, cell / side));
    // SAFETY: each map is used only between its making and its deletion, and within its bounds.
    unsafe {
        let around = |&Scenario { from, .. }: &Scenario| {
            let map = TCOD_map_new(side, side);
            assert!(!map.is_null());
            for (x, z) in square() {
                let is_open = level.cost(from.0 - radius + x, from.1 - radius + z) > 0;
                TCOD_map_set_properties(map, x, z, is_open, is_open);
            }
            map
        };
        let maps: Vec<_> = level.scenarios.iter().map(around).collect();
        let views = timed(&maps, |&map| TCOD_map_compute_fov(map, radius, radius, radius, true, SYMMETRIC_SHADOWCAST));
        assert!(views.results.iter().all(|&status| status == 0));
        let cells = maps.iter().map(|&map| square().filter(|&(x, z)| TCOD_map_is_in_fov(map, x, z)).count()).sum();
        for map in maps {
            TCOD_map_delete(map);
        }
        (views.micros, cells)
    }
}
