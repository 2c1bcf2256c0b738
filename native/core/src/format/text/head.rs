//! What a text's first lines show of how it is written.

use super::lines::{Line, Lines, is_blank};
use crate::format::error::MapError;
use crate::format::legend::Legend;
use crate::work::Meter;

/// Lines that a title or a header may take, and lines that have a say in the separator.
const HEAD_LINES: usize = 32;
/// What is looked at of each line.
const SAMPLE_BYTES: usize = 512;

pub struct HeadLine {
    pub number: u64,
    /// The line's start, without blanks around it.
    pub text: String,
    /// Whether it reads as words and not as cells.
    pub is_prose: bool,
}

pub struct Head {
    /// The first lines that are not blank.
    pub lines: Vec<HeadLine>,
    /// What stands between integers, unless the mask has a character a cell.
    pub separator: Option<u8>,
    /// Whether rows of digits end in commas or semicolons.
    pub has_trailing_separators: bool,
}

/// What one line suggests.
enum Evidence {
    Separated(u8),
    Characters,
    /// Several digits and then separators: a row of digits, or one integer and empty fields.
    Either,
}

impl Head {
    pub async fn read(bytes: &[u8], legend: &Legend, meter: &mut Meter) -> Result<Self, MapError> {
        let mut head = Self { lines: Vec::new(), separator: None, has_trailing_separators: false };
        let (mut separators, mut character_lines, mut prose_lines) = (Vec::new(), 0, 0);
        let mut lines = Lines::new(bytes);
        while separators.len() + character_lines + prose_lines < HEAD_LINES {
            let Some(Line { number, text, trimmed }) = lines.next(meter).await? else { break };
            if trimmed.is_empty() {
                continue;
            }
            let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
            let is_prose = is_prose(sample, legend);
            match evidence(sample, legend) {
                Evidence::Separated(b' ') | Evidence::Characters if is_prose => prose_lines += 1,
                Evidence::Separated(separator) => separators.push(separator),
                Evidence::Characters => character_lines += 1,
                Evidence::Either => head.has_trailing_separators = true,
            }
            if head.lines.len() < HEAD_LINES {
                head.lines.push(HeadLine { number, text: sample.trim_matches(is_blank).to_owned(), is_prose });
            }
            meter.pace(4 + sample.len()).await;
        }
        if separators.len() >= character_lines {
            separators.sort_unstable();
            head.separator = separators.chunk_by(u8::eq).max_by_key(|votes| votes.len()).map(|votes| votes[0]);
        }
        head.has_trailing_separators &= character_lines == 0;
        Ok(head)
    }
}

fn evidence(line: &str, legend: &Legend) -> Evidence {
    let is_separator = |character| matches!(character, ',' | ';' | '\t' | ' ') && !legend.names(character);
    let is_filler = |character| is_separator(character) || character == '"' || character == '\u{a0}';
    let (mut numbers, mut others) = (0, 0);
    for token in line.split(is_filler).filter(|token| !token.is_empty()) {
        *if is_number(token) { &mut numbers } else { &mut others } += 1;
    }
    if others > 0 && others >= numbers {
        return Evidence::Characters;
    }
    let first_of = |text: &str, candidates: &str| {
        candidates
            .chars()
            .find(|&candidate| is_separator(candidate) && text.contains(candidate))
            .map(|found| found as u8)
    };
    let inner = line.trim_matches(is_filler);
    // A comma comes after the others because it may be a decimal comma, unless a tab only pads it.
    let between = first_of(inner, if inner.contains(",\t") { ";," } else { ";\t, " });
    let around = first_of(line, ";,\t");
    let before = first_of(&line[..line.len() - line.trim_start_matches(is_filler).len()], ";,");
    match between.or(before) {
        Some(separator) => Evidence::Separated(separator),
        None if inner.len() > 1 && around.is_some() => Evidence::Either,
        None => around.map_or(Evidence::Characters, Evidence::Separated),
    }
}

fn is_number(token: &str) -> bool {
    token.trim_start_matches(['-', '+']).starts_with(|first: char| first.is_ascii_digit())
        && token.parse::<f64>().is_ok()
}

/// Prose has a word, and either several words or more strange letters than cells.
fn is_prose(line: &str, legend: &Legend) -> bool {
    const MALFORMED: char = char::REPLACEMENT_CHARACTER;
    let is_strange = |letter: char| (letter.is_alphabetic() || letter == MALFORMED) && !legend.names(letter);
    let is_word = |(a, b): (char, char)| {
        let are_letters = a.is_alphabetic() && b.is_alphabetic() && a != b;
        are_letters && (is_strange(a) || is_strange(b)) || a == MALFORMED && b == MALFORMED
    };
    if line.contains('\0') || !line.chars().zip(line.chars().skip(1)).any(is_word) {
        return false;
    }
    let count = |is_counted: &dyn Fn(char) -> bool| line.chars().filter(|&character| is_counted(character)).count();
    line.trim().contains(' ') && !legend.names(' ')
        || count(&is_strange) >= count(&|cell| cell != ' ' && legend.names(cell))
}
