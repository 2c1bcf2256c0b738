//! Reads a map's file, and those that it refers to.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use encoding_rs::UTF_8;
use lib_path_core::space::limits::MAX_FILE_BYTES;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    ensure!(metadata.is_file(), "not a regular file");
    ensure!(metadata.len() <= MAX_FILE_BYTES, "the file is past the limit of 1 GiB");
    Ok(fs::read(path)?)
}

pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}
