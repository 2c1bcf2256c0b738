//! `lib_path info`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use lib_path_core::space::{Cell, Layout, Movement};
use serde_json::json;

use crate::input::MapArgs;
use crate::values::diagonal_name;

#[derive(clap::Args)]
pub struct Info {
    /// A mask, a Moving AI map, a snapshot, a Tiled map or a PNG
    map: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    map_args: MapArgs,
}

impl Info {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let grid = self.map_args.load(&self.map)?;
        let &Layout { width, height, origin, .. } = grid.layout();
        let Movement { diagonal, diagonal_cost } = grid.movement();
        let diagonal = diagonal_name(diagonal);
        let (cells, walkable, pits) = ((width * height) as usize, grid.walkable_count(), grid.palette().pit_count());
        let (walls, regions) = (cells - walkable - pits as usize, grid.region_count());
        let mut costs: Vec<_> = grid.palette().costs_in_use().collect();
        costs.sort_by(|a, b| a.0.total_cmp(&b.0));
        if self.json {
            let costs: Vec<_> = costs.iter().map(|(cost, cells)| json!({"cost": cost, "cells": cells})).collect();
            let info = json!({
                "width": width, "height": height, "origin": [origin.x, origin.z],
                "walkable": walkable, "walls": walls, "pits": pits, "regions": regions, "costs": costs,
                "diagonal": diagonal, "diagonal_cost": diagonal_cost, "bytes": grid.bytes(),
            });
            return Ok(writeln!(out, "{info}")?);
        }
        let Cell { x, z } = grid.layout().bounds().max.cell(origin);
        writeln!(out, "size      {width} by {height}, from {},{} to {x},{z}", origin.x, origin.z)?;
        writeln!(out, "walkable  {walkable} ({:.1}%)", 100.0 * walkable as f64 / cells as f64)?;
        writeln!(out, "walls     {walls}")?;
        writeln!(out, "pits      {pits}")?;
        writeln!(out, "regions   {regions}")?;
        writeln!(out, "diagonal  {diagonal}, costing {diagonal_cost}")?;
        writeln!(out, "memory    {}", indicatif::HumanBytes(grid.bytes() as u64))?;
        for (index, (cost, cells)) in costs.iter().enumerate() {
            let (label, plural) = (if index == 0 { "costs" } else { "" }, if *cells == 1 { "" } else { "s" });
            writeln!(out, "{label:9} {cost} on {cells} cell{plural}")?;
        }
        Ok(())
    }
}
