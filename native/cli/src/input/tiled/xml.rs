//! XML as a tree of elements, of bounded depth.

use std::collections::BTreeMap;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

const MAX_DEPTH: usize = 64;

#[derive(Default)]
pub struct Element {
    pub name: String,
    /// Sorted by name.
    attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<Element>,
}

impl Element {
    pub fn parse(text: &str) -> Result<Self> {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        root(&mut reader).with_context(|| {
            let read = &text.as_bytes()[..text.len().min(reader.buffer_position() as usize)];
            format!("line {}", read.split(|&byte| byte == b'\n').count())
        })
    }

    fn open(tag: &BytesStart) -> Result<Self> {
        let mut attributes = BTreeMap::new();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            let (key, value) = (attribute.key.into_inner(), attribute.normalized_value(XmlVersion::Implicit1_0));
            let value = value?.into_owned();
            ensure!(attributes.insert(key.to_owned(), value).is_none(), "the attribute {key:?} is given twice");
        }
        let attributes = attributes.into_iter().collect();
        Ok(Self { name: tag.name().into_inner().to_owned(), attributes, ..Self::default() })
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        let index = self.attributes.binary_search_by_key(&key, |(key, _)| key).ok()?;
        Some(&self.attributes[index].1)
    }

    pub fn string(&self, key: &str) -> String {
        self.get(key).unwrap_or_default().to_owned()
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        let parse = |text| number(text).with_context(|| format!("<{}> has {key}={text:?}", self.name));
        self.get(key).map(parse).transpose()
    }

    pub fn required<T: FromStr>(&self, key: &str) -> Result<T> {
        self.number(key)?.with_context(|| format!("<{}> has no {key}", self.name))
    }

    /// Each is 0 if it is left out.
    pub fn pair(&self, first: &str, second: &str) -> Result<(f64, f64)> {
        Ok((self.number(first)?.unwrap_or_default(), self.number(second)?.unwrap_or_default()))
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }
}

pub fn number<T: FromStr>(text: &str) -> Result<T> {
    let is_finite = text.parse().is_ok_and(f64::is_finite);
    text.parse().ok().filter(|_| is_finite).context("it is not a number in range")
}

fn root(reader: &mut Reader<&[u8]>) -> Result<Element> {
    let (mut current, mut parents) = (Element::default(), Vec::new());
    loop {
        match reader.read_event()? {
            Event::Start(tag) => {
                ensure!(parents.len() < MAX_DEPTH, "elements are nested more than {MAX_DEPTH} deep");
                parents.push(std::mem::replace(&mut current, Element::open(&tag)?));
            }
            Event::End(_) => {
                let child = std::mem::replace(&mut current, parents.pop().unwrap_or_default());
                match (current.name.as_str(), child.name.as_str()) {
                    ("", _) => return Ok(child),
                    // Tiled's oldest encoding has an element a tile, which takes far less room as CSV.
                    ("data" | "chunk", "tile") => {
                        current.text.truncate(current.text.trim_end().len());
                        current.text.extend([child.get("gid").unwrap_or("0"), ","]);
                    }
                    _ => current.children.push(child),
                }
            }
            Event::Text(text) => current.text += &text.xml10_content(),
            Event::CData(text) => current.text += &text.xml10_content(),
            Event::GeneralRef(name) => current.text += &unescape(&format!("&{};", name.into_inner()))?,
            Event::Eof => bail!("the XML is cut short"),
            _ => {}
        }
    }
}
