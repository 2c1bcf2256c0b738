//! A grid with its blocks, and the edits that make the next such pair.

use std::sync::Arc;

use super::blocks::{Barrier, Block, Blocks};
use super::edit::Change;
use super::error::GridError;
use super::state::Grid;
use crate::space::Area;
use crate::work::Meter;

#[derive(Clone, Copy)]
pub enum Edit<'a> {
    /// Changes the cells beneath any blocks.
    Set(&'a [Change]),
    /// Lays a block, in place of any that has this key.
    Block {
        key: &'a [u8],
        area: &'a Area,
        barrier: Barrier,
    },
    Unblock {
        key: &'a [u8],
    },
}

pub struct Layers {
    /// With the blocks on it.
    pub grid: Arc<Grid>,
    /// `None` while there is none, so that a grid without blocks pays nothing for them.
    pub blocks: Option<Arc<Blocks>>,
}

impl Layers {
    /// `None` if the edit changes nothing.
    pub async fn edited(self, edit: Edit<'_>, meter: &mut Meter) -> Result<Option<Self>, GridError> {
        match (edit, &self.blocks) {
            (Edit::Set(changes), None) => {
                Ok(self.grid.edited(changes, meter).await?.map(|grid| Self { grid: Arc::new(grid), blocks: None }))
            }
            (Edit::Unblock { .. }, None) => Ok(None),
            (_, blocks) => {
                let blocks = blocks.as_deref().map_or_else(|| Blocks::none(Arc::clone(&self.grid)), Blocks::clone);
                Box::pin(with_blocks(self.grid, blocks, edit, meter)).await
            }
        }
    }
}

async fn with_blocks(
    grid: Arc<Grid>,
    mut blocks: Blocks,
    edit: Edit<'_>,
    meter: &mut Meter,
) -> Result<Option<Layers>, GridError> {
    let count = blocks.count();
    let tiles = match edit {
        Edit::Set(changes) => {
            let Some(beneath) = blocks.beneath.edited(changes, meter).await? else { return Ok(None) };
            let tiles = beneath.tiles_unshared_with(&blocks.beneath).collect();
            blocks.beneath = Arc::new(beneath);
            tiles
        }
        Edit::Block { key, area, barrier } => {
            let block = Block::new(key, area, barrier, &blocks.beneath, meter).await?;
            blocks.replace(key, Some(block), meter).await?
        }
        Edit::Unblock { key } => match blocks.replace(key, None, meter).await? {
            _ if blocks.count() == count => return Ok(None),
            tiles => tiles,
        },
    };
    if blocks.count() == 0 {
        return Ok(Some(Layers { grid: Arc::clone(&blocks.beneath), blocks: None }));
    }
    let grid = blocks.laid_over(&grid, &tiles, meter).await?.map_or(grid, Arc::new);
    Ok(Some(Layers { grid, blocks: Some(Arc::new(blocks)) }))
}
