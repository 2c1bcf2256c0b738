//! A map's objects, with their cells.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use lib_path_core::grid::GridBuilder;
use lib_path_core::space::{Cell, Pos};

use super::extent::Extent;
use super::figures::Figures;
use super::model::{Layer, Object, Shape};
use super::project::{Instance, Owner, Project};
use super::raster::merged;
use crate::input::args::{Cover, PlacingArgs};

pub struct Listed {
    pub layer: String,
    pub id: u32,
    pub name: String,
    pub class: String,
    /// Row by row.
    pub cells: Vec<Cell>,
    pub properties: BTreeMap<String, String>,
    /// A text has no cells.
    pub is_text: bool,
}

/// In the file's order.
pub fn list(project: &Project, args: &PlacingArgs) -> Result<Vec<Listed>> {
    let figures = Figures::new(project);
    let extent = Extent::of(&figures, args.span_objects)?;
    let origin = GridBuilder::check(extent.width, extent.height, args.origin.unwrap_or(extent.first))?.origin;
    let list_one = |layer: &Layer, object: &Object| -> Result<Listed> {
        let instance = project.instance(object)?;
        let mut spans = Vec::new();
        for figure in figures.of_object(&instance, &layer.place, extent.corner())? {
            let footprint = extent.window().trace(&figure, &figures.budget)?;
            // A spawn point or a small portal is somewhere, whatever centres it misses.
            let by_centres = args.cover == Cover::Centres && !footprint.centres.is_empty();
            spans.extend(if by_centres { footprint.centres } else { footprint.touched });
        }
        let spans = merged(spans);
        let properties = texts(&instance);
        let (name, class) = (instance.name().to_owned(), instance.class().to_owned());
        // Many objects can share one template's words, so they count too.
        let words =
            instance.properties().flatten().map(|(name, value)| 64 + name.len() + value.text().map_or(0, str::len));
        let bytes = words.sum::<usize>() + name.len() + class.len();
        figures.budget.spend(spans.iter().map(|span| span.len()).sum::<usize>() + bytes / 16)?;
        let cells = spans.iter().flat_map(|span| (span.from..span.to).map(|x| Pos::new(x, span.z).cell(origin)));
        let is_text = matches!(instance.inherited(|object| object.shape.as_ref()), Some(Shape::Text));
        Ok(Listed {
            layer: layer.place.path.clone(),
            id: object.id,
            name,
            class,
            cells: cells.collect(),
            properties,
            is_text,
        })
    };
    let objects = project.map.layers.iter().flat_map(|layer| layer.objects().iter().map(move |object| (layer, object)));
    objects
        .map(|(layer, object)| {
            list_one(layer, object).with_context(|| format!("{}: {}", layer.label(), object.label()))
        })
        .collect()
}

fn texts(instance: &Instance) -> BTreeMap<String, String> {
    let mut texts = BTreeMap::new();
    for (name, value) in instance.properties().flatten() {
        if let Some(text) = value.text() {
            texts.insert(name.clone(), text.to_owned());
        } else {
            // A list takes the place of all of an inherited one, which may be longer.
            texts.extract_if(format!("{name}.0")..format!("{name}.:"), |_, _| true).for_each(drop);
        }
    }
    texts
}
