//! One state of a world's links. The next shares all but what it changes.

use std::sync::Arc;

use super::cache::Shelf;
use super::link::{Link, MapId, Placed};
use crate::work::{Trie, hashed, memory, spread};

/// A map that some link touches, whether it is loaded or not.
#[derive(Clone)]
pub(super) struct Site {
    pub id: Arc<MapId>,
    pub shelf: Arc<Shelf>,
    /// By their keys.
    pub links: Trie<Placed>,
    /// Differs after any change to them.
    pub version: u64,
}

impl Site {
    pub fn new(id: &[u8]) -> Self {
        Self { id: MapId::new(id), shelf: Arc::default(), links: Trie::default(), version: 0 }
    }
}

#[derive(Clone, Default)]
pub(super) struct Links {
    by_name: Trie<Placed>,
    sites: Trie<Site>,
    by_id: Trie<u32>,
    /// Sites' numbers are used again, so that a route can keep a table of them.
    spare_numbers: Trie<u32>,
    /// Every site's number is less.
    pub numbers: u32,
    pub count: usize,
    pub bytes: usize,
    changes: u64,
}

impl Links {
    pub fn all(&self) -> impl Iterator<Item = &Placed> {
        self.by_name.iter()
    }

    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        self.sites.iter()
    }

    #[inline]
    pub fn site(&self, number: u32) -> &Site {
        self.sites.get(spread(number.into()), |_| true).expect("a site lasts as long as its links")
    }

    pub fn number_of(&self, id: &[u8]) -> Option<u32> {
        self.by_id.get(hashed(id), |&number| *self.site(number).id.bytes == *id).copied()
    }

    /// Takes out the link of that name, and puts in a `new` one between the maps of these ids.
    pub fn replace(&mut self, name: &[u8], new: Option<(&Arc<Link>, [&[u8]; 2])>) {
        self.changes += 1;
        let new = new.map(|(link, ids)| Placed {
            link: Arc::clone(link),
            key: spread(self.changes) << 1,
            sites: ids.map(|id| self.number_of(id).unwrap_or_else(|| self.add_site(id))),
        });
        let old = self.by_name.replace(hashed(name), |placed| *placed.link.name == *name, new.clone());
        for (placed, is_added) in [(new, true), (old, false)] {
            let Some(placed) = placed else { continue };
            let (bytes, [from, to]) = (placed.link.bytes(), placed.sites);
            (self.count, self.bytes) =
                if is_added { (self.count + 1, self.bytes + bytes) } else { (self.count - 1, self.bytes - bytes) };
            for number in std::iter::once(from).chain((to != from).then_some(to)) {
                let mut site = Site { version: self.changes, ..self.site(number).clone() };
                site.links.replace(placed.key, |_| true, is_added.then(|| placed.clone()));
                if site.links.is_empty() {
                    self.remove_site(number, &site.id.bytes);
                } else {
                    self.sites.replace(spread(number.into()), |_| true, Some(site));
                }
            }
        }
    }

    /// Drops a state that another has just replaced. Little of it is its alone.
    pub fn retire(old: Arc<Self>) {
        if let Some(mut old) = Arc::into_inner(old) {
            old.bytes = 0;
        }
    }

    fn add_site(&mut self, id: &[u8]) -> u32 {
        let number = self.spare_numbers.iter().next().copied().unwrap_or(self.numbers);
        self.spare_numbers.replace(spread(number.into()), |_| true, None);
        self.numbers = self.numbers.max(number + 1);
        self.sites.replace(spread(number.into()), |_| true, Some(Site::new(id)));
        self.by_id.replace(hashed(id), |_| false, Some(number));
        self.bytes += MapId::bytes_for(id);
        number
    }

    fn remove_site(&mut self, number: u32, id: &[u8]) {
        self.sites.replace(spread(number.into()), |_| true, None);
        self.by_id.replace(hashed(id), |&own| own == number, None);
        self.spare_numbers.replace(spread(number.into()), |_| true, Some(number));
        self.bytes -= MapId::bytes_for(id);
    }
}

impl Drop for Links {
    fn drop(&mut self) {
        use std::mem::take;
        let tries =
            (take(&mut self.by_name), take(&mut self.sites), take(&mut self.by_id), take(&mut self.spare_numbers));
        // Small allocations are slow to free for their size.
        memory::discard(tries, 4 * self.bytes);
    }
}
