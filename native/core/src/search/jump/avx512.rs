//! Fans in AVX-512, a lane to each 64 bits of a register.

#![expect(unsafe_code, reason = "the benchmark pays for vector instructions, which must be chosen at run time")]

#[allow(clippy::wildcard_imports, reason = "the intrinsics' names are a namespace already")]
use std::arch::x86_64::*;

use super::fan::{Fan, Fans, LANES, Probe};
use super::scan::MOST_WORDS;
use super::search::{Outcome, Search};
use crate::cpu::Avx512;
use crate::grid::Diagonal;
use crate::grid::bits::{Bits, SIDE};
use crate::meter::Meter;
use crate::view::Tiles;

pub(super) fn run(fans: Avx512, search: &mut Search, tiles: &mut impl Tiles, meter: &mut Meter) -> Outcome {
    #[target_feature(enable = "avx512f,avx512cd,avx512dq,bmi1,bmi2,lzcnt")]
    fn compiled_for_it(fans: Avx512, search: &mut Search, tiles: &mut impl Tiles, meter: &mut Meter) -> Outcome {
        search.run(fans, tiles, meter)
    }
    // SAFETY: `fans` proves that the features are there.
    unsafe { compiled_for_it(fans, search, tiles, meter) }
}

impl Fans for Avx512 {
    #[inline(always)]
    fn probe(self, bits: &Bits, fan: Fan, _lanes: u8) -> Probe {
        // SAFETY: `self` proves that the features are there.
        unsafe { probe(bits, fan) }
    }

    #[inline(always)]
    fn scan(self, tiles: &mut impl Tiles, fan: Fan, lanes: u8, rule: Diagonal) -> (u8, [i32; LANES]) {
        // SAFETY: `self` proves that the features are there.
        unsafe { scan(tiles, fan, lanes, rule) }
    }
}

/// Where a fan's lanes are in a tile.
struct Placement {
    axis: usize,
    /// The first of eight lines that include the lanes' own.
    base: usize,
    /// Each lane's line, counted from `base`.
    order: __m512i,
    /// Each lane's bit number.
    bits: __m512i,
}

impl Placement {
    #[inline]
    #[target_feature(enable = "avx512f")]
    fn of(fan: Fan) -> Self {
        let lanes = _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7);
        let counted =
            |from: usize, step: i32| _mm512_add_epi64(all(from as i64), _mm512_mul_epi32(lanes, all(step.into())));
        let lowest = fan.first.line.saturating_sub(if fan.line_step < 0 { LANES - 1 } else { 0 });
        let base = lowest.min(SIDE - LANES);
        Self {
            axis: fan.first.axis % 2,
            base,
            order: counted(fan.first.line - base, fan.line_step),
            bits: counted(fan.first.bit, fan.bit_step),
        }
    }

    /// The lanes' lines, and those on each side of them, least first.
    #[inline]
    #[target_feature(enable = "avx512f")]
    fn lines(&self, bits: &Bits) -> [__m512i; 3] {
        let lines = &bits.lines[self.axis][self.base..self.base + LANES + 2];
        // SAFETY: eight words from any of the first three are within `lines`.
        let load = |from: usize| {
            _mm512_permutexvar_epi64(self.order, unsafe { _mm512_loadu_si512(lines[from..].as_ptr().cast()) })
        };
        [load(0), load(1), load(2)]
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn all(value: i64) -> __m512i {
    _mm512_set1_epi64(value)
}

/// Every lane if `condition` holds, else none.
#[inline]
fn lanes_if(condition: bool) -> u8 {
    u8::from(condition).wrapping_neg()
}

#[inline]
#[target_feature(enable = "avx512f")]
fn probe(bits: &Bits, fan: Fan) -> Probe {
    let placement = Placement::of(fan);
    let cells = _mm512_sllv_epi64(all(1), placement.bits);
    let [lesser, own, greater] = placement.lines(bits);
    let (lesser, greater) = (_mm512_test_epi64_mask(lesser, cells), _mm512_test_epi64_mask(greater, cells));
    let (behind, ahead) = std::hint::select_unpredictable(fan.line_step > 0, (lesser, greater), (greater, lesser));
    Probe { behind, here: _mm512_test_epi64_mask(own, cells), ahead }
}

/// [`super::scan::scan`], step for step.
#[inline]
#[target_feature(enable = "avx512f,avx512cd,avx512dq")]
fn scan(tiles: &mut impl Tiles, fan: Fan, mut lanes: u8, rule: Diagonal) -> (u8, [i32; LANES]) {
    let (placement, is_forward) = (Placement::of(fan), fan.first.is_forward);
    let (forward, turns_early, zero) = (lanes_if(is_forward), lanes_if(rule.allows(true, false)), all(0));
    let rotation = _mm512_mask_mov_epi64(all(63), forward, all(1));
    let entry_bit = _mm512_mask_mov_epi64(all(i64::MIN), forward, all(1));
    let cells = _mm512_sllv_epi64(all(1), placement.bits);

    let mut ahead = _mm512_mask_sllv_epi64(_mm512_sub_epi64(cells, all(1)), forward, all(!1), placement.bits);
    let mut pretend_open = _mm512_maskz_mov_epi64(turns_early, cells);
    let mut behind = [zero; 2];
    let mut steps_to_word =
        _mm512_mask_sub_epi64(_mm512_sub_epi64(placement.bits, all(63)), forward, zero, placement.bits);
    let (mut tile, mut jump_points, mut steps) = (fan.first.tile, 0, zero);
    for _ in 0..MOST_WORDS {
        let [one_side, open, other_side] = placement.lines(tiles.bits(tile));
        let mut openings = zero;
        for (side, behind) in [one_side, other_side].into_iter().zip(&mut behind) {
            let side = _mm512_or_si512(side, pretend_open);
            let rotated = _mm512_rolv_epi64(side, rotation);
            let onward = _mm512_or_si512(_mm512_andnot_si512(entry_bit, rotated), *behind);
            *behind = _mm512_and_si512(entry_bit, rotated);
            openings = _mm512_or_si512(openings, _mm512_andnot_si512(onward, side));
        }
        let barriers = _mm512_andnot_si512(_mm512_andnot_si512(openings, open), ahead);
        let stopped = _mm512_mask_test_epi64_mask(lanes, barriers, barriers);
        let from_top =
            _mm512_lzcnt_epi64(_mm512_mask_and_epi64(barriers, forward, barriers, _mm512_sub_epi64(zero, barriers)));
        let first = _mm512_srlv_epi64(all(i64::MIN), from_top);
        let is_open = _mm512_test_epi64_mask(first, open);
        jump_points |= stopped & if rule.joins_corners() { _mm512_test_epi64_mask(first, openings) } else { is_open };
        let to_barrier = _mm512_add_epi64(steps_to_word, _mm512_mask_sub_epi64(from_top, forward, all(63), from_top));
        steps = _mm512_mask_mov_epi64(
            steps,
            stopped,
            _mm512_mask_sub_epi64(to_barrier, turns_early | !is_open, to_barrier, all(1)),
        );
        lanes &= !stopped;
        steps_to_word = _mm512_add_epi64(steps_to_word, all(64));
        if lanes == 0 {
            break;
        }
        (ahead, pretend_open) = (all(-1), zero);
        tile = fan.first.next_tile(tile);
    }
    let steps = _mm512_cvtepi64_epi32(_mm512_mask_sub_epi64(steps, lanes, steps_to_word, all(1)));
    // SAFETY: any 32 bytes are eight integers.
    (jump_points | lanes, unsafe { std::mem::transmute::<__m256i, [i32; LANES]>(steps) })
}
