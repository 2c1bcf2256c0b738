//! Splits a line into integers.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::lines::{Line, PIECE_BYTES, is_blank};
use crate::format::error::LineFault;
use crate::space::limits::MAX_SIDE;
use crate::work::Meter;

/// No integer is this long, padding included.
const FIELD_BYTES: usize = 128;
/// What an error shows of a field.
const SHOWN_CHARACTERS: usize = 32;

/// One line's fields.
#[derive(Default)]
pub struct Fields {
    /// Up to the last field that is not empty, or to the limit on a side.
    pub values: Vec<i64>,
    /// Fields up to the last one that is not empty.
    pub filled: u32,
    pub total: u32,
    pub integers: u32,
    /// Fields that are neither empty nor an integer.
    pub strays: u32,
    pub has_written_zero: bool,
    /// Describes the first stray.
    pub fault: Option<LineFault>,
}

impl Fields {
    fn push(&mut self, field: &[u8], is_cut: bool, skips_empty: bool) {
        let value = if let [digit @ b'0'..=b'9'] = field {
            Some(i64::from(digit - b'0'))
        } else {
            let text = String::from_utf8_lossy(field);
            let text = text.trim_matches(|character| is_blank(character) || matches!(character, '"' | ',' | ';'));
            if text.is_empty() && !is_cut {
                self.total += u32::from(!skips_empty);
                return;
            }
            let value = integer(text).filter(|_| !is_cut);
            if value.is_none() && self.fault.is_none() {
                let text = text.chars().take(SHOWN_CHARACTERS).collect();
                self.fault = Some(LineFault::NotAnInteger { field: u64::from(self.total) + 1, text });
            }
            value
        };
        if u64::from(self.total) < MAX_SIDE {
            self.values.resize(self.total as usize, 0);
            self.values.push(value.unwrap_or(0));
        }
        self.total += 1;
        self.filled = self.total;
        self.integers += u32::from(value.is_some());
        self.strays += u32::from(value.is_none());
        self.has_written_zero |= value == Some(0);
    }
}

/// Also takes an integer written as a float: `1.0`, `1,0` or `1.000e+00`.
fn integer(text: &str) -> Option<i64> {
    // Three zeros after a comma may be thousands.
    let text = text.strip_suffix(",0").or_else(|| text.strip_suffix(",00")).unwrap_or(text);
    text.parse().ok().or_else(|| {
        let float: f64 = text.parse().ok()?;
        (float.fract() == 0.0 && float.abs() < 2f64.powi(53)).then_some(float as i64)
    })
}

pub struct Splitter {
    reader: Reader,
    separator: u8,
    field: [u8; FIELD_BYTES],
    fields: Fields,
}

impl Splitter {
    pub fn new(separator: u8) -> Box<Self> {
        let reader = ReaderBuilder::new().delimiter(separator).build();
        Box::new(Self { reader, separator, field: [0; FIELD_BYTES], fields: Fields::default() })
    }

    pub async fn split(&mut self, line: Line<'_>, meter: &mut Meter) -> &mut Fields {
        let mut values = std::mem::take(&mut self.fields.values);
        values.clear();
        self.fields = Fields { values, ..Fields::default() };
        self.reader.reset();
        let mut length = 0;
        for piece in line.text.as_bytes().chunks(PIECE_BYTES) {
            self.feed(piece, &mut length);
            meter.pace(1 + piece.len() / 2).await;
        }
        self.feed(&[], &mut length);
        &mut self.fields
    }

    /// An empty `input` ends the line. `length` is that of the field so far, which may be more than is kept.
    fn feed(&mut self, mut input: &[u8], length: &mut usize) {
        loop {
            let mut overflow = [0; 16];
            let room = if *length < FIELD_BYTES { &mut self.field[*length..] } else { &mut overflow };
            let (result, read, written) = self.reader.read_field(input, room);
            input = &input[read..];
            *length += written;
            if let ReadFieldResult::Field { .. } = result {
                let length = std::mem::take(length);
                // A run of spaces is one separator.
                self.fields.push(&self.field[..length.min(FIELD_BYTES)], length > FIELD_BYTES, self.separator == b' ');
            }
            if input.is_empty() {
                return;
            }
        }
    }
}
