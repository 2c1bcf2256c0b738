//! The options that say how to read a map.

use lib_path_core::format::Options;
use lib_path_core::space::{Cell, Diagonal};

use super::legend;
use crate::values;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the map")]
pub struct MapArgs {
    /// What a value, a colour or a property means: 1=floor, '~=2.5', '#ff0000=pit', transparent=wall, default=wall
    #[arg(long, value_name = "KEY=TERRAIN", value_parser = legend::entry, allow_hyphen_values = true)]
    pub(super) legend: Vec<legend::Entry>,
    /// Tiled: a layer or group in which any tile or shape is a wall [default: collision]
    #[arg(long, value_name = "NAME")]
    pub(super) layer: Vec<String>,
    /// Tiled: the tile or object property that gives walls (true) or costs (a number)
    #[arg(long, value_name = "NAME")]
    pub(super) property: Option<String>,
    /// PNG: a pixel darker than this is a wall, and any other is floor
    #[arg(long, value_name = "0-255", num_args = 0..=1, default_missing_value = "128")]
    pub(super) threshold: Option<u8>,
    /// The coordinates of the first cell [default: the map's own, or 0,0]
    #[arg(long, value_name = "X,Z", value_parser = values::cell, allow_hyphen_values = true)]
    origin: Option<Cell>,
    /// When a diagonal step is allowed: always, no-squeezing, no-corner-cutting or never [default: always]
    #[arg(long, value_name = "RULE", value_parser = values::diagonal)]
    diagonal: Option<Diagonal>,
    /// The length of a diagonal step, from 1 to 2 [default: 1.414]
    #[arg(long, value_name = "COST", value_parser = values::diagonal_cost)]
    diagonal_cost: Option<f64>,
}

impl MapArgs {
    pub(super) fn options(&self) -> Options {
        let Self { origin, diagonal, diagonal_cost, .. } = *self;
        Options { origin, legend: legend::for_masks(&self.legend), diagonal, diagonal_cost }
    }
}
