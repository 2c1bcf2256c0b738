//! Points, and the transforms between pixels and cells.

pub type Point = (f64, f64);

/// The least and the greatest corner of the box around the points.
pub fn bounds(points: impl IntoIterator<Item = Point>) -> Option<(Point, Point)> {
    let join = |(min, max): (Point, Point), ((x, y), _): (Point, Point)| {
        ((min.0.min(x), min.1.min(y)), (max.0.max(x), max.1.max(y)))
    };
    points.into_iter().map(|point| (point, point)).reduce(join)
}

/// Where the two unit steps and the origin go.
#[derive(Clone, Copy)]
pub struct Affine {
    pub right: Point,
    pub down: Point,
    pub origin: Point,
}

impl Affine {
    pub const IDENTITY: Self = Self::linear((1.0, 0.0), (0.0, 1.0));

    pub const fn linear(right: Point, down: Point) -> Self {
        Self { right, down, origin: (0.0, 0.0) }
    }

    pub fn apply(self, (x, y): Point) -> Point {
        (self.right.0 * x + self.down.0 * y + self.origin.0, self.right.1 * x + self.down.1 * y + self.origin.1)
    }

    pub fn then(self, next: Self) -> Self {
        let turn = Self::linear(next.right, next.down);
        Self { right: turn.apply(self.right), down: turn.apply(self.down), origin: next.apply(self.origin) }
    }

    pub fn moved(self, (x, y): Point) -> Self {
        Self { origin: (self.origin.0 + x, self.origin.1 + y), ..self }
    }

    pub fn scaled(self, (x, y): Point) -> Self {
        self.then(Self::linear((x, 0.0), (0.0, y)))
    }

    /// Clockwise on the screen.
    pub fn turned(self, degrees: f64) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        self.then(Self::linear((cos, sin), (-sin, cos)))
    }
}
