//! The options that say how to read a map.

use anyhow::{Context, Result};
use lib_path_core::format::Options;
use lib_path_core::space::{Cell, Diagonal};

use super::legend;
use crate::values;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Reading the map")]
pub struct MapArgs {
    /// What a value, a colour or a property means: 1=floor, 2=cover, '~=2.5', '#0000ff=water:pit', default=wall
    #[arg(long, value_name = "KEY=TERRAIN", value_parser = legend::entry, allow_hyphen_values = true)]
    pub(super) legend: Vec<legend::Entry>,
    /// Tiled: a layer or group in which any tile or shape is a wall [default: collision, or else collisions]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub(super) layer: Vec<String>,
    /// Tiled: the tile or object property that gives walls (true), costs (a number) or any terrain (water:pit)
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub(super) property: Option<String>,
    /// Tiled: on a collision layer, what lacks the property is a wall
    #[arg(long, requires = "property")]
    pub(super) else_wall: bool,
    /// Tiled: make walls of the tiles and objects whose property has this value, on every layer: collides=true
    #[arg(long, value_name = "NAME=VALUE", value_parser = flag, allow_hyphen_values = true)]
    pub(super) wall_if: Vec<Flag>,
    /// Tiled: make walls of the shapes that tiles have from the collision editor, on every layer
    #[arg(long)]
    pub(super) tile_shapes: bool,
    /// PNG: a pixel darker than this is a wall, and any other is floor
    #[arg(long, value_name = "0-255", num_args = 0..=1, default_missing_value = "128", value_parser = threshold)]
    pub(super) threshold: Option<u8>,
    /// The cells in a row, for a mask that is saved as one line
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub(super) width: Option<u16>,
    #[command(flatten)]
    pub(super) placing: PlacingArgs,
    /// When a diagonal step is allowed: always, no-squeezing, no-corner-cutting or never [default: always]
    #[arg(long, value_name = "RULE", value_parser = values::diagonal)]
    pub(super) diagonal: Option<Diagonal>,
    /// The length of a diagonal step, from 1 to 2 [default: 1.414]
    #[arg(long, value_name = "COST", value_parser = values::diagonal_cost)]
    pub(super) diagonal_cost: Option<f64>,
    /// Whether some of the layers, or the legend, may be meant for other maps.
    #[arg(skip)]
    pub(super) is_for_several: bool,
}

/// Where a map's cells and objects are.
#[derive(Clone, clap::Args)]
pub struct PlacingArgs {
    /// Tiled: which cells a shape takes
    #[arg(long, value_name = "CELLS", default_value = "centres")]
    pub(super) cover: Cover,
    /// Tiled: make the map large enough for all its objects
    #[arg(long)]
    pub(super) span_objects: bool,
    /// The coordinates of the first cell [default: the map's own, or 0,0]
    #[arg(long, value_name = "X,Z", value_parser = values::cell, allow_hyphen_values = true)]
    pub(super) origin: Option<Cell>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Cover {
    /// Those whose centres it covers
    #[value(alias = "centers")]
    Centres,
    /// Every one that it reaches into, lines and points too
    Touched,
}

/// A property's name, and a value by which it says that its owner is solid.
pub type Flag = (String, String);

fn flag(text: &str) -> Result<Flag> {
    let (name, value) = text.split_once('=').context("write it as NAME=VALUE, such as collides=true")?;
    Ok((name.to_owned(), value.to_owned()))
}

fn threshold(text: &str) -> Result<u8> {
    text.parse().ok().context("it is from 0 to 255; before the map's name, write --threshold=128")
}

impl MapArgs {
    /// The warning for a map that has no use for a legend.
    pub(super) fn idle_legend(&self, why: &str) -> Option<String> {
        (!self.legend.is_empty() && !self.is_for_several).then(|| format!("--legend has no effect: {why}"))
    }

    pub(super) fn options(&self) -> Options {
        let Self { placing: PlacingArgs { origin, .. }, diagonal, diagonal_cost, .. } = *self;
        Options { origin, legend: legend::for_masks(&self.legend), diagonal, diagonal_cost }
    }
}
