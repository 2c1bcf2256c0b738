//! The cells that figures take, and how many of the figures can't take theirs.

use anyhow::Result;

use super::raster::{Budget, Figure, Part, Span, Window, merged};
use crate::input::args::Cover;

/// How many cells are filled for one step of the budget.
const CELLS_A_STEP: usize = 64;

/// One figure or several. Laying it on the map takes no longer for several.
#[derive(Default)]
pub struct Traced {
    pub taken: Vec<Span>,
    /// Those, and all that a line or a thin figure touches.
    pub meant: Vec<Span>,
    /// The figures that can take cells, and those of them that are too thin to take all they should.
    pub solid: usize,
    pub thin: usize,
    pub without_area: usize,
}

impl Traced {
    pub fn new(figures: &[Figure], cover: Cover, window: &Window, budget: &Budget) -> Result<Self> {
        let (mut traced, by_centres) = (Self::default(), cover == Cover::Centres);
        for figure in figures {
            let footprint = window.trace(figure, budget)?;
            let is_solid = figure.iter().any(|part| !by_centres || !matches!(part, Part::Line(_)));
            let is_thin = by_centres && footprint.is_too_thin();
            let taken = if by_centres { &footprint.centres } else { &footprint.touched };
            traced.taken.extend(taken);
            traced.meant.extend(if is_thin { &footprint.touched } else { taken });
            traced.solid += usize::from(is_solid);
            traced.thin += usize::from(is_solid && is_thin);
            traced.without_area += usize::from(!is_solid);
        }
        Ok(Self { taken: merged(traced.taken), meant: merged(traced.meant), ..traced })
    }

    /// Of the budget, to lay it on the map once.
    pub fn steps(&self) -> usize {
        let steps = |spans: &[Span]| spans.iter().map(|span| 1 + span.len() / CELLS_A_STEP).sum::<usize>();
        1 + steps(&self.meant).max(steps(&self.taken))
    }
}

/// What is left in the window of spans that are moved by so many cells.
pub fn moved(spans: &[Span], (x, z): (i32, i32), window: Window) -> impl Iterator<Item = Span> {
    spans.iter().filter_map(move |span| {
        window.span(span.z.saturating_add(z), span.from.saturating_add(x)..span.to.saturating_add(x))
    })
}
