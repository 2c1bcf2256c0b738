//! Jump point search, for grids whose cells all cost the same.
//!
//! Of equally short paths, it follows only those that go diagonally first (along Z first, without
//! diagonals). From a jump point it sweeps along a diagonal, scans the row and the column from each
//! cell of it, and opens only the cells where such a path has reason to turn.

mod nodes;
mod scan;
mod turns;

pub(super) use nodes::Nodes;

use super::method::{Attempt, Problem};
use super::straight::corner;
use super::target::Target;
use crate::grid::bits::{COLUMNS, ROWS};
use crate::grid::{Diagonal, Direction, Movement, Pos, Rect};
use crate::index::landmarks::Bounds;
use crate::meter::Meter;
use crate::path::Route;
use crate::scratch::Lease;
use crate::view::{Tiles, View};
use nodes::Node;

/// The length of a straight step. Whole numbers make equal paths tie exactly.
const UNIT: u64 = 1 << 36;
/// Steps of one sweep at most, between looks at the meter.
const LONGEST_SWEEP: u32 = 64;

pub(super) async fn find(
    view: &mut View<'_>,
    problem: &Problem<'_>,
    bounds: Option<&Bounds<'_>>,
    meter: &mut Meter,
) -> Attempt {
    let (movement, cost) = (view.grid().movement(), view.grid().cheapest());
    let mut nodes = Lease::<Nodes>::new();
    nodes.cover(view.layout());
    let mut search = Search::new(&mut nodes, problem, bounds, movement, cost);
    search.open(view, problem.start.pos, 0, 0, Direction::from_index(0), meter);
    let (end, stop) = loop {
        let outcome = if view.is_bare() { search.run(&mut view.grid(), meter) } else { search.run(view, meter) };
        match outcome {
            Outcome::Found(goal) => break (goal, None),
            Outcome::Exhausted => return Attempt::exhausted(search.was_limited),
            Outcome::Due => {
                if let Err(stop) = meter.checkpoint().await {
                    break (search.closest.1, Some(stop));
                }
            }
        }
    };
    let route = route_to(&nodes, end, movement, cost, meter).await;
    match stop {
        None => Attempt::Found(route),
        Some(stop) => Attempt::Stopped(stop, route),
    }
}

async fn route_to(nodes: &Nodes, end: u32, movement: Movement, cost: f64, meter: &mut Meter) -> Route {
    let mut node = nodes.all[end as usize];
    let mut route = Route::at(node.pos);
    while node.length > 0 {
        let parent = nodes.all[node.parent as usize];
        route.extend_to(corner(parent.pos, node.pos, movement.diagonal));
        route.extend_to(parent.pos);
        route.cost += movement.distance(parent.pos.gaps(node.pos)) * cost;
        node = parent;
        meter.pace(1).await;
    }
    route.reversed()
}

enum Outcome {
    Found(u32),
    Exhausted,
    Due,
}

struct Search<'a> {
    nodes: &'a mut Nodes,
    target: &'a Target<'a>,
    zones: &'a [Rect],
    /// With the length that a cost of 1 stands for.
    bounds: Option<(&'a Bounds<'a>, f64)>,
    rule: Diagonal,
    is_start_open: bool,
    /// The length of a move along both axes.
    diagonal: u64,
    max_length: u64,
    was_limited: bool,
    /// The closed node with the least length left.
    closest: (u64, u32),
}

impl<'a> Search<'a> {
    fn new(
        nodes: &'a mut Nodes,
        problem: &Problem<'a>,
        bounds: Option<&'a Bounds<'a>>,
        movement: Movement,
        cost: f64,
    ) -> Self {
        // At exactly 1 or 2, paths that the pruning tells apart would tie. The nudge is too small
        // to make a longer path win.
        let nudge = UNIT >> 31;
        let diagonal = match movement.diagonal {
            Diagonal::Never => 2 * UNIT,
            _ => ((movement.diagonal_cost * UNIT as f64) as u64).clamp(UNIT + nudge, 2 * UNIT - nudge),
        };
        Self {
            nodes,
            target: problem.target,
            zones: problem.target.zones(),
            // A little less, because of the nudge.
            bounds: bounds.map(|bounds| (bounds, (UNIT - nudge) as f64 / cost)),
            rule: movement.diagonal,
            is_start_open: problem.start.is_open,
            diagonal,
            max_length: (problem.max_cost / cost * UNIT as f64) as u64,
            was_limited: false,
            closest: (u64::MAX, 0),
        }
    }

    fn run(&mut self, tiles: &mut impl Tiles, meter: &mut Meter) -> Outcome {
        while !meter.is_due() {
            let Some((number, total)) = self.nodes.close_next() else { return Outcome::Exhausted };
            let node = self.nodes.all[number as usize];
            if total - node.length < self.closest.0 {
                self.closest = (total - node.length, number);
            }
            let is_open = number != 0 || self.is_start_open;
            if total == node.length && is_open && self.target.contains(node.pos, meter) {
                return Outcome::Found(number);
            }
            let open = tiles.open_around(node.pos);
            let came_from_wall = node.parent == 0 && !self.is_start_open;
            let ways = if number == 0 || came_from_wall {
                self.rule.legal_steps(open)
            } else {
                turns::onward(self.rule, node.arrival, open)
            };
            for way in Direction::among(ways) {
                if !is_open {
                    // Pruning assumes an open cell behind, so a path out of a wall begins with a plain step.
                    let length = if way.is_diagonal() { self.diagonal } else { UNIT };
                    self.open(tiles, node.pos.step(way), length, 0, way, meter);
                } else if way.is_diagonal() || self.rule == Diagonal::Never && way.offset().0 == 0 {
                    self.sweep(tiles, number, node, way, total, meter);
                } else {
                    self.scan(tiles, number, node.pos, node.length, way, meter);
                }
            }
            tiles.settle(meter);
            meter.charge(2);
        }
        Outcome::Due
    }

    /// Steps along `way`, scanning to both sides, for as long as that looks nearly as good as `total`.
    fn sweep(
        &mut self,
        tiles: &mut impl Tiles,
        parent: u32,
        from: Node,
        way: Direction,
        total: u64,
        meter: &mut Meter,
    ) {
        let (dx, dz) = way.offset();
        let (step, sides) = if dx == 0 {
            (UNIT, [Direction::of(1, 0), Direction::of(-1, 0)])
        } else {
            (self.diagonal, [Direction::of(dx, 0), Direction::of(0, dz)])
        };
        let natural = way.bit() | sides[0].bit() | sides[1].bit();
        let patience = total + 4 * UNIT + (total - from.length) / 4;
        let (mut pos, mut length) = (from.pos, from.length);
        for steps in 1.. {
            (pos, length) = (pos.step(way), length + step);
            meter.charge(1);
            let ways = turns::onward(self.rule, way, tiles.open_around(pos));
            let left = self.length_left(pos);
            if ways & !natural != 0 || left == 0 || length + left > patience || steps == LONGEST_SWEEP {
                return self.open(tiles, pos, length, parent, way, meter);
            }
            for side in sides {
                if ways & side.bit() != 0 {
                    self.scan(tiles, parent, pos, length, side, meter);
                }
            }
            if ways & way.bit() == 0 {
                return;
            }
        }
    }

    fn scan(&mut self, tiles: &mut impl Tiles, parent: u32, from: Pos, length: u64, way: Direction, meter: &mut Meter) {
        let (dx, dz) = way.offset();
        let mut scan = match (dx, dz) {
            (1, _) => scan::scan::<ROWS, true>(tiles, from, self.rule),
            (-1, _) => scan::scan::<ROWS, false>(tiles, from, self.rule),
            (_, 1) => scan::scan::<COLUMNS, true>(tiles, from, self.rule),
            _ => scan::scan::<COLUMNS, false>(tiles, from, self.rule),
        };
        for zone in self.zones {
            let entry = zone.nearest(from.step(way));
            let steps = (entry.x - from.x) * dx + (entry.z - from.z) * dz;
            if (1..=scan.steps).contains(&steps) && entry == from.moved(dx * steps, dz * steps) {
                scan = scan::Scan { steps, ends_at_jump_point: true };
            }
        }
        if scan.ends_at_jump_point {
            let end = from.moved(dx * scan.steps, dz * scan.steps);
            self.open(tiles, end, length + scan.steps as u64 * UNIT, parent, way, meter);
        }
    }

    fn open(&mut self, tiles: &impl Tiles, pos: Pos, length: u64, parent: u32, arrival: Direction, meter: &mut Meter) {
        let left = self.length_left(pos);
        if length + left > self.max_length && length > 0 {
            self.was_limited = true;
            return;
        }
        let node = Node { pos, length, parent, arrival, is_closed: false };
        self.nodes.offer(node, tiles.layout().tile_index(pos), left, meter);
    }

    #[inline]
    fn length_left(&self, pos: Pos) -> u64 {
        let to_zone = |zone: &Rect| {
            let (dx, dz) = pos.gaps(zone.nearest(pos));
            u64::from(dx.abs_diff(dz)) * UNIT + u64::from(dx.min(dz)) * self.diagonal
        };
        let least = self.zones.iter().map(to_zone).min().unwrap_or(0);
        self.bounds.map_or(least, |(bounds, scale)| least.max((bounds.at(pos) * scale) as u64))
    }
}
