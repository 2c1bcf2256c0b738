//! The cells that a Tiled map's layers are painted on.

use anyhow::Result;
use lib_path_core::format::Options;
use lib_path_core::grid::{Code, FLOOR, Grid, GridBuilder, PIT, Terrain, WALL};
use lib_path_core::work::{Meter, complete};

use super::extent::Extent;
use super::raster::Span;

pub struct Canvas {
    builder: GridBuilder,
    width: usize,
    codes: Vec<Code>,
}

impl Canvas {
    pub fn new(Extent { first, width, height }: Extent, mut options: Options) -> Result<Self> {
        options.origin.get_or_insert(first);
        let builder = options.builder(width, height)?;
        Ok(Self { builder, width: width as usize, codes: vec![FLOOR; (width * height) as usize] })
    }

    pub fn code(&mut self, terrain: Terrain) -> Result<Code> {
        Ok(self.builder.code(terrain)?)
    }

    /// A wall on any layer stays. Otherwise the upper layer wins, as a bridge does over water.
    pub fn paint(&mut self, span: Span, code: Code) {
        for cell in &mut self.codes[span.z as usize * self.width + span.from as usize..][..span.len()] {
            *cell = if *cell == WALL { WALL } else { code };
        }
    }

    pub fn blocks_any(&self, span: Span) -> bool {
        let codes = &self.codes[span.z as usize * self.width + span.from as usize..][..span.len()];
        codes.iter().any(|&code| matches!(code, WALL | PIT))
    }

    pub fn finish(mut self) -> Result<Grid> {
        let meter = &mut Meter::default();
        for row in self.codes.chunks(self.width) {
            complete(self.builder.push_row(row, meter))?;
        }
        Ok(complete(self.builder.finish(meter))?)
    }
}
