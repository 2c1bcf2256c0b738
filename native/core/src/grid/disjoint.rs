//! Disjoint sets, as a table of parents in which a root is its own parent and its set's least member.

#[inline]
pub(super) fn find(parents: &mut [u32], mut member: u32) -> u32 {
    loop {
        let parent = parents[member as usize];
        if parent == member {
            return member;
        }
        let grandparent = parents[parent as usize];
        parents[member as usize] = grandparent;
        member = grandparent;
    }
}

#[inline]
pub(super) fn join(parents: &mut [u32], a: u32, b: u32) {
    let (a, b) = (find(parents, a), find(parents, b));
    parents[a.max(b) as usize] = a.min(b);
}
