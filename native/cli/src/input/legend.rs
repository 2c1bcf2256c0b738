//! `--legend KEY=TERRAIN`.

use anyhow::{Context, Result, ensure};
use lib_path_core::format::{Legend, Value};
use lib_path_core::grid::Terrain;
use lib_path_core::space::limits::COST_RANGE;

pub const DEFAULT: &str = "default";
pub const OPAQUE: &str = "opaque";
pub const TRANSPARENT: &str = "transparent";

/// The key is a mask's value, a colour or a property's value, as the map turns out to need.
#[derive(Clone)]
pub struct Entry {
    pub key: String,
    pub terrain: Terrain,
}

pub fn entry(text: &str) -> Result<Entry> {
    let (key, meaning) = text.rsplit_once('=').filter(|(key, _)| !key.is_empty()).context("write it as KEY=TERRAIN")?;
    Ok(Entry { key: key.to_owned(), terrain: terrain(meaning)? })
}

pub fn terrain(text: &str) -> Result<Terrain> {
    Ok(match text.trim().to_lowercase().as_str() {
        "floor" => Terrain::FLOOR,
        "wall" => Terrain::Wall,
        "pit" => Terrain::Pit,
        number => {
            let cost = number.parse().ok().with_context(|| format!("{text:?} is not floor, wall, pit or a cost"))?;
            let (least, most) = COST_RANGE.into_inner();
            Terrain::ground(cost).with_context(|| format!("a cost is from {least} to {most}, not {text}"))?
        }
    })
}

/// The last entry for the key, in any letter case.
pub fn look_up(entries: &[Entry], key: &str) -> Option<Terrain> {
    entries.iter().rfind(|entry| entry.key.eq_ignore_ascii_case(key)).map(|entry| entry.terrain)
}

/// The entries that a mask can use.
pub fn for_masks(entries: &[Entry]) -> Legend {
    Legend {
        entries: entries.iter().filter_map(|entry| Some((value(&entry.key)?, entry.terrain.into()))).collect(),
        default: look_up(entries, DEFAULT).map(Into::into),
    }
}

/// Refuses a key that could only be a property's value, so that a misspelt one is not passed over.
pub fn check_keys(entries: &[Entry]) -> Result<()> {
    for Entry { key, .. } in entries {
        let is_colour = key.strip_prefix('#').is_some_and(|hex| hex.len() == 6 && u32::from_str_radix(hex, 16).is_ok());
        let is_word = [DEFAULT, OPAQUE, TRANSPARENT].iter().any(|word| key.eq_ignore_ascii_case(word));
        ensure!(
            is_colour || is_word || value(key).is_some(),
            "the legend's key {key:?} is not an integer, one character, #rrggbb, {OPAQUE}, {TRANSPARENT} or {DEFAULT}"
        );
    }
    Ok(())
}

fn value(key: &str) -> Option<Value> {
    key.parse().map(Value::Integer).or_else(|_| key.parse().map(Value::Character)).ok()
}
