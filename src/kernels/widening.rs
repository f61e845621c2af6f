//! The elements that are wider in a [`Line`] than in memory.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, u8x16, u16x16, u32x16};
use half::{bf16, f16};

use super::line::{Line, Stored};
use super::simd::{self, Mode};
use crate::array::{Address, Bool, DType, Element};

/// Whether the selected level has folds that load `X`. SSE2 is too rare to repay those that widen, and takes a cast.
#[inline(always)]
pub fn is_loaded<X: Stored>() -> bool {
    !X::WIDENS || simd::is_tuned()
}

/// Begins a fold, so that it is compiled only where [`is_loaded`] holds.
#[inline(always)]
pub fn expect_loaded<M: Mode, X: Stored>() {
    assert!(!X::WIDENS || M::TUNED);
}

#[inline(always)]
fn widen_bytes<S: Simd>(bytes: u8x16<S>) -> u16x16<S> {
    let (low, high) = bytes.widen();
    low.combine(high)
}

#[inline(always)]
fn widen_shorts<S: Simd>(shorts: u16x16<S>) -> u32x16<S> {
    let (low, high) = shorts.widen();
    low.combine(high)
}

/// Sixteen 16-bit elements, each in the upper half of a 32-bit lane.
#[inline(always)]
unsafe fn load_upper_halves<S: Simd>(simd: S, from: Address) -> u32x16<S> {
    // SAFETY: the caller vouches for 16 aligned elements.
    widen_shorts(u16x16::load_array_ref(simd, unsafe { &*from.cast() })) << 16
}

/// A u8 or u16 that is computed on as an i32.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(transparent)]
pub struct Unsigned<T>(T);

impl<T: Element> Element for Unsigned<T> {
    const DTYPE: DType = T::DTYPE;
}

macro_rules! into_i32 {
    ($($Narrow:ty: |$elements:ident: $vector:ident| $shorts:expr;)+) => {$(
        impl Stored for $Narrow {
            type Lane = i32;

            #[inline(always)]
            unsafe fn load<S: Simd>(simd: S, from: Address) -> Line<S, i32> {
                // SAFETY: the caller vouches for 16 aligned elements.
                let $elements = $vector::load_array_ref(simd, unsafe { &*from.cast() });
                Line::of_bytes(widen_shorts($shorts).to_bytes())
            }
        }
    )+};
}

into_i32! {
    Bool: |bytes: u8x16| widen_bytes(bytes.min(1));
    Unsigned<u8>: |bytes: u8x16| widen_bytes(bytes);
    Unsigned<u16>: |shorts: u16x16| shorts;
}

/// An i32 that is computed on as an f64.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(transparent)]
pub struct Whole(i32);

impl Element for Whole {
    const DTYPE: DType = DType::I32;
}

impl Stored for Whole {
    type Lane = f64;

    #[inline(always)]
    unsafe fn load<S: Simd>(simd: S, from: Address) -> Line<S, f64> {
        // SAFETY: the caller vouches for eight aligned elements.
        let values = unsafe { from.cast::<[i32; 8]>().read() };
        Line::of(f64x8::from_fn(
            simd,
            #[inline(always)]
            |lane| values[lane].into(),
        ))
    }
}

impl Stored for bf16 {
    type Lane = f32;

    #[inline(always)]
    unsafe fn load<S: Simd>(simd: S, from: Address) -> Line<S, f32> {
        // SAFETY: passed on from the caller.
        Line::of_bytes(unsafe { load_upper_halves(simd, from) }.to_bytes())
    }
}

impl Stored for f16 {
    type Lane = f32;

    #[inline(always)]
    unsafe fn load<S: Simd>(simd: S, from: Address) -> Line<S, f32> {
        #[cfg(target_arch = "x86_64")]
        if simd.level().as_avx512().is_some() {
            use std::arch::x86_64::{_mm256_loadu_si256, _mm512_cvtph_ps};
            // SAFETY: the CPU has AVX-512, and the caller vouches for 32 bytes.
            return Line::of(unsafe { _mm512_cvtph_ps(_mm256_loadu_si256(from.cast())) }.simd_into(simd));
        } else if simd.level().as_avx2().is_some() {
            use std::arch::x86_64::{_mm_loadu_si128, _mm256_cvtph_ps};
            // SAFETY: the AVX2 level includes F16C, and the caller vouches for 32 bytes.
            let wide = unsafe {
                [_mm256_cvtph_ps(_mm_loadu_si128(from.cast())), _mm256_cvtph_ps(_mm_loadu_si128((from + 16).cast()))]
            };
            // SAFETY: `wide` is 64 bytes.
            return unsafe { f32::load(simd, Address::of(&wide)) };
        }
        // SAFETY: passed on from the caller.
        unsafe { widen_by_bits(simd, from) }
    }
}

/// Loads sixteen f16, where no instruction converts them.
#[inline(always)]
unsafe fn widen_by_bits<S: Simd>(simd: S, from: Address) -> Line<S, f32> {
    // SAFETY: passed on from the caller.
    let bits = unsafe { load_upper_halves(simd, from) };
    // With its fields moved to an f32's places, only the exponent's bias is off, and a product mends that,
    // subnormals included. What comes out above f16's range was an infinity or a NaN.
    let scaled = ((bits & 0x7fff_0000) >> 3).bitcast::<f32x16<S>>() * f32::from_bits((127 + 112) << 23);
    let magnitude: u32x16<S> = scaled.bitcast();
    let magnitude = scaled.simd_ge(65536.0).select(magnitude | 0x7f80_0000, magnitude);
    Line::of_bytes((magnitude | (bits & 0x8000_0000)).to_bytes())
}
