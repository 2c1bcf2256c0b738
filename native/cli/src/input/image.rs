//! A PNG with a pixel a cell.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow, ensure};
use lib_path_core::grid::{Code, Grid, GridBuilder, Terrain};
use lib_path_core::space::{Cell, Pos};
use lib_path_core::work::{Meter, complete};
use png::{Decoder, Transformations};

use super::args::MapArgs;
use super::legend;

/// How far a channel may be from none or full, and still count as that.
const NEAR: u8 = 48;

type Rgba = [u8; 4];

pub fn read(bytes: &[u8], args: &MapArgs) -> Result<Grid> {
    let damaged = |error| anyhow!("the PNG is damaged: {error}");
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8());
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    let mut builder = args.options().builder(width.into(), height.into())?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut pixels = vec![0; reader.output_buffer_size().context("the image does not fit in memory")?];
    let frame = reader.next_frame(&mut pixels).map_err(damaged)?;
    ensure!((frame.width, frame.height) == (width, height), "the PNG is damaged: its first frame is not whole");

    let meter = &mut Meter::default();
    // The last colour seen with each hash, and its code.
    let mut recent: Vec<Option<(Rgba, Code)>> = vec![None; 1 << 16];
    let mut row = vec![0; width as usize];
    for (line, z) in pixels.chunks(frame.line_size).zip(0..) {
        for ((cell, pixel), x) in row.iter_mut().zip(line.chunks(frame.color_type.samples())).zip(0..) {
            let colour = rgba(pixel);
            *cell = match &mut recent[(u32::from_le_bytes(colour).wrapping_mul(0x9e37_79b9) >> 16) as usize] {
                Some((known, code)) if *known == colour => *code,
                slot => slot.insert((colour, code(colour, Pos::new(x, z), args, &mut builder)?)).1,
            };
        }
        complete(builder.push_row(&row, meter));
    }
    Ok(complete(builder.finish(meter))?)
}

fn rgba(pixel: &[u8]) -> Rgba {
    match *pixel {
        [grey] => [grey, grey, grey, u8::MAX],
        [grey, alpha] => [grey, grey, grey, alpha],
        [red, green, blue] => [red, green, blue, u8::MAX],
        _ => std::array::from_fn(|channel| pixel[channel]),
    }
}

fn code([red, green, blue, alpha]: Rgba, pos: Pos, args: &MapArgs, builder: &mut GridBuilder) -> Result<Code> {
    let is_opaque = alpha >= u8::MAX - NEAR;
    let name = || if is_opaque { format!("#{red:02x}{green:02x}{blue:02x}") } else { legend::TRANSPARENT.into() };
    let listed = if args.legend.is_empty() { None } else { legend::look_up(&args.legend, &name()) };
    let terrain = listed
        .or_else(|| if is_opaque { by_brightness([red, green, blue], args.threshold) } else { None })
        .or_else(|| legend::look_up(&args.legend, legend::DEFAULT));
    let terrain = terrain.with_context(|| {
        let (Cell { x, z }, name) = (pos.cell(builder.layout().origin), name());
        let (problem, or_else) =
            if is_opaque { (", neither black nor white", ", or with --threshold 128") } else { ("", "") };
        format!(
            "the pixel at {x},{z} is {name}{problem}: say what it is with --legend '{name}=floor' or =wall{or_else}"
        )
    })?;
    Ok(builder.code(terrain)?)
}

fn by_brightness(channels: [u8; 3], threshold: Option<u8>) -> Option<Terrain> {
    let [red, green, blue] = channels.map(u32::from);
    match threshold {
        // Luma, by the weights of Rec. 601.
        Some(threshold) if 299 * red + 587 * green + 114 * blue < 1000 * u32::from(threshold) => Some(Terrain::Wall),
        Some(_) => Some(Terrain::FLOOR),
        None if channels.iter().all(|&channel| channel <= NEAR) => Some(Terrain::Wall),
        None => channels.iter().all(|&channel| channel >= u8::MAX - NEAR).then_some(Terrain::FLOOR),
    }
}
