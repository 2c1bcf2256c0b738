//! Which cells a figure covers, in time that goes with its outline and not with its area.

use std::cell::Cell;
use std::ops::Range;

use anyhow::{Context, Result};

use super::affine::{Affine, Point, bounds};

/// Centres are moved by this much of a cell, so that one on a left or top edge is inside, and one on
/// a right or bottom edge is outside, however the arithmetic rounds.
const NUDGE: Point = (1e-7, 3e-7);
/// How far an outline must reach into a cell to touch it. Snapped shapes are often saved a hair off the grid.
const REACH: f64 = 1e-3;
const MAX_STEPS: usize = 1 << 26;

/// What is left of the work that one map's shapes may take. They can overlap and share corners without end.
pub struct Budget(Cell<usize>);

impl Default for Budget {
    fn default() -> Self {
        Self(Cell::new(MAX_STEPS))
    }
}

impl Budget {
    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }

    pub fn spend(&self, steps: usize) -> Result<()> {
        let left = self.0.get().checked_sub(steps);
        self.0.set(left.unwrap_or(0));
        left.map(drop).with_context(|| format!("the map's shapes are past the limit of {MAX_STEPS} steps to draw"))
    }
}

/// One of Tiled's shapes, measured in cells.
pub type Figure = Vec<Part>;

pub enum Part {
    Polygon(Vec<Point>),
    /// Where the unit circle goes.
    Oval(Affine),
    /// A polyline, or a point twice.
    Line(Vec<Point>),
}

impl Part {
    pub fn bounds(&self) -> Option<(Point, Point)> {
        match self {
            Self::Polygon(points) | Self::Line(points) => bounds(points.iter().copied()),
            Self::Oval(Affine { right, down, origin: (x, z) }) => {
                let (across, along) = (right.0.hypot(down.0), right.1.hypot(down.1));
                Some(((x - across, z - along), (x + across, z + along)))
            }
        }
    }

    /// The coordinates of the cells that it touches on one axis, given its least and greatest there.
    pub fn touched(&self, from: f64, to: f64) -> Range<i32> {
        // A line along a border is in the cell after it, like any point.
        let from_edge = if matches!(self, Self::Line(_)) { REACH } else { -REACH };
        (from + REACH).floor() as i32..((to + from_edge).floor() as i32).saturating_add(1)
    }
}

/// The cells of row `z` from `from` up to, but without, `to`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub z: i32,
    pub from: i32,
    pub to: i32,
}

impl Span {
    pub fn len(self) -> usize {
        (self.to - self.from) as usize
    }
}

/// A figure's cells, as spans that are in order and apart.
#[derive(Default)]
pub struct Footprint {
    /// Those whose centres it covers.
    pub centres: Vec<Span>,
    pub touched: Vec<Span>,
}

impl Footprint {
    /// Whether going by centres leaves out more than a fringe: all of the figure, an arm, or gaps along it.
    pub fn is_too_thin(&self) -> bool {
        let near = |z: i32, from: i32, to: i32| {
            let first = self.centres.partition_point(|span| (span.z, span.to) < (z, from));
            self.centres[first..].iter().take_while(move |span| span.z == z && span.from <= to)
        };
        let is_fringe = |x: i32, z: i32| (z - 1..=z + 1).any(|z| near(z, x, x + 1).next().is_some());
        let joints: usize = self.centres.iter().map(|span| near(span.z + 1, span.from, span.to).count()).sum();
        joints + 1 < self.centres.len()
            || self.touched.iter().any(|span| !is_fringe(span.from, span.z) || !is_fringe(span.to - 1, span.z))
    }
}

/// The cells that are of interest.
pub struct Window {
    pub columns: Range<i32>,
    pub rows: Range<i32>,
}

impl Window {
    pub fn trace(&self, figure: &Figure, budget: &Budget) -> Result<Footprint> {
        let (mut centres, mut touched) = (Vec::new(), Vec::new());
        for part in figure {
            let mut touch = |z, (from, to): Point| touched.extend(self.span(z, part.touched(from, to)));
            let mut cover = |z, (from, to): Point| centres.extend(self.span(z, centres_between(from, to, NUDGE.0)));
            // Of a row, what lies within reach.
            let band = |z: i32| match part {
                Part::Line(_) => (f64::from(z) - REACH, f64::from(z) + 1.0 - REACH),
                _ => (f64::from(z) + REACH, f64::from(z) + 1.0 - REACH),
            };
            let rows = |from, to| clip(part.touched(from, to), &self.rows);
            match part {
                Part::Oval(oval) => {
                    let (min, max) = part.bounds().unwrap_or_default();
                    budget.spend(2 * rows(min.1, max.1).len())?;
                    for z in rows(min.1, max.1) {
                        touch(z, oval_between(oval, band(z)));
                        if (min.1..max.1).contains(&centre_of(z)) {
                            cover(z, oval_between(oval, (centre_of(z), centre_of(z))));
                        }
                    }
                }
                Part::Polygon(points) | Part::Line(points) => {
                    let is_closed = matches!(part, Part::Polygon(_));
                    let ends = points.iter().skip(1).chain(points.first().filter(|_| is_closed));
                    let edges: Vec<_> = points.iter().zip(ends).map(|(&a, &b)| Edge::new(a, b)).collect();
                    budget.spend(edges.iter().map(|edge| rows(edge.top.1, edge.bottom.1).len()).sum())?;
                    for edge in &edges {
                        rows(edge.top.1, edge.bottom.1).for_each(|z| touch(z, edge.between(band(z))));
                    }
                    if is_closed {
                        self.scan(edges, cover);
                    }
                }
            }
        }
        let centres = merged(centres);
        touched.extend(&centres);
        Ok(Footprint { centres, touched: merged(touched) })
    }

    /// Gives the stretches of each row's centre line that are inside the polygon, by the even-odd rule.
    fn scan(&self, mut edges: Vec<Edge>, mut inside: impl FnMut(i32, Point)) {
        let rows = |edge: &Edge| clip(centres_between(edge.top.1, edge.bottom.1, NUDGE.1), &self.rows);
        edges.retain(|edge| !rows(edge).is_empty());
        edges.sort_by_key(|edge| -rows(edge).start);
        let (mut active, mut crossings) = (Vec::new(), Vec::new());
        for z in
            edges.last().map_or(0, |edge| rows(edge).start)..edges.iter().map(|edge| rows(edge).end).max().unwrap_or(0)
        {
            active.retain(|edge| rows(edge).end > z);
            active.extend(std::iter::from_fn(|| edges.pop_if(|edge| rows(edge).start <= z)));
            crossings.clear();
            crossings.extend(active.iter().map(|edge| edge.x_at(centre_of(z))));
            crossings.sort_by(f64::total_cmp);
            crossings.as_chunks().0.iter().for_each(|&[from, to]| inside(z, (from, to)));
        }
    }

    /// The part of a row's columns that is in the window, if any is.
    pub fn span(&self, z: i32, columns: Range<i32>) -> Option<Span> {
        let Range { start: from, end: to } = clip(columns, &self.columns);
        (from < to && self.rows.contains(&z)).then_some(Span { z, from, to })
    }
}

pub fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_unstable();
    spans.dedup_by(|next, last| {
        let joins = next.z == last.z && next.from <= last.to;
        if joins {
            last.to = last.to.max(next.to);
        }
        joins
    });
    spans
}

fn clip(range: Range<i32>, within: &Range<i32>) -> Range<i32> {
    range.start.max(within.start)..range.end.min(within.end)
}

fn centre_of(z: i32) -> f64 {
    f64::from(z) + 0.5 + NUDGE.1
}

fn centres_between(from: f64, to: f64, nudge: f64) -> Range<i32> {
    (from - 0.5 - nudge).ceil() as i32..(to - 0.5 - nudge).ceil() as i32
}

/// The oval's least and greatest x between two heights.
fn oval_between(&Affine { right, down, origin }: &Affine, (top, bottom): Point) -> Point {
    let (across, along) = (right.0.hypot(down.0), right.1.hypot(down.1));
    // At `height` times `along` below its centre, the middle of the chord is `height` times `lean` to the right.
    let lean = (right.0 * right.1 + down.0 * down.1) / along;
    let half_chord = (right.0 * down.1 - right.1 * down.0).abs() / along;
    let end = |side: f64| {
        let height = (side * lean / across).max((top - origin.1) / along).min((bottom - origin.1) / along);
        origin.0 + height * lean + side * half_chord * (1.0 - height * height).max(0.0).sqrt()
    };
    (end(-1.0), end(1.0))
}

struct Edge {
    top: Point,
    bottom: Point,
}

impl Edge {
    fn new(a: Point, b: Point) -> Self {
        if a.1 <= b.1 { Self { top: a, bottom: b } } else { Self { top: b, bottom: a } }
    }

    fn x_at(&self, z: f64) -> f64 {
        self.top.0 + (z - self.top.1) / (self.bottom.1 - self.top.1) * (self.bottom.0 - self.top.0)
    }

    /// Its least and greatest x between two heights.
    fn between(&self, (top, bottom): Point) -> Point {
        let first = if top <= self.top.1 { self.top.0 } else { self.x_at(top) };
        let last = if bottom >= self.bottom.1 { self.bottom.0 } else { self.x_at(bottom) };
        (first.min(last), first.max(last))
    }
}
