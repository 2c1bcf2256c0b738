//! Whatever a designer drew as an obstacle in Tiled becomes one, or the command says so.

use serde_json::{Value, json};

use crate::Folder;

/// A map of 4 by 3 tiles of 10 pixels.
pub fn tmx(body: &str) -> String {
    format!(r#"<map orientation="orthogonal" width="4" height="3" tilewidth="10" tileheight="10">{body}</map>"#)
}

pub fn tmj(tileset: &Value, layers: &Value) -> String {
    json!({"width": 4, "height": 3, "tilewidth": 10, "tileheight": 10, "tilesets": [tileset], "layers": layers})
        .to_string()
}

pub fn walls(objects: &str) -> String {
    format!(r#"<objectgroup name="collision">{objects}</objectgroup>"#)
}

pub fn property(name: &str, value: &str) -> String {
    format!(r#"<properties><property name="{name}" value="{value}"/></properties>"#)
}

fn flag(name: &str) -> String {
    format!(r#"<properties><property name="{name}" type="bool" value="true"/></properties>"#)
}

/// The first ids of a layer, and then none.
pub fn tiles(attributes: &str, ids: &[u32]) -> String {
    let csv: Vec<_> = (0..12).map(|index| ids.get(index).unwrap_or(&0).to_string()).collect();
    format!(r#"<layer {attributes} width="4" height="3"><data encoding="csv">{}</data></layer>"#, csv.join(","))
}

pub fn tileset(attributes: &str, body: &str) -> String {
    format!(r#"<tileset firstgid="1" {attributes}>{body}</tileset>"#)
}

const CORNER: &str = r#"<object x="0" y="0" width="10" height="10"/>"#;
/// A picture of 2 by 2 cells, whose top right cell is its shape.
const TREE: &str = r#"<tileset firstgid="1" tilewidth="20" tileheight="20"><tile id="0"><objectgroup>
    <object x="10" y="0" width="10" height="10"/><object x="3" y="13"><point/></object></objectgroup></tile></tileset>"#;

#[test]
fn a_shape_that_centres_would_lose_is_counted_and_touched_takes_it() {
    let cases = [
        (r#"<object x="20" y="0" width="3" height="20"/>"#, "..../..../....", "..#./..#./...."),
        (r#"<object x="17" y="7" width="6" height="6"><ellipse/></object>"#, "..../..../....", ".##./.##./...."),
        // An arm, and a slanted wall with a gap in it.
        (r#"<object><polygon points="0,0 40,0 40,2 10,2 10,30 0,30"/></object>"#, "#.../#.../#...", "####/#.../#..."),
        (r#"<object><polygon points="4,4 26,14 26,16 4,6"/></object>"#, "#.../..#./....", "##../.##./...."),
    ];
    for (object, by_centres, touched) in cases {
        let folder = Folder::with("a.tmx", tmx(&walls(object)));
        assert_eq!([folder.cells("a.tmx"), folder.cells("a.tmx --cover touched")], [by_centres, touched], "{object}");
        folder.warns("a.tmx", &["1 shape,", "--cover touched"]);
        folder.is_quiet("a.tmx --cover touched");
    }
}

#[test]
fn a_shape_on_the_grid_touches_only_its_own_cells() {
    let folder = Folder::with("a.tmx", tmx(&walls(r#"<object x="9.9999" y="10" width="20.0002" height="10"/>"#)));
    assert_eq!(folder.cells("a.tmx --cover touched"), "..../.##./....");
    folder.is_quiet("a.tmx");
}

#[test]
fn a_touched_line_leaves_no_gap_for_a_diagonal_step() {
    let cases = [
        (r#"<object x="10" y="0"><polyline points="0,0 0,20 20,20"/></object>"#, ".#../.#../.###"),
        (r#"<object x="2" y="4"><polyline points="0,0 20,20"/></object>"#, "#.../##../.##."),
        (r#"<object x="20" y="0" width="0" height="15"/>"#, "..#./..#./...."),
        (r#"<object x="30" y="29"><point/></object>"#, "..../..../...#"),
    ];
    for (object, expected) in cases {
        let folder = Folder::with("a.tmx", tmx(&walls(object)));
        assert_eq!(folder.cells("a.tmx --cover touched"), expected, "{object}");
        folder.warns("a.tmx", &["the map has 1 such object", "--cover touched"]);
    }
    for points in ["0,0 30,30", "0,30 30,0"] {
        let folder = Folder::with("a.tmx", tmx(&walls(&format!(r#"<object><polyline points="{points}"/></object>"#))));
        assert_eq!(folder.json("info a.tmx --cover touched")["regions"], 2, "{points}");
    }
}

#[test]
fn collisions_is_the_layer_where_none_is_collision() {
    let (plural, singular) = (tiles(r#"name="Collisions""#, &[1]), tiles(r#"name="collision""#, &[0, 1]));
    let folder = Folder::with("a.tmx", tmx(&plural)).and("b.tmx", tmx(&(plural + &singular)));
    assert_eq!([folder.cells("a.tmx"), folder.cells("b.tmx")], ["#.../..../....", ".#../..../...."]);
    folder.is_quiet("a.tmx");
    folder.warns("b.tmx", &["took no walls from \"Collisions\"", "add --layer collision --layer Collisions"]);
    folder.is_quiet("b.tmx --layer collision");
}

#[test]
fn in_a_folder_a_map_needs_one_of_the_layers_and_each_layer_one_map() {
    let folder = Folder::with("maps/a.tmx", tmx(&tiles(r#"name="walls""#, &[1])))
        .and("maps/b.tmx", tmx(&tiles(r#"name="rock""#, &[0, 1])))
        .and("maps/c.txt", ".#");
    folder.refuses("convert maps -o out --layer walls --layer rock --layer rokc", &["no map has", "\"rokc\""]);
    assert!(!folder.path("out").exists());
    folder.refuses("convert maps -o out --layer walls", &["b.tmx", "\"walls\"", "1 of 3"]);
    folder.refuses("info maps/a.tmx --layer walls --layer rock", &["\"rock\""]);
    folder.prints("convert maps -o out --layer walls --layer rock");
    assert_eq!([folder.cells("out/a.lpg"), folder.cells("out/b.lpg")], ["#.../..../....", ".#../..../...."]);
}

#[test]
fn a_tile_object_is_its_tiles_shapes_flipped_scaled_and_turned() {
    let cases = [
        (r#"gid="1" x="10" y="30""#, "..../..#./...."),
        (r#"gid="2147483649" x="10" y="30""#, "..../.#../...."),
        (r#"gid="1073741825" x="10" y="30""#, "..../..../..#."),
        (r#"gid="1" x="0" y="20" width="40" height="20""#, "..##/..../...."),
        (r#"gid="1" x="0" y="0" rotation="90""#, "..../.#../...."),
    ];
    for (attributes, expected) in cases {
        let folder = Folder::with("a.tmx", tmx(&format!("{TREE}{}", walls(&format!("<object {attributes}/>")))));
        assert_eq!(folder.cells("a.tmx"), expected, "{attributes}");
        folder.is_quiet("a.tmx");
    }
}

#[test]
fn tile_shapes_on_other_layers_are_counted_or_taken() {
    let diagonal = 0x2000_0001;
    let objects = r#"<objectgroup name="props"><object gid="1" x="0" y="40"/></objectgroup>"#;
    let body = format!("{TREE}{}{objects}", tiles(r#"name="trees""#, &[0, 0, 0, 0, 1, 0, diagonal]));
    let folder = Folder::with("a.tmx", tmx(&body))
        .and("b.tmx", tmx(&(body + &walls(r#"<object x="10" y="0" width="10" height="10"/>"#))))
        .and("none.tmx", tmx(&(tileset("", "") + &tiles("", &[1]))));
    assert_eq!(folder.cells("a.tmx --tile-shapes"), ".#../..#./.#..");
    folder.is_quiet("a.tmx --tile-shapes");
    folder.refuses("info a.tmx", &["--tile-shapes"]);
    folder.warns("b.tmx", &["2 tiles", "--tile-shapes"]);
    folder.refuses("info none.tmx --tile-shapes", &["no tile on the map has a shape"]);
}

#[test]
fn a_tileset_says_where_and_how_large_its_tiles_are() {
    let square = r#"tilewidth="10" tileheight="10""#;
    let (large, offset) = (r#"tilewidth="30" tileheight="30""#, r#"<tileoffset x="10" y="20"/>"#);
    let cases = [
        (
            tileset(square, offset),
            json!({"tilewidth": 10, "tileheight": 10, "tileoffset": {"x": 10, "y": 20}}),
            0,
            "..../..../.#..",
        ),
        (
            tileset(large, r#"<tile id="0"><image width="20" height="10"/></tile>"#),
            json!({"tilewidth": 30, "tileheight": 30, "tiles": [{"id": 0, "imagewidth": 20, "imageheight": 10}]}),
            0,
            "##../..../....",
        ),
        (
            tileset(large, r#"<tile id="0" x="5" width="10" height="10"><image width="30" height="30"/></tile>"#),
            json!({"tiles": [{"id": 0, "width": 10, "height": 10, "imagewidth": 30, "imageheight": 30}]}),
            0,
            "#.../..../....",
        ),
        (
            tileset(&format!(r#"{square} fillmode="preserve-aspect-fit""#), ""),
            json!({"tilewidth": 10, "tileheight": 10, "fillmode": "preserve-aspect-fit"}),
            30,
            ".#../..../....",
        ),
        (
            tileset(
                r#"tilewidth="20" tileheight="10""#,
                r#"<tile id="0"><objectgroup><object x="10" width="10" height="10"/></objectgroup></tile>"#,
            ),
            json!({"tilewidth": 20, "tileheight": 10, "tiles": {"0": {"objectgroup": {"objects": [{"x": 10, "width": 10, "height": 10}]}}}}),
            0,
            ".#../..../....",
        ),
    ];
    for (xml, mut json, width, expected) in cases {
        json["firstgid"] = json!(1);
        let layers =
            json!([{"type": "objectgroup", "name": "collision", "objects": [{"gid": 1, "y": 10, "width": width}]}]);
        let folder =
            Folder::with("a.tmx", tmx(&(xml + &walls(&format!(r#"<object gid="1" y="10" width="{width}"/>"#)))))
                .and("a.tmj", tmj(&json, &layers));
        assert_eq!([folder.cells("a.tmx"), folder.cells("a.tmj")], [expected; 2], "{json}");
    }
}

#[test]
fn tile_shapes_follow_an_isometric_grid_and_the_size_that_tiles_are_drawn_at() {
    let shape = r#"<tile id="0"><objectgroup><object width="10" height="20"/></objectgroup></tile>"#;
    let grid = format!(r#"<grid orientation="isometric" width="20" height="10"/>{shape}"#);
    let layer = tiles("", &[0, 0, 0, 0, 0, 1]);
    let isometric = tmx(&(tileset(r#"tilewidth="20" tileheight="30""#, &grid) + &layer)).replace(
        r#"orthogonal" width="4" height="3" tilewidth="10""#,
        r#"isometric" width="4" height="3" tilewidth="20""#,
    );
    let fitted = tmx(&(tileset(r#"tilewidth="5" tileheight="10" tilerendersize="grid""#, shape) + &layer));
    let folder = Folder::with("isometric.tmx", isometric).and("fitted.tmx", fitted);
    assert_eq!(folder.cells("isometric.tmx --tile-shapes --cover touched"), "..../.#../.#..");
    assert_eq!(folder.cells("fitted.tmx --tile-shapes"), "..../.##./.##.");
}

#[test]
fn a_layers_x_and_y_move_it() {
    let json =
        json!([{"type": "tilelayer", "name": "collision", "x": 2, "y": 1, "width": 1, "height": 1, "data": [1]}]);
    let objects = format!(r#"<objectgroup name="collision" x="2" y="1">{CORNER}</objectgroup>"#);
    for map in [tmx(&tiles(r#"name="collision" x="2" y="1""#, &[1])), tmx(&objects), tmj(&json!({}), &json)] {
        assert_eq!(Folder::with("map", map).cells("map"), "..../..#./....");
    }
    let folder = Folder::with("a.tmx", tmx(&tiles(r#"name="collision" x="-1""#, &[1, 1])));
    folder.warns("a.tmx", &["1 obstacle outside the map"]);
    assert_eq!(folder.cells("a.tmx --span-objects"), "##.../...../.....");
}

#[test]
fn objects_outside_the_map_are_counted_or_spanned() {
    let objects = walls(&format!(
        r#"{CORNER}<object x="-20" y="-10" width="10" height="10"/><object x="40" width="10" height="10"/>"#
    ));
    for map in [tmx(&objects), tmx(&objects).replace("<map", r#"<map infinite="1""#)] {
        let folder = Folder::with("a.tmx", map);
        folder.warns("a.tmx", &["2 obstacles", "--span-objects"]);
        assert_eq!(folder.cells("a.tmx --span-objects"), "#....../..#...#/......./.......");
        assert_eq!(folder.json("info a.tmx --span-objects")["origin"], json!([-2, -1]));
        folder.is_quiet("a.tmx --span-objects");
    }
}

#[test]
fn a_missing_template_matters_only_on_a_layer_that_is_used() {
    let json = json!([
        {"type": "objectgroup", "name": "collision", "objects": [{"width": 10, "height": 10}]},
        {"type": "objectgroup", "name": "people", "objects": [{"template": "lost.tj"}]},
    ]);
    let xml = walls(CORNER) + r#"<objectgroup name="people"><object template="lost.tj"/></objectgroup>"#;
    for map in [tmx(&xml), tmj(&json!({}), &json)] {
        let folder = Folder::with("map", map);
        assert_eq!([folder.cells("map"), folder.cells("map --span-objects")], ["#.../..../...."; 2]);
        folder.refuses("info map --layer people", &["layer \"people\"", "template lost.tj"]);
    }
}

#[test]
fn a_value_that_the_map_does_not_spell_out_is_reported() {
    let xml = r#"<tile id="0" type="Rock"/><tile id="1"><properties>
        <property name="solid" type="bool" value="true"/>
        <property name="ground" type="int" propertytype="Ground" value="3"/>
        <property name="body" type="class"><properties><property name="hard" value="true"/></properties></property>
        </properties></tile><tile id="2"><properties><property name="body">true</property></properties></tile>"#;
    let json = json!({"firstgid": 1, "tiles": [
        {"id": 0, "class": "Rock"},
        {"id": 1, "properties": [
            {"name": "solid", "value": true},
            {"name": "ground", "type": "int", "propertytype": "Ground", "value": 3},
            {"name": "body", "type": "class", "value": {"hard": true}},
        ]},
        {"id": 2, "properties": [{"name": "body", "value": true}]},
    ]});
    let layers = json!([{"type": "tilelayer", "width": 3, "height": 1, "data": [1, 2, 3]}]);
    for map in [tmx(&(tileset("", xml) + &tiles("", &[1, 2, 3]))), tmj(&json, &layers)] {
        let folder = Folder::with("map", map);
        folder.warns("map --property solid", &["\"Rock\"", "--resolve-types-and-properties"]);
        folder.refuses("info map --property other", &["no tile or object", "\"Rock\"", "--resolve-types"]);
        folder.warns("map --property ground", &["enum", "--legend 3=wall"]);
        assert!(!folder.warnings("map --property ground --legend 3=pit").contains("enum"));
        folder.warns("map --property body", &["\"body\" that are a class", "--property body.MEMBER"]);
        assert_eq!(folder.cells("map --property body.hard"), ".#../..../....");
    }
}

#[test]
fn layers_that_are_not_read_as_they_look_are_reported() {
    let solid = property("solid", "true");
    let with_property =
        format!(r#"<objectgroup name="my rocks">{solid}<object width="10" height="10">{solid}</object></objectgroup>"#);
    let cases = [
        (with_property, "--property solid", "--layer 'my rocks'"),
        (
            format!(r#"<group name="up"><imagelayer name="mask"/>{}</group>"#, walls(CORNER)),
            "--layer up",
            "image layers \"up/mask\"",
        ),
        (tiles(r#"name="collision" offsety="-5""#, &[1]), "", "half a cell or more away"),
        (
            tileset(r#"tilewidth="20" tileheight="20""#, "") + &tiles(r#"name="collision""#, &[1, 1]),
            "",
            "2 tiles drawn larger",
        ),
        (tiles(r#"name="collision""#, &[]), "", "the map has no wall"),
        (tiles(r#"name="collision""#, &[1, 2].repeat(6)), "", "the map has no floor"),
    ];
    for (body, options, phrase) in cases {
        Folder::with("a.tmx", tmx(&body)).warns(&format!("a.tmx {options}"), &[phrase]);
    }
}

#[test]
fn a_large_file_is_read_or_refused_at_a_stated_limit() {
    let attributes: Vec<_> = (0..80_000).map(|index| format!("a{index}=\"\"")).collect();
    let teeth: Vec<_> = (0..=1000).map(|corner| format!("{},{}", corner * 10, corner % 2 * 10_000)).collect();
    let comb = format!(r#"<object><polygon points="{}"/></object>"#, teeth.join(" "));
    let sized = |body: &str, side| tmx(body).replace(r#""4" height="3""#, &format!(r#""{side}" height="{side}""#));
    let tall = format!(r#"<object><polygon points="{}"/></object>"#, "0,0 9,650000 ".repeat(600));
    let folder = Folder::with("wide.tmx", tmx(&walls(&CORNER.replace("/>", &format!(" {}/>", attributes.join(" "))))))
        .and("comb.tmx", sized(&walls(&comb), 1000))
        .and("tall.tmx", tmx(&walls(&tall)).replace(r#"height="3""#, r#"height="65000""#))
        .and(
            "name.tmx",
            tmx(&format!(r#"<group name="{}">{}</group>"#, "a".repeat(200_000), "<objectgroup/>".repeat(8000))),
        );
    assert_eq!(folder.cells("wide.tmx"), "#.../..../....");
    // Each of the 500 teeth covers two centres in a row, down to its middle.
    assert_eq!(folder.json("info comb.tmx")["walls"], 500_000);
    folder.refuses("info tall.tmx", &["past the limit of 67108864 steps"]);
    folder.refuses("info name.tmx", &["past 1024 bytes"]);
}

#[test]
fn other_ways_of_marking_a_wall_are_reported() {
    let (solid, ground) = (flag("solid"), tiles(r#"name="ground""#, &[1, 1, 2, 1]));
    let first_tile = |name| tileset("", &format!(r#"<tile id="0">{}</tile>"#, flag(name))) + &ground;
    let things = |attributes, body: &str| {
        format!(
            r#"<objectgroup name="-things-"><object x="10" width="10" height="10" {attributes}>{body}</object></objectgroup>"#
        )
    };
    let cases = [
        (first_tile("collides"), "2 obstacles on open ground", "--wall-if collides=true", "##.#"),
        (things("", &solid), "1 obstacle on open ground", "--wall-if solid=true", "##.."),
        (things(r#"type="Collider""#, ""), "name or class suggests walls", "--layer -things-", "##.."),
        (tiles(r#"name="b" class="Collision""#, &[0, 1]), "took no walls", "--layer b", "##.."),
        (
            tiles(r#"name="b""#, &[0, 1]).replace("<data", &format!("{solid}<data")),
            "took no walls",
            "--layer b",
            "##..",
        ),
    ];
    for (body, warning, advice, first_row) in cases {
        let folder = Folder::with("a.tmx", tmx(&(body + &walls(CORNER))));
        folder.warns("a.tmx", &[warning, advice]);
        assert_eq!(folder.cells(&format!("a.tmx --layer collision {advice}")), format!("{first_row}/..../...."));
        folder.is_quiet(&format!("a.tmx --layer collision {advice}"));
    }
    // The collision layer has these in hand.
    Folder::with("a.tmx", tmx(&(first_tile("solid") + &tiles(r#"name="collision""#, &[1, 1, 0, 1])))).is_quiet("a.tmx");
}

#[test]
fn a_property_that_is_misspelt_or_on_a_tileset_is_reported() {
    let solid = flag("solid");
    let cases = [
        (format!(r#"<tile id="1">{}</tile>"#, flag("Solid ")), r#"the properties "Solid ""#),
        (solid.clone(), "not from a tileset"),
        (format!("<wangsets><wangset><wangcolor>{solid}</wangcolor></wangset></wangsets>"), "not from a tileset"),
        (format!("<terraintypes><terrain>{solid}</terrain></terraintypes>"), "not from a tileset"),
    ];
    for (more, warning) in cases {
        let map = tmx(&(tileset("", &format!(r#"<tile id="0">{solid}</tile>{more}"#)) + &tiles("", &[1, 2])));
        Folder::with("a.tmx", map).warns("a.tmx --property solid", &[warning]);
    }
    let set = json!({"firstgid": 1, "wangsets": [{"colors": [{"properties": [{"name": "solid", "value": true}]}]}]});
    Folder::with("a.tmj", tmj(&set, &json!([]))).refuses("info a.tmj --property solid", &["not from a tileset"]);
}

#[test]
fn a_solid_tile_that_is_drawn_past_its_cell_is_reported() {
    let tile = |value| format!(r#"<tile id="0">{}</tile>"#, property("t", value));
    for (size, offset) in [(r#"tilewidth="30""#, ""), (r#"tilewidth="10""#, r#"<tileoffset x="0" y="-5"/>"#)] {
        let map = |value| tmx(&(tileset(size, &(tile(value) + offset)) + &tiles("", &[0, 1]) + &walls(CORNER)));
        let folder = Folder::with("wall.tmx", map("wall")).and("cost.tmx", map("3"));
        folder.warns("wall.tmx --property t", &["only one cell for each of 1 tile"]);
        folder.is_quiet("cost.tmx --property t");
    }
}

#[test]
fn a_legend_that_has_no_effect_is_reported() {
    let folder = Folder::with("a.tmx", tmx(&walls(CORNER)));
    folder.warns("a.tmx --legend 1=water:pit", &["--legend has no effect", "--property"]);
    folder.cells("a.tmx");
    folder.warns("converted.lpg --legend 1=water:pit", &["--legend has no effect", "snapshot"]);
}

#[test]
fn picking_other_layers_does_not_drop_the_collision_layer_in_silence() {
    let cost = format!(r#"<tile id="0">{}</tile>"#, property("cost", "3"));
    let body = tileset("", &cost) + &tiles(r#"name="ground""#, &[0, 1]) + &walls(CORNER);
    let folder = Folder::with("a.tmx", tmx(&body));
    for (options, first_row) in [("--layer ground", "##.."), ("--layer ground --property cost", "#3..")] {
        folder.warns(&format!("a.tmx {options}"), &["took no walls from \"collision\"", "add --layer collision\n"]);
        assert_eq!(folder.cells(&format!("a.tmx {options} --layer collision")), format!("{first_row}/..../...."));
        folder.is_quiet(&format!("a.tmx {options} --layer collision"));
    }
}

#[test]
fn a_flag_is_reported_however_it_is_worded_and_the_advice_takes_it_in() {
    let tile = |id, name: &str, value: &str| format!(r#"<tile id="{id}">{}</tile>"#, property(name, value));
    for (name, solid, open) in
        [("Collidable", "true", "false"), ("solid", "1", "0"), ("walkable", "false", "true"), ("passable", "0", "1")]
    {
        // The first flag by name is on no open ground, and must not hide the other.
        let set = tileset("", &[tile(0, "Blocked", "true"), tile(1, name, solid), tile(2, name, open)].concat());
        let folder = Folder::with("a.tmx", tmx(&(set + &tiles(r#"name="ground""#, &[1, 2, 3]) + &walls(CORNER))));
        let warning = folder.warnings("a.tmx");
        let (count, advice) = warning.split_once(": add ").unwrap();
        assert!(count.contains("left out 1 obstacle"), "{warning}");
        assert_eq!(folder.cells(&format!("a.tmx {advice}")), "##../..../....");
        folder.is_quiet(&format!("a.tmx {advice}"));
    }
    let map = |other| {
        tmx(&(tileset("", &(tile(0, "t", "1") + &tile(1, "t", other))) + &tiles("", &[0, 1, 2]) + &walls(CORNER)))
    };
    let folder = Folder::with("flags.tmx", map("0")).and("costs.tmx", map("3"));
    folder.warns("flags.tmx --property t --legend 0=floor", &["add --legend 1=wall"]);
    folder.is_quiet("costs.tmx --property t");
}
