//! The search's hot loop.

use super::lanes::{Lanes, Line, SIDE, Square, lesser};
use super::relax::{Ground, Relaxed, relax};
use super::store::{Blocks, SIDES, STRIDE};
use crate::grid::bits::ones;
use crate::grid::{Direction, Movement, Pos, Rect};
use crate::index::landmarks::Bounds;
use crate::meter::Meter;
use crate::search::method::Problem;
use crate::search::target::Target;
use crate::view::{Tiles, View};

pub(super) enum Outcome {
    /// The block at `focus` may hold a goal.
    NearGoal,
    /// No open block can lead to a better goal.
    Over,
    /// The block at `focus` is worked out, as was asked.
    Recalled,
    Due,
}

pub(super) struct Search<'a> {
    blocks: &'a mut Blocks,
    target: &'a Target<'a>,
    bounds: Option<&'a Bounds<'a>>,
    pub movement: Movement,
    cheapest: f64,
    max_cost: f64,
    /// The start; or if that is blocked, the cells one step from it. With their costs.
    pub sources: [Option<(Pos, f64)>; 8],
    around_start: Rect,
    pub was_limited: bool,
    /// The cost of the best goal so far.
    pub best: f64,
    /// The corner of the expanded block that is nearest to the target, after its distance.
    pub closest: (f64, Pos),
    /// The corner of a block to work out again, in place of searching on.
    pub to_recall: Option<Pos>,
    pub focus: Focus,
}

/// One block's cells and their costs.
pub(super) struct Focus {
    pub area: Rect,
    pub costs: Square,
    pub crossings: u64,
}

impl Focus {
    pub fn cost(&self, pos: Pos) -> f64 {
        self.costs[(pos.z - self.area.min.z) as usize][(pos.x - self.area.min.x) as usize]
    }
}

impl<'a> Search<'a> {
    pub fn new(
        blocks: &'a mut Blocks,
        view: &mut View,
        problem: &Problem<'a>,
        bounds: Option<&'a Bounds<'a>>,
        meter: &mut Meter,
    ) -> Self {
        let (start, movement) = (problem.start.pos, view.grid().movement());
        let mut sources = [None; 8];
        if problem.start.is_open {
            sources[0] = Some((start, 0.0));
        } else {
            let steps = Direction::among(movement.diagonal.legal_steps(view.open_around(start)));
            for (source, way) in sources.iter_mut().zip(steps) {
                *source = Some((start.step(way), movement.step_length(way) * view.cost(start.step(way))));
            }
        }
        blocks.cover(view.grid());
        for (pos, _) in sources.into_iter().flatten() {
            let number = blocks.at(corner_of(pos), meter);
            blocks.open(number, 0.0);
        }
        Self {
            blocks,
            target: problem.target,
            bounds,
            movement,
            cheapest: view.grid().cheapest(),
            max_cost: problem.max_cost,
            sources,
            around_start: Rect::from(start).grown(1),
            was_limited: false,
            best: f64::INFINITY,
            closest: (f64::INFINITY, start),
            to_recall: None,
            focus: Focus { area: start.into(), costs: [[f64::INFINITY; SIDE]; SIDE], crossings: 0 },
        }
    }

    /// Expands blocks until there is an outcome.
    #[inline(always)]
    pub fn run(&mut self, lanes: impl Lanes, view: &mut View, meter: &mut Meter) -> Outcome {
        loop {
            let number = match self.to_recall {
                Some(corner) => self.blocks.at(corner, meter),
                None if meter.is_due() => return Outcome::Due,
                None => match self.blocks.close_next() {
                    Some((number, total)) if total * (1.0 + 1e-12) < self.best => number,
                    _ => return Outcome::Over,
                },
            };
            let (corner, crossings, Relaxed { rows, columns, passes }) = self.work_out(lanes, number, view, meter);
            meter.charge(2 + passes);
            let area = Rect { min: corner, max: corner.moved(STRIDE, STRIDE) };
            if self.to_recall.take().is_some() {
                self.focus = Focus { area, costs: rows, crossings };
                return Outcome::Recalled;
            }
            for (side, edge) in [rows[0], rows[SIDE - 1], columns[0], columns[SIDE - 1]].into_iter().enumerate() {
                self.share_edge(lanes, number, side, edge, meter);
            }
            let distance = self.target.closest(corner.moved(STRIDE / 2, STRIDE / 2), self.movement).1;
            if distance < self.closest.0 {
                self.closest = (distance, corner);
            }
            if self.target.zones().iter().any(|zone| zone.intersection(area).is_some()) {
                self.focus = Focus { area, costs: rows, crossings };
                return Outcome::NearGoal;
            }
        }
    }

    #[inline(always)]
    fn work_out(&mut self, lanes: impl Lanes, number: u32, view: &mut View, meter: &mut Meter) -> (Pos, u64, Relaxed) {
        let block = self.blocks.get(number);
        let (corner, [north, south, west, east]) = (block.corner, block.edges);
        if block.ground.is_none() {
            block.ground = Some(Ground::read(view, corner, meter));
        }
        let ground = block.ground.unwrap_or(Ground::CLOSED);
        let mut columns = [[f64::INFINITY; SIDE]; SIDE];
        (columns[0], columns[SIDE - 1]) = (west, east);
        let mut rows = lanes.transposed(&columns);
        (rows[0], rows[SIDE - 1]) = (lanes.least(rows[0], north), lanes.least(rows[SIDE - 1], south));
        let area = Rect { min: corner, max: corner.moved(STRIDE, STRIDE) };
        if area.intersection(self.around_start).is_some() {
            rows = self.with_sources(rows, area);
        }
        (corner, ground.crossings, relax(lanes, rows, &ground, &self.blocks.prices, self.movement.diagonal_cost))
    }

    #[cold]
    fn with_sources(&self, mut rows: Square, area: Rect) -> Square {
        for (pos, cost) in self.sources.into_iter().flatten().filter(|&(pos, _)| area.contains(pos)) {
            let known = &mut rows[(pos.z - area.min.z) as usize][(pos.x - area.min.x) as usize];
            *known = known.min(cost);
        }
        rows
    }

    /// If the edge is cheaper than it was, opens the block on its other side.
    #[inline(always)]
    fn share_edge(&mut self, lanes: impl Lanes, number: u32, side: usize, edge: Line, meter: &mut Meter) {
        let (block, (dx, dz)) = (self.blocks.get(number), SIDES[side]);
        let (improved, corner) = (lanes.improved(edge, block.edges[side]), block.corner);
        let next_corner = corner.moved(dx * STRIDE, dz * STRIDE);
        if improved == 0 || next_corner.x < 0 || next_corner.z < 0 {
            return;
        }
        block.edges[side] = edge;
        let first = corner.moved(dx.max(0) * STRIDE, dz.max(0) * STRIDE);
        let total = self.least_total(edge, improved, first, (dz.abs(), dx.abs()), meter);
        let next = self.blocks.at(next_corner, meter);
        self.blocks.get(next).edges[side ^ 1] = edge;
        if total <= self.max_cost {
            self.blocks.open(next, total);
        } else {
            self.was_limited = true;
        }
    }

    /// The least that a path to a goal could cost, through these `lanes` of an edge that runs `along` from `first`.
    #[inline(always)]
    fn least_total(&self, edge: Line, lanes: u8, first: Pos, along: (i32, i32), meter: &mut Meter) -> f64 {
        let cell = |lane: usize| first.moved(along.0 * lane as i32, along.1 * lane as i32);
        let mut left = [f64::INFINITY; SIDE];
        for zone in self.target.zones() {
            for (lane, left) in left.iter_mut().enumerate() {
                *left =
                    lesser(*left, self.movement.distance(cell(lane).gaps(zone.nearest(cell(lane)))) * self.cheapest);
            }
        }
        if let Some(bounds) = self.bounds {
            meter.charge(1);
            let total = |lane: usize| edge[lane % SIDE] + left[lane % SIDE].max(bounds.at(cell(lane)));
            return ones(lanes.into()).map(total).fold(f64::INFINITY, lesser);
        }
        let totals: Line =
            std::array::from_fn(|lane| if lanes >> lane & 1 != 0 { edge[lane] + left[lane] } else { f64::INFINITY });
        let half =
            |from: usize| lesser(lesser(totals[from], totals[from + 4]), lesser(totals[from + 2], totals[from + 6]));
        lesser(half(0), half(1))
    }
}

/// The corner of one of the blocks that hold a cell of the map.
pub(super) fn corner_of(pos: Pos) -> Pos {
    Pos::new(pos.x - pos.x % STRIDE, pos.z - pos.z % STRIDE)
}
