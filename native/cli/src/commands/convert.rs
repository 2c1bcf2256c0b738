//! `lib_path convert`.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use lib_path_core::format::{ForeignFormat, write_snapshot};
use lib_path_core::grid::{Grid, GridError};
use lib_path_core::work::{Meter, complete};
use walkdir::WalkDir;

use crate::input::{Loaded, MapArgs, NotAMap};
use crate::terminal::{plain, print_error, print_warnings};
use crate::{mask, output};

const MAP_EXTENSIONS: &str = "tmx,tmj,json,png,map,txt,mask,csv,tsv,lpg";

#[derive(clap::Args)]
pub struct Convert {
    /// A mask, a Moving AI map, a snapshot, a Tiled map or a PNG; or a folder of them
    map: PathBuf,
    /// The file to write; for a folder, the folder to fill
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// What to write [default: a mask for .txt and .mask, CSV for .csv, else a snapshot]
    #[arg(long)]
    format: Option<Format>,
    /// In a folder, the extensions to convert
    #[arg(long, value_name = "EXT", value_delimiter = ',', default_value = MAP_EXTENSIONS)]
    only: Vec<String>,
    #[command(flatten)]
    map_args: MapArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Cells, costs, kinds, origin and movement rules
    Snapshot,
    /// A character a cell
    Mask,
    /// 1 for a wall and 0 for floor
    Csv,
}

impl Format {
    fn of(path: &Path) -> Self {
        match extension(path).as_str() {
            "txt" | "mask" => Self::Mask,
            "csv" => Self::Csv,
            _ => Self::Snapshot,
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Snapshot => "lpg",
            Self::Mask => "txt",
            Self::Csv => "csv",
        }
    }

    fn encode(self, grid: &Grid) -> Result<Vec<u8>> {
        match self {
            Self::Snapshot => Ok(complete(write_snapshot(grid, &mut Meter::default())).map_err(GridError::from)?),
            Self::Mask => mask::characters(grid),
            Self::Csv => mask::csv(grid),
        }
    }
}

impl Convert {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        if self.map.is_dir() {
            return self.convert_folder(out).with_context(|| self.map.display().to_string());
        }
        let grid = self.map_args.load(&self.map)?;
        let format = self.format.unwrap_or_else(|| Format::of(&self.output));
        output::write(&self.output, &format.encode(&grid).with_context(|| self.map.display().to_string())?, &self.map)?;
        Ok(writeln!(
            out,
            "wrote {}, {} by {}",
            plain(self.output.display()),
            grid.layout().width,
            grid.layout().height
        )?)
    }

    /// One bad map does not stop the others.
    fn convert_folder(&self, out: &mut impl Write) -> Result<()> {
        let format = self.format.unwrap_or(Format::Snapshot);
        let (maps, mut skipped) = self.list_maps(format)?;
        let targets = self.targets(&maps, format)?;
        let map_args = self.map_args.for_several(&maps)?;
        let progress = ProgressBar::new(maps.len() as u64);
        progress.set_style(ProgressStyle::with_template("{bar:40} {pos}/{len} {wide_msg}")?);
        let (mut converted, mut failed) = (0, 0);
        for (map, target) in maps.iter().zip(targets) {
            progress.set_message(plain(map.display()));
            match Self::convert_one(&map_args, map, &target, format) {
                Ok(warnings) => {
                    converted += 1;
                    progress.suspend(|| print_warnings(map, &warnings));
                }
                Err(error) if error.is::<NotAMap>() => skipped += 1,
                Err(error) if error.is::<ForeignFormat>() => {
                    skipped += 1;
                    progress.suspend(|| print_warnings(map, &[error.to_string()]));
                }
                Err(error) => {
                    failed += 1;
                    progress.suspend(|| print_error(&error.context(map.display().to_string())));
                }
            }
            progress.inc(1);
        }
        progress.finish_and_clear();
        ensure!(converted + failed > 0, "the folder has no map with any of the extensions {}", self.only.join(", "));
        writeln!(
            out,
            "{}: {converted} converted, {failed} failed, {skipped} skipped as other files",
            plain(self.output.display())
        )?;
        ensure!(failed == 0, "{failed} of {} maps failed", converted + failed);
        Ok(())
    }

    fn convert_one(map_args: &MapArgs, map: &Path, target: &Path, format: Format) -> Result<Vec<String>> {
        let Loaded { grid, warnings } = map_args.read(map)?;
        let bytes = format.encode(&grid)?;
        let folder = target.parent().unwrap_or(target);
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        output::write(target, &bytes, map)?;
        Ok(warnings)
    }

    /// The folder's maps at any depth, and how many other files it has. Hidden ones and earlier output are left out.
    fn list_maps(&self, format: Format) -> Result<(Vec<PathBuf>, usize)> {
        let output = fs::canonicalize(&self.output).ok();
        let is_output = |path: &Path| output.is_some() && fs::canonicalize(path).ok() == output;
        let is_in_place = is_output(&self.map);
        ensure!(
            !is_in_place || matches!(format, Format::Snapshot),
            "masks could overwrite the maps: give another folder to -o"
        );
        let entries = WalkDir::new(&self.map).sort_by_file_name().into_iter().filter_entry(|entry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".") && !is_output(entry.path())
        });
        let (mut maps, mut others) = (Vec::new(), 0);
        for entry in entries {
            let path = entry?.into_path();
            let extension = extension(&path);
            let is_wanted = self.only.iter().any(|only| only.trim_start_matches('.').eq_ignore_ascii_case(&extension));
            if path.is_dir() {
                continue;
            }
            if is_wanted && !(is_in_place && extension == format.extension()) {
                maps.push(path);
            } else {
                others += 1;
            }
        }
        Ok((maps, others))
    }

    /// Maps that would get the same name, in any letter case, keep their own extension in it.
    fn targets(&self, maps: &[PathBuf], format: Format) -> Result<Vec<PathBuf>> {
        let stem = |map: &Path| map.with_extension("").to_string_lossy().to_lowercase();
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        for map in maps {
            *namesakes.entry(stem(map)).or_default() += 1;
            // What `a.tmx` would keep is also what `a.tmx.txt` would get.
            *namesakes.entry(map.to_string_lossy().to_lowercase()).or_default() += 1;
        }
        let target = |map: &PathBuf| {
            let path = self.output.join(map.strip_prefix(&self.map)?);
            let is_shared = namesakes[&stem(map)] > 1;
            Ok(if is_shared {
                path.with_added_extension(format.extension())
            } else {
                path.with_extension(format.extension())
            })
        };
        maps.iter().map(target).collect()
    }
}

fn extension(path: &Path) -> String {
    path.extension().and_then(OsStr::to_str).unwrap_or_default().to_ascii_lowercase()
}
