//! The gradient of a sorted segment reduction: each segment's `y` and `dy` are spread over its rows, a tile at a time.

use std::ops::Range;

use super::Call;
use super::integers::Integers;
use super::segments::{Source, rows_with_ids};
use crate::array::{Address, Arena, Axes, DType, View};
use crate::engine::linear::Linear;
use crate::engine::{self, Step, TILE, Tile, pool};
use crate::error::{Result, ensure};
use crate::kernels::number::{Num, Real};
use crate::kernels::simd::{Mode, dispatch};
use crate::kernels::{cast, scatter};
use crate::ops::{Entry, SegmentReducer};

pub fn gradient(call: &Call) -> Result {
    let ([x, y, dy, ids], dx, arena) = ([0, 1, 2, 3].map(|index| call.input(index)), call.output(0), call.arena);
    let (reducer, rows) = (SegmentReducer::from_number(call.args[0])?, rows_with_ids(x, ids)?);
    ensure!(
        reducer != SegmentReducer::Prod,
        NDX_STATUS_BAD_PARAMS,
        "reducer = {} (prod) has no gradient",
        reducer as u8
    );
    ensure!(x.dtype.is_float(), NDX_STATUS_BAD_ARGUMENTS, "x has dtype {}, not a float dtype", x.dtype);
    rows.expect(dx)?;
    rows.with_count(rows.count_in(y)?).expect(dy)?;
    if call.check_only {
        return Ok(());
    }
    let ids = Integers::new(ids, arena)?;
    let source = Source::sorted(ids, false)?;
    rows.with_count(source.count()).expect(dy)?;
    if dx.len == 0 {
        return Ok(());
    }
    let divides = matches!(reducer, SegmentReducer::Mean | SegmentReducer::LogMeanExp);
    let is_weighed = !matches!(reducer, SegmentReducer::Sum | SegmentReducer::Mean);
    let (y, dy) = (is_weighed.then(|| computable(y, false, arena)).transpose()?, computable(dy, divides, arena)?);
    if divides {
        divide_by_lengths(&dy, &source, arena)?;
    }
    let spread = Spread {
        reducer,
        ids,
        x: Linear::new(x, arena)?,
        y: y.map(|y| y.data),
        dy: dy.data,
        dx: Linear::new(dx, arena)?,
        width: rows.width,
    };
    pool::for_each_range(rows.count, dx.len.saturating_mul(4 * dx.dtype.size()), |range| match x.dtype {
        DType::F64 => spread.write::<f64>(range),
        _ => spread.write::<f32>(range),
    });
    Ok(())
}

/// The array as dense f32 or f64: itself if it is that already and need not be `private`.
fn computable<'a>(view: &'a View<'a>, private: bool, arena: &'a Arena) -> Result<View<'a>> {
    if view.dense && view.dtype == view.dtype.compute() && !private {
        return Ok(*view);
    }
    let dense = arena.keep(View::temporary(view.name, view.dtype.compute(), view.extents, arena)?)?;
    engine::assign(view, dense, arena)?;
    Ok(*dense)
}

fn divide_by_lengths(dy: &View, source: &Source, arena: &Arena) -> Result {
    let mut lengths = arena.list(source.count())?;
    source.for_each_bounds(0..source.rows(), source.first_at(0), |bounds| {
        bounds.windows(2).for_each(|pair| lengths.push((pair[1] - pair[0]) as i64));
    });
    let lengths = View::of_slice("lengths", lengths.into_slice(), arena)?;
    let column = arena.slice(dy.rank(), |axis| if axis == 0 { lengths.len } else { 1 })?;
    let divisors = View::temporary("lengths", dy.dtype, column, arena)?;
    engine::assign(&lengths, &divisors, arena)?;
    engine::execute(&Step::new(Entry::DIVIDE, Some(&divisors), Address::NULL), dy, dy, Axes::NONE, arena)
}

struct Spread<'a> {
    reducer: SegmentReducer,
    ids: Integers<'a>,
    x: Linear<'a>,
    /// Dense, in the compute type. Sums and means need no `y`, and means have `dy` divided by the lengths already.
    y: Option<Address>,
    dy: Address,
    dx: Linear<'a>,
    width: usize,
}

impl Spread<'_> {
    fn write<T: Real>(&self, rows: Range<usize>) {
        let mut tiles = [Tile::EMPTY; 4];
        let [x, y, dy, result] = tiles.each_mut().map(Tile::address);
        let (room, size, width) = (TILE / 8, size_of::<T>(), self.width);
        let batch = (room / width).max(1);
        for (first, column) in
            rows.clone().step_by(batch).flat_map(|first| (0..width).step_by(room).map(move |column| (first, column)))
        {
            // SAFETY: the ids were checked against y and dy, a tile holds `room` elements, and the rows fall to this
            // thread.
            self.ids.with(first..rows.end.min(first + batch), |ids: &[i64]| unsafe {
                let columns = room.min(width - column);
                let (start, len) = (first * width + column, ids.len() * columns);
                let direct = self.dx.dense_at(start).filter(|_| self.dx.dtype == T::DTYPE);
                let result = direct.unwrap_or(result);
                scatter::pick(
                    ids,
                    self.dy + column * size,
                    width * size,
                    columns * size,
                    if self.y.is_some() { dy } else { result },
                );
                if let Some(all) = self.y {
                    scatter::pick(ids, all + column * size, width * size, columns * size, y);
                    let x = self.x.read_as(T::DTYPE, start, len, x);
                    let inputs = [x, y, dy].map(|run| std::slice::from_raw_parts(run.cast::<T>(), len));
                    let result = std::slice::from_raw_parts_mut(result.cast(), len);
                    let ties = matches!(self.reducer, SegmentReducer::Max | SegmentReducer::Min);
                    dispatch!(|simd| weigh(simd, ties, inputs, result));
                }
                if direct.is_none() {
                    cast::run(&cast::mapper(T::DTYPE, self.dx.dtype), result, y, len);
                    self.dx.write(start, len, y);
                }
            });
        }
    }
}

/// Keeps the gradient where x ties with y, or else weighs it by `exp(x - y)`.
#[inline(always)]
fn weigh<M: Mode, T: Real>(_: M, ties: bool, [x, y, dy]: [&[T]; 3], dx: &mut [T]) {
    let elements = x.iter().zip(y).zip(dy).zip(dx);
    if ties {
        for (((&x, &y), &dy), dx) in elements {
            *dx = if x == y { dy } else { T::default() };
        }
    } else {
        for (((&x, &y), &dy), dx) in elements {
            *dx = dy * Num::<M, T>::new(x - y).exp().0;
        }
    }
}
