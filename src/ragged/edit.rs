//! What the padding operators do to each sequence of rows.

use super::lengths::Place;

#[derive(Clone, Copy)]
pub enum Edit {
    /// A sequence gains this many rows at its start and at its end.
    Add([usize; 2]),
    /// It loses them.
    Remove([usize; 2]),
    /// It gains one row if it has none.
    FillEmpty,
}

impl Edit {
    /// Rows of padding before, rows of x to skip, rows of x to keep, and rows of padding after.
    #[inline(always)]
    pub fn pieces(self, length: usize) -> [usize; 4] {
        match self {
            Self::Add([start, end]) => [start, 0, length, end],
            Self::Remove([start, end]) => [0, start, length - start - end, 0],
            Self::FillEmpty => [usize::from(length == 0), 0, length, 0],
        }
    }

    /// The most rows of padding before and after a sequence, which the shortest one gets.
    pub fn most_padding(self) -> [usize; 2] {
        let [before, _, _, after] = self.pieces(self.least_length());
        [before, after]
    }

    pub fn least_length(self) -> usize {
        if let Self::Remove([start, end]) = self { start + end } else { 0 }
    }

    #[inline(always)]
    pub fn new_length(self, length: i64) -> i64 {
        let [before, _, kept, after] = self.pieces(length as usize);
        (before + kept + after) as i64
    }

    /// Has `visit` compiled for each kind of edit.
    #[inline(always)]
    pub fn as_constant<R>(self, visit: impl FnOnce(Self) -> R) -> R {
        match self {
            Self::Add(widths) => visit(Self::Add(widths)),
            Self::Remove(widths) => visit(Self::Remove(widths)),
            Self::FillEmpty => visit(Self::FillEmpty),
        }
    }

    /// The row of z at which a sequence starts. Saturates where the result would be too large anyway.
    #[inline(always)]
    pub fn output_row(self, place: Place) -> usize {
        match self {
            Self::Add([start, end]) => place.row.saturating_add(place.sequence.saturating_mul(start + end)),
            Self::Remove([start, end]) => place.row - place.sequence * (start + end),
            Self::FillEmpty => place.row + place.empties,
        }
    }
}
