//! The positions at which a search has arrived.

use super::goal::Goal;
use super::outcome::Why;
use super::start::Start;
use crate::geometry::{Aim, CELLS_PER_UNIT, Line, widening_squares};
use crate::grid::Grid;
use crate::space::bits::{Plane, SIDE, ones, within};
use crate::space::{Cell, Movement, Point, Pos, Rect, Size};
use crate::view::{Tiles, View, words_of};
use crate::work::{Meter, Stop};

/// Up to this many cells, each is aimed for by itself.
const MOST_ZONES: usize = 8;

pub(crate) struct Target<'g> {
    /// Bounds every goal position.
    pub hull: Rect,
    kind: Kind<'g>,
}

enum Kind<'g> {
    /// All of the hull.
    Whole,
    /// One-cell zones.
    Few(Vec<Rect>),
    /// A bit for each goal, by tile.
    Many(&'g Grid, Vec<Option<Box<Plane>>>),
    InSight(Sight<'g>),
}

struct Sight<'g> {
    /// The map itself, not a large walker's view of it.
    grid: &'g Grid,
    target: Cell,
    range: f64,
    size: Size,
}

impl Sight<'_> {
    fn holds_at(&self, pos: Pos, meter: &mut Meter) -> bool {
        let layout = self.grid.layout();
        if (Aim::new(layout, self.target, self.size).squared_distance(pos) as f64).sqrt() > self.range {
            return false;
        }
        let eye = Aim::new(layout, self.target, Size::ONE).closest_in(self.size.footprint(pos));
        // From the target outward, because what hides it is usually close to it.
        let mut line = Line::new(self.grid, Point::centre(self.target), Point::centre(eye.cell(layout.origin)));
        let mut cells = 0;
        let outcome = line.follow::<true>(usize::MAX, |pos| {
            cells += 1;
            self.grid.is_transparent(pos)
        });
        meter.charge(1 + cells / CELLS_PER_UNIT);
        outcome.is_ok()
    }
}

impl<'g> Target<'g> {
    /// The goal's positions, once it is known that one at least is in a region that the start reaches.
    #[inline]
    pub async fn survey(
        grid: &'g Grid,
        goal: &Goal,
        size: Size,
        view: &mut View<'_>,
        start: &Start,
        meter: &mut Meter,
    ) -> Result<Self, Why> {
        let layout = grid.layout();
        let (target, reach, kind) = match *goal {
            Goal::Cell(cell) => {
                let pos = layout.approach(cell);
                return check(view, start, pos).map(|()| Self { hull: pos.into(), kind: Kind::Whole });
            }
            Goal::Any(ref cells) => return Box::pin(Self::survey_cells(grid, cells, view, start, meter)).await,
            Goal::Within(range, target) => (target, range, Kind::Whole),
            Goal::InSight(range, target) => (target, range as u64, Kind::InSight(Sight { grid, target, range, size })),
        };
        let before = reach.saturating_add(size.extra() as u64);
        let hull = layout.square(target.in_32_bits(), before, reach).ok_or(Why::BlockedGoal)?;
        let area = Self { hull, kind };
        let centre = Aim::new(layout, target, Size::ONE).closest_in(hull);
        if [start.pos, centre].into_iter().any(|pos| check(view, start, pos).is_ok() && area.contains(pos, meter)) {
            return Ok(area);
        }
        Box::pin(area.survey_area(centre, view, start, meter)).await?;
        Ok(area)
    }

    async fn survey_area(&self, centre: Pos, view: &mut View<'_>, start: &Start, meter: &mut Meter) -> Result<(), Why> {
        let mut why = Why::BlockedGoal;
        for (first, inside) in widening_squares(centre, self.hull).flat_map(words_of) {
            let open = view.bits_at(first).row(first.z) & inside;
            let reachable = start.reachable_among(view, first, open);
            for bit in ones(open) {
                let is_reachable = reachable >> bit & 1 != 0;
                if (is_reachable || why == Why::BlockedGoal) && self.contains(first.moved(bit as i32, 0), meter) {
                    if is_reachable {
                        return Ok(());
                    }
                    why = Why::Unreachable;
                }
                meter.spend(0).await?;
            }
            view.settle(meter);
            meter.spend(1).await?;
        }
        Err(why)
    }

    async fn survey_cells(
        grid: &'g Grid,
        cells: &[Cell],
        view: &mut View<'_>,
        start: &Start,
        meter: &mut Meter,
    ) -> Result<Self, Why> {
        let mut why = Why::BlockedGoal;
        let mut reachable = meter.reserve(cells.len()).await?;
        for &cell in cells {
            let pos = grid.layout().approach(cell);
            match check(view, start, pos) {
                Ok(()) => reachable.push(pos),
                Err(Why::Unreachable) => why = Why::Unreachable,
                Err(_) => {}
            }
            view.settle(meter);
            meter.spend(1).await?;
        }
        Self::any_of(grid, &reachable, meter).await?.ok_or(why)
    }

    /// A target of these open positions, if there are any.
    pub async fn any_of(grid: &'g Grid, cells: &[Pos], meter: &mut Meter) -> Result<Option<Self>, Stop> {
        let Some(&first) = cells.first() else { return Ok(None) };
        let mut hull = Rect::from(first);
        let kind = if cells.len() <= MOST_ZONES {
            hull = cells.iter().fold(hull, |hull, &pos| hull.including(pos));
            Kind::Few(cells.iter().map(|&pos| pos.into()).collect())
        } else {
            let mut planes = vec![None; grid.layout().tile_count()];
            for &pos in cells {
                hull = hull.including(pos);
                let plane = planes[grid.layout().tile_index(pos)].get_or_insert_with(|| {
                    meter.charge(4);
                    meter.claim(size_of::<Plane>());
                    Box::new([0; SIDE])
                });
                plane[within(pos.z)] |= 1 << within(pos.x);
                meter.spend(1).await?;
            }
            Kind::Many(grid, planes)
        };
        Ok(Some(Self { hull, kind }))
    }

    /// Rectangles that between them hold every goal position.
    #[inline]
    pub fn zones(&self) -> &[Rect] {
        match &self.kind {
            Kind::Few(zones) => zones,
            _ => std::slice::from_ref(&self.hull),
        }
    }

    /// Whether the goals are too many to aim for one by one.
    pub fn is_scattered(&self) -> bool {
        matches!(self.kind, Kind::Many(..))
    }

    /// Whether an open position is a goal.
    #[inline]
    pub fn contains(&self, pos: Pos, meter: &mut Meter) -> bool {
        self.hull.contains(pos)
            && match &self.kind {
                Kind::Whole => true,
                Kind::Few(zones) => zones.contains(&pos.into()),
                Kind::Many(grid, planes) => planes[grid.layout().tile_index(pos)]
                    .as_ref()
                    .is_some_and(|plane| plane[within(pos.z)] >> within(pos.x) & 1 != 0),
                Kind::InSight(sight) => sight.holds_at(pos, meter),
            }
    }

    /// The position in the zones that is closest to `from` with nothing in the way, and its distance.
    #[inline]
    pub fn closest(&self, from: Pos, movement: Movement) -> (Pos, f64) {
        let measured = |zone: &Rect| (zone.nearest(from), movement.distance(from.gaps(zone.nearest(from))));
        match &self.kind {
            Kind::Few(zones) => {
                zones.iter().map(measured).fold((from, f64::INFINITY), |a, b| if b.1 < a.1 { b } else { a })
            }
            _ => measured(&self.hull),
        }
    }
}

/// Whether the walker can stand at `pos`, in a region that the start reaches.
#[inline]
fn check(view: &mut View, start: &Start, pos: Pos) -> Result<(), Why> {
    if !view.is_open(pos) {
        return Err(Why::BlockedGoal);
    }
    view.region(pos).filter(|&region| start.reaches(region)).map(drop).ok_or(Why::Unreachable)
}
