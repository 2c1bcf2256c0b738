//! A layer's tile ids, which stay encoded until the layer is used.

use std::io::Read;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::{GzDecoder, ZlibDecoder};
use lib_path_core::grid::GridBuilder;
use lib_path_core::space::Cell;
use ruzstd::decoding::StreamingDecoder;

/// A rectangle of tiles: a whole layer, or a part of one on an infinite map.
#[derive(Clone)]
pub struct Chunk {
    pub x: i32,
    pub y: i32,
    pub width: u64,
    pub height: u64,
    pub encoding: Rc<str>,
    pub compression: Rc<str>,
    pub text: String,
}

impl Chunk {
    /// Global ids, row by row. Never unpacks more than the chunk has room for.
    pub fn decode(&self) -> Result<Vec<u32>> {
        GridBuilder::check(self.width, self.height, Cell::default())?;
        let count = (self.width * self.height) as usize;
        let ids = match &*self.encoding {
            "" | "csv" => from_csv(&self.text, count + 1)?,
            "base64" => from_base64(&self.text, &self.compression, count + 1)?,
            other => bail!("the encoding {other:?} is not one of Tiled's"),
        };
        let (width, height) = (self.width, self.height);
        ensure!(ids.len() <= count, "its data has more than the {count} tiles of {width} by {height}");
        ensure!(ids.len() == count, "its data has {} tiles, and {width} by {height} needs {count}", ids.len());
        Ok(ids)
    }
}

fn from_csv(text: &str, limit: usize) -> Result<Vec<u32>> {
    let fields = text.trim_ascii().split_terminator(',').map(str::trim_ascii).take(limit);
    let not_an_id =
        |field: &str| format!("its data has {:?}, which is not a tile id", &field[..field.floor_char_boundary(32)]);
    fields.map(|field| field.parse().with_context(|| not_an_id(field))).collect()
}

fn from_base64(text: &str, compression: &str, limit: usize) -> Result<Vec<u32>> {
    let text: String = text.split_ascii_whitespace().collect();
    let packed = BASE64_STANDARD.decode(text).context("its data is not base64")?;
    let damaged = || format!("its {compression} data is damaged");
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(&packed[..]),
        "zlib" => Box::new(ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(GzDecoder::new(&packed[..])),
        "zstd" => Box::new(StreamingDecoder::new(&packed[..]).with_context(damaged)?),
        other => bail!("the compression {other:?} is not one of Tiled's"),
    };
    let mut bytes = Vec::new();
    reader.take(4 * limit as u64).read_to_end(&mut bytes).with_context(damaged)?;
    let (ids, rest) = bytes.as_chunks();
    ensure!(rest.is_empty(), "its data ends in the middle of a tile");
    Ok(ids.iter().copied().map(u32::from_le_bytes).collect())
}

/// A global id's top four bits say how the tile is flipped and turned.
pub fn without_flips(global_id: u32) -> u32 {
    global_id & 0x0fff_ffff
}

/// Whether the tile is flipped left to right, top to bottom and, before those, over its diagonal.
pub fn flips(global_id: u32) -> [bool; 3] {
    [31, 30, 29].map(|bit| global_id >> bit & 1 == 1)
}
