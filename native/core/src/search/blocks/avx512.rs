//! A line of costs in one AVX-512 register.

#![expect(unsafe_code, reason = "the benchmark pays for vector instructions, which must be chosen at run time")]

use std::arch::x86_64::{
    __m512d, _CMP_LT_OQ, _mm512_add_pd, _mm512_cmp_pd_mask, _mm512_mask_permutexvar_pd, _mm512_min_pd, _mm512_mul_pd,
    _mm512_set1_pd, _mm512_setr_epi64, _mm512_shuffle_f64x2, _mm512_unpackhi_pd, _mm512_unpacklo_pd,
};
use std::mem::transmute;

use super::lanes::{Lanes, Line, MARGIN, SIDE, Square};
use super::search::{Outcome, Search};
use crate::cpu::Avx512;
use crate::meter::Meter;
use crate::view::View;

pub(super) fn run(lanes: Avx512, search: &mut Search, view: &mut View, meter: &mut Meter) -> Outcome {
    #[target_feature(enable = "avx512f,avx512dq,bmi1,bmi2")]
    fn compiled_for_it(lanes: Avx512, search: &mut Search, view: &mut View, meter: &mut Meter) -> Outcome {
        search.run(lanes, view, meter)
    }
    // SAFETY: `lanes` proves that the features are there.
    unsafe { compiled_for_it(lanes, search, view, meter) }
}

// SAFETY, for each method: `self` proves that the features are there, and a register is eight floats.
impl Lanes for Avx512 {
    #[inline(always)]
    fn least(self, one: Line, other: Line) -> Line {
        unsafe { line(_mm512_min_pd(register(one), register(other))) }
    }

    #[inline(always)]
    fn offers(self, beside: Line, prices: Line, diagonal: f64, crossings: u8) -> Line {
        unsafe {
            let (beside, prices, barred) = (register(beside), register(prices), _mm512_set1_pd(f64::INFINITY));
            let (backward, forward) =
                (_mm512_setr_epi64(0, 0, 1, 2, 3, 4, 5, 6), _mm512_setr_epi64(1, 2, 3, 4, 5, 6, 7, 7));
            let before = _mm512_mask_permutexvar_pd(barred, crossings << 1, backward, beside);
            let after = _mm512_mask_permutexvar_pd(barred, crossings, forward, beside);
            let aslant = _mm512_add_pd(_mm512_min_pd(before, after), _mm512_mul_pd(prices, _mm512_set1_pd(diagonal)));
            line(_mm512_min_pd(_mm512_add_pd(beside, prices), aslant))
        }
    }

    #[inline(always)]
    fn improved(self, new: Line, old: Line) -> u8 {
        unsafe { _mm512_cmp_pd_mask::<_CMP_LT_OQ>(_mm512_mul_pd(register(new), _mm512_set1_pd(MARGIN)), register(old)) }
    }

    #[inline(always)]
    fn transposed(self, square: &Square) -> Square {
        const EVEN_PAIRS: i32 = 0b10_00_10_00;
        const ODD_PAIRS: i32 = 0b11_01_11_01;
        unsafe {
            let mut lines = transmute::<Square, [__m512d; SIDE]>(*square);
            for first in [0, 2, 4, 6] {
                let (one, other) = (lines[first], lines[first + 1]);
                (lines[first], lines[first + 1]) = (_mm512_unpacklo_pd(one, other), _mm512_unpackhi_pd(one, other));
            }
            for (first, second) in [(0, 2), (1, 3), (4, 6), (5, 7), (0, 4), (1, 5), (2, 6), (3, 7)] {
                let (one, other) = (lines[first], lines[second]);
                lines[first] = _mm512_shuffle_f64x2::<EVEN_PAIRS>(one, other);
                lines[second] = _mm512_shuffle_f64x2::<ODD_PAIRS>(one, other);
            }
            transmute::<[__m512d; SIDE], Square>(lines)
        }
    }
}

#[inline(always)]
fn register(line: Line) -> __m512d {
    // SAFETY: both are eight floats.
    unsafe { transmute(line) }
}

#[inline(always)]
fn line(register: __m512d) -> Line {
    // SAFETY: both are eight floats.
    unsafe { transmute(register) }
}
