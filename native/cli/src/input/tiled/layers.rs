//! Finds the collision layers.

use anyhow::{Result, bail};

use super::model::Map;
use crate::input::args::MapArgs;

const DEFAULT_NAME: &str = "collision";

/// Whether a layer or group matches, given its path and its own name.
type Test<'a> = dyn Fn(&str, &str) -> bool + 'a;

/// The layers that `--layer` names or else the default one, which `--property` can do without. Bottom first.
pub fn choose(map: &Map, args: &MapArgs) -> Result<Vec<usize>> {
    let names = if args.layer.is_empty() { &[DEFAULT_NAME.to_owned()] } else { &args.layer[..] };
    let is_optional = args.layer.is_empty() && args.property.is_some();
    let mut chosen = Vec::new();
    for name in names {
        let found = find(map, name)?;
        if found.is_empty() && !is_optional {
            let layers = list(map.layers.iter().map(|layer| layer.place.path()));
            bail!("no tile or object layer is named {name:?}; pick one with --layer. The layers are: {layers}");
        }
        chosen.extend(found);
    }
    chosen.sort_unstable();
    chosen.dedup();
    Ok(chosen)
}

/// A name is a layer's or a group's, alone or with all its groups before it. The closest match wins.
fn find(map: &Map, name: &str) -> Result<Vec<usize>> {
    let lowercase = name.to_lowercase();
    let tests: [&Test; 3] = [&|path, _| path == name, &|_, last| last == name, &|path, last| {
        path.to_lowercase() == lowercase || last.to_lowercase() == lowercase
    }];
    for is_match in tests {
        let matches = map.layers.iter().enumerate().filter_map(|(index, layer)| {
            let names = &layer.place.names;
            let mut paths = names.iter().enumerate().map(|(depth, last)| (names[..=depth].join("/"), last));
            paths.find(|(path, last)| is_match(path, last)).map(|(path, _)| (index, path))
        });
        let (layers, mut paths): (Vec<_>, Vec<_>) = matches.unzip();
        paths.dedup();
        match paths.len() {
            0 => {}
            1 => return Ok(layers),
            _ => bail!("several layers are named {name:?}; pick with --layer, once for each: {}", list(paths)),
        }
    }
    Ok(Vec::new())
}

fn list(paths: impl IntoIterator<Item = String>) -> String {
    let quoted: Vec<_> = paths.into_iter().map(|path| format!("{path:?}")).collect();
    if quoted.is_empty() { "none".into() } else { quoted.join(", ") }
}
