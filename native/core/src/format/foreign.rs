//! Recognises the formats that only the `lib_path` command reads.

use std::fmt;

use encoding_rs::UTF_8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForeignFormat {
    Tiled,
    Png,
}

impl ForeignFormat {
    /// Goes by the first bytes and not by lines, since a Tiled map may be one line of any length.
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(b"\x89PNG") {
            return Some(Self::Png);
        }
        let start: String = UTF_8.decode(&bytes[..bytes.len().min(256)]).0.split_whitespace().collect();
        let is_xml = ["<?xml", "<map", "<!--", "<!DOCTYPE"].iter().any(|opening| start.starts_with(opening));
        (is_xml || start.starts_with("{\"") && start.contains("\":")).then_some(Self::Tiled)
    }
}

impl fmt::Display for ForeignFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Tiled => "a Tiled map",
            Self::Png => "a PNG image",
        })
    }
}
