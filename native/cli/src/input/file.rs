//! Reads a map's file, and those that it refers to.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use encoding_rs::UTF_8;
use lib_path_core::space::limits::MAX_FILE_BYTES;

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    ensure!(metadata.is_file(), "not a regular file");
    ensure!(metadata.len() <= MAX_FILE_BYTES, "the file is past the limit of 1 GiB");
    Ok(fs::read(path)?)
}

/// Reads a tileset or a template that a map refers to.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(UTF_8.decode(&read_bytes(path)?).0.into_owned())
}

pub fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
