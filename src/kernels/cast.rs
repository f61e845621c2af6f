//! Conversions between dtypes.
//!
//! Floats round to nearest, once. Float to integer truncates and saturates, and NaN gives 0. Integers wrap.
//! Anything but zero is true.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u16x32, u32x16};
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use num_traits::AsPrimitive;

use super::Params;
use super::basic::Basic;
use super::line::{HALF, Stored};
use super::map::{CHUNK, Chunks, Formula, Input, Mapper};
use super::number::inlined;
use super::simd::{Coarse, Level, align_frame, dispatch};
use crate::array::{Address, Bool, DType, Element, by_dtype};

/// The kernel that converts `from` to `to`. Between equal dtypes it copies bits, except that bools become 0 or 1.
pub fn mapper(from: DType, to: DType) -> Mapper {
    if from == to && from != DType::Bool {
        return copier(from);
    }
    let chunks = by_dtype!(from, X: [Bool, f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64] => {
        by_dtype!(to, Z: [Bool, f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64] => {
            convert::<X, Z> as unsafe fn(&Chunks)
        })
    });
    Mapper { chunks, input: from, output: to, cost: 1, basic: None, blind: false }
}

/// The kernel that copies bits.
pub fn copier(dtype: DType) -> Mapper {
    let chunks = [copy::<u8>, copy::<u16>, copy::<u32>, copy::<u64>][dtype.size().ilog2() as usize];
    Mapper { chunks, input: dtype, output: dtype, cost: 1, basic: None, blind: false }
}

/// Converts `len` contiguous elements.
///
/// # Safety
/// As [`Mapper::run`].
#[inline]
pub unsafe fn run(cast: &Mapper, from: Address, to: Address, len: usize) {
    // SAFETY: passed on from the caller.
    unsafe { cast.run(Input::run(from), Input::run(from), to, len, &Params::NONE) }
}

unsafe fn copy<T: Element>(chunks: &Chunks) {
    // SAFETY: the mapper was made for elements of this width.
    dispatch!(|_| unsafe {
        chunks.each::<T, T>(
            #[inline(always)]
            |x, _, z, _| *z = *x,
        )
    })
}

unsafe fn convert<X: Widen, Z: Narrow>(chunks: &Chunks) {
    // SAFETY: the mapper was made for these types.
    dispatch!(|simd| unsafe {
        chunks.each(
            #[inline(always)]
            |x, _, z, _| {
                // Saturating is dear where it cannot be done by clamping. Half floats do not vectorise with the test.
                let tests = matches!(X::DTYPE, DType::F32 | DType::F64)
                    && Z::DTYPE.is_integer()
                    && size_of::<Z>() >= size_of::<X>();
                let wide = X::widen(simd, x);
                if !(tests && Z::truncate_if_inside(&wide, z)) {
                    Z::narrow(simd, &wide, z);
                }
            },
        )
    })
}

/// The kernel of an f32 formula on half floats, which converts in registers.
pub const fn half_mapper<F: Formula<f32, Output: HalfResult<H>>, H: Half>() -> Mapper {
    #[inline(always)]
    unsafe fn apply<S: Level, F: Formula<f32, Output: HalfResult<H>>, H: Half>(simd: S, chunks: &Chunks) {
        if S::TUNED && F::COST > 1 {
            align_frame();
        }
        let read = std::convert::identity(
            #[inline(always)]
            |chunk: &[H; CHUNK]| F::Output::read(simd, chunk),
        );
        let compute = std::convert::identity(
            #[inline(always)]
            |x: &[f32; CHUNK], y: &[f32; CHUNK], z: &mut _, params: &Params| {
                let mut results = [F::Output::default(); CHUNK];
                F::apply_chunk::<Coarse<S>>(x, y, &mut results, params);
                F::Output::write(simd, &results, z);
            },
        );
        // SAFETY: the mapper was made for these types.
        unsafe {
            if let Some(basic @ (Basic::Abs | Basic::Negate)) = F::BASIC {
                let sign = std::convert::identity(
                    #[inline(always)]
                    |bits: u16| if basic == Basic::Abs { bits & 0x7fff } else { bits ^ 0x8000 },
                );
                return chunks.each(
                    #[inline(always)]
                    |x, _, z, _| each(x, z, sign),
                );
            }
            // Widening is much of the work, so a scalar is widened only once.
            match chunks.constants::<H>() {
                [_, Some(y)] if F::PAIRED && S::TUNED => {
                    let y = read(&y);
                    chunks.each(
                        #[inline(always)]
                        |x, _, z, params| compute(&read(x), &y, z, params),
                    );
                }
                [Some(x), _] if F::PAIRED && S::TUNED => {
                    let x = read(&x);
                    chunks.each(
                        #[inline(always)]
                        |_, y, z, params| compute(&x, &read(y), z, params),
                    );
                }
                _ => chunks.each(
                    #[inline(always)]
                    |x, y, z, params| compute(&read(x), &read(y), z, params),
                ),
            }
        }
    }
    // SAFETY: passed on from the mapper's caller.
    let chunks = |chunks: &Chunks| dispatch!(|simd| unsafe { apply::<_, F, H>(simd, chunks) });
    Mapper {
        chunks,
        input: H::DTYPE,
        output: <F::Output as HalfResult<H>>::Stored::DTYPE,
        cost: 2 * F::COST,
        basic: F::BASIC,
        blind: F::BLIND,
    }
}

/// The result of an f32 formula on half floats, which decides in what order the operands may be read.
pub trait HalfResult<H: Half>: Element {
    type Stored: Element;

    fn read<S: Simd>(simd: S, chunk: &[H; CHUNK]) -> [f32; CHUNK];
    fn write<S: Simd>(simd: S, results: &[Self; CHUNK], to: &mut [Self::Stored; CHUNK]);
}

impl<H: Half> HalfResult<H> for f32 {
    type Stored = H;

    inlined! {
        fn read<S: Simd>(simd: S, chunk: &[H; CHUNK]) -> [f32; CHUNK] { H::unpack(simd, chunk) }
        fn write<S: Simd>(simd: S, results: &[f32; CHUNK], to: &mut [H; CHUNK]) -> () { H::repack(simd, results, to) }
    }
}

impl<H: Half> HalfResult<H> for Bool {
    type Stored = Bool;

    inlined! {
        fn read<S: Simd>(simd: S, chunk: &[H; CHUNK]) -> [f32; CHUNK] { H::widen(simd, chunk) }
        fn write<S: Simd>(_: S, results: &[Bool; CHUNK], to: &mut [Bool; CHUNK]) -> () { *to = *results }
    }
}

/// An element that a primitive number holds exactly.
pub trait Widen: Element {
    type Wide: Primitive;

    fn widen<S: Simd>(simd: S, chunk: &[Self; CHUNK]) -> [Self::Wide; CHUNK];
}

/// An element that can be made from any primitive number.
pub trait Narrow: Element {
    fn narrow<S: Simd, P: Primitive>(simd: S, from: &[P; CHUNK], to: &mut [Self; CHUNK]);

    /// For an integer: narrows the floats and returns true, if none of them saturates.
    #[inline(always)]
    fn truncate_if_inside<P: Primitive>(_from: &[P; CHUNK], _to: &mut [Self; CHUNK]) -> bool {
        false
    }
}

pub trait Primitive: Element + PartialOrd + AsPrimitive<i64> + AsPrimitive<f32> + AsPrimitive<f64> {
    fn convert<P: Primitive>(value: P) -> Self;
    /// Truncates a value that `Z` can hold; wraps an integer.
    fn truncate<Z: Primitive>(self) -> Z;
    fn from_u64(value: u64) -> Self;
}

#[inline(always)]
fn each<X: Copy, Z>(from: &[X; CHUNK], to: &mut [Z; CHUNK], convert: impl Fn(X) -> Z) {
    for lane in 0..CHUNK {
        to[lane] = convert(from[lane]);
    }
}

macro_rules! primitives {
    ($($number:ty),+: |$value:ident: $P:ident| $convert:expr, |$own:ident: $Z:ident| $truncate:expr) => {$(
        impl Primitive for $number {
            #[inline(always)]
            fn convert<$P: Primitive>($value: $P) -> Self {
                $convert
            }

            #[inline(always)]
            fn truncate<$Z: Primitive>(self) -> $Z {
                let $own = self;
                $truncate
            }

            #[inline(always)]
            fn from_u64(value: u64) -> Self {
                value as Self
            }
        }

        impl Widen for $number {
            type Wide = Self;

            #[inline(always)]
            fn widen<S: Simd>(_: S, chunk: &[Self; CHUNK]) -> [Self; CHUNK] {
                *chunk
            }
        }

        impl Narrow for $number {
            #[inline(always)]
            fn narrow<S: Simd, P: Primitive>(_: S, from: &[P; CHUNK], to: &mut [Self; CHUNK]) {
                let by_halves = (P::DTYPE, Self::DTYPE) == (DType::I64, DType::F64) && size_of::<S::u8s>() == HALF;
                each(from, to, #[inline(always)] |value| match by_halves {
                    true => Self::convert(sum_of_halves(value.as_())),
                    false => Self::convert(value),
                });
            }

            #[inline(always)]
            fn truncate_if_inside<P: Primitive>(from: &[P; CHUNK], to: &mut [Self; CHUNK]) -> bool {
                let (low, high) = (P::convert(Self::MIN), P::convert(Self::MAX));
                let inside = from.iter().fold(true, |inside, &value| inside & (value >= low) & (value < high));
                if inside {
                    each(from, to, #[inline(always)] |value| value.truncate());
                }
                inside
            }
        }
    )+};
}

/// `whole as f64`, for which AVX2 has no vector instruction. Each half becomes the low bits of a float.
#[inline(always)]
fn sum_of_halves(whole: i64) -> f64 {
    let (low_base, high_base) = ((1u128 << 52) as f64, ((1u128 << 84) + (1 << 63)) as f64);
    let low = f64::from_bits(low_base.to_bits() | (whole as u64 & 0xffff_ffff));
    let high = f64::from_bits(high_base.to_bits() ^ (whole as u64 >> 32));
    (high - (high_base + low_base)) + low
}

primitives!(f32, f64: |value: P| value.as_(), |own: Z| {
    // SAFETY: the caller has checked that `Z` holds the value, so the type chosen here does.
    Z::from_u64(unsafe {
        match Z::DTYPE {
            DType::U64 => own.to_int_unchecked::<u64>(),
            DType::I64 => own.to_int_unchecked::<i64>() as u64,
            DType::U32 => own.to_int_unchecked::<u32>().into(),
            _ => own.to_int_unchecked::<i32>() as u64,
        }
    })
});

primitives!(i8, i16, i32, i64, u8, u16, u32, u64: |value: P| {
    if !P::DTYPE.is_float() {
        return value.truncate();
    }
    // `as` gives the same results, but does not vectorise.
    let (low, high) = (P::convert(Self::MIN), P::convert(Self::MAX));
    if size_of::<Self>() < size_of::<P>() {
        // The float holds both limits exactly.
        let raised = if value > low { value } else if value <= low { low } else { P::default() };
        return if raised < high { raised } else { high }.truncate();
    }
    let inside = if value > low && value < high { value } else { P::default() }.truncate();
    if value >= high { Self::MAX } else if value <= low { Self::MIN } else { inside }
}, |own: Z| Z::from_u64(own as u64));

impl Widen for Bool {
    type Wide = u8;

    #[inline(always)]
    fn widen<S: Simd>(_: S, chunk: &[Self; CHUNK]) -> [u8; CHUNK] {
        let mut wide = [0; CHUNK];
        each(
            chunk,
            &mut wide,
            #[inline(always)]
            |value| u8::from(value.0 != 0),
        );
        wide
    }
}

impl Narrow for Bool {
    #[inline(always)]
    fn narrow<S: Simd, P: Primitive>(_: S, from: &[P; CHUNK], to: &mut [Self; CHUNK]) {
        each(
            from,
            to,
            #[inline(always)]
            |value| (value != P::default()).into(),
        );
    }
}

impl<H: Half> Widen for H {
    type Wide = f32;

    #[inline(always)]
    fn widen<S: Simd>(simd: S, chunk: &[Self; CHUNK]) -> [f32; CHUNK] {
        let mut wide = [0.0; CHUNK];
        for (from, to) in chunk.as_chunks::<16>().0.iter().zip(wide.as_chunks_mut::<16>().0) {
            // SAFETY: both hold the 16 lanes of a line.
            unsafe { H::load(simd, Address::of(from.as_ptr())).store(Address::of(to.as_mut_ptr())) };
        }
        wide
    }
}

pub trait Half: Stored<Lane = f32> {
    fn round<S: Simd>(simd: S, from: &[f32; CHUNK], to: &mut [Self; CHUNK]);

    /// Widens a chunk in any order, for element-wise arithmetic.
    #[inline(always)]
    fn unpack<S: Simd>(simd: S, chunk: &[Self; CHUNK]) -> [f32; CHUNK] {
        Self::widen(simd, chunk)
    }

    /// Rounds the results of that arithmetic, and restores their order.
    #[inline(always)]
    fn repack<S: Simd>(simd: S, from: &[f32; CHUNK], to: &mut [Self; CHUNK]) {
        Self::round(simd, from, to);
    }
}

impl<H: Half> Narrow for H {
    #[inline(always)]
    fn narrow<S: Simd, P: Primitive>(simd: S, from: &[P; CHUNK], to: &mut [Self; CHUNK]) {
        let mut single = [0.0; CHUNK];
        let exact = size_of::<P>() <= 2 || P::DTYPE == DType::F32;
        each(
            from,
            &mut single,
            #[inline(always)]
            |value| if exact { value.as_() } else { round_to_odd(value) },
        );
        H::round(simd, &single, to);
    }
}

/// Truncates to f32 and sets the last bit if anything was lost, after which a second rounding is still correct.
#[inline(always)]
fn round_to_odd<P: Primitive>(value: P) -> f32 {
    // f64 does not hold every 64-bit integer, so a large one first has its low bits folded in the same way.
    let whole: i64 = value.as_();
    if matches!(P::DTYPE, DType::I32 | DType::U32) {
        // Nor does f32 hold every 32-bit one, but then the folded bits are all that is lost.
        let (whole, least) = (whole as u32, if P::DTYPE == DType::I32 { 1 << 24 } else { 0 });
        let is_large = whole.wrapping_add(least) >= least + (1 << 24);
        return P::from_u64(if is_large { (whole | ((whole & 0xff) + 0xff)) & !0xff } else { whole }.into()).as_();
    }
    let is_large = whole.wrapping_add(1 << 53) as u64 >= 1 << 54 || (P::DTYPE == DType::U64 && whole < 0);
    let folded = if is_large { (whole | ((whole & 0x7ff) + 0x7ff)) & !0x7ff } else { whole };
    let exact: f64 = if matches!(P::DTYPE, DType::I64 | DType::U64) { P::from_u64(folded as u64) } else { value }.as_();
    let nearest = exact as f32;
    let error = exact - f64::from(nearest);
    let (inexact, overshot) = (error.abs() > 0.0, (error < 0.0) != (exact < 0.0));
    f32::from_bits(nearest.to_bits().wrapping_sub(u32::from(inexact && overshot)) | u32::from(inexact))
}

impl Half for bf16 {
    #[inline(always)]
    fn round<S: Simd>(_: S, from: &[f32; CHUNK], to: &mut [Self; CHUNK]) {
        // `bf16::from_f32` branches, and so does not vectorise well.
        each(
            from,
            to,
            #[inline(always)]
            |value| {
                let bits = value.to_bits();
                let rounded =
                    if value.is_nan() { bits | 0x40_0000 } else { bits.wrapping_add(0x7fff + (bits >> 16 & 1)) };
                Self::from_bits((rounded >> 16) as u16)
            },
        );
    }

    /// Even elements first, then odd ones, as each is half of a 32-bit lane already.
    #[inline(always)]
    fn unpack<S: Simd>(simd: S, chunk: &[Self; CHUNK]) -> [f32; CHUNK] {
        let pairs: u32x16<S> = u16x32::from_slice(simd, chunk.reinterpret_cast()).bitcast();
        let mut wide = [0.0; CHUNK];
        (pairs << 16).bitcast::<f32x16<S>>().store_slice(&mut wide[..16]);
        (pairs & 0xffff_0000).bitcast::<f32x16<S>>().store_slice(&mut wide[16..]);
        wide
    }

    /// A NaN needs no care here: it is an operand's or the default one, so its low half is zero and cannot carry.
    #[inline(always)]
    fn repack<S: Simd>(simd: S, from: &[f32; CHUNK], to: &mut [Self; CHUNK]) {
        let rounded = std::convert::identity(
            #[inline(always)]
            |values: &[f32]| {
                let bits: u32x16<S> = f32x16::from_slice(simd, values).bitcast();
                bits + ((bits >> 16) & 1) + 0x7fff
            },
        );
        let pairs = (rounded(&from[..16]) >> 16) | (rounded(&from[16..]) & 0xffff_0000);
        pairs.bitcast::<u16x32<S>>().store_slice(to.reinterpret_cast_mut());
    }
}

/// The same vector, of which the compiler knows nothing.
#[cfg(target_arch = "x86_64")]
#[inline]
#[target_feature(enable = "avx")]
fn hidden(mut values: std::arch::x86_64::__m256) -> std::arch::x86_64::__m256 {
    // SAFETY: this is no instruction at all.
    unsafe { std::arch::asm!("/* {} */", inout(ymm_reg) values, options(pure, nomem, nostack, preserves_flags)) };
    values
}

impl Half for f16 {
    /// Hides where the values came from. The compiler would otherwise compare them as halves, which AVX2 does badly.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn unpack<S: Simd>(simd: S, chunk: &[Self; CHUNK]) -> [f32; CHUNK] {
        use std::arch::x86_64::{_mm256_loadu_ps, _mm256_storeu_ps};
        let mut wide = Self::widen(simd, chunk);
        if simd.level().as_avx2().is_some() && simd.level().as_avx512().is_none() {
            for eight in wide.as_chunks_mut::<8>().0 {
                // SAFETY: the CPU has AVX2.
                unsafe { _mm256_storeu_ps(eight.as_mut_ptr(), hidden(_mm256_loadu_ps(eight.as_ptr()))) };
            }
        }
        wide
    }

    #[inline(always)]
    fn round<S: Simd>(_simd: S, from: &[f32; CHUNK], to: &mut [Self; CHUNK]) {
        #[cfg(target_arch = "x86_64")]
        if _simd.level().as_avx512().is_some() {
            use std::arch::x86_64::{_MM_FROUND_TO_NEAREST_INT, _mm256_storeu_si256, _mm512_cvtps_ph, _mm512_loadu_ps};
            for (from, to) in from.as_chunks::<16>().0.iter().zip(to.as_chunks_mut::<16>().0) {
                // SAFETY: the CPU has AVX-512, and both hold sixteen elements.
                unsafe {
                    let halves = _mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(_mm512_loadu_ps(from.as_ptr()));
                    _mm256_storeu_si256(to.as_mut_ptr().cast(), halves);
                }
            }
            return;
        } else if _simd.level().as_avx2().is_some() {
            use std::arch::x86_64::*;
            // Converting straight into memory, as the compiler would, takes twice as long on Zen 5.
            for (from, to) in from.as_chunks::<16>().0.iter().zip(to.as_chunks_mut::<16>().0) {
                // SAFETY: the AVX2 level includes F16C, and both hold sixteen elements.
                unsafe {
                    let low = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(_mm256_loadu_ps(from.as_ptr()));
                    let high = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(_mm256_loadu_ps(from[8..].as_ptr()));
                    _mm256_storeu_ps(to.as_mut_ptr().cast(), hidden(_mm256_castsi256_ps(_mm256_set_m128i(high, low))));
                }
            }
            return;
        }
        to.convert_from_f32_slice(from);
    }
}
