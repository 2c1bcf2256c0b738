//! Names and properties by which a designer may have marked obstacles, in ways that are not read.

use std::collections::BTreeSet;

use super::layers::{default_name, is_for_collisions, is_named, suggests_walls};
use super::model::{Content, Layer, Properties, Property};
use super::omissions::{Flag, Omissions};
use super::project::Project;
use crate::input::args::MapArgs;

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

/// Notes the layers that look as if they should have given walls, or other walls than they did.
pub fn note_layers(
    project: &Project,
    args: &MapArgs,
    chosen: &[usize],
    wall_layers: &[usize],
    is_used: &[bool],
    omissions: &mut Omissions,
) {
    let map = &project.map;
    omissions.default_layer = default_name(map).filter(|_| args.layer.is_empty());
    // To name one collision layer is to choose it over the others, which may be other floors.
    let is_settled = !args.layer.is_empty() && chosen.iter().any(|&index| is_for_collisions(&map.layers[index]));
    for (index, (layer, &is_used)) in map.layers.iter().zip(is_used).enumerate() {
        let (x, y) = layer.place.offset;
        let is_displaced = 2.0 * x.abs() >= map.tile_size.0 || 2.0 * y.abs() >= map.tile_size.1;
        let property = args.property.as_ref().and_then(|name| layer.properties.get(name));
        let is_empty = layer.chunks().is_empty() && layer.objects().is_empty();
        let is_flagged = args.property.is_none() && flags_among(&layer.properties).next().is_some();
        let sounds_solid = !is_settled && is_for_collisions(layer);
        let list = match layer.content {
            Content::Tiles(_) if is_used && is_displaced && (x, y) != (0.0, 0.0) => &mut omissions.displaced,
            Content::Image if sounds_solid || is_named(layer, args) => &mut omissions.images,
            _ if wall_layers.binary_search(&index).is_ok() => continue,
            _ if property.is_some_and(Property::is_set) => &mut omissions.with_the_property,
            _ if is_used || is_empty => continue,
            _ if sounds_solid || is_flagged => &mut omissions.named_like_walls,
            _ if has_solid_objects(project, layer) => &mut omissions.with_solid_objects,
            _ => continue,
        };
        list.insert(layer.place.path.clone());
    }
}

fn has_solid_objects(project: &Project, layer: &Layer) -> bool {
    let mut instances = layer.objects().iter().filter_map(|object| project.instance(object).ok());
    instances.any(|instance| suggests_walls(instance.name()) || suggests_walls(instance.class()))
}

/// Notes the property where it is spelt another way, or set on what is neither a tile nor an object.
pub fn note_misplaced(project: &Project, name: &str, omissions: &mut Omissions) {
    let lowercase = name.trim().to_lowercase();
    for_each_owner(project, |properties| {
        let is_like = |other: &&String| *other != name && other.trim().to_lowercase() == lowercase;
        omissions.spellings.extend(properties.keys().filter(is_like).cloned());
    });
    omissions.is_on_a_tileset = project.all_tilesets().iter().any(|tileset| {
        tileset.other_properties.iter().any(|properties| properties.get(name).is_some_and(Property::is_set))
    });
}

/// The properties, such as `collides`, by which some tile or object says that it is solid.
pub fn wall_flags(project: &Project) -> Vec<Flag> {
    let mut flags = BTreeSet::new();
    for_each_owner(project, |properties| flags.extend(flags_among(properties)));
    flags.into_iter().take(MOST_FLAGS).collect()
}

fn flags_among(properties: &Properties) -> impl Iterator<Item = Flag> {
    properties.iter().filter_map(|(name, value)| {
        let is_among = |names: &[&str]| names.iter().any(|flag| name.eq_ignore_ascii_case(flag));
        let values = [(["true", "1"], is_among(&SOLID)), (["false", "0"], is_among(&OPEN))];
        let (values, _) = values.into_iter().find(|&(_, applies)| applies)?;
        Some((name.clone(), values.into_iter().find(|&solid| value.text() == Some(solid))?))
    })
}

/// Shows `visit` the properties of each tile, template and object, once.
fn for_each_owner(project: &Project, mut visit: impl FnMut(&Properties)) {
    let (tilesets, templates) = (project.all_tilesets(), project.known_templates());
    tilesets.iter().flat_map(|tileset| tileset.tiles.values()).for_each(|tile| visit(&tile.properties));
    let objects = project.map.layers.iter().flat_map(Layer::objects);
    objects.chain(templates.iter().map(|template| &template.object)).for_each(|object| visit(&object.properties));
}
