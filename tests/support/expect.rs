//! What an element may be, and the comparison of whole arrays with that.

use super::*;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[derive(Clone, Copy, Debug)]
pub enum Expect {
    /// This value cast to the array's dtype. NaN equals NaN, and the two zeros are equal.
    Exactly(Num),
    /// Whatever a number within the tolerance of the value becomes when cast to the array's dtype.
    Within(f64, f64),
    /// The contract leaves the value open.
    Anything,
}

impl<T: Into<Num>> From<T> for Expect {
    fn from(value: T) -> Expect {
        Expect::Exactly(value.into())
    }
}

impl Expect {
    pub fn admits(self, dtype: Dtype, got: Num) -> bool {
        match self {
            Expect::Exactly(want) => {
                let want = dtype.cast(want);
                got == want || got.is_nan() && want.is_nan()
            }
            // Arithmetic on booleans is that of u8.
            Expect::Within(want, tolerance) if dtype == Bool => {
                [want - tolerance, want + tolerance].iter().any(|&end| U8.cast(end).is_true() == got.is_true())
            }
            Expect::Within(want, _) if !want.is_finite() => Expect::from(want).admits(dtype, got),
            Expect::Within(want, tolerance) => {
                dtype.cast(want - tolerance) <= got && got <= dtype.cast(want + tolerance)
            }
            Expect::Anything => true,
        }
    }
}

impl Array {
    /// Asserts the values in logical order, that booleans are 0 or 1, and that the gaps are intact.
    #[track_caller]
    pub fn assert_is(&self, expected: impl IntoIterator<Item = impl Into<Expect>>) {
        self.assert_explained(expected, |_| String::new());
    }

    /// As [`Array::assert_is`], with a description of the case for a wrong element's index.
    #[track_caller]
    pub fn assert_explained(
        &self,
        expected: impl IntoIterator<Item = impl Into<Expect>>,
        explain: impl Fn(usize) -> String,
    ) {
        let mut expected = expected.into_iter();
        for (i, bits) in self.bits().into_iter().enumerate() {
            let want: Expect = expected.next().expect("too many elements").into();
            let got = self.dtype.decode(bits);
            let right = want.admits(self.dtype, got) && (self.dtype != Bool || bits <= 1);
            assert!(right, "[{i}] of {self:?} is {got:?} ({bits:#x}), not {want:?}; {}", explain(i));
        }
        assert!(expected.next().is_none(), "too few elements in {self:?}");
        self.assert_gaps_intact();
    }
}

/// Checks every item, and reports all that fail rather than the first.
#[track_caller]
pub fn each<T: Debug>(items: impl IntoIterator<Item = T>, check: impl Fn(&T)) {
    let items: Vec<T> = items.into_iter().collect();
    assert!(!items.is_empty(), "nothing to check");
    let fails = |item: &&T| {
        let failed = catch_unwind(AssertUnwindSafe(|| check(item))).is_err();
        if failed {
            eprintln!("... in {item:?}");
        }
        failed
    };
    let failed: Vec<&T> = items.iter().filter(fails).take(50).collect();
    assert!(failed.is_empty(), "of {} cases, these failed: {failed:?}", items.len());
}

/// Every pair of an item of `left` and an item of `right`.
pub fn pairs<A: Clone, B: Clone>(left: impl IntoIterator<Item = A>, right: impl IntoIterator<Item = B>) -> Vec<(A, B)> {
    let right: Vec<B> = right.into_iter().collect();
    left.into_iter().flat_map(|a| right.iter().map(move |b| (a.clone(), b.clone()))).collect()
}
