//! What a walker adds to the cost of cells.

use super::layer::Layer;
use crate::grid::Grid;
use crate::space::bits::{SIDE, ones, within};
use crate::space::{Area, Pos, Rect};
use crate::work::{Lease, Meter, Pool, Scratch, Stop};

type Extras = [[f64; SIDE]; SIDE];

#[derive(Default)]
pub(crate) struct Penalties {
    /// For each of the map's codes, unless no kind has a penalty.
    by_code: Vec<f64>,
    by_tile: Layer<Extras>,
    /// No cell has more.
    pub greatest: f64,
}

impl Penalties {
    pub(super) async fn new(map: &Grid, list: &[(Area, f64)], meter: &mut Meter) -> Result<Lease<Self>, Stop> {
        static NONE: Extras = [[0.0; SIDE]; SIDE];
        let (mut lease, layout, palette) = (Lease::<Self>::new(), map.layout(), map.palette());
        let Self { by_code, by_tile, greatest } = &mut *lease;
        by_tile.cover(layout);
        for (area, extra) in list {
            *greatest += extra;
            match area {
                Area::Kind(kind) => {
                    by_code.resize(palette.costs().len(), 0.0);
                    for code in palette.codes_of(kind) {
                        by_code[usize::from(code)] += extra;
                    }
                }
                Area::Shape(shape) => {
                    for (first, cells) in shape.words(layout) {
                        let index = layout.tile_index(first);
                        if cells != 0 && !by_tile.is_known(index) {
                            by_tile.insert(index, &NONE);
                            meter.charge(size_of::<Extras>() / 512);
                            meter.claim(size_of::<Extras>());
                        }
                        if let Some(extras) = by_tile.get_mut(index) {
                            ones(cells).for_each(|x| extras[within(first.z)][x] += extra);
                        }
                        meter.spend(1 + cells.count_ones() as usize / 32).await?;
                    }
                }
            }
            meter.spend(1 + by_code.len() / 32).await?;
        }
        Ok(lease)
    }

    #[inline]
    pub(super) fn at(&self, map: &Grid, pos: Pos) -> f64 {
        let by_place =
            self.by_tile.get(map.layout().tile_index(pos)).map_or(0.0, |extras| extras[within(pos.z)][within(pos.x)]);
        if self.by_code.is_empty() { by_place } else { by_place + self.by_code[usize::from(map.code(pos))] }
    }

    /// False if no cell of an area, which spans two tiles at most on each axis, has a penalty.
    #[inline]
    pub(super) fn may_touch(&self, map: &Grid, Rect { min, max }: Rect) -> bool {
        [min, Pos::new(max.x, min.z), Pos::new(min.x, max.z), max].into_iter().any(|corner| {
            let index = map.layout().tile_index(corner);
            self.by_tile.is_known(index)
                || !self.by_code.is_empty() && map.tile(index).may_have(|code| self.by_code[usize::from(code)] > 0.0)
        })
    }
}

impl Scratch for Penalties {
    fn pool() -> &'static Pool<Self> {
        static POOL: Pool<Penalties> = Pool::new();
        &POOL
    }

    fn bytes(&self) -> usize {
        self.by_tile.bytes()
    }

    fn reset(&mut self) {
        self.by_code.clear();
        self.by_tile.reset();
        self.greatest = 0.0;
    }
}
