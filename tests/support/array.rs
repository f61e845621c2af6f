//! An owned array of any dtype and layout, or a view of one.

use super::*;
use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;

pub const EMPTY_BIT: i64 = 8;

/// An array whose gaps hold guard bytes, which are checked when it is compared and when it is dropped.
pub struct Array {
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    pub strides: Vec<i64>,
    /// The shape info that calls receive.
    pub words: Vec<i64>,
    memory: Arc<Memory>,
    /// Where element (0, ..., 0) lies in `memory`, in elements.
    origin: i64,
    has_guarded_gaps: bool,
}

pub fn c_strides(shape: &[usize]) -> Vec<i64> {
    let inner = |axis: usize| shape[axis + 1..].iter().map(|&n| n.max(1) as i64).product();
    (0..shape.len()).map(inner).collect()
}

pub fn shape_info(dtype: Dtype, shape: &[usize], strides: &[i64]) -> Vec<i64> {
    let extents: Vec<i64> = shape.iter().map(|&n| n as i64).collect();
    let extras = dtype.extras() | if shape.contains(&0) { EMPTY_BIT } else { 0 };
    [&[shape.len() as i64][..], &extents, strides, &[extras, 1, 99]].concat()
}

/// The dtype, extents and strides in a shape info of either rank-0 layout.
pub fn parse_shape_info(words: &[i64]) -> (Dtype, Vec<usize>, Vec<i64>) {
    let rank = words[0] as usize;
    let extras = if rank == 0 && words[1] == 0 { words[3] } else { words[2 * rank + 1] };
    let shape = words[1..=rank].iter().map(|&n| n as usize).collect();
    (Dtype::from_extras(extras), shape, words[rank + 1..=2 * rank].to_vec())
}

/// The offset of every element, in logical order.
pub fn offsets(shape: &[usize], strides: &[i64]) -> Vec<i64> {
    shape.iter().zip(strides).fold(vec![0], |outer, (&n, &stride)| {
        outer.iter().flat_map(|&base| (0..n as i64).map(move |i| base + i * stride)).collect()
    })
}

/// The axes that a dimension argument keeps, and those that it spans.
pub fn split_axes(rank: usize, axes: &[i32]) -> (Vec<usize>, Vec<usize>) {
    let whole = axes.is_empty() || axes == [i32::MAX];
    let listed = |axis| axes.iter().any(|a| a.rem_euclid(rank as i32) as usize == axis);
    (0..rank).partition(|&axis| !whole && !listed(axis))
}

pub fn select<T: Copy>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&at| items[at]).collect()
}

pub fn length(shape: &[usize]) -> usize {
    shape.iter().product()
}

/// A c-order array of `values`.
pub fn array<T: Into<Num> + Copy>(dtype: Dtype, shape: &[usize], values: &[T]) -> Array {
    Array::blank(dtype, shape).holding(values.iter().copied())
}

pub fn vector<T: Into<Num> + Copy>(dtype: Dtype, values: &[T]) -> Array {
    array(dtype, &[values.len()], values)
}

pub fn ints(values: &[i32]) -> Array {
    vector(I32, values)
}

pub fn scalar(dtype: Dtype, value: impl Into<Num>) -> Array {
    array(dtype, &[], &[value.into()])
}

/// A c-order array of 0, 1, 2, ...
pub fn iota(dtype: Dtype, shape: &[usize]) -> Array {
    Array::blank(dtype, shape).holding(0..length(shape))
}

impl Array {
    /// A c-order array of guard bytes.
    pub fn blank(dtype: Dtype, shape: &[usize]) -> Array {
        Array::strided(dtype, shape, &c_strides(shape), Fence::After)
    }

    /// An array of guard bytes, in exactly the memory that it spans.
    pub fn strided(dtype: Dtype, shape: &[usize], strides: &[i64], fence: Fence) -> Array {
        let reaches = || shape.iter().zip(strides).map(|(&n, stride)| (n as i64 - 1) * stride);
        let span = if shape.contains(&0) { 0 } else { 1 + reaches().map(i64::abs).sum::<i64>() };
        let memory = Memory::guarded(span as usize * dtype.size(), fence);
        let origin = -reaches().filter(|&reach| reach < 0).sum::<i64>();
        let mut array = Array::over(Arc::new(memory), dtype, origin, shape, strides);
        let stored = shape.iter().zip(strides).filter(|axis| *axis.1 != 0).map(|axis| *axis.0 as i64);
        array.has_guarded_gaps = span > stored.product();
        array
    }

    /// A c-order array of zeros that takes no memory until it is written.
    pub fn zeros(dtype: Dtype, shape: &[usize]) -> Array {
        let memory = Memory::zeroed(length(shape) * dtype.size(), Fence::After);
        Array::over(Arc::new(memory), dtype, 0, shape, &c_strides(shape))
    }

    /// A c-order array of one value.
    pub fn full(dtype: Dtype, shape: &[usize], value: impl Into<Num>) -> Array {
        let (array, bits) = (Array::zeros(dtype, shape), dtype.encode(value.into()));
        (0..array.len() as i64).for_each(|offset| array.store(offset, bits));
        array
    }

    fn over(memory: Arc<Memory>, dtype: Dtype, origin: i64, shape: &[usize], strides: &[i64]) -> Array {
        let words = shape_info(dtype, shape, strides);
        let (shape, strides) = (shape.to_vec(), strides.to_vec());
        Array { dtype, shape, strides, words, memory, origin, has_guarded_gaps: false }
    }

    /// Another array in the same memory, whose first element is `offset` elements from this one's.
    pub fn view(&self, offset: i64, shape: &[usize], strides: &[i64]) -> Array {
        Array::over(self.memory.clone(), self.dtype, self.origin + offset, shape, strides)
    }

    /// The same view, to hand to a second owner.
    pub fn alias(&self) -> Array {
        self.view(0, &self.shape, &self.strides)
    }

    /// All of this array's memory as a vector of `dtype`.
    pub fn memory_as(&self, dtype: Dtype) -> Array {
        Array::over(self.memory.clone(), dtype, 0, &[self.memory.size() / dtype.size()], &[1])
    }

    pub fn permuted(&self, order: &[usize]) -> Array {
        self.view(0, &select(&self.shape, order), &select(&self.strides, order))
    }

    /// The view that stretches this array to `shape` as NumPy does.
    pub fn broadcast(&self, shape: &[usize]) -> Array {
        let mut strides = vec![0; shape.len() - self.rank()];
        strides.extend(self.shape.iter().zip(&self.strides).map(|(&n, &s)| if n == 1 { 0 } else { s }));
        self.view(0, shape, &strides)
    }

    /// The view whose logical order runs through one TAD after another.
    pub fn by_tad(&self, axes: &[i32]) -> Array {
        let (kept, spanned) = split_axes(self.rank(), axes);
        self.permuted(&[kept, spanned].concat())
    }

    /// The extents that remain when `axes` are reduced, and the extents of a TAD.
    pub fn split_shape(&self, axes: &[i32]) -> (Vec<usize>, Vec<usize>) {
        let (kept, spanned) = split_axes(self.rank(), axes);
        (select(&self.shape, &kept), select(&self.shape, &spanned))
    }

    /// The values of each TAD.
    pub fn tads(&self, axes: &[i32]) -> Vec<Vec<Num>> {
        let (kept, tad) = self.split_shape(axes);
        let (values, n) = (self.by_tad(axes).values(), length(&tad));
        (0..length(&kept)).map(|t| values[t * n..][..n].to_vec()).collect()
    }

    /// The values of each slice that the first `rank` axes select.
    pub fn rows(&self, rank: usize) -> Vec<Vec<Num>> {
        let (values, n) = (self.values(), length(&self.shape[rank..]));
        (0..length(&self.shape[..rank])).map(|row| values[row * n..][..n].to_vec()).collect()
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    pub fn len(&self) -> usize {
        length(&self.shape)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn byte_at(&self, offset: i64) -> usize {
        (self.origin + offset) as usize * self.dtype.size()
    }

    pub fn load(&self, offset: i64) -> u64 {
        self.memory.read(self.byte_at(offset), self.dtype.size())
    }

    pub fn store(&self, offset: i64, bits: u64) {
        self.memory.write(self.byte_at(offset), self.dtype.size(), bits);
    }

    pub fn get(&self, offset: i64) -> Num {
        self.dtype.decode(self.load(offset))
    }

    pub fn set(&self, offset: i64, value: impl Into<Num>) {
        self.store(offset, self.dtype.encode(value.into()));
    }

    pub fn offsets(&self) -> Vec<i64> {
        offsets(&self.shape, &self.strides)
    }

    /// Each element's bits, in logical order.
    pub fn bits(&self) -> Vec<u64> {
        self.offsets().into_iter().map(|offset| self.load(offset)).collect()
    }

    pub fn values(&self) -> Vec<Num> {
        self.offsets().into_iter().map(|offset| self.get(offset)).collect()
    }

    pub fn reals(&self) -> Vec<f64> {
        self.values().into_iter().map(Num::real).collect()
    }

    /// Writes `values` in logical order.
    pub fn fill(&self, values: impl IntoIterator<Item = impl Into<Num>>) {
        let mut values = values.into_iter();
        for offset in self.offsets() {
            self.set(offset, values.next().expect("a value for each element"));
        }
    }

    pub fn holding(self, values: impl IntoIterator<Item = impl Into<Num>>) -> Array {
        self.fill(values);
        self
    }

    /// The same values in c order, in memory of their own.
    pub fn copy(&self) -> Array {
        Array::blank(self.dtype, &self.shape).holding(self.values())
    }

    /// Whether a blank array is still blank.
    pub fn is_blank(&self) -> bool {
        is_guard(&self.memory.to_vec())
    }

    #[track_caller]
    pub fn assert_gaps_intact(&self) {
        if self.has_guarded_gaps {
            let mut bytes = self.memory.to_vec();
            for offset in self.offsets() {
                bytes[self.byte_at(offset)..][..self.dtype.size()].fill(GUARD);
            }
            assert!(is_guard(&bytes), "a gap of {self:?} was written");
        }
    }
}

impl Operand for Array {
    fn data(&self) -> *mut c_void {
        if self.is_empty() {
            return null_mut();
        }
        self.memory.start().wrapping_add(self.byte_at(0)).cast()
    }

    fn info(&self) -> *const i64 {
        self.words.as_ptr()
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.assert_gaps_intact();
        }
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}{:?} strides {:?}", self.dtype, self.shape, self.strides)?;
        if self.len() <= 12 {
            write!(f, " = {:?}", self.reals())?;
        }
        Ok(())
    }
}
