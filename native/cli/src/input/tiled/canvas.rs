//! The cells that a Tiled map's layers are painted on.

use std::collections::BTreeSet;

use anyhow::Result;
use lib_path_core::format::Options;
use lib_path_core::grid::{Code, FLOOR, Grid, GridBuilder, Material, Terrain, WALL};
use lib_path_core::work::{Meter, complete};

use super::extent::Extent;
use super::raster::Span;
use crate::values::material_name;

pub struct Canvas {
    builder: GridBuilder,
    width: usize,
    codes: Vec<Code>,
    /// What each code stands for.
    terrains: [Terrain; 256],
    /// For each code, whether some cell of it became a plain wall.
    is_walled_over: [bool; 256],
    /// The codes given to kinds and cover.
    named: BTreeSet<Code>,
}

impl Canvas {
    pub fn new(Extent { first, width, height }: Extent, mut options: Options) -> Result<Self> {
        options.origin.get_or_insert(first);
        let builder = options.builder(width, height)?;
        let (codes, mut terrains) = (vec![FLOOR; (width * height) as usize], [Terrain::FLOOR; 256]);
        terrains[usize::from(WALL)] = Terrain::Wall;
        Ok(Self {
            builder,
            width: width as usize,
            codes,
            terrains,
            is_walled_over: [false; 256],
            named: BTreeSet::new(),
        })
    }

    pub fn code(&mut self, material: Material) -> Result<Code> {
        let (terrain, is_named) = (material.terrain, material.kind.is_some() || material.terrain == Terrain::Cover);
        let code = self.builder.code(material)?;
        self.terrains[usize::from(code)] = terrain;
        self.named.extend(is_named.then_some(code));
        Ok(code)
    }

    /// The upper layer wins, as a bridge does over water, but a wall gives way only to another wall.
    pub fn paint(&mut self, span: Span, code: Code) {
        let cells = &mut self.codes[span.z as usize * self.width + span.from as usize..][..span.len()];
        if self.named.is_empty() {
            // The same, in a form that takes many cells at a time.
            return cells.iter_mut().for_each(|cell| *cell = if *cell == WALL { WALL } else { code });
        }
        let is_wall = |code: Code| matches!(self.terrains[usize::from(code)], Terrain::Wall);
        for cell in cells {
            if *cell != code && (is_wall(code) || !is_wall(*cell)) {
                self.is_walled_over[usize::from(*cell)] |= code == WALL;
                *cell = code;
            }
        }
    }

    pub fn blocks(&self, code: Code) -> bool {
        matches!(self.terrains[usize::from(code)], Terrain::Wall | Terrain::Pit)
    }

    pub fn has_open_cell(&self, spans: impl IntoIterator<Item = Span>) -> bool {
        let codes = |span: Span| &self.codes[span.z as usize * self.width + span.from as usize..][..span.len()];
        spans.into_iter().flat_map(codes).any(|&code| !self.blocks(code))
    }

    /// Also gives the kinds and cover that no cell is left with, and the gates that lost a cell to a plain wall.
    pub fn finish(mut self) -> Result<(Grid, BTreeSet<String>)> {
        let meter = &mut Meter::default();
        for row in self.codes.chunks(self.width) {
            complete(self.builder.push_row(row, meter))?;
        }
        let grid = complete(self.builder.finish(meter))?;
        let palette = grid.palette();
        let is_hidden = |&code: &Code| {
            palette.in_use().all(|(used, _)| used != code)
                || palette.terrain(code) == Terrain::Wall && self.is_walled_over[usize::from(code)]
        };
        let hidden =
            self.named.into_iter().filter(is_hidden).map(|code| material_name(&palette.material(code))).collect();
        Ok((grid, hidden))
    }
}
