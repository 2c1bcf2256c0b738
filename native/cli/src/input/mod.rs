//! Loads a map of any format.

mod image;
mod legend;
mod tiled;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use lib_path_core::MapError;
use lib_path_core::format::{self, ForeignFormat, Options};
use lib_path_core::grid::{Cell, Diagonal, Grid};
use lib_path_core::limits::MAX_FILE_BYTES;
use lib_path_core::meter::{Meter, complete};

use crate::values;
pub use tiled::NotAMap;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the map")]
pub struct MapArgs {
    /// What a value, a colour or a property means: 1=floor, '~=2.5', '#ff0000=pit', transparent=wall, default=wall
    #[arg(long, value_name = "KEY=TERRAIN", value_parser = legend::entry, allow_hyphen_values = true)]
    legend: Vec<legend::Entry>,
    /// Tiled: a layer or group in which any tile or shape is a wall [default: collision]
    #[arg(long, value_name = "NAME")]
    layer: Vec<String>,
    /// Tiled: the tile or object property that gives walls (true) or costs (a number)
    #[arg(long, value_name = "NAME")]
    property: Option<String>,
    /// PNG: a pixel darker than this is a wall, and any other is floor
    #[arg(long, value_name = "0-255", num_args = 0..=1, default_missing_value = "128")]
    threshold: Option<u8>,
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

pub struct Loaded {
    pub grid: Grid,
    pub warning: Option<String>,
}

impl MapArgs {
    /// Loads the map, and prints any warning.
    pub fn load(&self, path: &Path) -> Result<Grid> {
        let Loaded { grid, warning } = self.read(path).with_context(|| path.display().to_string())?;
        if let Some(warning) = warning {
            eprintln!("warning: {}: {warning}", path.display());
        }
        Ok(grid)
    }

    pub fn read(&self, path: &Path) -> Result<Loaded> {
        if self.property.is_none() {
            legend::check_keys(&self.legend)?;
        }
        let bytes = read_bytes(path)?;
        let grid = match complete(format::read_file(&bytes, &self.options(), &mut Meter::default())) {
            Err(MapError::NeedsConversion(ForeignFormat::Tiled)) => return tiled::read(path, &bytes, self),
            Err(MapError::NeedsConversion(ForeignFormat::Png)) => image::read(&bytes, self)?,
            Err(error @ MapError::UnknownValue { .. }) => bail!("{error}: say what it is with --legend KEY=TERRAIN"),
            other => other?,
        };
        Ok(Loaded { grid, warning: None })
    }

    fn options(&self) -> Options {
        let Self { origin, diagonal, diagonal_cost, .. } = *self;
        Options { origin, legend: legend::for_masks(&self.legend), diagonal, diagonal_cost }
    }
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    ensure!(metadata.is_file(), "not a regular file");
    ensure!(metadata.len() <= MAX_FILE_BYTES, "the file is past the limit of 1 GiB");
    Ok(fs::read(path)?)
}
