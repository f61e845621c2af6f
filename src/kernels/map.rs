//! Element-wise loops.

use std::mem::MaybeUninit;

use super::Params;
use super::basic::Basic;
use super::divisor::Division;
use super::simd::{Careful, Mode, Tame, align_frame, dispatch, is_tuned, one_at_a_time};
use crate::array::{Address, DType, Element};

/// Elements that a kernel handles at once. It reads a chunk before it writes one, so z may be x or y.
pub const CHUNK: usize = 32;

/// Room for a chunk of any dtype.
pub type ChunkBuffer = [u64; CHUNK];

/// A function of one or two elements of type `X`.
pub trait Formula<X: Element>: Sized {
    type Output: Element;
    /// Roughly how many times slower than a copy it is.
    const COST: u8;
    /// Whether the vector form gives up on rare arguments by returning NaN, for the [`Careful`] form to redo.
    const MENDED: bool = false;
    /// Whether it may read y.
    const PAIRED: bool;
    const BASIC: Option<Basic> = None;
    /// Whether the result is the same for every x.
    const BLIND: bool = false;
    /// Whether it gets a loop of its own for a y that is one number.
    const GAINS_BY_FIXED: bool = false;
    /// What it comes to on integers, if it divides them.
    const DIVISION: Option<Division> = None;

    /// Must be branch-free, so that it vectorises.
    fn apply<M: Mode>(x: X, y: X, params: &Params) -> Self::Output;

    /// Computes the chunk and returns true, if y is all one of the values for which the formula comes down to far less.
    #[inline(always)]
    fn apply_easy<M: Mode>(_x: &[X; CHUNK], _y: &[X; CHUNK], _z: &mut [Self::Output; CHUNK], _params: &Params) -> bool {
        false
    }

    /// As `apply_easy`, for one such value.
    #[inline(always)]
    fn apply_if_all<M: Mode>(
        value: X,
        x: &[X; CHUNK],
        y: &[X; CHUNK],
        z: &mut [Self::Output; CHUNK],
        params: &Params,
    ) -> bool {
        // In plain sight, these tests would make the compiler take the chunk apart, lane by lane.
        let y = std::hint::black_box(y);
        let holds = y[0] == value && y.iter().fold(true, |same, &other| same & (other == value));
        if holds {
            for lane in 0..CHUNK {
                z[lane] = Self::apply::<M>(x[lane], value, params);
            }
        }
        holds
    }

    /// Whether x and y are in the range that the formula's functions need for their [`Tame`] forms.
    #[inline(always)]
    fn is_tame<M: Mode>(_x: X, _y: X) -> bool {
        false
    }

    #[inline(always)]
    fn apply_chunk<M: Mode>(x: &[X; CHUNK], y: &[X; CHUNK], z: &mut [Self::Output; CHUNK], params: &Params) {
        if M::TUNED && Self::apply_easy::<M>(x, y, z, params) {
            return;
        }
        let mut tame = M::TUNED;
        // In the other order, the compiler shuffles widened half floats about before it tests them.
        for lane in (0..CHUNK).rev() {
            tame &= Self::is_tame::<M>(x[lane], y[lane]);
        }
        let gave_up = if tame {
            apply_lanes::<Tame<M>, Self, X>(x, y, z, params)
        } else {
            apply_lanes::<M, Self, X>(x, y, z, params)
        };
        if gave_up {
            // A y that nothing refers to is not copied either.
            mend::<Self, X>(x, if Self::PAIRED { y } else { x }, z, params);
        }
    }

    /// The kernel. As a method, it is compiled with the formula's module, and so in parallel with the others.
    ///
    /// # Safety
    /// The operands have these element types.
    unsafe fn kernel(chunks: &Chunks) {
        if let Some(division) = Self::DIVISION.filter(|_| X::DTYPE.is_integer() && chunks.y.repeats && is_tuned()) {
            // SAFETY: passed on from the caller.
            return unsafe { division.run(X::DTYPE, chunks) };
        }
        // SAFETY: passed on from the caller.
        dispatch!(|simd| unsafe { apply::<_, Self, X>(simd, chunks) })
    }
}

/// One operand of a kernel: a contiguous run, or one chunk that repeats.
#[derive(Clone, Copy)]
pub struct Input {
    pub start: Address,
    pub repeats: bool,
}

impl Input {
    #[inline(always)]
    pub fn run(start: Address) -> Self {
        Self { start, repeats: false }
    }

    /// The same operand, `bytes` further into its run.
    #[inline(always)]
    pub fn skip(self, bytes: usize) -> Self {
        Self { start: self.start + if self.repeats { 0 } else { bytes }, ..self }
    }

    /// Bytes from each chunk to the next.
    #[inline(always)]
    fn stride(self, size: usize) -> usize {
        if self.repeats { 0 } else { CHUNK * size }
    }
}

/// The arguments of a kernel's loop.
pub struct Chunks<'a> {
    pub(super) x: Input,
    pub(super) y: Input,
    pub(super) z: Address,
    pub(super) count: usize,
    pub(super) params: &'a Params,
}

impl Chunks<'_> {
    /// The chunks of x and y, where they are the same all along.
    ///
    /// # Safety
    /// Both have this element type.
    #[inline(always)]
    pub unsafe fn constants<X: Element>(&self) -> [Option<[X; CHUNK]>; 2] {
        let constant = std::convert::identity(
            #[inline(always)]
            // SAFETY: an input that repeats is one whole chunk of one value.
            |input: Input| if input.repeats { Some([unsafe { input.start.cast::<X>().read() }; CHUNK]) } else { None },
        );
        [constant(self.x), constant(self.y)]
    }

    /// Calls `compute` on copies of each chunk of x and y.
    ///
    /// # Safety
    /// The operands have these element types.
    #[inline(always)]
    pub unsafe fn each<X: Element, Z: Element>(
        &self,
        compute: impl Fn(&[X; CHUNK], &[X; CHUNK], &mut [Z; CHUNK], &Params),
    ) {
        let (mut x, mut y, mut z) = (self.x.start, self.y.start, self.z);
        let (x_stride, y_stride) = (self.x.stride(size_of::<X>()), self.y.stride(size_of::<X>()));
        let params = *self.params;
        for _ in 0..self.count {
            // SAFETY: `Mapper::run` passes only whole chunks, and z is borrowed only once the inputs are copied.
            unsafe { compute(&x.cast::<[X; CHUNK]>().read(), &y.cast::<[X; CHUNK]>().read(), &mut *z.cast(), &params) };
            one_at_a_time();
            (x, y, z) = (x + x_stride, y + y_stride, z + CHUNK * size_of::<Z>());
        }
    }
}

/// A compiled element-wise kernel.
#[derive(Clone, Copy)]
pub struct Mapper {
    pub chunks: unsafe fn(&Chunks),
    pub input: DType,
    pub output: DType,
    /// As [`Formula::COST`].
    pub cost: u8,
    /// Its formula, if that is one of these.
    pub basic: Option<Basic>,
    /// Whether its result is the same for every x.
    pub blind: bool,
}

impl Mapper {
    pub const fn of<F: Formula<X>, X: Element>() -> Self {
        Self {
            chunks: F::kernel,
            input: X::DTYPE,
            output: F::Output::DTYPE,
            cost: F::COST,
            basic: F::BASIC,
            blind: F::BLIND,
        }
    }

    /// Computes `len` elements. A kernel of one operand ignores y, which must still be readable.
    ///
    /// # Safety
    /// The operands have `len` elements of the kernel's types, and z overlaps no input unless it is that input.
    #[inline(always)]
    pub unsafe fn run(&self, x: Input, y: Input, z: Address, len: usize, params: &Params) {
        let chunks = Chunks { x, y, z, count: len / CHUNK, params };
        // SAFETY: passed on from the caller.
        unsafe { if len.is_multiple_of(CHUNK) { (self.chunks)(&chunks) } else { self.run_with_tail(&chunks, len) } }
    }

    /// The tail goes through the same code as one more chunk, so that no kernel needs a scalar loop and every
    /// element gets the same bits. That chunk is the last `CHUNK` elements, or a padded copy if there are fewer.
    #[inline(never)]
    unsafe fn run_with_tail(&self, body: &Chunks, len: usize) {
        let (input, output, skipped) = (self.input.size(), self.output.size(), len.saturating_sub(CHUNK));
        let mut buffers = [MaybeUninit::<ChunkBuffer>::uninit(); 3];
        let [x, y, z] = buffers.each_mut().map(|buffer| Address::of(buffer.as_mut_ptr()));
        // SAFETY: the operands have `len` elements, and the buffers hold a chunk each.
        unsafe {
            let last_chunk = |operand: Input, buffer: Address| {
                if operand.repeats || len > CHUNK {
                    return operand.skip(skipped * input);
                }
                buffer.cast::<ChunkBuffer>().write([0; CHUNK]);
                super::copy::bytes(operand.start, buffer, len * input);
                Input::run(buffer)
            };
            if len > CHUNK && body.z != body.x.start && body.z != body.y.start {
                (self.chunks)(body);
                let (x, y) = (last_chunk(body.x, x), last_chunk(body.y, y));
                return (self.chunks)(&Chunks { x, y, z: body.z + skipped * output, count: 1, ..*body });
            }
            // In place it comes first, while the inputs that it shares with the body are still as they were.
            (self.chunks)(&Chunks { x: last_chunk(body.x, x), y: last_chunk(body.y, y), z, count: 1, ..*body });
            (self.chunks)(body);
            super::copy::bytes(z, body.z + skipped * output, (len - skipped) * output);
        }
    }
}

/// Fills a chunk with the element of `size` bytes at `from`, and returns the chunk.
///
/// # Safety
/// The element can be read, and the chunk written.
#[inline]
pub unsafe fn repeat(size: usize, from: Address, chunk: Address) -> Address {
    // SAFETY: passed on from the caller.
    unsafe {
        match size {
            1 => chunk.cast::<[u8; CHUNK]>().write([*from.cast(); CHUNK]),
            2 => chunk.cast::<[u16; CHUNK]>().write([*from.cast(); CHUNK]),
            4 => chunk.cast::<[u32; CHUNK]>().write([*from.cast(); CHUNK]),
            _ => chunk.cast::<[u64; CHUNK]>().write([*from.cast(); CHUNK]),
        }
    }
    chunk
}

#[inline(always)]
unsafe fn apply<M: Mode, F: Formula<X>, X: Element>(_: M, chunks: &Chunks) {
    if M::TUNED && F::COST > 1 {
        align_frame();
    }
    // SAFETY: passed on from the caller.
    unsafe {
        match chunks.constants() {
            [_, Some(y)] if F::GAINS_BY_FIXED && M::TUNED => chunks.each(
                #[inline(always)]
                |x, _, z, params| F::apply_chunk::<M>(x, &y, z, params),
            ),
            _ => chunks.each(
                #[inline(always)]
                |x, y, z, params| F::apply_chunk::<M>(x, y, z, params),
            ),
        }
    }
}

/// Returns whether the formula gave up on any lane.
#[inline(always)]
fn apply_lanes<M: Mode, F: Formula<X>, X: Element>(
    x: &[X; CHUNK],
    y: &[X; CHUNK],
    z: &mut [F::Output; CHUNK],
    params: &Params,
) -> bool {
    let (mut lane, mut gave_up) = (0, false);
    while lane < CHUNK {
        z[lane] = F::apply::<M>(x[lane], y[lane], params);
        gave_up |= F::MENDED && is_nan(z[lane]);
        lane += 1;
    }
    gave_up
}

#[inline(always)]
fn is_nan<T: PartialEq + Copy>(value: T) -> bool {
    value != { value }
}

#[cold]
#[inline(never)]
fn mend<F: Formula<X>, X: Element>(x: &[X; CHUNK], y: &[X; CHUNK], z: &mut [F::Output; CHUNK], params: &Params) {
    for lane in 0..CHUNK {
        if is_nan(z[lane]) {
            z[lane] = F::apply::<Careful>(x[lane], y[lane], params);
        }
    }
}
