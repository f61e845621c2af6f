//! Finds the views that may share memory with another, without looking at them all.
//!
//! Views are filed by the size of their span, and then by address, so that a search looks only nearby. Column
//! slices of one matrix all have much the same span, and are told apart by where in a row they start.

use std::collections::BTreeSet;

use crate::array::View;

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

#[derive(Default)]
pub struct Spans {
    classes: BTreeSet<Class>,
    /// The class, the start in units of the class's span, the start within a row, and the view's number.
    entries: BTreeSet<(Class, usize, usize, usize)>,
}

impl Spans {
    /// The view is not empty.
    pub fn insert(&mut self, view: &View, number: usize) {
        let (class, start) = (Class::of(view), view.span().start.value());
        self.classes.insert(class);
        self.entries.insert((class, start >> class.span_bits, start.checked_rem(class.pitch).unwrap_or(0), number));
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
        ranges.flat_map(|range| self.entries.range(range).map(|entry| entry.3))
    }
}
