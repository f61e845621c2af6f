//! A 64-byte vector with the same lanes at every SIMD level, so that each fold is written once.

use std::marker::PhantomData;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, i8x64, i16x32, i32x16, i64x8, u8x32, u8x64, u16x32, u32x16, u64x8};
use num_traits::{AsPrimitive, Float};

use crate::array::{Address, Element};

/// Bytes in a [`Line`].
pub const LINE: usize = 64;
pub const HALF: usize = LINE / 2;

type Mask<S, T> = <<T as Lane>::Vector<S> as SimdBase<S>>::Mask;

/// An element that vectors compute in.
pub trait Lane: Element + SimdElement + Stored<Lane = Self> + num_traits::Bounded + AsPrimitive<i64> {
    /// The signed integer of the same width.
    type Int: Lane<Int = Self::Int> + super::number::Integer;
    type Vector<S: Simd>: SimdBase<S, Element = Self, ByteVector = u8x64<S>>;
    const LANES: usize = LINE / size_of::<Self>();
    /// The identities of max and min.
    const LOWEST: Self;
    const HIGHEST: Self;

    fn from_i64(value: i64) -> Self;
    fn mask_bytes<S: Simd>(mask: Mask<S, Self>) -> u8x64<S>;

    /// The integer that a plane of positions or counts keeps in this lane's bits.
    #[inline(always)]
    fn bits_as_integer(self) -> i64 {
        super::Params::NONE.with(0, self).get::<Self::Int>(0).as_()
    }
}

/// A floating-point lane.
pub trait RealLane: Lane + Float {
    fn divide<S: Simd>(a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
}

/// An element that loads into lanes, widening if it must.
pub trait Stored: Element {
    type Lane: Lane;
    const WIDENS: bool = size_of::<Self>() < size_of::<Self::Lane>();

    /// # Safety
    /// `Lane::LANES` elements can be read at `from`.
    unsafe fn load<S: Simd>(simd: S, from: Address) -> Line<S, Self::Lane>;

    /// Loads half as many, into both halves. The compiler drops all work on a half that is never stored.
    ///
    /// # Safety
    /// They can be read.
    #[inline(always)]
    unsafe fn load_half<S: Simd>(simd: S, from: Address) -> Line<S, Self::Lane> {
        // SAFETY: the caller vouches for half a line of elements, and two of those make a whole one.
        unsafe {
            if Self::WIDENS {
                return Self::load(simd, Address::of(&[from.cast::<u128>().read_unaligned(); 2]));
            }
            let half = u8x32::load_array_ref(simd, &*from.cast());
            Line::of_bytes(half.combine(half))
        }
    }
}

macro_rules! lanes {
    ($lowest:ident..$highest:ident: $($lane:ty, $int:ty, $vector:ident;)+) => {$(
        impl Lane for $lane {
            type Int = $int;
            type Vector<S: Simd> = $vector<S>;
            const LOWEST: Self = <$lane>::$lowest;
            const HIGHEST: Self = <$lane>::$highest;

            #[inline(always)]
            fn from_i64(value: i64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn mask_bytes<S: Simd>(mask: Mask<S, Self>) -> u8x64<S> {
                mask.to_vector().to_bytes()
            }
        }

        impl Stored for $lane {
            type Lane = Self;

            #[inline(always)]
            unsafe fn load<S: Simd>(simd: S, from: Address) -> Line<S, Self> {
                // SAFETY: the caller vouches for 64 bytes.
                Line::of_bytes(u8x64::load_array_ref(simd, unsafe { &*from.cast() }))
            }
        }
    )+};
}

lanes!(NEG_INFINITY..INFINITY: f32, i32, f32x16; f64, i64, f64x8;);
lanes!(MIN..MAX: i8, i8, i8x64; i16, i16, i16x32; i32, i32, i32x16; i64, i64, i64x8;);
lanes!(MIN..MAX: u8, i8, u8x64; u16, i16, u16x32; u32, i32, u32x16; u64, i64, u64x8;);

macro_rules! real_lanes {
    ($($lane:ty),+) => {$(
        impl RealLane for $lane {
            #[inline(always)]
            fn divide<S: Simd>(a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S> {
                a / b
            }
        }
    )+};
}

real_lanes!(f32, f64);

/// 64 bytes of lanes. A comparison gives a line whose lanes are all ones or all zeros.
#[derive(Clone, Copy)]
pub struct Line<S: Simd, T>(u8x64<S>, PhantomData<T>);

impl<S: Simd, T: Lane> Line<S, T> {
    #[inline(always)]
    pub(super) fn of_bytes(bytes: u8x64<S>) -> Self {
        Self(bytes, PhantomData)
    }

    #[inline(always)]
    pub(super) fn of(vector: T::Vector<S>) -> Self {
        Self::of_bytes(vector.to_bytes())
    }

    #[inline(always)]
    fn vector(self) -> T::Vector<S> {
        Bytes::from_bytes(self.0)
    }

    #[inline(always)]
    pub fn splat(simd: S, value: T) -> Self {
        Self::of(SimdBase::splat(simd, value))
    }

    #[inline(always)]
    pub fn simd(self) -> S {
        self.0.simd
    }

    /// A constant at this line's SIMD level.
    #[inline(always)]
    pub fn like(self, value: T) -> Self {
        Self::splat(self.0.simd, value)
    }

    #[inline(always)]
    pub fn first_lane(self) -> T {
        self.vector()[0]
    }

    /// 0, 1, 2 and so on.
    #[inline(always)]
    pub fn ramp(simd: S) -> Self {
        Self::of(SimdBase::from_fn(
            simd,
            #[inline(always)]
            |lane| T::from_i64(lane as i64),
        ))
    }

    /// All ones in the first `count` lanes, or in all if there are fewer.
    #[inline(always)]
    pub fn first_lanes(simd: S, count: usize) -> Self {
        static RAMP: [[u8; LINE]; 2] = [[0xff; LINE], [0; LINE]];
        Self::of_bytes(u8x64::from_slice(
            simd,
            &RAMP.as_flattened()[LINE - count.min(T::LANES) * size_of::<T>()..][..LINE],
        ))
    }

    /// # Safety
    /// 64 bytes can be written at `to`.
    #[inline(always)]
    pub unsafe fn store(self, to: Address) {
        // SAFETY: the caller vouches for 64 bytes.
        self.0.store_array(unsafe { &mut *to.cast() });
    }

    /// Stores the first half.
    ///
    /// # Safety
    /// 32 bytes can be written at `to`.
    #[inline(always)]
    pub unsafe fn store_half(self, to: Address) {
        // SAFETY: the caller vouches for 32 bytes.
        self.0.split().0.store_array(unsafe { &mut *to.cast() });
    }

    /// The first half, twice.
    #[inline(always)]
    pub fn low_half(self) -> Self {
        Self::of_bytes(self.0.split().0.combine(self.0.split().0))
    }

    /// The second half, twice.
    #[inline(always)]
    pub fn high_half(self) -> Self {
        Self::of_bytes(self.0.split().1.combine(self.0.split().1))
    }

    /// The odd lanes of this line, and then those of the next.
    #[inline(always)]
    pub fn odds(self, next: Self) -> Self {
        Self::of(self.vector().unzip_high(next.vector()))
    }

    /// The even lanes of this line, and then those of the next.
    #[inline(always)]
    pub fn evens(self, next: Self) -> Self {
        Self::of(self.vector().unzip_low(next.vector()))
    }

    /// The same bits as other lanes.
    #[inline(always)]
    pub fn cast<U: Lane>(self) -> Line<S, U> {
        Line::of_bytes(self.0)
    }

    /// Applies a branch-free scalar function, for the compiler to vectorise.
    #[inline(always)]
    pub fn map(self, function: impl Fn(T) -> T) -> Self {
        self.zip(
            self,
            #[inline(always)]
            |lane, _| function(lane),
        )
    }

    /// As [`Line::map`], on the lanes of two lines.
    #[inline(always)]
    pub fn zip(self, other: Self, function: impl Fn(T, T) -> T) -> Self {
        let (mut vector, other) = (self.vector(), other.vector());
        for lane in 0..T::LANES {
            vector.as_mut_slice()[lane] = function(vector.as_slice()[lane], other.as_slice()[lane]);
        }
        Self::of(vector)
    }

    #[inline(always)]
    pub fn equals(self, other: Self) -> Self {
        Self::of_bytes(T::mask_bytes(self.vector().simd_eq(other.vector())))
    }

    #[inline(always)]
    pub fn below(self, other: Self) -> Self {
        Self::of_bytes(T::mask_bytes(self.vector().simd_lt(other.vector())))
    }

    #[inline(always)]
    pub fn at_most(self, other: Self) -> Self {
        Self::of_bytes(T::mask_bytes(self.vector().simd_le(other.vector())))
    }

    #[inline(always)]
    pub fn nan(self) -> Self {
        Self::of_bytes(T::mask_bytes(self.vector().simd_ne(self.vector())))
    }

    /// Takes `yes` where this comparison held, and `no` elsewhere.
    #[inline(always)]
    pub fn select<U: Lane>(self, yes: Line<S, U>, no: Line<S, U>) -> Line<S, U> {
        Line::of_bytes((self.0 & yes.0) | (!self.0 & no.0))
    }

    /// Whether this comparison held in any lane.
    #[inline(always)]
    pub fn any(self) -> bool {
        // In lanes of the comparison's own width, so that AVX-512 can leave it in a mask register.
        self.cast::<T::Int>().vector().simd_lt(T::Int::default()).any_true()
    }

    /// The first lane in which this comparison held.
    #[inline(always)]
    pub fn first(self) -> Option<usize> {
        let bits = self.0.bitcast::<i8x64<S>>().simd_lt(0).to_bitmask();
        if bits == 0 { None } else { Some(bits.trailing_zeros() as usize / size_of::<T>()) }
    }

    /// NaN if either is. On a NaN, x86 gives its second operand and NEON a NaN, so only `other` needs a test, which
    /// keeps that out of an accumulator's dependency chain.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self::of(other.vector().max(self.vector())) | other.nan()
    }

    /// As [`Line::max`].
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self::of(other.vector().min(self.vector())) | other.nan()
    }

    /// Wraps for the most negative integer.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::of(self.vector().abs())
    }

    /// Combines all lanes, as a butterfly, and leaves the result in each.
    #[inline(always)]
    pub fn combine_lanes(self, combine: impl Fn(Self, Self) -> Self) -> Self {
        // Repeating one half lets the compiler compute it once.
        let mut all = combine(self.low_half(), self.high_half());
        let (low, high) = all.0.split().0.split();
        all = combine(Self::of_bytes(u8x64::block_splat(low)), Self::of_bytes(u8x64::block_splat(high)));
        all = combine(all, all.rotate_within_blocks::<8>());
        if size_of::<T>() <= 4 {
            all = combine(all, all.rotate_within_blocks::<4>());
        }
        if size_of::<T>() <= 2 {
            all = combine(all, all.rotate_within_blocks::<2>());
        }
        if size_of::<T>() == 1 {
            all = combine(all, all.rotate_within_blocks::<1>());
        }
        all
    }

    #[inline(always)]
    fn rotate_within_blocks<const BYTES: usize>(self) -> Self {
        Self::of_bytes(self.0.slide_within_blocks::<BYTES>(self.0))
    }
}

macro_rules! operators {
    ($($Trait:ident $method:ident for $Bound:ident: |$a:ident, $b:ident| $body:expr;)+) => {$(
        impl<S: Simd, T: $Bound> $Trait for Line<S, T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $body
            }
        }
    )+};
}

operators! {
    Add add for Lane: |a, b| Self::of(a.vector() + b.vector());
    Sub sub for Lane: |a, b| Self::of(a.vector() - b.vector());
    Mul mul for Lane: |a, b| Self::of(a.vector() * b.vector());
    Div div for RealLane: |a, b| Self::of(T::divide(a.vector(), b.vector()));
    BitAnd bitand for Lane: |a, b| Self::of_bytes(a.0 & b.0);
    BitOr bitor for Lane: |a, b| Self::of_bytes(a.0 | b.0);
    BitXor bitxor for Lane: |a, b| Self::of_bytes(a.0 ^ b.0);
}

impl<S: Simd, T: Lane> Not for Line<S, T> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self::of_bytes(!self.0)
    }
}
