//! Data movement, by element width.

use arrayvec::ArrayVec;

use super::line::{LINE, Lane, Line};
use super::permute;
use super::simd::{Level, dispatch, one_at_a_time, prefetch};
use super::transpose::transpose;
use crate::array::{Address, MAX_RANK};

/// One axis of a copy, with its strides in bytes.
#[derive(Clone, Copy)]
pub struct Axis {
    pub count: usize,
    pub from: isize,
    pub to: isize,
}

impl Axis {
    pub(super) const UNIT: Self = Self { count: 1, from: 0, to: 0 };
}

/// Those of a box, outermost first.
pub(super) type AxisList = ArrayVec<Axis, { MAX_RANK + 2 }>;

/// How far ahead a source with gaps is prefetched. It is packed in bursts, too short for the hardware to get ahead.
pub const AHEAD: usize = 4 << 10;

/// # Safety
/// As `std::ptr::copy_nonoverlapping`.
#[inline(always)]
pub unsafe fn bytes(from: Address, to: Address, count: usize) {
    // SAFETY: passed on from the caller.
    unsafe { to.cast::<u8>().copy_from_nonoverlapping(from.cast(), count) }
}

/// Asks for as many bytes as are being read `from` a stream, further along it.
#[inline(always)]
pub fn prefetch_after(from: Address, count: usize) {
    (0..count).step_by(LINE).for_each(|offset| prefetch(from + offset + AHEAD));
}

/// The most that [`generously`] may run over.
pub const EXCESS: usize = 128;

/// Copies `count` bytes in whole pieces, of which there is at least one. With a constant `piece` that holds the usual
/// count, that takes a move or two and one predictable branch.
///
/// # Safety
/// As [`bytes`], for that many.
#[inline(always)]
pub unsafe fn generously(from: Address, to: Address, count: usize, piece: usize) {
    // SAFETY: passed on from the caller.
    unsafe {
        bytes(from, to, piece);
        let mut done = piece;
        while done < count {
            one_at_a_time();
            bytes(from + done, to + done, piece);
            done += piece;
        }
    }
}

/// Copies `count` bytes, which are at least a line, and prefetches as many from `later` on.
///
/// # Safety
/// As [`bytes`].
#[inline(always)]
pub unsafe fn prefetching(from: Address, to: Address, count: usize, later: Address) {
    for start in (0..count).step_by(LINE) {
        prefetch(later + start);
        // SAFETY: the last line overlaps the one before, and so stays within the bytes.
        unsafe { bytes(from + start.min(count - LINE), to + start.min(count - LINE), LINE) };
    }
}

/// Evaluates `$body` with `$mover(from, to)` copying `$size` bytes. Choosing the moves outside the body's loop
/// makes short rows cost a load and a store or two, in place of a call.
macro_rules! with_mover {
    ($size:expr, |$mover:ident| $body:expr) => {{
        let size: usize = $size;
        match size {
            1 => with_mover!(@ 1, 1, $mover, $body),
            2 => with_mover!(@ 2, 2, $mover, $body),
            3 => with_mover!(@ 2, 3, $mover, $body),
            4 => with_mover!(@ 4, 4, $mover, $body),
            5..8 => with_mover!(@ 4, size, $mover, $body),
            8 => with_mover!(@ 8, 8, $mover, $body),
            9..=16 => with_mover!(@ 8, size, $mover, $body),
            17..=32 => with_mover!(@ 16, size, $mover, $body),
            33..=64 => with_mover!(@ 32, size, $mover, $body),
            65..=128 => with_mover!(@ 64, size, $mover, $body),
            129..=256 => with_mover!(@ 128, size, $mover, $body),
            _ => with_mover!(@ size, size, $mover, $body),
        }
    }};
    (@ $piece:expr, $size:expr, $mover:ident, $body:expr) => {{
        let $mover = std::convert::identity(#[inline(always)] |from: $crate::array::Address, to: $crate::array::Address| {
            // Two pieces, one from each end, cover any size up to twice theirs.
            let rest = usize::saturating_sub($size, $piece);
            $crate::kernels::copy::bytes(from, to, $piece);
            if $size != $piece {
                $crate::kernels::copy::bytes(from + rest, to + rest, $piece);
            }
        });
        $body
    }};
}

pub(crate) use with_mover;

/// Copies a box of elements `width` bytes wide. `axes` go from outermost to innermost. If the source comes from memory,
/// `next` says how many bytes further on the next box lies, and otherwise it is 0.
///
/// # Safety
/// The source's whole span can be read. The destination's elements can be written, and overlap neither each other
/// nor the source.
pub unsafe fn strided(width: usize, axes: impl Iterator<Item = Axis>, from: Address, to: Address, next: isize) {
    let mut merged = AxisList::new();
    for axis in axes.filter(|axis| axis.count != 1) {
        let count = axis.count as isize;
        match merged.last_mut() {
            _ if count == 0 => return,
            Some(outer) if (outer.from, outer.to) == (axis.from.wrapping_mul(count), axis.to.wrapping_mul(count)) => {
                *outer = Axis { count: outer.count * axis.count, ..axis };
            }
            _ => merged.push(axis),
        }
    }
    // SAFETY: passed on from the caller.
    if permute::may_suit(width, &merged) && unsafe { permute::copy(width, merged.clone(), from, to) }.is_some() {
        return;
    }
    let (plane, outer, inner) = choose_plane(&mut merged, width as isize, next);
    // SAFETY: the planes together are the box.
    for_each_plane(&merged, from, to, &|from, to| unsafe { plane.copy(width, outer, inner, from, to) });
}

/// Takes out the two axes that are best copied together, as the outer and the inner one.
#[inline(always)]
fn choose_plane(axes: &mut AxisList, size: isize, next: isize) -> (Plane, Axis, Axis) {
    /// Smaller planes cost more to start than to copy one element at a time.
    const LEAST_LEN: usize = 80;
    let tightest = axes.iter().map(|axis| axis.to.unsigned_abs()).min();
    let mut take = |wanted: &dyn Fn(&Axis) -> bool| axes.iter().rposition(wanted).map(|index| axes.remove(index));
    let (plane, inner) = if let Some(row) = take(&|axis| axis.from == size && axis.to == size) {
        (Plane::Rows { next }, row)
    } else if let Some(row) = take(&|axis| axis.to == size) {
        (if row.from == 0 { Plane::Fill } else { Plane::Elements }, row)
    } else {
        // Scattered writes cost more than scattered reads.
        (Plane::Elements, take(&|axis| Some(axis.to.unsigned_abs()) == tightest).unwrap_or(Axis::UNIT))
    };
    let across = (plane == Plane::Elements && inner.to == size).then(|| take(&|axis| axis.from == size)).flatten();
    let plane = if across.is_some() { Plane::Transpose { is_far: next != 0 } } else { plane };
    let outer = across.or_else(|| take(&|axis| axis.count >= 8)).or_else(|| take(&|_| true)).unwrap_or(Axis::UNIT);
    let is_small = !matches!(plane, Plane::Rows { .. } | Plane::Fill) && outer.count * inner.count < LEAST_LEN;
    if !(is_small && axes.iter().any(|axis| axis.count >= 2 * outer.count.min(inner.count))) {
        return (plane, outer, inner);
    }
    axes.extend([outer, inner]);
    axes.sort_unstable_by_key(|axis| axis.count);
    let [inner, outer] = [(); 2].map(|()| axes.pop().unwrap_or(Axis::UNIT));
    (Plane::Elements, outer, inner)
}

/// [`strided`] for a plane whose `columns` are contiguous in the source, and whose `rows` are in the destination.
///
/// # Safety
/// As [`strided`].
#[inline]
pub unsafe fn transposed(width: usize, columns: Axis, rows: Axis, from: Address, to: Address, is_far: bool) {
    let plane = if rows.from == 0 && rows.count > 1 { Plane::Fill } else { Plane::Transpose { is_far } };
    // SAFETY: passed on from the caller.
    unsafe { plane.copy(width, columns, rows, from, to) }
}

pub(super) fn for_each_plane(axes: &[Axis], from: Address, to: Address, visit: &impl Fn(Address, Address)) {
    let [axis, rest @ ..] = axes else { return visit(from, to) };
    for index in 0..axis.count {
        for_each_plane(rest, from.step(index, axis.from), to.step(index, axis.to), visit);
    }
}

/// How the two innermost axes of a copy are moved.
#[derive(Clone, Copy, PartialEq)]
enum Plane {
    /// The inner axis is contiguous on both sides.
    Rows {
        next: isize,
    },
    /// Each contiguous row of the destination repeats one element.
    Fill,
    /// The outer axis is contiguous in the source, and the inner one in the destination.
    Transpose {
        is_far: bool,
    },
    Elements,
}

impl Plane {
    #[inline]
    unsafe fn copy(self, width: usize, outer: Axis, inner: Axis, from: Address, to: Address) {
        let copy = [Self::copy_as::<u8>, Self::copy_as::<u16>, Self::copy_as::<u32>, Self::copy_as::<u64>];
        // SAFETY: passed on from the caller.
        unsafe { copy[width.trailing_zeros() as usize](self, outer, inner, from, to) }
    }

    unsafe fn copy_as<T: Lane>(self, outer: Axis, inner: Axis, from: Address, to: Address) {
        // SAFETY: passed on from the caller.
        unsafe {
            match self {
                Self::Rows { next } => rows(inner.count * size_of::<T>(), outer, from, to, next),
                Self::Fill => fill::<T>(outer, inner.count, from, to),
                Self::Transpose { is_far } => transpose::<T>(outer, inner, from, to, is_far),
                Self::Elements => elements::<T>(outer, inner, from, to),
            }
        }
    }
}

unsafe fn rows(size: usize, outer: Axis, from: Address, to: Address, next: isize) {
    const PIECE: usize = 32;
    // SAFETY: each row belongs to the box.
    dispatch!(|_| unsafe {
        // What follows a row in memory is wanted soon only if the next rows do.
        let are_far_apart = next != 0 && size >= LINE && outer.from.unsigned_abs() > 2 * size;
        // The C library is faster only for cached rows of more than 4 KB.
        if are_far_apart || (size > 8 * PIECE && (next != 0 || size <= 4 << 10)) {
            for row in 0..outer.count {
                let from = from.step(row, outer.from);
                prefetching(from, to.step(row, outer.to), size, from.offset(next));
            }
            return;
        }
        // A packed source is a tile, or else is easy for the hardware to follow.
        let (sparse, pitch) = if outer.from == size as isize { (to, outer.to) } else { (from, outer.from) };
        if (2 * PIECE + 1..=8 * PIECE).contains(&size) {
            // Two long pieces could store nearly twice as much as the row has.
            for row in 0..outer.count {
                let (from, to) = (from.step(row, outer.from), to.step(row, outer.to));
                for start in (0..8).map(|piece| piece * PIECE).take_while(|start| start + PIECE < size) {
                    bytes(from + start, to + start, PIECE);
                    if start.is_multiple_of(LINE) {
                        prefetch(sparse.step(row, pitch) + start + AHEAD);
                    }
                }
                bytes(from + (size - PIECE), to + (size - PIECE), PIECE);
            }
            return;
        }
        let done = match size {
            _ if outer.to != size as isize || outer.from < size as isize => 0,
            ..=8 => pack_short_rows::<8>(outer, from, to),
            9..=16 => pack_short_rows::<16>(outer, from, to),
            17..=32 => pack_short_rows::<32>(outer, from, to),
            _ => 0,
        };
        with_mover!(size, |mover| {
            for row in done..outer.count {
                prefetch(sparse.step(row, pitch) + AHEAD);
                mover(from.step(row, outer.from), to.step(row, outer.to));
            }
        })
    })
}

/// Packs rows with one move of a `PIECE` each, whose excess the next row overwrites. Returns how many it did, as the
/// last have no room for that.
#[inline(always)]
unsafe fn pack_short_rows<const PIECE: usize>(outer: Axis, from: Address, to: Address) -> usize {
    const GROUP: usize = 4;
    let count = outer.count.saturating_sub(PIECE / outer.to as usize) / GROUP * GROUP;
    for first in (0..count).step_by(GROUP) {
        for row in first..first + GROUP {
            if (row - first).is_multiple_of(32 / PIECE) {
                prefetch(from.step(row, outer.from) + AHEAD);
            }
            // SAFETY: the rows that follow cover the excess in the destination, and span it in the source.
            unsafe { bytes(from.step(row, outer.from), to.step(row, outer.to), PIECE) };
        }
        one_at_a_time();
    }
    count
}

unsafe fn fill<T: Lane>(outer: Axis, len: usize, from: Address, to: Address) {
    /// Fills each row with pieces of `BYTES`, the last of which overlaps the one before. Only lines need a loop.
    #[inline(always)]
    unsafe fn pieces<S: Level, T: Lane, const BYTES: usize>(
        simd: S,
        outer: Axis,
        size: usize,
        from: Address,
        to: Address,
    ) {
        for row in 0..outer.count {
            let (to, mut start) = (to.step(row, outer.to), 0);
            // SAFETY: the row has at least `BYTES`.
            unsafe {
                let line = Line::splat(simd, from.step(row, outer.from).cast::<T>().read());
                while start + BYTES < size {
                    bytes(Address::of(&line), to + start, BYTES);
                    start = if BYTES < LINE { size } else { start + BYTES };
                }
                bytes(Address::of(&line), to + (size - BYTES), BYTES);
            }
        }
    }
    /// With nothing between the rows, the compiler fills several with each shuffle.
    #[inline(always)]
    unsafe fn repeat<T: Copy, const N: usize>(rows: usize, from: Address, to: Address) {
        for row in 0..rows {
            // SAFETY: both belong to the box.
            unsafe { to.cast::<[T; N]>().add(row).write([from.cast::<T>().add(row).read(); N]) };
        }
    }
    let size = len * size_of::<T>();
    let packed = (outer.from, outer.to) == (size_of::<T>() as isize, size as isize);
    // SAFETY: passed on from the caller. Unit axes are gone, so rows have at least two elements.
    dispatch!(|simd| unsafe {
        match len {
            2 if packed => repeat::<T, 2>(outer.count, from, to),
            3 if packed => repeat::<T, 3>(outer.count, from, to),
            4 if packed => repeat::<T, 4>(outer.count, from, to),
            // For longer rows of eight bytes, the compiler would scatter.
            5 if packed && size_of::<T>() < 8 => repeat::<T, 5>(outer.count, from, to),
            6 if packed && size_of::<T>() < 8 => repeat::<T, 6>(outer.count, from, to),
            7 if packed && size_of::<T>() < 8 => repeat::<T, 7>(outer.count, from, to),
            _ if size >= LINE => pieces::<_, T, LINE>(simd, outer, size, from, to),
            _ if size >= 32 => pieces::<_, T, 32>(simd, outer, size, from, to),
            _ if size >= 16 => pieces::<_, T, 16>(simd, outer, size, from, to),
            _ if size >= 8 => pieces::<_, T, 8>(simd, outer, size, from, to),
            _ if size >= 4 => pieces::<_, T, 4>(simd, outer, size, from, to),
            _ => pieces::<_, T, 2>(simd, outer, size, from, to),
        }
    })
}

pub(super) unsafe fn elements<T: Lane>(outer: Axis, inner: Axis, from: Address, to: Address) {
    /// With constant steps, the compiler turns the loop into whole loads and shuffles.
    #[inline(always)]
    unsafe fn walk<T: Copy>(outer: Axis, count: usize, steps: [isize; 2], from: Address, to: Address) {
        for row in 0..outer.count {
            let (from, to) = (from.step(row, outer.from).cast::<T>(), to.step(row, outer.to).cast::<T>());
            for index in 0..count as isize {
                // SAFETY: both elements belong to the box.
                unsafe { to.offset(index * steps[1]).write(from.offset(index * steps[0]).read()) };
            }
        }
    }
    /// Packs every second or fourth element a line at a time, which leaves a place for prefetching. A row is longer
    /// than a line, and its last line overlaps the one before.
    #[inline(always)]
    unsafe fn thin<S: Level, T: Lane, const STEP: usize>(
        simd: S,
        outer: Axis,
        count: usize,
        from: Address,
        to: Address,
    ) {
        let evens = std::convert::identity(
            #[inline(always)]
            |from: Address| {
                [0, LINE].into_iter().for_each(|offset| prefetch(from + offset + AHEAD));
                // SAFETY: lines are read whole, gaps and all, only if an element of the row follows them.
                unsafe { T::load(simd, from).evens(T::load(simd, from + LINE)) }
            },
        );
        let last = count - 1;
        for row in 0..outer.count {
            let (from, to) = (from.step(row, outer.from), to.step(row, outer.to));
            // SAFETY: the elements belong to the box.
            unsafe {
                for start in (0..last).step_by(T::LANES).map(|start| start.min(last - T::LANES) * size_of::<T>()) {
                    let from = from + STEP * start;
                    if STEP == 2 { evens(from) } else { evens(from).evens(evens(from + 2 * LINE)) }.store(to + start);
                }
                to.cast::<T>().add(last).write(from.cast::<T>().add(STEP * last).read());
            }
        }
    }
    /// With no loop over each row, nor a pass for each column.
    unsafe fn short_rows<T: Copy, const N: usize>(outer: Axis, inner: Axis, from: Address, to: Address) {
        for row in 0..outer.count {
            let (from, to) = (from.step(row, outer.from), to.step(row, outer.to));
            // SAFETY: the elements belong to the box.
            unsafe {
                let elements: [T; N] = std::array::from_fn(|index| *from.step(index, inner.from).cast());
                (0..N).for_each(|index| *to.step(index, inner.to).cast() = elements[index]);
            }
        }
    }
    let is_short = inner.count < outer.count.min(8);
    if is_short && inner.count > 1 && outer.to != size_of::<T>() as isize {
        let copy = [
            short_rows::<T, 2>,
            short_rows::<T, 3>,
            short_rows::<T, 4>,
            short_rows::<T, 5>,
            short_rows::<T, 6>,
            short_rows::<T, 7>,
        ];
        // SAFETY: passed on from the caller.
        return unsafe { copy[inner.count - 2](outer, inner, from, to) };
    }
    let (outer, inner) = if is_short { (inner, outer) } else { (outer, inner) };
    let steps = [inner.from, inner.to].map(|stride| stride / size_of::<T>() as isize);
    // SAFETY: passed on from the caller.
    dispatch!(|simd| unsafe {
        match steps {
            [-1, 1] => walk::<T>(outer, inner.count, [-1, 1], from, to),
            [2, 1] if inner.count > T::LANES => thin::<_, T, 2>(simd, outer, inner.count, from, to),
            [3, 1] => walk::<T>(outer, inner.count, [3, 1], from, to),
            [4, 1] if inner.count > T::LANES => thin::<_, T, 4>(simd, outer, inner.count, from, to),
            _ => walk::<T>(outer, inner.count, steps, from, to),
        }
    })
}
