//! Finds the collision layers.

use anyhow::{Result, bail};

use super::model::{Content, Layer, MAX_PATH_BYTES, Map};
use crate::input::args::MapArgs;

/// The first of these that a map has.
const DEFAULT_NAMES: [&str; 2] = ["collision", "collisions"];

/// Whether a layer or group matches, given its path and its own name.
type Test<'a> = dyn Fn(&str, &str) -> bool + 'a;

/// The layers that `--layer` names or else the default one, which other sources of walls can do without. Bottom first.
pub fn choose(map: &Map, args: &MapArgs) -> Result<Vec<usize>> {
    let mut chosen = Vec::new();
    for name in &args.layer {
        let found = find(map, name)?;
        if found.is_empty() && !args.is_for_several {
            bail!("no tile or object layer is named {name:?}; pick one with --layer. {}", listing(map));
        }
        chosen.extend(found);
    }
    if args.layer.is_empty() {
        if let Some(name) = default_name(map) {
            chosen = find(map, name)?;
        }
        if chosen.is_empty() && args.property.is_none() && args.wall_if.is_empty() && !args.tile_shapes {
            let advice = "pick one with --layer, or take walls from --property, --wall-if or --tile-shapes";
            bail!("no tile or object layer is named {}; {advice}. {}", list(DEFAULT_NAMES, " or "), listing(map));
        }
    } else if chosen.is_empty() {
        let names = list(args.layer.iter().map(String::as_str), " or ");
        bail!("no tile or object layer is named {names}; pick one with --layer. {}", listing(map));
    }
    chosen.sort_unstable();
    chosen.dedup();
    Ok(chosen)
}

pub fn default_name(map: &Map) -> Option<&'static str> {
    DEFAULT_NAMES.into_iter().find(|name| !find(map, name).is_ok_and(|layers| layers.is_empty()))
}

/// A name is a layer's or a group's, alone or with all its groups before it. The closest match wins.
pub fn find(map: &Map, name: &str) -> Result<Vec<usize>> {
    let lowercase = name.to_lowercase();
    let tests: [&Test; 3] = [&|path, _| path == name, &|_, last| last == name, &|path, last| {
        path.to_lowercase() == lowercase || last.to_lowercase() == lowercase
    }];
    for is_match in tests {
        let matches =
            map.layers.iter().enumerate().filter(|(_, layer)| has_cells(layer)).filter_map(|(index, layer)| {
                layer.place.lineage().find(|(path, last)| is_match(path, last)).map(|(path, _)| (index, path))
            });
        let (layers, mut paths): (Vec<_>, Vec<_>) = matches.unzip();
        paths.dedup();
        match paths.len() {
            0 => {}
            1 => return Ok(layers),
            _ => bail!("several layers are named {name:?}; pick with --layer, once for each: {}", list(paths, ", ")),
        }
    }
    Ok(Vec::new())
}

/// As "Collision 2" and "colliders" do.
pub fn suggests_walls(name: &str) -> bool {
    mentions(name, &["collision", "collid"])
}

/// By its name, its class or a group's name.
pub fn is_for_collisions(layer: &Layer) -> bool {
    suggests_walls(&layer.place.path) || suggests_walls(&layer.class)
}

/// For each layer, whether it or a group that it is in passes the test.
pub fn inherited(map: &Map, test: impl Fn(&Layer) -> bool) -> Vec<bool> {
    let mut lineage = Vec::new();
    let passes = |layer: &Layer| {
        lineage.truncate(layer.place.lineage().count() - 1);
        let passes = lineage.last() == Some(&true) || test(layer);
        lineage.push(passes);
        passes
    };
    map.layers.iter().map(passes).collect()
}

/// For a layer that was picked. On any other, these words may mean mere scenery.
pub fn is_for_obstacles(layer: &Layer) -> bool {
    mentions(&layer.place.path, &["wall", "obstacle", "block", "solid", "barrier"])
}

fn mentions(name: &str, words: &[&str]) -> bool {
    let name = name[..name.floor_char_boundary(MAX_PATH_BYTES)].to_lowercase();
    words.iter().any(|word| name.contains(word))
}

/// Whether `--layer` gives its name or a group's.
pub fn is_named(layer: &Layer, args: &MapArgs) -> bool {
    let is_given = |name: &str| args.layer.iter().any(|given| given.to_lowercase() == name.to_lowercase());
    layer.place.lineage().any(|(path, last)| is_given(path) || is_given(last))
}

pub fn has_cells(layer: &Layer) -> bool {
    matches!(layer.content, Content::Tiles(_) | Content::Objects(_))
}

fn listing(map: &Map) -> String {
    let paths = map.layers.iter().filter(|layer| has_cells(layer)).map(|layer| layer.place.path.as_str());
    format!("The layers are: {}", list(paths, ", "))
}

fn list<'a>(names: impl IntoIterator<Item = &'a str>, between: &str) -> String {
    let quoted: Vec<_> = names.into_iter().map(|name| format!("{name:?}")).collect();
    if quoted.is_empty() { "none".into() } else { quoted.join(between) }
}
