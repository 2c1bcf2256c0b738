//! What a designer may have meant as an obstacle and did not become one, and how to take it in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::model::member_name;
use crate::input::args::Flag;
use crate::terminal::{MOST_LISTED, counted, for_shell, some_of};

#[derive(Default)]
pub struct Omissions {
    pub thin: usize,
    pub without_area: usize,
    pub off_the_map: usize,
    pub tiles_with_shapes: usize,
    pub large_tiles: usize,
    /// Tiles and objects on a collision layer that lack the property, where others have it.
    pub unmarked: usize,
    /// Kinds and cover that were painted over.
    pub hidden: BTreeSet<String>,
    /// Those of tiles and objects that lack the property.
    pub classes: BTreeSet<String>,
    /// The property's values that are an enum's numbers.
    pub indexes: BTreeSet<String>,
    /// Of its other values that the legend lacks, if there are any: a flag that is saved as 1 reads as plain floor.
    pub is_always_one: Option<bool>,
    pub has_compound_value: bool,
    /// Names of properties that differ from the property's only in letter case or spaces.
    pub spellings: BTreeSet<String>,
    /// Names of properties that are set on a tileset or a terrain, and not read there.
    pub misplaced: BTreeSet<String>,
    /// Those of `--wall-if` that nothing has.
    pub idle_flags: BTreeSet<String>,
    /// Whether the budget ran out while these were counted.
    pub is_incomplete: bool,
    /// The properties that say what is solid and are not read, and how much that has each is on open ground.
    pub flagged: BTreeMap<Flag, usize>,
    /// The collision layer that was found by its name, which any `--layer` would replace.
    pub default_layer: Option<&'static str>,
    /// Paths of layers, for each of six reasons.
    pub with_solid_objects: BTreeSet<String>,
    pub named_like_walls: BTreeSet<String>,
    pub with_the_property: BTreeSet<String>,
    pub unread: BTreeSet<String>,
    pub images: BTreeSet<String>,
    pub displaced: BTreeSet<String>,
}

impl Omissions {
    pub fn warnings(&self, map: &Path, property: &str) -> Vec<String> {
        [self.counts(property), self.names(map, property)].concat()
    }

    fn counts(&self, property: &str) -> Vec<String> {
        let mut warnings = Vec::new();
        let mut count = |count, noun, text: &dyn Fn(String) -> String| {
            warnings.extend((count > 0).then(|| text(counted(count, noun))));
        };
        count(self.thin, "shape", &|shapes| {
            format!("lost all or part of {shapes}, too thin to cover the cells' centres: add --cover touched")
        });
        count(self.without_area, "such object", &|objects| {
            format!(
                "points, polylines and texts cover no cell, and the map has {objects}: --cover touched takes in all but texts"
            )
        });
        count(self.off_the_map, "obstacle", &|obstacles| {
            format!("left out {obstacles} outside the map: add --span-objects to make it larger")
        });
        count(self.tiles_with_shapes, "tile", &|tiles| {
            format!("left out the collision shapes of {tiles} on open ground: add --tile-shapes")
        });
        count(self.large_tiles, "tile", &|tiles| {
            format!(
                "took only one cell for each of {tiles} drawn larger than that, or beside it: give them collision shapes in Tiled, and add --tile-shapes"
            )
        });
        count(self.unmarked, "obstacle", &|obstacles| {
            format!("left out {obstacles} on a collision layer, for lack of {property:?}: add --else-wall")
        });
        for ((flag, value), &flagged) in &self.flagged {
            count(flagged, "obstacle", &|obstacles| {
                let option = for_shell(&format!("{flag}={value}"));
                format!("left out {obstacles} on open ground where {flag:?} is {value}: add --wall-if {option}")
            });
        }
        warnings
    }

    fn names(&self, map: &Path, property: &str) -> Vec<String> {
        let mut warnings = Vec::new();
        let mut name = |names: &BTreeSet<String>, text: &dyn Fn(String, &str) -> String| {
            warnings
                .extend(names.first().map(|first| text(some_of(names.iter().map(|name| format!("{name:?}"))), first)));
        };
        name(&self.hidden, &|kinds, _| {
            format!("walls or upper layers hide all or part of {kinds}: take them off those cells in Tiled")
        });
        name(&self.classes, &|classes, _| {
            let (export, map) = (
                "tiled --embed-tilesets --resolve-types-and-properties --export-map",
                for_shell(&map.to_string_lossy()),
            );
            format!(
                "a class's defaults are not in the map, so {property:?} is unknown for some of {classes}: if they have it, have Tiled write it out, with `{export} {map} resolved.tmx`"
            )
        });
        name(&self.indexes, &|indexes, first| {
            let entry = for_shell(&format!("{first}=wall"));
            format!(
                "{property:?} is an enum saved as numbers, and {indexes} became costs: say what each is with --legend {entry} or the like"
            )
        });
        let kept = self.default_layer.map(|name| format!("--layer {name} ")).unwrap_or_default();
        // Any that are past the most are named once these have been added.
        let add = |layers: &BTreeSet<String>| {
            let options: Vec<_> =
                layers.iter().take(MOST_LISTED).map(|layer| format!("--layer {}", for_shell(layer))).collect();
            format!("add {kept}{}", options.join(" "))
        };
        name(&self.named_like_walls, &|layers, _| {
            format!("took no walls from {layers}: to take them too, {}", add(&self.named_like_walls))
        });
        name(&self.with_the_property, &|layers, _| {
            format!(
                "{property:?} is read from tiles and objects, and not from the layers {layers} or their groups: if they are all walls, {}",
                add(&self.with_the_property)
            )
        });
        name(&self.unread, &|layers, _| {
            format!(
                "left out obstacles on {layers}, since {property:?} is read from the layers that were picked: {}",
                add(&self.unread)
            )
        });
        name(&self.with_solid_objects, &|layers, _| {
            format!(
                "left out objects on {layers} whose name or class suggests walls: move them to the collision layer or, to take their whole layer too, {}",
                add(&self.with_solid_objects)
            )
        });
        name(&self.misplaced, &|names, _| {
            format!(
                "took {names} from tiles and objects, and not from a tileset or its terrains: set it on the tiles in Tiled"
            )
        });
        name(&self.idle_flags, &|flags, _| format!("--wall-if has no effect: no tile or object has {flags}"));
        name(&self.spellings, &|spellings, _| {
            format!("passed over the properties {spellings}: if {property:?} is meant, spell them so in Tiled")
        });
        name(&self.images, &|layers, _| {
            format!("took no walls from the image layers {layers}: convert the PNG itself")
        });
        name(&self.displaced, &|layers, _| {
            format!(
                "a tile stays in its cell, though Tiled draws {layers} half a cell or more away: move the tiles, and not the layer"
            )
        });
        if self.is_always_one == Some(true) {
            warnings.push(format!(
                "{property:?} is 1, which is the cost of floor: if it means a wall, add --legend 1=wall"
            ));
        }
        if self.is_incomplete {
            warnings.push("more may be left out: the map has too many shapes to look at them all".into());
        }
        if self.has_compound_value {
            let member = for_shell(&member_name(property, "MEMBER").unwrap_or_default());
            warnings.push(format!(
                "passed over values of {property:?} that are a class or a list: read a member with --property {member}"
            ));
        }
        warnings
    }
}
