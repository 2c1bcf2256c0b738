//! Reads the lists that `lib_path_pack` has packed into binaries of 64-bit words.

use lib_path_core::format::Value;
use lib_path_core::geometry::Point;
use lib_path_core::grid::{Change, Terrain};
use lib_path_core::space::Cell;
use lib_path_core::view::Walker;
use lib_path_core::work::{Meter, Stop};
use rustler::NifTuple;

use super::kept::KeptBytes;
use super::values::SizeTerm;

type Word = [u8; 8];

fn records<const WORDS: usize>(
    packed: &KeptBytes,
) -> impl ExactSizeIterator<Item = [Word; WORDS]> + DoubleEndedIterator + Clone {
    packed.bytes().as_chunks().0.as_chunks().0.iter().copied().inspect(|record| fail_on_request(record))
}

/// In the tests' own build, a list panics where it holds this number. That is in mid-job, wherever lists are read.
#[inline]
fn fail_on_request(record: &[Word]) {
    const POISON: i64 = -0xdead_beef_dead;
    assert!(!(cfg!(feature = "fault_injection") && record.contains(&POISON.to_ne_bytes())), "a test asked for this");
}

fn cell(x: Word, z: Word) -> Cell {
    Cell::new(i64::from_ne_bytes(x), i64::from_ne_bytes(z))
}

/// A terrain travels as one float: its cost, 0 for a wall, or less for a pit.
pub fn terrain(number: f64) -> Terrain {
    Terrain::ground(number).unwrap_or(if number < 0.0 { Terrain::Pit } else { Terrain::Wall })
}

pub fn cells(packed: &KeptBytes) -> impl ExactSizeIterator<Item = Cell> {
    records(packed).map(|[x, z]| cell(x, z))
}

pub async fn cell_list(packed: &KeptBytes, meter: &mut Meter) -> Result<Vec<Cell>, Stop> {
    let mut cells = cells(packed);
    let mut list = meter.reserve(cells.len()).await?;
    while cells.len() > 0 {
        let batch = cells.len().min(256);
        list.extend(cells.by_ref().take(batch));
        meter.spend(batch / 4).await?;
    }
    Ok(list)
}

pub fn points(packed: &KeptBytes) -> impl Iterator<Item = Point> {
    records(packed).map(|[x, z]| Point::new(f64::from_ne_bytes(x), f64::from_ne_bytes(z)))
}

pub fn changes(packed: &KeptBytes) -> impl DoubleEndedIterator<Item = Change> + Clone {
    records(packed).map(|[x, z, far_x, far_z, number]| Change {
        corners: [cell(x, z), cell(far_x, far_z)],
        terrain: terrain(f64::from_ne_bytes(number)),
    })
}

pub fn legend_entries(packed: &KeptBytes) -> impl Iterator<Item = (Value, Terrain)> {
    records(packed).filter_map(|[is_character, key, number]| {
        let key = i64::from_ne_bytes(key);
        let value =
            if is_character == [0; 8] { Value::Integer(key) } else { Value::Character(char::from_u32(key as u32)?) };
        Some((value, terrain(f64::from_ne_bytes(number))))
    })
}

#[derive(NifTuple)]
#[rustler(decode)]
pub struct PackedWalker {
    size: SizeTerm,
    avoid: KeptBytes,
}

/// `None` is the usual walker: one cell, with nothing to avoid.
#[inline]
pub async fn walker(packed: Option<PackedWalker>, meter: &mut Meter) -> Result<Walker, Stop> {
    let Some(PackedWalker { size, avoid }) = packed else { return Ok(Walker::default()) };
    Ok(Walker { size: size.0, avoid: cell_list(&avoid, meter).await? })
}
