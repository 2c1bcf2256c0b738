//! A 64×64 piece of a grid: what copies share, and what an edit replaces.

use super::labels::Labels;
use super::terrain::{Code, FLOOR, PIT, WALL};
use crate::space::bits::{Bits, Plane, SIDE, within};
use crate::work::Held;

/// A tile's cells, a byte each, row by row.
pub(super) type Codes = [Code; SIDE * SIDE];

#[derive(Clone, Debug)]
pub struct Tile {
    pub bits: Bits,
    pits: Option<Box<Plane>>,
    /// Kept only where some cell has a cost.
    codes: Option<Box<Codes>>,
    pub(super) labels: Labels,
    held: Held,
}

impl Tile {
    pub(super) fn solid() -> Self {
        Self::with(Bits::CLOSED, None, None, Labels::default())
    }

    pub(super) fn new(codes: &Codes, joins_corners: bool) -> Self {
        let highest = codes.iter().fold(0, |highest, &code| code.max(highest));
        let bits = Bits::from_rows(&plane_of(codes, |code| code != WALL && code != PIT));
        let pits = (highest >= PIT).then(|| plane_of(codes, |code| code == PIT));
        let pits = pits.filter(|pits| pits.iter().any(|&row| row != 0)).map(Box::new);
        let labels = Labels::new(&bits, joins_corners);
        Self::with(bits, pits, (highest > PIT).then(|| Box::new(*codes)), labels)
    }

    fn with(bits: Bits, pits: Option<Box<Plane>>, codes: Option<Box<Codes>>, labels: Labels) -> Self {
        let extras = pits.as_deref().map_or(0, size_of_val) + codes.as_deref().map_or(0, size_of_val);
        let arc_counts = 2 * size_of::<usize>();
        let held = Held::new(arc_counts + size_of::<Self>() + extras + labels.bytes());
        Self { bits, pits, codes, labels, held }
    }

    /// Whether the tile has no open cell.
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.labels.count == 0
    }

    pub(super) fn is_solid(&self) -> bool {
        self.is_closed() && self.pits.is_none()
    }

    #[inline]
    pub fn code(&self, x: i32, z: i32) -> Code {
        match &self.codes {
            Some(codes) => codes[within(z) * SIDE + within(x)],
            None if self.bits.is_open(x, z) => FLOOR,
            None if self.is_pit(x, z) => PIT,
            None => WALL,
        }
    }

    /// The codes of row `z`, if any cell of the tile has a cost.
    #[inline]
    pub fn cost_row(&self, z: i32) -> Option<&[Code; SIDE]> {
        self.codes.as_ref().map(|codes| &codes.as_chunks().0[within(z)])
    }

    /// The codes of row `z`.
    pub fn row(&self, z: i32) -> [Code; SIDE] {
        if let Some(row) = self.cost_row(z) {
            return *row;
        }
        let (closed, pits) = (!self.bits.row(z), self.pit_row(z));
        let mut row = [FLOOR; SIDE];
        for (byte, eight) in row.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            // A pit is closed too, and PIT is WALL + 1.
            *eight = (spread((closed >> (8 * byte)) as u8) + spread((pits >> (8 * byte)) as u8)).to_le_bytes();
        }
        row
    }

    pub(super) fn to_codes(&self) -> Box<Codes> {
        let mut codes = Box::new([WALL; SIDE * SIDE]);
        for (z, row) in codes.as_chunks_mut().0.iter_mut().enumerate() {
            *row = self.row(z as i32);
        }
        codes
    }

    #[inline]
    pub fn is_transparent(&self, x: i32, z: i32) -> bool {
        self.bits.is_open(x, z) || self.is_pit(x, z)
    }

    #[inline]
    fn is_pit(&self, x: i32, z: i32) -> bool {
        self.pit_row(z) >> within(x) & 1 != 0
    }

    #[inline]
    fn pit_row(&self, z: i32) -> u64 {
        self.pits.as_ref().map_or(0, |pits| pits[within(z)])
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
