//! An array as a sequence of elements in logical order, whatever its strides.

use super::chain::{TILE, Tile};
use super::nest::NEAR_BYTES;
use crate::array::{Address, Arena, DType, View};
use crate::error::Result;
use crate::kernels::cast;
use crate::kernels::copy::{self, Axis};

#[derive(Clone, Copy)]
pub struct Linear<'a> {
    pub data: Address,
    pub dtype: DType,
    pub len: usize,
    /// From the array to packed memory, outermost first. Empty if the array is dense.
    axes: &'a [Axis],
}

impl<'a> Linear<'a> {
    #[inline]
    pub fn new(view: &View, arena: &'a Arena) -> Result<Self> {
        let size = view.dtype.size();
        let mut axes = arena.list(if view.dense { 0 } else { view.rank() })?;
        let mut inner = view.len;
        for (count, stride) in view.long_axes().filter(|_| !view.dense) {
            inner /= count;
            axes.push(Axis { count, from: stride * size as isize, to: inner.wrapping_mul(size) as isize });
        }
        Ok(Self { data: view.data, dtype: view.dtype, len: view.len, axes: axes.into_slice() })
    }

    /// Whether it is too large to be in a cache.
    pub fn is_far(&self) -> bool {
        self.len.saturating_mul(self.dtype.size()) > NEAR_BYTES
    }

    /// The address of an element, if those after it follow in memory.
    #[inline(always)]
    pub fn dense_at(&self, index: usize) -> Option<Address> {
        self.axes.is_empty().then(|| self.data + index * self.dtype.size())
    }

    /// As [`Linear::dense_at`], if the bytes can also be passed on as they are. Bools must first become 0 or 1.
    #[inline(always)]
    pub fn plain_at(&self, index: usize) -> Option<Address> {
        self.dense_at(index).filter(|_| self.dtype != DType::Bool)
    }

    /// Returns `len` elements from `start` as one run: in the array if they are one, and otherwise in `buffer`.
    ///
    /// # Safety
    /// The elements exist, and `buffer` has room for them.
    #[inline]
    pub unsafe fn read(&self, start: usize, len: usize, buffer: Address) -> Address {
        // SAFETY: passed on from the caller.
        unsafe {
            let run = self.dense_at(start).unwrap_or_else(|| {
                self.transfer(self.axes, self.data, start, len, buffer, false);
                buffer
            });
            if self.dtype != DType::Bool {
                return run;
            }
            cast::run(&cast::mapper(DType::Bool, DType::Bool), run, buffer, len);
        }
        buffer
    }

    /// As [`Linear::read`], converted to `dtype`.
    ///
    /// # Safety
    /// The elements exist, and fit a tile before and after.
    #[inline]
    pub unsafe fn read_as(&self, dtype: DType, start: usize, len: usize, tile: Address) -> Address {
        // SAFETY: passed on from the caller.
        unsafe {
            if dtype.has_bits_of(self.dtype) {
                self.read(start, len, tile)
            } else {
                self.convert(dtype, start, len, tile)
            }
        }
    }

    /// Never inlined, so that its tile takes stack only while it is in use.
    #[inline(never)]
    unsafe fn convert(&self, dtype: DType, start: usize, len: usize, tile: Address) -> Address {
        let mut raw = Tile::EMPTY;
        // SAFETY: passed on from the caller.
        unsafe {
            cast::run(&cast::mapper(self.dtype, dtype), self.read(start, len, Tile::address(&mut raw)), tile, len)
        };
        tile
    }

    /// # Safety
    /// The elements exist and may be written, and `run` holds `len` others.
    #[inline]
    pub unsafe fn write(&self, start: usize, len: usize, run: Address) {
        // SAFETY: passed on from the caller.
        unsafe {
            match self.dense_at(start) {
                Some(to) if to == run => {}
                Some(to) => copy::bytes(run, to, len * self.dtype.size()),
                None => self.transfer(self.axes, self.data, start, len, run, true),
            }
        }
    }

    /// # Safety
    /// The elements exist and may be written.
    pub unsafe fn write_zeros(&self, start: usize, len: usize) {
        static ZEROS: [u64; TILE / 8] = [0; TILE / 8];
        let room = TILE / self.dtype.size();
        // SAFETY: passed on from the caller.
        unsafe {
            match self.dense_at(start) {
                Some(run) => run.cast::<u8>().write_bytes(0, len * self.dtype.size()),
                None => (0..len)
                    .step_by(room)
                    .for_each(|done| self.write(start + done, room.min(len - done), Address::of(&ZEROS))),
            }
        }
    }

    /// Copies `len` elements to another array of the same dtype.
    ///
    /// # Safety
    /// The elements exist in both and do not overlap, and those of `to` may be written.
    #[inline]
    pub unsafe fn copy_to(&self, start: usize, len: usize, to: &Linear, to_start: usize) {
        // SAFETY: passed on from the caller.
        unsafe {
            match to.dense_at(to_start) {
                Some(run) => to.write(to_start, len, self.read(start, len, run)),
                None => self.copy_through_tile(start, len, to, to_start),
            }
        }
    }

    #[inline(never)]
    unsafe fn copy_through_tile(&self, start: usize, len: usize, to: &Linear, to_start: usize) {
        let (mut tile, room) = (Tile::EMPTY, TILE / self.dtype.size());
        for done in (0..len).step_by(room) {
            let count = room.min(len - done);
            // SAFETY: passed on from the caller, and a tile holds `room` elements.
            unsafe { to.write(to_start + done, count, self.read(start + done, count, Tile::address(&mut tile))) };
        }
    }

    /// Moves a range as the end of one outermost slice, a box of whole slices, and the start of another.
    unsafe fn transfer(&self, axes: &[Axis], data: Address, start: usize, len: usize, run: Address, writing: bool) {
        let ([outer, inner @ ..], 1..) = (axes, len) else { return };
        let size = self.dtype.size();
        let slice: usize = inner.iter().map(|axis| axis.count).product();
        let head = (start.next_multiple_of(slice) - start).min(len);
        let (first, whole) = (start.div_ceil(slice), (len - head) / slice);
        let done = head + whole * slice;
        let axes = std::iter::once(Axis { count: whole, ..*outer }).chain(inner.iter().copied());
        let (in_array, in_run) = (data.step(first, outer.from), run + head * size);
        // SAFETY: the three pieces together are the range that the caller vouches for.
        unsafe {
            self.transfer(inner, data.step(start / slice, outer.from), start % slice, head, run, writing);
            match writing {
                true => copy::strided(
                    size,
                    axes.map(|axis| Axis { from: axis.to, to: axis.from, ..axis }),
                    in_run,
                    in_array,
                    0,
                ),
                false => copy::strided(
                    size,
                    axes,
                    in_array,
                    in_run,
                    if self.is_far() { outer.from.wrapping_mul(whole as isize) } else { 0 },
                ),
            }
            self.transfer(inner, data.step(first + whole, outer.from), 0, len - done, run + done * size, writing);
        }
    }
}
