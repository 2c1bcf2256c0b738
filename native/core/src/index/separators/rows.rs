//! Sums and minima of rows of lengths, in a form that the compiler gives vector instructions.

/// Stands for no way, or one too long to tell. Two lengths can be added.
pub(super) const NO_WAY: u32 = u32::MAX / 2;
/// Rows are read this many lengths at a time, past their ends if need be.
pub(super) const LANES: usize = 8;
pub(super) const LENGTHS_PER_UNIT: usize = 256;
/// The lengths between two looks at the meter.
pub(super) const BATCH: usize = 64 * LENGTHS_PER_UNIT;

pub(super) type Lanes = [u32; LANES];

#[inline(always)]
fn lanes(row: &[u32], count: usize) -> &[Lanes] {
    row[..count * LANES].as_chunks().0
}

/// The least sum of a length of `padded`, which ends in [`NO_WAY`], and the same one of `row`.
#[inline(always)]
pub(super) fn least_sum(padded: &[Lanes], row: &[u32]) -> u32 {
    let mut least = [NO_WAY; LANES];
    for (one, other) in padded.iter().zip(lanes(row, padded.len())) {
        for lane in 0..LANES {
            least[lane] = least[lane].min(one[lane].wrapping_add(other[lane]));
        }
    }
    least.into_iter().fold(NO_WAY, u32::min)
}

/// The first of `count` places, but for those in `except`, at which the two rows add up to `sum`.
#[inline(always)]
pub(super) fn place_of_sum(rows: [&[u32]; 2], count: usize, sum: u32, except: [usize; 2]) -> Option<usize> {
    let (one, other) = (lanes(rows[0], count.div_ceil(LANES)), lanes(rows[1], count.div_ceil(LANES)));
    for (chunk, (one, other)) in one.iter().zip(other).enumerate() {
        let fits = |lane: usize| one[lane].wrapping_add(other[lane]) == sum;
        let mut hits = (0..LANES).fold(0_u32, |hits, lane| hits | u32::from(fits(lane)) << lane);
        while hits != 0 {
            let place = chunk * LANES + hits.trailing_zeros() as usize;
            if place < count && !except.contains(&place) {
                return Some(place);
            }
            hits &= hits - 1;
        }
    }
    None
}

/// Lowers each length of `row` to `lead` and the same one of `onward`.
#[inline(always)]
pub(super) fn lower(row: &mut [Lanes], lead: u32, onward: &[Lanes]) {
    for (known, onward) in row.iter_mut().zip(onward) {
        let onward = *onward;
        for lane in 0..LANES {
            known[lane] = known[lane].min(lead.wrapping_add(onward[lane]));
        }
    }
}
