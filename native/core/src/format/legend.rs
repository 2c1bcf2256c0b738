//! What the values in a map's source stand for.

use std::collections::BTreeMap;
use std::fmt;

use crate::grid::Terrain;

/// What a source holds for one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Integer(i64),
    Character(char),
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(formatter),
            Self::Character(character) => write!(formatter, "\"{}\"", character.escape_debug()),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Legend {
    pub entries: BTreeMap<Value, Terrain>,
    pub default: Option<Terrain>,
}

impl Legend {
    /// The value's own entry, else the default, else its usual meaning.
    pub fn terrain(&self, value: Value) -> Option<Terrain> {
        self.entries.get(&value).copied().or(self.default).or(match value {
            Value::Integer(1) | Value::Character('#' | '@' | 'O' | 'T') => Some(Terrain::Wall),
            Value::Integer(_) | Value::Character('.' | 'G' | 'S') => Some(Terrain::FLOOR),
            Value::Character('W') => Some(Terrain::Pit),
            Value::Character(_) => None,
        })
    }
}
