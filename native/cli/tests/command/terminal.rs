//! Words from a file, or a file's name, never act on the terminal or the shell.
#![cfg(unix)]

use std::process::Command;

use serde_json::json;

use crate::Folder;
use crate::obstacles::{tmj, tmx};

const RED: &str = "\u{1b}[31m\u{9b}\u{202e}";

#[test]
fn control_characters_are_spelt_out_wherever_they_come_from() {
    let layers = json!([{"type": "objectgroup", "name": "collision", "objects": [{"template": format!("\n{RED}")}]}]);
    let folder = Folder::with("a.tmj", tmj(&json!({}), &layers))
        .and("b.tmx", tmx("").replace("orthogonal", RED))
        .and("c.tmx", tmx(&format!("</{RED}>")))
        .and(&format!("warn/{RED}.csv"), "0,2")
        .and(&format!("fail/{RED}.csv"), "0,2\n0")
        .and("ok.txt", ".#");
    let lines = [
        "info a.tmj",
        "info b.tmx",
        "objects c.tmx",
        "info @",
        "info ok.txt @",
        "convert warn -o out",
        "convert fail -o out",
        "convert ok.txt -o @.lpg",
        "render ok.txt -o @.png",
        "convert . -o @ --only txt",
    ];
    for line in lines {
        let output = folder.run(&line.replace('@', RED));
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(printed.contains(r"\u001b[31m\u009b\u202e"), "{line}: {printed:?}");
        assert!(!printed.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{line}: {printed:?}");
    }
}

#[test]
fn advice_can_be_pasted_into_a_shell() {
    for value in ["lava", "it's $HOME `here`", "~deep water!", "a'\\\n\u{1b}é"] {
        let object = json!({"width": 10, "height": 10, "properties": [{"name": "cost", "value": value}]});
        let folder = Folder::with("a.tmj", tmj(&json!({}), &json!([{"type": "objectgroup", "objects": [object]}])));
        let message = String::from_utf8(folder.run("info a.tmj --property cost").stderr).unwrap();
        let advice = message.split_once("say what it is with ").unwrap().1.strip_suffix(" or the like\n").unwrap();
        let line = format!("\"$0\" convert a.tmj -o a.lpg --property cost {advice}");
        let mut shell = Command::new("bash");
        let output = shell.args(["-c", &line, env!("CARGO_BIN_EXE_lib_path")]).current_dir(&folder.0).output().unwrap();
        assert!(output.status.success(), "{line}");
        assert_eq!(folder.cells("a.lpg"), "#.../..../....");
    }
}
