//! Caffe2's operators that pad sequences of rows, and undo it.

use super::Call;
use super::edit::Edit;
use super::integers::Integers;
use super::lengths::Lengths;
use super::rows::{Rows, expect_list};
use super::splice::{Padding, Splice};
use crate::array::{Arena, Shape, View};
use crate::engine::linear::Linear;
use crate::engine::{Tile, pool};
use crate::error::{Result, error};
use crate::kernels::cast;
use crate::kernels::simd::dispatch;

impl Edit {
    pub(super) fn check_lengths_shape(self, lengths: Option<&View>) -> Result {
        match (self, lengths) {
            (_, None) => Ok(()),
            (Self::FillEmpty, Some(lengths)) => expect_list(lengths),
            (_, Some(lengths)) => lengths.expect_integers(),
        }
    }

    pub(super) fn checked_lengths<'a>(
        self,
        rows: &Rows,
        lengths: Option<&View<'a>>,
        arena: &'a Arena,
    ) -> Result<Lengths<'a>> {
        Lengths::new(lengths, self.least_length(), rows.count, "x", arena)
    }

    pub fn shape<'a>(self, x: &Shape<'a>, lengths: Option<&View<'a>>, arena: &'a Arena) -> Result<Shape<'a>> {
        let rows = Rows::of(x)?;
        self.check_lengths_shape(lengths)?;
        let count = self.output_row(self.checked_lengths(&rows, lengths, arena)?.end());
        isize::try_from(count).map_err(|_| error!(NDX_STATUS_BAD_SHAPE, "the padded row count overflows 64 bits"))?;
        rows.with_count(count).shape(arena)
    }

    fn apply(self, call: &Call, padding: [Option<&View>; 2]) -> Result {
        let (x, given, z, arena) = (call.input(0), call.inputs[1].as_ref(), call.output(0), call.arena);
        let (rows, new_lengths) = (Rows::of(x)?, call.outputs[1].as_ref());
        rows.count_in(z)?;
        self.check_lengths_shape(given)?;
        for row in padding.into_iter().flatten() {
            row.expect_dtype(x.dtype).and(row.expect_len(rows.width))?;
        }
        if let Some(new_lengths) = new_lengths {
            new_lengths.expect_integers().and(new_lengths.expect_len(given.map_or(1, |lengths| lengths.len)))?;
        }
        if call.check_only {
            return Ok(());
        }
        let lengths = self.checked_lengths(&rows, given, arena)?;
        let output = rows.with_count(self.output_row(lengths.end()));
        output.expect(z)?;
        let new_lengths =
            new_lengths.map(|view| self.check_fit(&lengths, view).and(Linear::new(view, arena))).transpose()?;
        if z.len > 0 {
            let [before, after] = self.most_padding();
            let side = |row, count| if count == 0 { Ok(Padding::none()) } else { Padding::new(row, &rows, arena) };
            let padding = [side(padding[0], before)?, side(padding[1], after)?];
            let splice = Splice {
                edit: self,
                lengths,
                x: Linear::new(x, arena)?,
                z: Linear::new(z, arena)?,
                width: rows.width,
                padding,
                usual_rows: 2 * (rows.count / lengths.values.len()),
            };
            let work =
                z.len.saturating_mul(2 * z.dtype.size()).saturating_add(lengths.values.len().saturating_mul(128));
            pool::for_each_range(output.count, work, |range| splice.write(range));
        }
        if let Some(new_lengths) = new_lengths {
            self.write_lengths(&lengths.values, &new_lengths);
        }
        Ok(())
    }

    /// Checks that the dtype of `new_lengths` holds them all.
    fn check_fit(self, lengths: &Lengths, new_lengths: &View) -> Result {
        let (dtype, values) = (new_lengths.dtype, &lengths.values);
        let largest = dtype.largest_integer();
        if self.output_row(lengths.end()) as i64 <= largest {
            return Ok(());
        }
        let too_long = |length: i64| self.new_length(length) > largest;
        let batch = values.find_batch(|batch| too_long(values.bounds(batch).1));
        match batch.and_then(|mut batch| batch.find(|&index| too_long(values.get(index) as i64))) {
            Some(index) => Err(values.fault(index, format_args!("becomes too long for zLengths of dtype {dtype}"))),
            None => Ok(()),
        }
    }

    fn write_lengths(self, lengths: &Integers, to: &Linear) {
        let narrow = cast::mapper(crate::array::DType::I64, to.dtype);
        pool::for_each_range(lengths.len(), lengths.len().saturating_mul(16), |range| {
            let (mut wide, mut tile) = (Tile::EMPTY, Tile::EMPTY);
            let (wide, tile) = (Tile::address(&mut wide), Tile::address(&mut tile));
            // SAFETY: a tile holds a batch, and each range of `to` falls to one thread.
            lengths.for_each_batch(range, |start, batch: &[i64]| unsafe {
                dispatch!(|_| for (index, &length) in batch.iter().enumerate() {
                    wide.cast::<i64>().add(index).write(self.new_length(length));
                });
                let run = to.dense_at(start).unwrap_or(tile);
                cast::run(&narrow, wide, run, batch.len());
                to.write(start, batch.len(), run);
            });
        });
    }
}

pub fn add(call: &Call) -> Result {
    let start = call.inputs[2].as_ref();
    Edit::Add(call.widths()?).apply(call, [start, call.inputs[3].as_ref().or(start)])
}

pub fn remove(call: &Call) -> Result {
    Edit::Remove(call.widths()?).apply(call, [None; 2])
}

pub fn fill_empty(call: &Call) -> Result {
    Edit::FillEmpty.apply(call, [None; 2])
}
