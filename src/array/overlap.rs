//! Whether arrays share memory.

use arrayvec::ArrayVec;

use super::{MAX_RANK, View};

/// Search steps after which two views are assumed to overlap. Slices of one array take a handful.
const SEARCH_LIMIT: usize = 4096;

/// True unless each stride, in ascending order, clears the span of the smaller ones.
pub fn may_overlap_itself(extents: &[usize], strides: &[isize]) -> bool {
    let axes = || extents.iter().zip(strides).map(|(&extent, stride)| (extent - 1, stride.unsigned_abs())).enumerate();
    axes().any(|(axis, (steps, stride))| {
        let smaller = axes().filter(|&(other, (_, theirs))| other != axis && theirs <= stride);
        steps > 0 && stride <= smaller.map(|(_, (steps, stride))| steps * stride).sum()
    })
}

impl View<'_> {
    /// Whether some byte belongs to an element of both. Never wrongly false; wrongly true only past the search limit.
    #[inline(always)]
    pub fn overlaps(&self, other: &View) -> bool {
        let (ours, theirs) = (self.span(), other.span());
        ours.start < theirs.end && theirs.start < ours.end && share_a_byte(self, other)
    }

    /// Whether the elements fill the span.
    pub fn is_gapless(&self) -> bool {
        self.len.checked_mul(self.dtype.size()) == Some((self.high - self.low) as usize)
            && !may_overlap_itself(self.extents, self.strides)
    }

    /// Whether every byte of the other is one of ours. May be wrongly false if we have gaps.
    pub fn covers(&self, other: &View) -> bool {
        let (ours, theirs) = (self.span(), other.span());
        (ours.start <= theirs.start && theirs.end <= ours.end && self.is_gapless())
            || (self.has_extents(other.extents) && self.coincides(other))
    }

    /// Whether both put every element, as broadcasting pairs them, in the same bytes.
    #[inline]
    pub fn coincides(&self, other: &View) -> bool {
        (self.data, self.dtype.size(), self.len) == (other.data, other.dtype.size(), other.len)
            && (0..self.rank().max(other.rank())).all(|axis| self.step(axis) == other.step(axis))
    }
}

/// Counting up from the lowest byte of `a` and down from the highest of `b`, a shared byte is a solution of
/// `sum(stride * index) = distance` in bounded indices, the bytes of an element being one more axis.
#[inline(never)]
fn share_a_byte(a: &View, b: &View) -> bool {
    if a.len == 0 || b.len == 0 || (a.dense && b.dense) {
        return a.len != 0 && b.len != 0;
    }
    let mut terms = ArrayVec::<Term, { 2 * MAX_RANK + 3 }>::new();
    terms.push(Term { stride: 1, steps: (a.dtype.size() + b.dtype.size() - 2) as u128 });
    for view in [a, b] {
        for (extent, stride) in view.long_axes().filter(|&(_, stride)| stride != 0) {
            let (stride, steps) = ((stride.unsigned_abs() * view.dtype.size()) as u128, extent as u128 - 1);
            match terms.iter_mut().find(|term| term.stride == stride) {
                Some(term) => term.steps += steps,
                None => terms.push(Term { stride, steps }),
            }
        }
    }
    terms.sort_unstable_by_key(|term| std::cmp::Reverse(term.stride));
    let distance = b.span().end.value() - 1 - a.span().start.value();
    solvable(&terms, distance as u128, &mut { SEARCH_LIMIT })
}

struct Term {
    stride: u128,
    steps: u128,
}

fn solvable(terms: &[Term], distance: u128, budget: &mut usize) -> bool {
    let [first, rest @ ..] = terms else { return distance == 0 };
    // The last term has stride 1, and must absorb whatever the others cannot reach.
    let (bytes, axes) = terms.split_last().expect("there is a first term");
    let divisor = axes.iter().fold(0, |divisor, term| gcd(divisor, term.stride));
    if divisor != 0 && distance % divisor > bytes.steps {
        return false;
    }
    let reach: u128 = rest.iter().map(|term| term.stride * term.steps).sum();
    let (least, most) =
        (distance.saturating_sub(reach).div_ceil(first.stride), first.steps.min(distance / first.stride));
    (least..=most).any(|index| {
        *budget = budget.saturating_sub(1);
        *budget == 0 || solvable(rest, distance - index * first.stride, budget)
    })
}

fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}
