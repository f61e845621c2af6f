//! Loop nests: the order in which axes are walked, and the windows that they are cut into.

use std::cmp::Reverse;

use crate::array::{Address, Arena, Axes, List, MAX_RANK, View};
use crate::error::Result;
use crate::kernels::copy::{self, Axis};

/// An array of this size is probably in a cache.
pub const NEAR_BYTES: usize = 4 << 20;

pub fn span_bytes(view: &View) -> usize {
    view.span().end.value().wrapping_sub(view.span().start.value())
}

pub fn is_far(view: &View) -> bool {
    span_bytes(view) > NEAR_BYTES
}

/// One or more axes that every operand steps through evenly.
#[derive(Clone, Copy)]
pub struct Loop {
    /// The innermost of them, counted from the last axis.
    pub axis: usize,
    pub extent: usize,
    /// Indices in one window.
    pub block: usize,
    /// Windows along the loop.
    pub windows: usize,
    /// How far the logical index among the nest's axes moves with each step.
    pub position_step: usize,
}

impl Loop {
    /// Cuts the loop into windows of at most `room` indices, and returns how many they have.
    pub fn cut(&mut self, room: usize) -> usize {
        // Whole vectors spare every window but the last a tail.
        let room = room.max(1);
        self.block = if room >= self.extent {
            self.extent
        } else if room > 64 {
            room & !31
        } else {
            room
        };
        self.windows = self.extent.div_ceil(self.block);
        self.block
    }

    /// Whether this and the loop inside it are one even walk through logical indices.
    pub fn continues(&self, inner: &Self) -> bool {
        self.position_step == inner.position_step * inner.extent
    }
}

/// Appends loops over the non-unit `axes` of `extents`, by falling `weight`, and merged where `even(outer, inner)`.
#[inline]
pub fn push_loops(
    loops: &mut List<Loop>,
    extents: &[usize],
    axes: Axes,
    weight: impl Fn(usize) -> usize,
    even: impl Fn(&Loop, &Loop) -> bool,
) {
    let mut found = arrayvec::ArrayVec::<Loop, { MAX_RANK + 1 }>::new();
    let mut position_step = 1;
    for (axis, &extent) in extents.iter().rev().enumerate() {
        if extent != 1 && axes.contains(extents.len() - 1 - axis) {
            found.push(Loop { axis, extent, block: 1, windows: extent, position_step });
            position_step *= extent;
        }
    }
    found.sort_unstable_by_key(|each| Reverse((weight(each.axis), each.axis)));
    let mut rest = found.iter().copied();
    let Some(mut outer) = rest.next() else { return };
    for inner in rest {
        if even(&outer, &inner) {
            outer = Loop { extent: outer.extent * inner.extent, windows: outer.extent * inner.extent, ..inner };
        } else {
            loops.push(std::mem::replace(&mut outer, inner));
        }
    }
    loops.push(outer);
}

/// Whether a view's elements follow each other along a loop.
#[inline]
pub fn is_contiguous(view: &View, along: &Loop) -> bool {
    view.step(along.axis) == view.dtype.size() as isize
}

/// Whether a view walks two loops as one.
#[inline]
pub fn walks_evenly(view: &View, outer: &Loop, inner: &Loop) -> bool {
    view.step(outer.axis) == view.step(inner.axis).wrapping_mul(inner.extent as isize)
}

/// The loop along which a view is tightest, if the innermost loop jumps further in it.
pub fn transposed_loop(view: &View, loops: &[Loop]) -> Option<usize> {
    tighter_loop(view, loops, loops.len().checked_sub(1)?)
}

/// The same, for any loop in place of the innermost.
pub fn tighter_loop(view: &View, loops: &[Loop], than: usize) -> Option<usize> {
    let step = |each: &Loop| view.step(each.axis).unsigned_abs();
    let tighter = 1..step(loops.get(than)?);
    (0..loops.len()).filter(|&index| tighter.contains(&step(&loops[index]))).min_by_key(|&index| step(&loops[index]))
}

pub fn window_count(loops: &[Loop]) -> usize {
    loops.iter().map(|each| each.windows).product()
}

/// The loops, as indices, that a window spans: outermost first, with `NO_LOOP` where it has fewer than four.
pub type Slots = [usize; 4];
pub const NO_LOOP: usize = usize::MAX;

/// A box of up to four axes, somewhere in a nest.
pub struct Window<'a> {
    loops: &'a [Loop],
    slots: Slots,
    starts: [usize; MAX_RANK + 1],
    pub counts: [usize; 4],
}

impl<'a> Window<'a> {
    #[inline]
    pub fn new(loops: &'a [Loop], slots: Slots) -> Self {
        Self { loops, slots, starts: [0; MAX_RANK + 1], counts: [1; 4] }
    }

    /// Moves to window `index`, in c order, of a range of the loops. The other loops stay where they are.
    #[inline]
    pub fn seek(&mut self, range: std::ops::Range<usize>, mut index: usize) {
        for at in range.rev() {
            let Loop { block, windows, .. } = self.loops[at];
            let here;
            (index, here) = match windows {
                1 => (index, 0),
                _ if index < windows => (0, index),
                _ => (index / windows, index % windows),
            };
            self.starts[at] = here * block;
        }
        for (count, &slot) in self.counts.iter_mut().zip(&self.slots) {
            if let Some(each) = self.loops.get(slot) {
                *count = each.block.min(each.extent - self.starts[slot]);
            }
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.counts.iter().product()
    }

    /// The logical index of the first element among the loops from `first` on.
    #[inline]
    pub fn position(&self, first: usize) -> usize {
        self.loops.iter().zip(&self.starts).skip(first).map(|(each, start)| each.position_step * start).sum()
    }

    #[inline(always)]
    pub fn start_of(&self, walk: &Walk) -> Address {
        match *walk.steps {
            [only] => walk.data.step(self.starts[0], only),
            [outer, inner] => walk.data.step(self.starts[0], outer).step(self.starts[1], inner),
            _ => walk.steps.iter().zip(&self.starts).fold(walk.data, |start, (&step, &index)| start.step(index, step)),
        }
    }

    #[inline(always)]
    pub fn locate(&self, walk: &Walk) -> Patch {
        Patch {
            start: self.start_of(walk),
            strides: walk.strides,
            counts: self.counts,
            size: walk.size,
            next: walk.advance.filter(|_| walk.is_far).unwrap_or(0),
        }
    }
}

/// How one array moves through a nest.
#[derive(Clone, Copy)]
pub struct Walk<'a> {
    data: Address,
    /// In bytes, for each loop and for each slot.
    steps: &'a [isize],
    pub strides: [isize; 4],
    pub size: usize,
    /// Whether its elements are one run in every window.
    pub packed: bool,
    /// Whether it has just one element in every window.
    pub constant: bool,
    /// Bytes from most windows to the next, if there are several.
    pub advance: Option<isize>,
    /// Whether the array is too large to be in a cache.
    pub is_far: bool,
}

impl<'a> Walk<'a> {
    pub fn new(view: &View, loops: &[Loop], slots: Slots, arena: &'a Arena) -> Result<Self> {
        let (steps, size) = (&*arena.slice(loops.len(), |index| view.step(loops[index].axis))?, view.dtype.size());
        let (mut packed, mut constant, mut run, mut whole) = (true, true, size as isize, true);
        for &slot in slots.iter().rev().filter(|&&slot| loops.get(slot).is_some_and(|each| each.block > 1)) {
            packed &= whole && steps[slot] == run;
            constant &= steps[slot] == 0;
            (run, whole) = (run * loops[slot].block as isize, loops[slot].windows == 1);
        }
        let innermost = loops.iter().zip(steps).rfind(|(each, _)| each.windows > 1);
        let advance = innermost.map(|(each, step)| step.wrapping_mul(each.block as isize));
        Ok(Self {
            data: view.data,
            steps,
            strides: slots.map(|slot| steps.get(slot).copied().unwrap_or(0)),
            size,
            packed,
            constant,
            advance,
            is_far: is_far(view),
        })
    }

    /// Whether it has the same elements in window after window.
    pub fn recurs(&self) -> bool {
        self.advance == Some(0)
    }
}

/// The elements of one array in a window.
#[derive(Clone, Copy)]
pub struct Patch {
    pub start: Address,
    pub strides: [isize; 4],
    pub counts: [usize; 4],
    pub size: usize,
    /// As [`copy::strided`] takes it.
    pub next: isize,
}

impl Patch {
    /// The first two slots, at an index of the third.
    #[inline]
    pub fn plane(&self, index: usize) -> Self {
        Self { start: self.start.step(index, self.strides[2]), counts: [self.counts[0], self.counts[1], 1, 1], ..*self }
    }

    /// Some rows of such a plane, with `len` elements each.
    #[inline]
    pub fn with_rows(&self, rows: std::ops::Range<usize>, len: usize) -> Self {
        Self { start: self.start.step(rows.start, self.strides[0]), counts: [rows.len(), len, 1, 1], ..*self }
    }

    /// The same box, packed at `start`.
    #[inline]
    pub fn packed_at(&self, start: Address) -> Self {
        let Self { counts: counts @ [_, b, c, d], size, .. } = *self;
        Self {
            start,
            strides: [b * c * d * size, c * d * size, d * size, size].map(|bytes| bytes as isize),
            counts,
            size,
            next: 0,
        }
    }

    /// The one stride that walks these slots in c order, if there is one. `unit` if they hold one element.
    #[inline]
    pub fn stride_of(&self, slots: std::ops::Range<usize>, unit: isize) -> Option<isize> {
        let mut long = slots.rev().filter(|&slot| self.counts[slot] != 1);
        let Some(inner) = long.next() else { return Some(unit) };
        let (stride, mut count) = (self.strides[inner], self.counts[inner]);
        for slot in long {
            if self.strides[slot] != stride.wrapping_mul(count as isize) {
                return None;
            }
            count *= self.counts[slot];
        }
        Some(stride)
    }

    /// The length of its rows and the bytes from each to the next, if they are contiguous and evenly spaced.
    #[inline]
    pub fn rows(&self) -> Option<(usize, isize)> {
        let inner = self.counts.iter().rposition(|&count| count > 1)?;
        let pitch = self.stride_of(0..inner, 0).filter(|_| self.strides[inner] == self.size as isize)?;
        Some((self.counts[inner], pitch))
    }

    /// # Safety
    /// As [`copy::strided`].
    pub unsafe fn copy_to(&self, to: &Self) {
        let axes = (0..4).map(|slot| Axis { count: self.counts[slot], from: self.strides[slot], to: to.strides[slot] });
        // SAFETY: passed on from the caller.
        unsafe { copy::strided(self.size, axes, self.start, to.start, self.next) }
    }
}
