//! Runs several element-wise kernels of one float dtype in a single loop.
//!
//! The value stays in registers from one [`Basic`] step to the next, and any other kernel is called on it. Either way
//! every array advances at the same pace, so memory is busy all the time. The bits are those of the kernels run apart.

use std::mem::MaybeUninit;
use std::ops::Range;

use half::{bf16, f16};

use super::basic::Basic;
use super::cast::Half;
use super::line::{LINE, Lane, Line, Stored};
use super::map::{CHUNK, Input, Mapper};
use super::number::{Num, Real};
use super::simd::{Level, dispatch, is_wide};
use super::{Params, bypass, widening};
use crate::array::{Address, DType, by_dtype};

/// The most lines that the value takes.
const LINES: usize = 8;
/// The fewest elements that a sequence runs on.
pub const LEAST_LEN: usize = 4 * CHUNK;

/// Elements in a block, which is what the value holds. With AVX2 it takes half of the registers.
const fn block_len<X: Stored>(is_wide: bool) -> usize {
    X::Lane::LANES * if is_wide { LINES } else { LINES / 2 }
}

/// One kernel of a sequence, with all that the loop asks about it worked out.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    basic: Option<Basic>,
    /// Whether the operand comes first.
    reversed: bool,
    /// Whether the value must be rounded to the dtype first.
    rounds: bool,
    /// A block's operand lies at `operand + (offset & moving)`.
    operand: Address,
    moving: usize,
    mapper: &'a Mapper,
    params: &'a Params,
}

impl<'a> Link<'a> {
    /// A kernel of one operand is given x, which it ignores, and is never reversed.
    #[inline]
    pub fn new(before: Option<&Self>, mapper: &'a Mapper, operand: Input, reversed: bool, params: &'a Params) -> Self {
        let moving = if operand.repeats { 0 } else { usize::MAX };
        let rounds = before.and_then(|link| link.basic).is_some_and(|basic| !basic.is_exact());
        Self { basic: mapper.basic, reversed, rounds, operand: operand.start, moving, mapper, params }
    }
}

/// Whether a kernel can be in a sequence of this dtype.
pub fn admits(mapper: &Mapper, dtype: DType) -> bool {
    let is_loaded = by_dtype!(dtype, X: [f16, bf16, f32, f64] => widening::is_loaded::<X>(), false);
    is_loaded && mapper.input == dtype && mapper.output == dtype
}

/// Passes a range of at least `LEAST_LEN` elements from x through the links, and writes them from z on.
///
/// # Safety
/// The links are admitted for one dtype. Otherwise as [`Mapper::run`].
pub unsafe fn run(links: &[Link], x: Address, range: Range<usize>, z: Address) {
    // SAFETY: passed on from the caller.
    by_dtype!(links[0].mapper.input, X: [f16, bf16, f32, f64] => unsafe { run_as::<X>(links, x, range, z) })
}

/// As [`run`], past the caches, for a multiple of `LEAST_LEN` elements.
///
/// # Safety
/// As [`run`] and [`bypass::store_lines`].
pub unsafe fn run_uncached(links: &[Link], x: Address, range: Range<usize>, z: Address) {
    let bytes = range.start * links[0].mapper.input.size()..range.end * links[0].mapper.input.size();
    // SAFETY: passed on from the caller.
    by_dtype!(links[0].mapper.input, X: [f16, bf16, f32, f64] => unsafe { blocks::<X>(links, x, bytes, z, true) })
}

unsafe fn run_as<X: Paired>(links: &[Link], x: Address, range: Range<usize>, z: Address) {
    let (start, end) = (range.start * size_of::<X>(), range.end * size_of::<X>());
    let (mut tail, block) =
        (MaybeUninit::<[u64; LINES * LINE / 8]>::uninit(), block_len::<X>(is_wide()) * size_of::<X>());
    let (last, last_in_z) = (end - block..end, z + (end - block - start));
    let in_place = || x + start == z || links.iter().any(|link| link.operand + start == z);
    // SAFETY: all blocks lie within the operands. A tail is done as the last whole block, from inputs that are still as
    // they were.
    unsafe {
        match (end - start) % block {
            0 => blocks::<X>(links, x, start..end, z, false),
            rest if in_place() => {
                let tail = Address::of(tail.as_mut_ptr());
                blocks::<X>(links, x, last, tail, false);
                blocks::<X>(links, x, start..end - rest, z, false);
                super::copy::bytes(tail, last_in_z, block);
            }
            rest => {
                blocks::<X>(links, x, start..end - rest, z, false);
                blocks::<X>(links, x, last, last_in_z, false);
            }
        }
    }
}

/// Computes the whole blocks in a range of the inputs' bytes.
#[inline(never)]
unsafe fn blocks<X: Paired>(links: &[Link], x: Address, bytes: Range<usize>, to: Address, uncached: bool) {
    // SAFETY: passed on from the caller.
    dispatch!(|simd| unsafe { blocks_at::<_, X>(simd, links, x, bytes, to, uncached) })
}

#[inline(always)]
unsafe fn blocks_at<S: Level, X: Paired>(
    simd: S,
    links: &[Link],
    x: Address,
    bytes: Range<usize>,
    mut to: Address,
    uncached: bool,
) {
    widening::expect_loaded::<S, X>();
    let (mut offset, block) = (bytes.start, block_len::<X>(S::WIDE) * size_of::<X>());
    // SAFETY: passed on from the caller.
    unsafe {
        while offset < bytes.end {
            let mut value = load::<S, X>(simd, x + offset, usize::MAX);
            for link in links {
                let operand = link.operand + (offset & link.moving);
                let Some(basic) = link.basic else {
                    value = call::<S, X>(simd, link, value, operand);
                    continue;
                };
                if link.rounds {
                    value = X::round(value);
                }
                value = basic.as_constant(
                    #[inline(always)]
                    |basic| match (link.reversed, link.moving) {
                        (false, 0) => {
                            let line = if S::WIDE { X::load(simd, operand) } else { X::load_half(simd, operand) };
                            apply(basic, value, [[line; 2]; _])
                        }
                        (false, _) => apply(basic, value, load::<S, X>(simd, operand, usize::MAX)),
                        (true, _) => apply(basic, load::<S, X>(simd, operand, link.moving), value),
                    },
                );
            }
            if uncached {
                let mut narrowed = value;
                store::<S, X>(value, Address::of(&raw mut narrowed));
                bypass::store_lines(simd, Address::of(&narrowed), to, block);
            } else {
                store::<S, X>(value, to);
            }
            (offset, to) = (offset + block, to + block);
        }
    }
}

type Value<S, T> = [[Line<S, T>; 2]; LINES / 2];

/// Visits the pairs of lines that this level uses. For AVX-512, the compiler would vectorise a loop across them.
#[inline(always)]
fn each_pair<S: Level, R: Copy>(visit: impl Fn(usize) -> R) -> [R; LINES / 2] {
    let [a, b] = [visit(0), visit(1)];
    if S::WIDE { [a, b, visit(2), visit(3)] } else { [a, b, a, b] }
}

#[inline(always)]
fn apply<S: Level, T: Real>(basic: Basic, x: Value<S, T>, y: Value<S, T>) -> Value<S, T> {
    let lane = std::convert::identity(
        #[inline(always)]
        |x, y| basic.apply(Num::<S, T>::new(x), Num::new(y)).0,
    );
    each_pair::<S, _>(
        #[inline(always)]
        |pair| [x[pair][0].zip(y[pair][0], lane), x[pair][1].zip(y[pair][1], lane)],
    )
}

#[inline(always)]
unsafe fn call<S: Level, X: Paired>(
    simd: S,
    link: &Link,
    value: Value<S, X::Lane>,
    operand: Address,
) -> Value<S, X::Lane> {
    let mut buffer = MaybeUninit::<Value<S, X::Lane>>::uninit();
    let (buffer, other) =
        (Input::run(Address::of(buffer.as_mut_ptr())), Input { start: operand, repeats: link.moving == 0 });
    let (x, y) = if link.reversed { (other, buffer) } else { (buffer, other) };
    // SAFETY: the buffer holds a block, which is whole chunks, and so does the operand.
    unsafe {
        store::<_, X>(value, buffer.start);
        link.mapper.run(x, y, buffer.start, block_len::<X>(S::WIDE), link.params);
        load::<_, X>(simd, buffer.start, usize::MAX)
    }
}

/// Loads a block, or its first pair again and again if `moving` is 0.
#[inline(always)]
unsafe fn load<S: Level, X: Paired>(simd: S, from: Address, moving: usize) -> Value<S, X::Lane> {
    each_pair::<S, _>(
        #[inline(always)]
        // SAFETY: the caller vouches for them.
        |pair| unsafe { X::load_pair(simd, from + pair * (X::PAIR_BYTES & moving)) },
    )
}

#[inline(always)]
unsafe fn store<S: Level, X: Paired>(value: Value<S, X::Lane>, to: Address) {
    each_pair::<S, _>(
        #[inline(always)]
        // SAFETY: the caller vouches for a block.
        |pair| unsafe { X::store_pair(value[pair], to + pair * X::PAIR_BYTES) },
    );
}

/// A float that is moved two lines at a time, in whatever order is fastest.
trait Paired: Stored<Lane: Real> {
    const PAIR_BYTES: usize = 2 * Self::Lane::LANES * size_of::<Self>();

    unsafe fn load_pair<S: Level>(simd: S, from: Address) -> [Line<S, Self::Lane>; 2];
    unsafe fn store_pair<S: Level>(pair: [Line<S, Self::Lane>; 2], to: Address);

    /// To the values that the dtype has.
    #[inline(always)]
    fn round<S: Level>(value: Value<S, Self::Lane>) -> Value<S, Self::Lane> {
        value
    }
}

macro_rules! whole {
    ($($real:ty),+) => {$(
        impl Paired for $real {
            #[inline(always)]
            unsafe fn load_pair<S: Level>(simd: S, from: Address) -> [Line<S, Self>; 2] {
                // SAFETY: the caller vouches for two lines.
                unsafe { [Self::load(simd, from), Self::load(simd, from + LINE)] }
            }

            #[inline(always)]
            unsafe fn store_pair<S: Level>([first, second]: [Line<S, Self>; 2], to: Address) {
                // SAFETY: the caller vouches for two lines.
                unsafe { [first.store(to), second.store(to + LINE)] };
            }
        }
    )+};
}

whole!(f32, f64);

impl<H: Half> Paired for H {
    #[inline(always)]
    unsafe fn load_pair<S: Level>(simd: S, from: Address) -> [Line<S, f32>; 2] {
        // SAFETY: the caller vouches for a chunk, which unpacks to two lines.
        unsafe { f32::load_pair(simd, Address::of(&H::unpack(simd, &*from.cast()))) }
    }

    #[inline(always)]
    unsafe fn store_pair<S: Level>(pair: [Line<S, f32>; 2], to: Address) {
        let mut wide = [0.0; CHUNK];
        // SAFETY: two lines are a chunk, for which the caller vouches.
        unsafe {
            f32::store_pair(pair, Address::of(wide.as_mut_ptr()));
            H::repack(pair[0].simd(), &wide, &mut *to.cast());
        }
    }

    #[inline(always)]
    fn round<S: Level>(value: Value<S, f32>) -> Value<S, f32> {
        let mut narrow = [H::default(); LEAST_LEN];
        let narrow = Address::of(narrow.as_mut_ptr());
        // SAFETY: a block is no longer.
        unsafe {
            store::<_, H>(value, narrow);
            load::<_, H>(value[0][0].simd(), narrow, usize::MAX)
        }
    }
}
