//! Loads a map of any format.

mod args;
mod file;
mod image;
mod legend;
mod loaded;
mod tiled;

use std::path::Path;

use anyhow::{Context, Result, bail};
use lib_path_core::format::{self, ForeignFormat, MapError};
use lib_path_core::grid::Grid;
use lib_path_core::work::{Meter, complete};

pub use args::MapArgs;
pub use loaded::Loaded;
pub use tiled::NotAMap;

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
        let bytes = file::read_bytes(path)?;
        let grid = match complete(format::read_file(&bytes, &self.options(), &mut Meter::default())) {
            Err(MapError::NeedsConversion(ForeignFormat::Tiled)) => return tiled::read(path, &bytes, self),
            Err(MapError::NeedsConversion(ForeignFormat::Png)) => image::read(&bytes, self)?,
            Err(error @ MapError::UnknownValue { .. }) => bail!("{error}: say what it is with --legend KEY=TERRAIN"),
            other => other?,
        };
        Ok(Loaded { grid, warning: None })
    }
}
