//! Finds the views that may share memory with another, without looking at them all.
//!
//! Views are filed by the size of their span, and then by address, so that a search looks only nearby. Column
//! slices of one matrix all have much the same span, and are told apart by where in a row they start.

use std::ops::RangeInclusive;

use crate::array::View;
use crate::error::Result;

/// Views whose spans are under `2^span_bits` bytes. If `pitch` is not 0, each is made of pieces that far apart,
/// of under `2^piece_bits` bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Class {
    span_bits: u32,
    pitch: usize,
    piece_bits: u32,
}

impl Class {
    fn of(view: &View) -> Self {
        let (size, span) = (view.dtype.size(), view.span().end.value() - view.span().start.value());
        let outer = view.long_axes().map(|(extent, stride)| (stride.unsigned_abs() * size, extent)).max();
        let (pitch, piece) = outer.map_or((0, 0), |(pitch, extent)| (pitch, span - pitch * (extent - 1)));
        let (pitch, piece) = if piece < pitch / 2 { (pitch, piece) } else { (0, 1) };
        Self { span_bits: span.ilog2() + 1, pitch, piece_bits: piece.ilog2() + 1 }
    }
}

/// The class, the start in units of the class's span, the start within a row, and the view's number.
type Entry = (Class, usize, usize, usize);

#[derive(Default)]
pub struct Spans {
    classes: Vec<Class>,
    /// Sorted runs, one for each set bit of the length, the longest first. A tree could not report a failure to
    /// allocate.
    entries: Vec<Entry>,
}

impl Spans {
    /// The view is not empty.
    pub fn insert(&mut self, view: &View, number: usize) -> Result {
        let (class, start) = (Class::of(view), view.span().start.value());
        self.classes.try_reserve(1).and(self.entries.try_reserve(1))?;
        if let Err(place) = self.classes.binary_search(&class) {
            self.classes.insert(place, class);
        }
        self.entries.push((class, start >> class.span_bits, start.checked_rem(class.pitch).unwrap_or(0), number));
        let len = self.entries.len();
        self.entries[len & (len - 1)..].sort_unstable();
        Ok(())
    }

    fn numbers_in(&self, range: RangeInclusive<Entry>) -> impl Iterator<Item = usize> {
        let (first, last) = range.into_inner();
        let ends = std::iter::successors(Some(self.entries.len()), |end| Some(end & end.wrapping_sub(1)));
        ends.take_while(|&end| end > 0).flat_map(move |end| {
            let run = &self.entries[end & (end - 1)..end];
            let is_apart = run[0] > last || run[run.len() - 1] < first;
            run[if is_apart { run.len() } else { run.partition_point(|entry| *entry < first) }..]
                .iter()
                .take_while(move |&&entry| entry <= last)
                .map(|entry| entry.3)
        })
    }

    /// The numbers of all views that overlap this one, and of some that do not. A number may come twice.
    pub fn near<'a>(&'a self, view: &View) -> impl Iterator<Item = usize> + use<'a> {
        let (own, start, end) = (Class::of(view), view.span().start.value(), view.span().end.value());
        let ranges = self.classes.iter().flat_map(move |&class| {
            let (first, last) = ((start >> class.span_bits).saturating_sub(1), end >> class.span_bits);
            let mut ranges = arrayvec::ArrayVec::<_, 16>::new();
            if class.pitch == 0 || class.pitch != own.pitch || last - first >= 8 {
                ranges.push((class, first, 0, 0)..=(class, last, usize::MAX, usize::MAX));
                return ranges;
            }
            // The starts, within a row, of pieces that can reach ours. They may wrap round into the next row.
            let low = (start % class.pitch + class.pitch - (1 << class.piece_bits)) % class.pitch;
            let high = low + (1 << class.piece_bits) + (1 << own.piece_bits);
            for unit in first..=last {
                ranges.push((class, unit, low, 0)..=(class, unit, high, usize::MAX));
                ranges.extend(
                    high.checked_sub(class.pitch).map(|high| (class, unit, 0, 0)..=(class, unit, high, usize::MAX)),
                );
            }
            ranges
        });
        ranges.flat_map(|range| self.numbers_in(range))
    }
}
