//! A PNG with a pixel a cell.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow, ensure};
use lib_path_core::grid::{Code, GridBuilder, Material, Terrain};
use lib_path_core::space::{Cell, Pos};
use lib_path_core::work::{Meter, complete};
use png::{Decoder, Transformations};

use super::args::MapArgs;
use super::legend;
use super::loaded::Loaded;
use crate::terminal::for_shell;

/// How far a channel may be from none or full, and still count as that.
const NEAR: u8 = 48;

type Rgba = [u8; 4];

pub fn read(bytes: &[u8], args: &MapArgs) -> Result<Loaded> {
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
    let mut seen = Seen::default();
    let mut row = vec![0; width as usize];
    for (line, z) in pixels.chunks(frame.line_size).zip(0..) {
        for ((cell, pixel), x) in row.iter_mut().zip(line.chunks(frame.color_type.samples())).zip(0..) {
            let colour = rgba(pixel);
            *cell = match &mut recent[(u32::from_le_bytes(colour).wrapping_mul(0x9e37_79b9) >> 16) as usize] {
                Some((known, code)) if *known == colour => *code,
                slot => {
                    seen.note(colour, args);
                    slot.insert((colour, code(colour, Pos::new(x, z), args, &mut builder)?)).1
                }
            };
        }
        complete(builder.push_row(&row, meter))?;
    }
    Ok(seen.check(Loaded { grid: complete(builder.finish(meter))?, warnings: Vec::new() }, args))
}

/// What the colours show of a legend that does not fit them.
#[derive(Default)]
struct Seen {
    first: Option<Rgba>,
    has_several: bool,
    has_transparent: bool,
    has_unlisted_white: bool,
}

impl Seen {
    fn note(&mut self, colour: Rgba, args: &MapArgs) {
        self.has_several |= *self.first.get_or_insert(colour) != colour;
        self.has_transparent |= !is_opaque(colour);
        self.has_unlisted_white |=
            colour.iter().all(|&channel| channel >= u8::MAX - NEAR) && listed(colour, args).is_none();
    }

    fn check(&self, mut loaded: Loaded, args: &MapArgs) -> Loaded {
        let keys = [legend::TRANSPARENT, legend::DEFAULT].map(|key| legend::look_up(&args.legend, key));
        let is_drawn_on_nothing =
            self.has_transparent && keys == [Terrain::FLOOR, Terrain::Wall].map(|terrain| Some(terrain.into()));
        if is_drawn_on_nothing && self.has_unlisted_white && args.threshold.is_none() {
            loaded
                .warnings
                .push("white is floor, whatever the default: if it is a wall, add --legend opaque=wall".into());
        }
        if self.has_several {
            loaded.with_contrast("say what its colours mean with --legend or --threshold")
        } else {
            loaded
        }
    }
}

fn rgba(pixel: &[u8]) -> Rgba {
    match *pixel {
        [grey] => [grey, grey, grey, u8::MAX],
        [grey, alpha] => [grey, grey, grey, alpha],
        [red, green, blue] => [red, green, blue, u8::MAX],
        _ => std::array::from_fn(|channel| pixel[channel]),
    }
}

fn is_opaque([.., alpha]: Rgba) -> bool {
    alpha >= u8::MAX - NEAR
}

fn hex([red, green, blue, _]: Rgba) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// What the legend says of the pixel, its default aside. One that cannot be seen at all has no colour.
fn listed(colour: Rgba, args: &MapArgs) -> Option<Material> {
    let by_colour = (colour[3] > 0 && !args.legend.is_empty()).then(|| legend::look_up(&args.legend, &hex(colour)));
    let by_alpha =
        || legend::look_up(&args.legend, if is_opaque(colour) { legend::OPAQUE } else { legend::TRANSPARENT });
    by_colour.flatten().or_else(by_alpha)
}

fn code(colour @ [red, green, blue, _]: Rgba, pos: Pos, args: &MapArgs, builder: &mut GridBuilder) -> Result<Code> {
    let terrain = listed(colour, args)
        .or_else(|| by_brightness([red, green, blue], args.threshold).filter(|_| is_opaque(colour)).map(Material::from))
        .or_else(|| legend::look_up(&args.legend, legend::DEFAULT));
    let terrain = terrain.with_context(|| {
        let Cell { x, z } = pos.cell(builder.layout().origin);
        let (name, problem, or_else) = if is_opaque(colour) {
            (hex(colour), ", neither black nor white", ", or with --threshold 128")
        } else {
            (legend::TRANSPARENT.into(), "", "")
        };
        let entry = for_shell(&format!("{name}=floor"));
        format!("the pixel at {x},{z} is {name}{problem}: say what it is with --legend {entry} or =wall{or_else}")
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
