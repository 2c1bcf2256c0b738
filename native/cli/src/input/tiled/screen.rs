//! Prepares Tiled's XML for the `tiled` crate.
//!
//! The crate decompresses without a limit, trusts sizes and tile counts, recurses as deep as the file
//! does, and refuses old tile data, JSON tilesets and empty colours. So it gets a copy with only the
//! elements that collision needs, and the tile data is set aside for [`super::tile_data`].

use std::collections::HashMap;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use quick_xml::events::{BytesEnd, BytesStart, Event};
use quick_xml::{Reader, Writer};

use super::tile_data::Chunk;

/// The class of a tileset that stands in for a file, which its name gives.
pub const EXTERNAL: &str = "external";
const MAX_DEPTH: usize = 64;

#[derive(Default)]
pub struct Screened {
    pub xml: Vec<u8>,
    /// For each tile layer, in the file's order.
    pub chunks: Vec<Vec<Chunk>>,
    /// For each tileset. The crate keeps these to itself.
    pub first_ids: Vec<u32>,
}

pub fn screen(text: &str) -> Result<Screened> {
    let mut reader = Reader::from_str(text);
    reader.expand_empty_elements(true).trim_text(true);
    let mut screen = Screen::default();
    screen.run(&mut reader).with_context(|| {
        let read = &text.as_bytes()[..reader.buffer_position().min(text.len())];
        format!("line {}", read.split(|&byte| byte == b'\n').count())
    })?;
    Ok(screen.result)
}

#[derive(Default)]
struct Screen {
    result: Screened,
    /// The elements around the reader.
    open: Vec<String>,
    is_infinite: bool,
    /// What the layer and its `<data>` say, for the chunks in them.
    layer: Chunk,
}

impl Screen {
    fn run(&mut self, reader: &mut Reader<&[u8]>) -> Result<()> {
        loop {
            // The reader's errors repeat their cause, so only the text is kept.
            match reader.read_event().map_err(|error| anyhow::anyhow!("{error}"))? {
                Event::Start(element) => {
                    let name = String::from_utf8_lossy(element.name().as_ref()).into_owned();
                    if self.enter(&name, &Attributes::of(&element)?)? {
                        ensure!(self.open.len() < MAX_DEPTH, "groups are nested more than {MAX_DEPTH} deep");
                        self.open.push(name);
                    } else {
                        reader.read_to_end(element.name()).map_err(|error| anyhow::anyhow!("{error}"))?;
                    }
                }
                Event::End(_) => {
                    if let Some(name) = self.open.pop().filter(|name| !matches!(name.as_str(), "data" | "chunk")) {
                        Writer::new(&mut self.result.xml).write_event(Event::End(BytesEnd::new(name)))?;
                    }
                    if self.open.is_empty() {
                        return Ok(());
                    }
                }
                Event::Text(text) => self.add_tile_data(&text.unescape()?),
                Event::CData(text) => self.add_tile_data(&String::from_utf8_lossy(&text)),
                Event::Eof => bail!("the XML is cut short"),
                _ => {}
            }
        }
    }

    /// Says whether what the element holds is needed.
    fn enter(&mut self, name: &str, attributes: &Attributes) -> Result<bool> {
        const LAYER: &[&str] = &["name", "offsetx", "offsety"];
        const OBJECT: &[&str] = &["template", "gid", "x", "y", "width", "height", "rotation"];
        const TILESET: &[&str] = &["firstgid", "tilewidth", "tileheight", "objectalignment"];
        const NO_TILES: [(&str, &str); 2] = [("tilecount", "0"), ("columns", "1")];
        let (kept, added): (&[&str], Vec<(&str, &str)>) = match (self.open.last().map_or("", String::as_str), name) {
            ("", "map") => {
                self.is_infinite = attributes.text("infinite") == "1";
                (&["orientation", "width", "height", "tilewidth", "tileheight", "infinite"], vec![("version", "1")])
            }
            ("", "tileset") => (TILESET, NO_TILES.into()),
            ("map" | "template", "tileset") => {
                self.result.first_ids.push(attributes.number("firstgid")?);
                match attributes.text("source") {
                    "" => (TILESET, NO_TILES.into()),
                    source => {
                        let stand_in = [("name", source), ("class", EXTERNAL), ("tilewidth", "1"), ("tileheight", "1")];
                        (&["firstgid"], stand_in.into_iter().chain(NO_TILES).collect())
                    }
                }
            }
            ("map" | "group", "layer") => {
                self.layer = Chunk {
                    width: attributes.number("width")?,
                    height: attributes.number("height")?,
                    ..Chunk::default()
                };
                self.result.chunks.push(if self.is_infinite { vec![] } else { vec![self.layer.clone()] });
                (LAYER, vec![("width", "0"), ("height", "0")])
            }
            ("layer", "data") | ("data", "chunk") | ("data" | "chunk", "tile") => {
                return self.enter_tile_data(name, attributes);
            }
            ("map" | "group", "group" | "objectgroup") => (LAYER, vec![]),
            ("objectgroup", "object") => (OBJECT, vec![]),
            // A template cannot have a template.
            ("template", "object") => (&OBJECT[1..], vec![]),
            ("object", "polygon" | "polyline") => (&["points"], vec![]),
            ("tileset", "tile") => (&["id"], vec![]),
            // Without its type, a value stays the text that it is.
            ("properties", "property") => (&["name", "value"], vec![]),
            ("", "template")
            | ("object", "ellipse" | "capsule" | "point" | "text")
            | ("object" | "tile", "properties") => (&[], vec![]),
            ("", _) => bail!("<{name}> does not begin a Tiled file"),
            _ => return Ok(false),
        };
        let kept = kept.iter().filter_map(|&key| Some((key, attributes.0.get(key)?.as_str())));
        Writer::new(&mut self.result.xml)
            .write_event(Event::Start(BytesStart::new(name).with_attributes(kept.chain(added))))?;
        Ok(true)
    }

    fn enter_tile_data(&mut self, name: &str, attributes: &Attributes) -> Result<bool> {
        let chunks = self.result.chunks.last_mut().context("tile data is outside a layer")?;
        match name {
            "data" => {
                attributes.text("encoding").clone_into(&mut self.layer.encoding);
                attributes.text("compression").clone_into(&mut self.layer.compression);
                chunks.fill(self.layer.clone());
            }
            "chunk" => {
                ensure!(self.is_infinite, "a map that is not infinite has a <chunk>");
                let (x, y) = (attributes.number("x")?, attributes.number("y")?);
                let (width, height) = (attributes.number("width")?, attributes.number("height")?);
                chunks.push(Chunk { x, y, width, height, ..self.layer.clone() });
            }
            // The oldest encoding has an element a tile, and no id for an empty one.
            _ => {
                self.add_tile_data(attributes.0.get("gid").map_or("0", String::as_str));
                self.add_tile_data(",");
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn add_tile_data(&mut self, text: &str) {
        let holder = if self.is_infinite { "chunk" } else { "data" };
        if self.open.last().is_some_and(|name| name == holder)
            && let Some(chunk) = self.result.chunks.last_mut().and_then(|chunks| chunks.last_mut())
        {
            chunk.text.push_str(text);
        }
    }
}

struct Attributes(HashMap<String, String>);

impl Attributes {
    fn of(element: &BytesStart) -> Result<Self> {
        let pairs = element.attributes().map(|attribute| {
            let attribute = attribute?;
            Ok((String::from_utf8_lossy(attribute.key.as_ref()).into_owned(), attribute.unescape_value()?.into_owned()))
        });
        pairs.collect::<Result<_>>().map(Self)
    }

    fn text(&self, key: &str) -> &str {
        self.0.get(key).map_or("", String::as_str)
    }

    fn number<T: FromStr>(&self, key: &str) -> Result<T> {
        self.text(key)
            .parse()
            .ok()
            .with_context(|| format!("{key}={:?} is missing or not a number in range", self.text(key)))
    }
}
