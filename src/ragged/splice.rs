//! Copies sequences of rows with padding put in or left out.

use std::ops::Range;

use super::edit::Edit;
use super::lengths::{Lengths, Place};
use super::rows::Rows;
use crate::array::{Address, Arena, View};
use crate::engine::Tile;
use crate::engine::linear::Linear;
use crate::error::Result;
use crate::kernels::line::HALF;
use crate::kernels::outlet::Outlet;
use crate::kernels::simd::dispatch;
use crate::kernels::{bypass, copy};

/// Bytes of short sequences that an outlet collects at a time. They are few, so that reading and writing overlap.
const UNCACHED_PIECE: usize = 1536;

/// Rows of padding, ready to be copied.
#[derive(Clone, Copy)]
pub struct Padding {
    /// A row, repeated `count` times.
    rows: Address,
    count: usize,
}

impl Padding {
    /// Repeating short rows up to this size lets one copy lay down several.
    const BYTES: usize = 512;

    /// For a side that is never padded.
    pub fn none() -> Self {
        Self { rows: Address::of(&[0u8; copy::EXCESS]), count: 1 }
    }

    /// `None` means zeros.
    pub fn new(row: Option<&View>, rows: &Rows, arena: &Arena) -> Result<Self> {
        let count = Self::BYTES.div_ceil(rows.bytes());
        let repeated =
            View::temporary("padding", rows.dtype, arena.slice(1, |_| count * rows.width + copy::EXCESS)?, arena)?;
        let to = Linear::new(&repeated, arena)?;
        // SAFETY: the row has `width` elements, and `repeated` has room for `count` of them.
        unsafe {
            match row {
                None => to.data.cast::<u8>().write_bytes(0, count * rows.bytes()),
                Some(row) => {
                    Linear::new(row, arena)?.copy_to(0, rows.width, &to, 0);
                    (1..count).for_each(|index| copy::bytes(to.data, to.data + index * rows.bytes(), rows.bytes()));
                }
            }
        }
        Ok(Self { rows: to.data, count })
    }
}

/// Writes any range of z's rows, so that even one long sequence is shared between threads.
pub struct Splice<'a> {
    pub edit: Edit,
    pub lengths: Lengths<'a>,
    pub x: Linear<'a>,
    pub z: Linear<'a>,
    pub width: usize,
    pub padding: [Padding; 2],
    /// Most sequences have fewer.
    pub usual_rows: usize,
}

impl Splice<'_> {
    pub fn write(&self, range: Range<usize>) {
        let mut place = self.lengths.seek(range.start, |place| self.edit.output_row(place));
        self.lengths.walk(place.sequence, |mut lengths| {
            loop {
                let (short, others) = lengths.split_at(self.write_short(lengths, place, &range));
                place = place.after_all(short);
                let [length, rest @ ..] = others else { return true };
                if self.edit.output_row(place) >= range.end {
                    return false;
                }
                self.write_clipped(place, *length as usize, &range);
                (place, lengths) = (place.after(*length as usize), rest);
            }
        });
    }

    /// Writes the first sequences, for as long as they lie well inside the range, and counts them.
    fn write_short(&self, lengths: &[i64], place: Place, range: &Range<usize>) -> usize {
        let (size, first_row) = (self.row_bytes(), self.edit.output_row(place));
        let fits = self.edit.most_padding().into_iter().zip(self.padding).all(|(most, padding)| most <= padding.count);
        let (Some(x), Some(z), true) = (self.x.plain_at(0), self.z.dense_at(0), fits && range.contains(&first_row))
        else {
            return 0;
        };
        let (from, to) =
            (x + place.row * size..x + self.x.len * self.x.dtype.size(), z + first_row * size..z + range.end * size);
        // SAFETY: the lengths were checked against both arrays, and the range falls to this thread alone.
        unsafe {
            // Tiny sequences keep the CPU busier than memory.
            match bypass::pays(self.z.len * self.z.dtype.size()) && self.usual_rows.saturating_mul(size) > HALF {
                true => self.copy_uncached(lengths, from, to),
                false => self.copy_short(lengths, &mut { from }, &mut { to }),
            }
        }
    }

    fn row_bytes(&self) -> usize {
        self.width * self.z.dtype.size()
    }

    /// As [`Splice::copy_short`], through an outlet.
    #[inline(never)]
    unsafe fn copy_uncached(&self, lengths: &[i64], mut source: Range<Address>, target: Range<Address>) -> usize {
        let (mut tile, [start, end]) = (Tile::EMPTY, self.padding);
        let (mut outlet, mut done) = (Outlet::new(target.start, Tile::address(&mut tile)), 0);
        // SAFETY: the outlet is given no more than is left of the target, and a tile holds more than its pieces.
        unsafe {
            while let [length, ..] = lengths[done..] {
                let (from, left) = (source.start, outlet.end().distance_to(target.end) as usize);
                let [before, skipped, kept, after] =
                    self.edit.pieces(length as usize).map(|rows| rows * self.row_bytes());
                if before + kept + after > left {
                    break;
                }
                let mut room = outlet.next..outlet.next + left.min(UNCACHED_PIECE);
                let count = self.copy_short(&lengths[done..], &mut source, &mut room);
                if count > 0 {
                    copy::prefetch_after(from, from.distance_to(source.start) as usize);
                    outlet.next = room.start;
                    outlet.drain();
                } else {
                    [(start.rows, before), (from + skipped, kept), (end.rows, after)]
                        .into_iter()
                        .for_each(|(from, count)| outlet.put(from, count));
                    source.start = from + length as usize * self.row_bytes();
                }
                done += count.max(1);
            }
            outlet.close();
        }
        bypass::fence();
        done
    }

    /// Copies sequences for as long as both ranges have bytes to spare, moves those on, and counts them. Copies are
    /// rounded up, the excess being overwritten by the next, so that a short sequence costs no unpredictable branch.
    ///
    /// # Safety
    /// The first sequence starts the ranges, which can be read and written. The padding has rows enough.
    unsafe fn copy_short(&self, lengths: &[i64], source: &mut Range<Address>, target: &mut Range<Address>) -> usize {
        let (size, edit, [start, end], [most_before, most_after]) =
            (self.row_bytes(), self.edit, self.padding, self.edit.most_padding());
        let (from, to, from_end, to_end) = (source.start, target.start, source.end, target.end);
        let usual_padding = most_before.max(most_after) * size;
        let usual_kept = self.usual_rows.saturating_mul(size);
        let done;
        (source.start, target.start, done) = dispatch!(|_| edit.as_constant(
            #[inline(always)]
            |edit| {
                // The sizes of the pieces in which padding and rows are copied. Long rows go at once.
                let write = std::convert::identity(
                    #[inline(always)]
                    |padding_piece: usize, piece: Option<usize>| {
                        let (mut from, mut to, mut done) = (from, to, 0);
                        for &length in lengths {
                            let [before, skipped, kept, after] = edit.pieces(length as usize).map(|rows| rows * size);
                            let (next_from, next_to) = (from + length as usize * size, to + before + kept + after);
                            if next_to + copy::EXCESS > to_end || next_from + copy::EXCESS > from_end {
                                break;
                            }
                            // SAFETY: both ranges have room for the excess, and so does the padding.
                            unsafe {
                                if !matches!(edit, Edit::Remove(_)) {
                                    copy::generously(start.rows, to, before, padding_piece);
                                }
                                match piece {
                                    Some(piece) => copy::generously(from + skipped, to + before, kept, piece),
                                    None => copy::bytes(from + skipped, to + before, kept),
                                }
                                if matches!(edit, Edit::Add(_)) {
                                    copy::generously(end.rows, to + before + kept, after, padding_piece);
                                }
                            }
                            (from, to, done) = (next_from, next_to, done + 1);
                        }
                        (from, to, done)
                    },
                );
                match (usual_padding, usual_kept) {
                    (..=16, ..=16) => write(16, Some(16)),
                    (..=16, ..=32) => write(16, Some(32)),
                    (..=16, ..=64) => write(16, Some(64)),
                    (_, ..=64) => write(64, Some(64)),
                    (..=16, ..=512) => write(16, Some(copy::EXCESS)),
                    (_, ..=512) => write(64, Some(copy::EXCESS)),
                    _ => write(64, None),
                }
            }
        ));
        done
    }

    /// Writes the part of one sequence that is in the range.
    fn write_clipped(&self, place: Place, length: usize, range: &Range<usize>) {
        let ([before, skipped, kept, after], width) = (self.edit.pieces(length), self.width);
        let first_kept = self.edit.output_row(place) + before;
        let clip = |start: usize, rows: usize| start.max(range.start)..(start + rows).min(range.end);
        let rows = clip(first_kept, kept);
        // SAFETY: the lengths were checked against both arrays, and the range falls to this thread alone.
        unsafe {
            if !rows.is_empty() {
                self.x.copy_to(
                    (place.row + skipped + rows.start - first_kept) * width,
                    rows.len() * width,
                    &self.z,
                    rows.start * width,
                );
            }
            for (padding, rows) in
                self.padding.iter().zip([clip(first_kept - before, before), clip(first_kept + kept, after)])
            {
                for row in rows.clone().step_by(padding.count) {
                    self.z.write(row * width, padding.count.min(rows.end - row) * width, padding.rows);
                }
            }
        }
    }
}
