//! A 64×64 piece of a grid: what copies share, and what an edit replaces.

use std::sync::{Arc, LazyLock};

use super::labels::Labels;
use super::palette::{Code, FLOOR, PIT, Palette, WALL};
use super::terrain::Terrain;
use crate::space::bits::{Bits, Plane, SIDE, within};
use crate::work::Held;

/// A tile's cells, a byte each, row by row.
pub(crate) type Codes = [Code; SIDE * SIDE];

#[derive(Clone, Debug)]
pub struct Tile {
    pub bits: Bits,
    /// The cells that stop only one of walking and sight. Without `coded`, those are the pits.
    half_stops: Option<Box<Plane>>,
    /// Kept only where some cell is more than plain floor, wall or pit.
    coded: Option<Box<Coded>>,
    pub(super) labels: Labels,
    held: Held,
}

#[derive(Clone, Debug, PartialEq)]
struct Coded {
    codes: Codes,
    /// The codes that occur, and how often.
    tally: Box<[(Code, u16)]>,
}

impl Coded {
    fn new(codes: &Codes) -> Self {
        let mut counts = [0; 256];
        for sixteen in codes.as_chunks::<16>().0 {
            if *sixteen == [sixteen[0]; 16] {
                counts[usize::from(sixteen[0])] += 16;
            } else {
                for &code in sixteen {
                    counts[usize::from(code)] += 1;
                }
            }
        }
        Self { codes: *codes, tally: (0..=Code::MAX).zip(counts).filter(|&(_, count)| count > 0).collect() }
    }

    /// Comparing with a code is far quicker than looking each cell up, and few codes are usually singled out.
    fn cells_where(&self, is_wanted: impl Fn(Code) -> bool) -> Plane {
        let present = || self.tally.iter().map(|&(code, _)| code);
        let wanted = present().filter(|&code| is_wanted(code)).count();
        if wanted.min(self.tally.len() - wanted) > 8 {
            let answers: [bool; 256] = std::array::from_fn(|code| present().any(|c| c == code as Code && is_wanted(c)));
            return plane_of(&self.codes, |code| answers[usize::from(code)]);
        }
        let is_most = 2 * wanted > self.tally.len();
        let mut plane = [if is_most { u64::MAX } else { 0 }; SIDE];
        for odd in present().filter(|&code| is_wanted(code) != is_most) {
            plane.iter_mut().zip(plane_of(&self.codes, |code| code == odd)).for_each(|(row, odd)| *row ^= odd);
        }
        plane
    }
}

impl Tile {
    /// All grids share it.
    pub(super) fn solid() -> &'static Arc<Self> {
        static SOLID: LazyLock<Arc<Tile>> = LazyLock::new(|| {
            Arc::new(Tile { held: Held::default(), ..Tile::with(Bits::CLOSED, None, None, Labels::default()) })
        });
        &SOLID
    }

    pub(super) fn new(codes: &Codes, palette: &Palette, joins_corners: bool) -> Self {
        let highest = codes.iter().fold(0, |highest, &code| code.max(highest));
        let tallied = (highest > PIT).then(|| Box::new(Coded::new(codes)));
        let (open, half_stops) = match &tallied {
            None => {
                (plane_of(codes, |code| code == FLOOR), (highest == PIT).then(|| plane_of(codes, |code| code == PIT)))
            }
            Some(tallied) => {
                let half_stops =
                    tallied.cells_where(|code| matches!(palette.terrain(code), Terrain::Pit | Terrain::Cover));
                (tallied.cells_where(|code| palette.is_open(code)), (half_stops != [0; SIDE]).then_some(half_stops))
            }
        };
        let bits = Bits::from_rows(&open);
        let labels = Labels::new(&bits, joins_corners);
        Self::with(bits, half_stops.map(Box::new), tallied, labels)
    }

    fn with(bits: Bits, half_stops: Option<Box<Plane>>, coded: Option<Box<Coded>>, labels: Labels) -> Self {
        let coded_bytes = coded.as_deref().map_or(0, |coded| size_of::<Coded>() + size_of_val(&*coded.tally));
        let extras = half_stops.as_deref().map_or(0, size_of_val) + coded_bytes;
        let arc_counts = 2 * size_of::<usize>();
        let held = Held::new(arc_counts + size_of::<Self>() + extras + labels.bytes());
        Self { bits, half_stops, coded, labels, held }
    }

    /// Whether the two have the same codes. Their neighbours may differ.
    pub(crate) fn has_cells_of(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || self.bits.rows() == other.bits.rows() && self.half_stops == other.half_stops && self.coded == other.coded
    }

    /// Shows `count` each code but that of a wall, with its number of cells.
    pub(super) fn tally(&self, mut count: impl FnMut(Code, u32)) {
        if let Some(coded) = &self.coded {
            coded.tally.iter().filter(|(code, _)| *code != WALL).for_each(|&(code, cells)| count(code, cells.into()));
        } else {
            let cells = |rows: &[u64]| rows.iter().map(|row| row.count_ones()).sum();
            count(FLOOR, cells(self.bits.rows()));
            count(PIT, self.half_stops.as_deref().map_or(0, |pits| cells(pits)));
        }
    }

    /// Whether some cell may have such a code. Any tile may have a wall.
    #[inline]
    pub(crate) fn may_have(&self, is_wanted: impl Fn(Code) -> bool) -> bool {
        match &self.coded {
            Some(coded) => coded.tally.iter().any(|&(code, _)| is_wanted(code)),
            None => {
                is_wanted(WALL) || !self.is_closed() && is_wanted(FLOOR) || self.half_stops.is_some() && is_wanted(PIT)
            }
        }
    }

    /// The cells that have such a code. Those off the map are walls.
    pub(crate) fn cells_where(&self, is_wanted: impl Fn(Code) -> bool) -> Plane {
        if let Some(coded) = &self.coded {
            return coded.cells_where(is_wanted);
        }
        let [floor, wall, pit] = [FLOOR, WALL, PIT].map(|code| if is_wanted(code) { u64::MAX } else { 0 });
        std::array::from_fn(|z| {
            let (open, pits) = (self.bits.row(z as i32), self.half_stop_row(z as i32));
            open & floor | pits & pit | !(open | pits) & wall
        })
    }

    /// Whether the tile has no open cell.
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.labels.count == 0
    }

    pub(super) fn is_solid(&self) -> bool {
        self.is_closed() && self.half_stops.is_none() && self.coded.is_none()
    }

    #[inline]
    pub fn code(&self, x: i32, z: i32) -> Code {
        match &self.coded {
            Some(coded) => coded.codes[within(z) * SIDE + within(x)],
            None if self.bits.is_open(x, z) => FLOOR,
            None if self.half_stop_row(z) >> within(x) & 1 != 0 => PIT,
            None => WALL,
        }
    }

    /// The codes of row `z`, if the tile has more than plain floor, walls and pits.
    #[inline]
    pub fn cost_row(&self, z: i32) -> Option<&[Code; SIDE]> {
        self.coded.as_ref().map(|coded| &coded.codes.as_chunks().0[within(z)])
    }

    /// The codes of row `z`.
    pub fn row(&self, z: i32) -> [Code; SIDE] {
        if let Some(row) = self.cost_row(z) {
            return *row;
        }
        let (closed, pits) = (!self.bits.row(z), self.half_stop_row(z));
        let mut row = [FLOOR; SIDE];
        for (byte, eight) in row.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            // A pit is closed too, and PIT is WALL + 1.
            *eight = (spread((closed >> (8 * byte)) as u8) + spread((pits >> (8 * byte)) as u8)).to_le_bytes();
        }
        row
    }

    pub(crate) fn to_codes(&self) -> Box<Codes> {
        let mut codes = Box::new([WALL; SIDE * SIDE]);
        for (z, row) in codes.as_chunks_mut().0.iter_mut().enumerate() {
            *row = self.row(z as i32);
        }
        codes
    }

    /// The cells of row `z` that don't stop sight. Only a map's own grid knows: a surface's tiles don't.
    #[inline]
    pub fn transparent_row(&self, z: i32) -> u64 {
        self.bits.row(z) ^ self.half_stop_row(z)
    }

    #[inline]
    pub fn is_transparent(&self, x: i32, z: i32) -> bool {
        self.transparent_row(z) >> within(x) & 1 != 0
    }

    /// Whether a cell is transparent just if it is open.
    #[inline]
    pub(super) fn sees_as_it_walks(&self) -> bool {
        self.half_stops.is_none()
    }

    #[inline]
    fn half_stop_row(&self, z: i32) -> u64 {
        self.half_stops.as_ref().map_or(0, |plane| plane[within(z)])
    }

    pub(super) fn bytes(&self) -> usize {
        self.held.bytes()
    }
}

fn plane_of(codes: &Codes, is_set: impl Fn(Code) -> bool) -> Plane {
    let rows = codes.as_chunks::<SIDE>().0;
    std::array::from_fn(|z| {
        let flags: [u8; SIDE] = std::array::from_fn(|x| u8::from(is_set(rows[z][x])));
        let eights = flags.as_chunks::<8>().0;
        u64::from_le_bytes(std::array::from_fn(|byte| gather(u64::from_le_bytes(eights[byte]))))
    })
}

/// Eight bytes, each 0 or 1, as eight bits.
fn gather(bytes: u64) -> u8 {
    (bytes.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

/// Eight bits as eight bytes, each 0 or 1.
fn spread(bits: u8) -> u64 {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let isolated = (u64::from(bits) * ONES) & 0x8040_2010_0804_0201;
    (isolated + 0x7f * ONES) >> 7 & ONES
}
