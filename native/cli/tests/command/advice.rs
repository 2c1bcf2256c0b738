//! Pasting the advice of the warnings, for as long as there is any, takes in every obstacle.

use crate::Folder;
use crate::obstacles::{property, tiles, tileset, tmx, walls};

/// A tile for each property, from the id 1 on.
fn tiles_with(properties: &[(&str, &str)]) -> String {
    let tile = |(id, &(name, value))| format!(r#"<tile id="{id}">{}</tile>"#, property(name, value));
    tileset("", &properties.iter().enumerate().map(tile).collect::<String>())
}

/// On a map whose first cell is a wall of the collision layer.
#[track_caller]
fn assert_advice_gives(first_row: &str, body: &str, options: &str) {
    let folder = Folder::with("a.tmx", tmx(&format!("{body}{}", tiles(r#"name="collision""#, &[9]))));
    let mut line = format!("a.tmx {options}");
    assert_ne!(folder.cells(&line)[..4], *first_row, "nothing needs advice");
    for _ in 0..4 {
        if let Some((_, advice)) = folder.warnings(&line).lines().find_map(|warning| warning.rsplit_once(" add ")) {
            line = format!("{line} {advice}");
        }
    }
    assert_eq!(folder.cells(&line), format!("{first_row}/..../...."), "{line}");
    folder.is_quiet(&line);
}

#[test]
fn an_obstacle_that_touches_a_wall_is_still_left_out() {
    let solid = property("collides", "true");
    for height in [10, 2] {
        let object = format!(r#"<object width="30" height="{height}">{solid}</object>"#);
        assert_advice_gives("###.", &format!("{}<objectgroup>{object}</objectgroup>", tileset("", "")), "");
        let shaped = format!(r#"<tile id="8"><objectgroup>{object}</objectgroup></tile>"#);
        assert_advice_gives("###.", &tileset(r#"tilewidth="10" tileheight="10""#, &shaped), "");
    }
    // Its fringe would take no cell.
    let fringed = format!(r#"<objectgroup><object width="12" height="12">{solid}</object></objectgroup>"#);
    Folder::with("a.tmx", tmx(&(fringed + &walls(r#"<object width="10" height="10"/>"#)))).is_quiet("a.tmx");
}

#[test]
fn a_group_speaks_for_its_layers() {
    let inner = format!(r#"<group name="in">{}</group>"#, tiles(r#"name="a""#, &[0, 0, 2]));
    let costs = tiles_with(&[("cost", "3")]) + &tiles(r#"name="ground""#, &[0, 1]);
    let (solid, wall) = (property("collides", "true"), property("cost", "wall"));
    for (class, properties) in [("", solid.as_str()), ("collision", "")] {
        let body = format!(r#"<group name="houses" class="{class}">{properties}{inner}</group>{costs}"#);
        assert_advice_gives("#.#.", &body, "");
        assert_advice_gives("#3#.", &body, "--property cost");
    }
    assert_advice_gives("#3#.", &format!(r#"<group name="houses">{wall}{inner}</group>{costs}"#), "--property cost");
}

#[test]
fn every_layer_that_is_left_out_is_taken_in() {
    let layer = |name: &str, ids| tiles(&format!(r#"name="{name}""#), ids);
    let more = layer("collision2", &[0, 1]) + &layer("collision3", &[0, 0, 1]);
    assert_advice_gives("###.", &more, "");
    assert_advice_gives("###.", &more, "--layer collision --layer collision2");
    let many: String = (10..30).map(|number| layer(&format!("collision{number}"), &[0, 1])).collect();
    assert_advice_gives("###.", &(many + &more), "");
    // To pick layers is to read the property from those alone.
    let marked = tiles_with(&[("t", "wall")]) + &layer("collision2", &[0, 1, 2]) + &layer("ground", &[0, 0, 0, 1]);
    assert_advice_gives("####", &marked, "--property t");
    assert_advice_gives("####", &marked, "--property t --layer collision --layer collision2");
}

#[test]
fn flags_are_taken_in_beside_each_other_and_a_property() {
    let set = tiles_with(&[("cost", "3"), ("collides", "True"), ("walkable", "0")]);
    let body = set + &tiles(r#"name="ground""#, &[0, 1, 2, 3]);
    assert_advice_gives("#.##", &body, "");
    assert_advice_gives("#3##", &body, "--property cost");
    let folder = Folder::with("a.tmx", tmx(&body));
    assert_eq!(folder.cells("a.tmx --wall-if cost=3"), ".#../..../....");
    folder.warns("a.tmx --wall-if cost=4", &["--wall-if has no effect", "cost=4"]);
    folder.refuses("info a.tmx --wall-if cost", &["NAME=VALUE"]);
}

#[test]
fn a_tilesets_flag_holds_for_its_tiles_and_a_terrains_is_reported() {
    let (solid, ground) = (property("collides", "true"), tiles(r#"name="ground""#, &[0, 1, 2]));
    let exempt = format!(r#"{solid}<tile id="0">{}</tile>"#, property("collides", "false"));
    assert_advice_gives("#.#.", &(tileset("", &exempt) + &ground), "");
    let terrain = tileset("", &format!("<wangsets><wangset><wangcolor>{solid}</wangcolor></wangset></wangsets>"));
    Folder::with("a.tmx", tmx(&(terrain + &ground))).warns("a.tmx --layer ground", &["\"collides\"", "its terrains"]);
}

#[test]
fn a_tile_that_cannot_be_read_hides_no_other() {
    let set = tiles_with(&[("solid", "true")]) + r#"<tileset firstgid="5" source="lost.tsx"/>"#;
    let map = tmx(&(set + &tiles("", &[0, 5, 1]) + &tiles(r#"name="collision""#, &[1])));
    Folder::with("a.tmx", map).warns("a.tmx", &["1 obstacle on open ground"]);
}

/// Shapes times layers would be past the limit on steps.
#[test]
fn a_tiles_shapes_are_drawn_once_for_all_layers() {
    let shapes = r#"<object width="9" height="9"/>"#.repeat(9000);
    let set = tileset(
        r#"tilewidth="10" tileheight="10""#,
        &format!(r#"<tile id="0"><objectgroup>{shapes}</objectgroup></tile>"#),
    );
    let body = set + &tiles("", &[0, 1]).repeat(9000) + &tiles(r#"name="collision""#, &[2]);
    let folder = Folder::with("a.tmx", tmx(&body));
    folder.warns("a.tmx", &["shapes of 9000 tiles"]);
    assert_eq!(folder.cells("a.tmx --tile-shapes"), "##../..../....");
}

#[test]
fn shapes_past_the_limit_on_a_layer_that_is_not_needed_are_owned_up_to() {
    let map = |teeth| {
        let solid = property("solid", "true");
        let points = "0,0 9,650000 ".repeat(teeth);
        let scenery = format!(r#"<objectgroup><object>{solid}<polygon points="{points}"/></object></objectgroup>"#);
        let collision = walls(r#"<object x="30" width="10" height="10"/>"#);
        tmx(&(scenery + &collision)).replace(r#"height="3""#, r#"height="65000""#)
    };
    let folder = Folder::with("many.tmx", map(600)).and("few.tmx", map(2));
    folder.warns("many.tmx", &["too many shapes to look at them all"]);
    assert_eq!(folder.json("info many.tmx")["walls"], 1);
    assert!(!folder.warnings("few.tmx").contains("too many shapes"));
}
