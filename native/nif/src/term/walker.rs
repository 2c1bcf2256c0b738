//! A walker, as `lib_path_options` packs it.

use rustler::NifRecord;

use super::error::Error;
use super::kept::KeptBytes;
use super::packed::cell_list;
use super::reader::Reader;
use super::values::SizeTerm;

use lib_path_core::space::{Area, Cost};
use lib_path_core::view::{TerrainName, TerrainTable, Walker};
use lib_path_core::work::Meter;

#[derive(NifRecord)]
#[rustler(decode)]
#[tag = "walker"]
pub struct PackedWalker {
    size: SizeTerm,
    terrain: Option<KeptBytes>,
    penalty: Option<KeptBytes>,
    avoided_cells: Option<KeptBytes>,
    avoided_areas: Option<KeptBytes>,
}

/// `None` is the usual walker.
#[inline]
pub async fn unpack_walker(packed: Option<PackedWalker>, meter: &mut Meter) -> Result<Walker, Error> {
    let mut walker = Walker::default();
    let Some(packed) = packed else { return Ok(walker) };
    walker.size = packed.size.0;
    if let Some(table) = &packed.terrain {
        let entry = |reader: &mut Reader| Some((TerrainName::new(reader.name()?)?, Cost::new(reader.float()?)));
        walker.terrain = TerrainTable(Reader::list(table, 16, entry, meter).await?);
    }
    if let Some(penalty) = &packed.penalty {
        walker.penalty = Reader::list(penalty, 24, |reader| Some((reader.area()?, reader.float()?)), meter).await?;
    }
    if let Some(cells) = &packed.avoided_cells {
        walker.avoid.cells = cell_list(cells, meter).await?;
    }
    if let Some(areas) = &packed.avoided_areas {
        let avoid = &mut walker.avoid;
        // Each list has room for as many of its kind as the binary could hold.
        avoid.shapes = meter.reserve(areas.bytes().len() / 32).await?;
        avoid.kinds = meter.reserve(areas.bytes().len() / 16).await?;
        let add = |reader: &mut Reader, meter: &mut Meter| {
            match reader.area()? {
                Area::Shape(shape) => avoid.shapes.push(shape),
                Area::Kind(kind) => {
                    meter.claim(16 + kind.name().len());
                    avoid.kinds.push(kind);
                }
            }
            Some(())
        };
        Reader::each(areas, add, meter).await?;
    }
    Ok(walker)
}
