//! Hands a file to the reader of its format.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use lib_path_core::format::ForeignFormat;
use lib_path_core::grid::Grid;

use super::args::{MapArgs, PlacingArgs};
use super::loaded::Loaded;
use super::tiled::{self, Listed, Project};
use super::{file, image, legend, masks};
use crate::terminal::print_warnings;

impl MapArgs {
    /// Loads the map, and prints any warnings.
    pub fn load(&self, path: &Path) -> Result<Grid> {
        let Loaded { grid, warnings } = self.read(path).with_context(|| path.display().to_string())?;
        print_warnings(path, &warnings);
        Ok(grid)
    }

    pub fn read(&self, path: &Path) -> Result<Loaded> {
        if self.property.is_none() {
            legend::check_keys(&self.legend)?;
        }
        let bytes = file::read(path)?;
        match ForeignFormat::of(&bytes, &self.options().legend) {
            None => masks::read(&bytes, self).map_err(|error| as_misnamed(path, error)),
            Some(ForeignFormat::Png) => image::read(&bytes, self),
            Some(format @ ForeignFormat::Ldtk) => bail!(format),
            Some(_) if file::text(&bytes).trim_start().starts_with('[') => masks::read_json(&bytes, self),
            // The first bytes may not show a Tiled map for what it is.
            Some(_) => tiled::grid(&Project::parse(path, &bytes)?, path, self),
        }
    }

    /// For maps that name their layers in different ways. Each name must fit some map, which is checked before
    /// any is converted without the walls of a misspelt layer.
    pub fn for_several(&self, maps: &[PathBuf]) -> Result<Self> {
        let mut missing: Vec<_> = self.layer.iter().collect();
        let mut projects = maps.iter().filter_map(|path| project(path).ok());
        let mut has_tiled_maps = false;
        while let Some(Project { map, .. }) = missing.first().and_then(|_| projects.next()) {
            has_tiled_maps = true;
            missing.retain(|name| tiled::find_layers(&map, name).is_ok_and(|layers| layers.is_empty()));
        }
        if let Some(name) = missing.first().filter(|_| has_tiled_maps) {
            bail!("no map has a tile or object layer named {name:?}");
        }
        Ok(Self { is_for_several: true, ..self.clone() })
    }
}

pub fn objects(path: &Path, args: &PlacingArgs) -> Result<Vec<Listed>> {
    tiled::list(&project(path)?, args)
}

/// A comment before the JSON, say, would otherwise give only a mask's error.
fn as_misnamed(path: &Path, error: anyhow::Error) -> anyhow::Error {
    match path.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
        Some(ending @ ("json" | "tmj" | "tmx" | "png")) => {
            error.context(format!("it doesn't begin as a .{ending} file does, so it was read as a mask"))
        }
        _ => error,
    }
}

fn project(path: &Path) -> Result<Project> {
    let bytes = file::read(path)?;
    ensure!(file::text(&bytes).trim_start().starts_with(['<', '{']), "this is not a Tiled map, so it has no objects");
    Project::parse(path, &bytes)
}
