//! Names and properties by which a designer may have marked obstacles, in ways that are not read.

use std::collections::BTreeSet;

use super::layers::{default_name, find, has_cells, inherited, is_for_collisions, is_named, suggests_walls};
use super::model::{Content, Layer, Map, Properties, Property};
use super::omissions::Omissions;
use super::project::{Owner, Project};
use crate::input::args::{Flag, MapArgs};

const SOLID: [&str; 10] = [
    "collides",
    "collide",
    "collision",
    "collidable",
    "solid",
    "blocked",
    "blocking",
    "obstacle",
    "wall",
    "impassable",
];
const OPEN: [&str; 2] = ["walkable", "passable"];
/// Each is looked up on every object, and letter case makes many of one name.
const MOST_FLAGS: usize = 16;

/// For each layer, whether its name, its class or a flag says that all on it is solid, or a group's does.
pub fn solid_layers(map: &Map, args: &MapArgs, chosen: &[usize]) -> Vec<bool> {
    let is_named = inherited(map, is_for_collisions);
    // To name one collision layer alone is to choose it over the others, which may be other floors.
    let names = args.layer.iter().filter(|name| find(map, name).is_ok_and(|layers| !layers.is_empty()));
    let is_settled = names.count() == 1 && chosen.iter().any(|&index| is_named[index]);
    let mut looks_solid = inherited(map, |layer| flags_among(&layer.properties, args).next().is_some());
    for (index, layer) in map.layers.iter().enumerate() {
        let is_passed_over = is_settled && has_cells(layer) && chosen.binary_search(&index).is_err();
        looks_solid[index] |= is_named[index] && !is_passed_over;
    }
    looks_solid
}

/// Notes the layers that look as if they should have given walls, or other walls than they did.
pub fn note_layers(
    project: &Project,
    args: &MapArgs,
    wall_layers: &[usize],
    looks_solid: &[bool],
    is_used: &[bool],
    omissions: &mut Omissions,
) {
    let map = &project.map;
    omissions.default_layer = default_name(map).filter(|_| args.layer.is_empty());
    let has_property = inherited(map, |layer| {
        args.property.as_ref().and_then(|name| layer.properties.get(name)).is_some_and(Property::is_set)
    });
    for (index, (layer, &is_used)) in map.layers.iter().zip(is_used).enumerate() {
        let (x, y) = layer.place.offset;
        let is_displaced = 2.0 * x.abs() >= map.tile_size.0 || 2.0 * y.abs() >= map.tile_size.1;
        let list = match layer.content {
            Content::Tiles(_) if is_used && is_displaced && (x, y) != (0.0, 0.0) => &mut omissions.displaced,
            Content::Image if looks_solid[index] || has_property[index] || is_named(layer, args) => {
                &mut omissions.images
            }
            _ if wall_layers.binary_search(&index).is_ok() => continue,
            _ if layer.chunks().is_empty() && layer.objects().is_empty() => continue,
            _ if has_property[index] => &mut omissions.with_the_property,
            // What it left out has been counted.
            _ if looks_solid[index] && is_used => continue,
            _ if looks_solid[index] => &mut omissions.named_like_walls,
            _ if has_solid_objects(project, layer, args) => &mut omissions.with_solid_objects,
            _ => continue,
        };
        list.insert(layer.place.path.clone());
    }
}

fn has_solid_objects(project: &Project, layer: &Layer, args: &MapArgs) -> bool {
    let mut instances = layer.objects().iter().filter_map(|object| project.instance(object).ok());
    instances.any(|instance| {
        (suggests_walls(instance.name()) || suggests_walls(instance.class())) && is_unmarked(&instance, args)
    })
}

/// Whether neither `--property` nor `--wall-if` gives it a terrain.
pub fn is_unmarked(owner: &dyn Owner, args: &MapArgs) -> bool {
    let value = args.property.as_ref().and_then(|name| owner.property(name)?.text());
    value.is_none_or(str::is_empty) && !args.wall_if.iter().any(|flag| owner.has(flag))
}

/// Notes the property where it is spelt another way, and it or a flag where it is not read.
pub fn note_misplaced(project: &Project, args: &MapArgs, omissions: &mut Omissions) {
    let tilesets = project.all_tilesets();
    let terrains = || tilesets.iter().flat_map(|tileset| &tileset.terrain_properties);
    omissions.misplaced.extend(terrains().flat_map(|properties| flags_among(properties, args)).map(|(name, _)| name));
    let Some(name) = &args.property else { return };
    let mut others = terrains().chain(tilesets.iter().map(|tileset| &tileset.properties));
    if others.any(|properties| properties.get(name).is_some_and(Property::is_set)) {
        omissions.misplaced.insert(name.clone());
    }
    let lowercase = name.trim().to_lowercase();
    for_each_owner(project, |properties| {
        let is_like = |other: &&String| *other != name && other.trim().to_lowercase() == lowercase;
        omissions.spellings.extend(properties.keys().filter(is_like).cloned());
    });
}

/// The properties, such as `collides`, by which some tile, tileset or object says that it is solid, and that no option reads.
pub fn wall_flags(project: &Project, args: &MapArgs) -> Vec<Flag> {
    let mut flags = BTreeSet::new();
    for_each_owner(project, |properties| flags.extend(flags_among(properties, args)));
    let is_unread = |flag: &Flag| args.property.as_ref() != Some(&flag.0) && !args.wall_if.contains(flag);
    flags.into_iter().filter(is_unread).take(MOST_FLAGS).collect()
}

fn flags_among(properties: &Properties, args: &MapArgs) -> impl Iterator<Item = Flag> {
    properties.iter().filter_map(|(name, value)| {
        let is_among = |text: &str, words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        let value = value.text()?;
        let is_usual = is_among(name, &SOLID) && is_among(value, &["true", "1", "yes"])
            || is_among(name, &OPEN) && is_among(value, &["false", "0", "no"]);
        (is_usual || args.wall_if.iter().any(|given| given.0 == *name && given.1 == value))
            .then(|| (name.clone(), value.to_owned()))
    })
}

/// Shows `visit` the properties of each tileset, tile, template and object, once.
fn for_each_owner(project: &Project, mut visit: impl FnMut(&Properties)) {
    let (tilesets, templates) = (project.all_tilesets(), project.known_templates());
    tilesets.iter().map(|tileset| &tileset.properties).for_each(&mut visit);
    tilesets.iter().flat_map(|tileset| tileset.tiles.values()).for_each(|tile| visit(&tile.properties));
    let objects = project.map.layers.iter().flat_map(Layer::objects);
    objects.chain(templates.iter().map(|template| &template.object)).for_each(|object| visit(&object.properties));
}
