//! Links, and the names that they go by. What a name stands for is the caller's business.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

use crate::space::Cell;
use crate::work::{Held, Meter, Trie, hashed, memory};

pub struct MapId {
    pub bytes: Box<[u8]>,
    /// For whoever finds maps by id, to remember where this one is.
    pub hash: OnceLock<u64>,
    /// Likewise, which loading it was last found to name.
    pub loading: AtomicU64,
    _held: Held,
}

impl MapId {
    pub(super) fn new(bytes: &[u8]) -> Arc<Self> {
        let held = Held::new(Self::bytes_for(bytes));
        Arc::new(Self { bytes: bytes.into(), hash: OnceLock::new(), loading: 0.into(), _held: held })
    }

    /// With what a world takes to list it.
    pub(super) fn bytes_for(id: &[u8]) -> usize {
        512 + id.len()
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct LinkKind(Arc<(u64, Box<[u8]>)>);

impl LinkKind {
    pub fn new(name: &[u8]) -> Self {
        Self(Arc::new((hashed(name), name.into())))
    }

    fn bytes(&self) -> usize {
        64 + self.0.1.len()
    }
}

pub struct Link {
    pub name: Box<[u8]>,
    /// Opposite corners of the positions that it can be taken from.
    pub from: [Cell; 2],
    pub to: Cell,
    pub terms: Terms,
    /// Kept for the caller.
    pub note: Box<[u8]>,
    held: Held,
}

pub struct Terms {
    pub cost: f64,
    pub kind: Option<LinkKind>,
    /// Whether the link also leads back, to its first corner.
    pub both_ways: bool,
}

impl Link {
    pub fn new(name: &[u8], from: [Cell; 2], to: Cell, terms: Terms, note: &[u8]) -> Self {
        let listed = size_of::<Self>() + 64 + 3 * Trie::<Placed>::ITEM_BYTES;
        let held = Held::new(listed + name.len() + note.len() + terms.kind.as_ref().map_or(0, LinkKind::bytes));
        Self { name: name.into(), from, to, terms, note: note.into(), held }
    }

    /// With what a world takes to list it.
    pub(super) fn bytes(&self) -> usize {
        self.held.bytes()
    }
}

/// A link in a world.
#[derive(Clone)]
pub(super) struct Placed {
    pub link: Arc<Link>,
    /// Even, and no other link of this world has had it.
    pub key: u64,
    /// The numbers of the maps that it leads from and to.
    pub sites: [u32; 2],
}

/// One direction of a link.
pub(super) struct Way {
    /// The link's key, plus one for the way back.
    pub key: u64,
    pub from: (u32, [Cell; 2]),
    pub to: (u32, Cell),
}

impl Placed {
    pub fn ways(&self) -> impl Iterator<Item = Way> {
        let (link, [from, to]) = (&*self.link, self.sites);
        let back =
            link.terms.both_ways.then(|| Way { key: self.key + 1, from: (to, [link.to; 2]), to: (from, link.from[0]) });
        std::iter::once(Way { key: self.key, from: (from, link.from), to: (to, link.to) }).chain(back)
    }
}

/// What kinds of link cost one traveller, in place of their own costs.
#[derive(Default)]
pub struct Tolls {
    costs: Trie<(LinkKind, f64)>,
    bytes: usize,
}

impl Tolls {
    /// For a kind that has none yet. An infinite cost closes it.
    pub fn set(&mut self, kind: LinkKind, cost: f64, meter: &mut Meter) {
        let bytes = kind.bytes() + Trie::<(LinkKind, f64)>::ITEM_BYTES;
        self.costs.replace(kind.0.0, |_| false, Some((kind, cost)));
        self.bytes += bytes;
        meter.charge(8);
        meter.claim(bytes);
    }

    #[inline]
    pub(super) fn of(&self, kind: &LinkKind) -> Option<f64> {
        self.costs.get(kind.0.0, |(own, _)| own == kind).map(|&(_, cost)| cost)
    }
}

impl Drop for Tolls {
    fn drop(&mut self) {
        // Small allocations are slow to free for their size.
        memory::discard(std::mem::take(&mut self.costs), 4 * self.bytes);
    }
}
