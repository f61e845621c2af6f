//! Transposition where it takes several short axes to make a run that fills a vector.

use arrayvec::ArrayVec;

use super::copy::{Axis, AxisList, for_each_plane};
use super::simd::dispatch;
use super::transpose::square_pair;
use crate::array::Address;

/// The most elements of a run that are listed at once.
const MAX_LISTED: usize = 128;
/// Smaller planes cost more to start than to list.
const LEAST_PLANE: usize = 256;

/// Shorter runs of elements of `size` bytes are lengthened by the axis that continues them.
pub const fn short_run(size: usize) -> usize {
    if size == 1 { 32 } else { 16 }
}

/// Whether runs of the destination and of the source, of this many elements of `size` bytes, fill a pair of squares.
fn fill_squares(size: usize, rows: usize, columns: usize) -> bool {
    rows * size >= 32 && columns * size >= 16
}

/// Whether a plane with such runs is too thin or too small to be transposed by itself.
pub fn is_poor(size: usize, rows: usize, columns: usize) -> bool {
    !fill_squares(size, rows, columns) || rows.saturating_mul(columns) < LEAST_PLANE
}

/// Whether a box is a transposition in such planes, and has other axes.
#[inline]
pub(super) fn may_suit(size: usize, axes: &[Axis]) -> bool {
    let tightest = |side: fn(&Axis) -> isize| axes.iter().find(|axis| side(axis) == size as isize);
    axes.len() > 2
        && tightest(|axis| axis.to).zip(tightest(|axis| axis.from)).is_some_and(|(rows, columns)| {
            rows.from != 0 && rows.from != size as isize && is_poor(size, rows.count, columns.count)
        })
}

/// Elements that are contiguous on one side of a copy.
struct Run {
    /// Innermost first. Each at least doubles the length.
    axes: ArrayVec<Axis, { short_run(1).ilog2() as usize }>,
    len: usize,
    /// An axis's strides on this side and on the other.
    sides: fn(&Axis) -> [isize; 2],
}

impl Run {
    /// Takes its axes out of a box of elements of `size` bytes, and leaves the other side its tightest.
    #[inline(always)]
    fn take(axes: &mut AxisList, size: usize, sides: fn(&Axis) -> [isize; 2]) -> Self {
        let mut run = Self { axes: ArrayVec::new(), len: 1, sides };
        let follows = |[here, there]: [isize; 2], len: usize| here == (len * size) as isize && there != size as isize;
        while run.len < short_run(size)
            && let Some(index) = axes.iter().position(|axis| follows(sides(axis), run.len))
        {
            run.len *= axes[index].count;
            run.axes.push(axes.remove(index));
        }
        run
    }

    /// The outermost axis, and how many of its indices are listed at once.
    fn piece(&self) -> (Axis, usize) {
        let last = self.axes[self.axes.len() - 1];
        (last, last.count.div_ceil(last.count.div_ceil(MAX_LISTED / (self.len / last.count))))
    }

    /// Where the elements of the first piece are on the other side.
    #[inline(always)]
    fn list<'a>(&self, offsets: &'a mut [isize; MAX_LISTED]) -> &'a [isize] {
        let (mut len, (last, listed)) = (1, self.piece());
        for axis in self.axes[..self.axes.len() - 1].iter().chain([&Axis { count: listed, ..last }]) {
            // What is listed so far is repeated further on, so that the list doubles.
            let (end, mut shift) = (len * axis.count, (self.sides)(axis)[1]);
            while len < end {
                let (known, rest) = offsets[..end].split_at_mut(len);
                rest.iter_mut().zip(&*known).for_each(|(next, offset)| *next = offset.wrapping_add(shift));
                (len, shift) = (end.min(2 * len), shift.wrapping_mul(2));
            }
        }
        &offsets[..len]
    }

    /// How far each piece is from the first, in the source and the destination. The last overlaps the one before.
    fn shifts(&self) -> impl Iterator<Item = [isize; 2]> + Clone {
        let (last, listed) = self.piece();
        let starts = (0..last.count).step_by(listed).map(move |start| start.min(last.count - listed) as isize);
        starts.map(move |start| [start * last.from, start * last.to])
    }
}

/// Copies a box that [`may_suit`], if other axes lengthen its runs enough.
///
/// # Safety
/// As [`super::copy::strided`].
#[inline(never)]
pub(super) unsafe fn copy(size: usize, mut axes: AxisList, from: Address, to: Address) -> Option<()> {
    let rows = Run::take(&mut axes, size, |axis| [axis.to, axis.from]);
    let columns = Run::take(&mut axes, size, |axis| [axis.from, axis.to]);
    if rows.axes.len() + columns.axes.len() == 2 || !fill_squares(size, rows.len, columns.len) {
        return None;
    }
    let [row_offsets, column_offsets] = &mut [[0; MAX_LISTED]; 2];
    let (row_offsets, column_offsets) = (rows.list(row_offsets), columns.list(column_offsets));
    let (row_shifts, column_shifts) = (rows.shifts(), columns.shifts());
    let copy = [squares::<u8, 16>, squares::<u16, 8>, squares::<u32, 4>, squares::<u64, 2>][size.ilog2() as usize];
    for_each_plane(&axes, from, to, &|from, to| {
        for row in row_shifts.clone() {
            for column in column_shifts.clone() {
                // SAFETY: the pieces together are the box.
                unsafe {
                    copy(column_offsets, row_offsets, from.offset(row[0] + column[0]), to.offset(row[1] + column[1]))
                };
            }
        }
    });
    Some(())
}

/// Covers the listed elements with pairs of `N` by `N` squares. The last in each direction overlaps its neighbour.
unsafe fn squares<T, const N: usize>(columns: &[isize], rows: &[isize], from: Address, to: Address) {
    dispatch!(|simd| for column in (0..columns.len()).step_by(N).map(|column| column.min(columns.len() - N)) {
        let (from, columns) = (from + column * size_of::<T>(), &columns[column..][..N]);
        for row in (0..rows.len()).step_by(2 * N).map(|row| row.min(rows.len() - 2 * N)) {
            let (to, rows) = (to + row * size_of::<T>(), &rows[row..][..2 * N]);
            // SAFETY: passed on from the caller.
            unsafe {
                square_pair::<_, T, N>(
                    simd,
                    N,
                    #[inline(always)]
                    |index| from.offset(rows[index]),
                    #[inline(always)]
                    |index| to.offset(columns[index]),
                );
            }
        }
    })
}
