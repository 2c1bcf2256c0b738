//! Values on the command line.

use anyhow::{Context, Result, ensure};
use lib_path_core::space::limits::DIAGONAL_COST_RANGE;
use lib_path_core::space::{Cell, Diagonal};

/// `X,Z`, or `{X,Z}` as Erlang prints it.
pub fn cell(text: &str) -> Result<Cell> {
    let pair = text.trim().trim_start_matches('{').trim_end_matches('}').split_once(',');
    let cell = pair.and_then(|(x, z)| Some(Cell::new(x.trim().parse().ok()?, z.trim().parse().ok()?)));
    cell.context("a cell is two integers, such as 12,-3")
}

pub fn diagonal(text: &str) -> Result<Diagonal> {
    let rule = Diagonal::ALL.into_iter().find(|&rule| diagonal_name(rule) == text.replace('-', "_"));
    rule.with_context(|| format!("the rules are {}", Diagonal::ALL.map(diagonal_name).join(", ")))
}

pub fn diagonal_name(rule: Diagonal) -> &'static str {
    match rule {
        Diagonal::Always => "always",
        Diagonal::NoSqueezing => "no_squeezing",
        Diagonal::NoCornerCutting => "no_corner_cutting",
        Diagonal::Never => "never",
    }
}

pub fn diagonal_cost(text: &str) -> Result<f64> {
    let cost = text.parse()?;
    ensure!(DIAGONAL_COST_RANGE.contains(&cost), "it is from 1 to 2");
    Ok(cost)
}

pub fn distance(text: &str) -> Result<f64> {
    let number: f64 = text.parse()?;
    ensure!(number.is_finite() && number >= 0.0, "it is a number from 0 up");
    Ok(number)
}
