//! Text for a terminal. Whatever holds words from a file, or a file's name, is printed through [`plain`].

use std::fmt::{Display, Write};
use std::path::Path;

/// How many names a message lists.
pub const MOST_LISTED: usize = 8;

/// Spells out what a terminal would act on, in the way that JSON does, so JSON stays what it was.
pub fn plain(text: impl Display) -> String {
    let mut plain = String::new();
    for character in text.to_string().chars() {
        if is_active(character) {
            _ = write!(plain, "\\u{:04x}", u32::from(character));
        } else {
            plain.push(character);
        }
    }
    plain
}

/// Control characters, and those that break a line or turn its direction.
fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn print_error(error: &anyhow::Error) {
    eprintln!("error: {}", plain(format_args!("{error:#}")));
}

pub fn print_warnings(map: &Path, warnings: &[String]) {
    for warning in warnings {
        eprintln!("warning: {}", plain(format_args!("{}: {warning}", map.display())));
    }
}

/// The text as one word of a POSIX shell.
pub fn for_shell(text: &str) -> String {
    if text.contains(is_active) {
        format!("$'{}'", text.as_bytes().escape_ascii())
    } else if text.is_empty()
        || text.contains(|character: char| !character.is_alphanumeric() && !"_-./=".contains(character))
    {
        format!("'{}'", text.replace('\'', r"'\''"))
    } else {
        text.to_owned()
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few.
pub fn some_of(mut items: impl Iterator<Item = String>) -> String {
    let listed = items.by_ref().take(MOST_LISTED).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}
