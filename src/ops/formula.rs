//! Turns a closure-like formula into the kernels of a table row.
//!
//! A formula is `|x|`, `|x, y|` or `|x, y, e|` and an expression. Operands are [`Num`]s, so float literals take
//! their type and integers wrap. `e` holds the extra parameters. A clause `easy if y in [..]` has it compiled
//! apart for those values (for integers, those from 1 up), on which it must never give up. `tame if ..` says for which
//! x and y its functions may take the short way, with no range checks or open-ended loops. `fixed if ..` says for which
//! `T` it is compiled apart for a y that is one number, and `blind if ..` for which the result is the same whatever x
//! is. A formula depends on nothing but its operands and `e`.
//!
//! The macro's name says which types it is compiled for; the engine casts other dtypes to the nearest of them. An
//! `everyday` formula gets kernels of its own for half floats, which spares them those casts.

use std::marker::PhantomData;

use super::condition::Condition;
use crate::array::Bool;
use crate::kernels::Params;
use crate::kernels::number::{Num, Number};
use crate::kernels::simd::Mode;

/// The extra parameters, in the order that the op's [`super::Extra`] picks them.
#[derive(Clone, Copy)]
pub struct Constants<'a, M, T>(pub &'a Params, pub PhantomData<(M, T)>);

impl<M: Mode, T: Number> Constants<'_, M, T> {
    #[inline(always)]
    pub fn at(self, index: usize) -> Num<M, T> {
        Num::new(self.0.get(index))
    }

    /// Whether the op's condition holds between `v` and `c`.
    #[inline(always)]
    pub fn compare(self, v: Num<M, T>, c: Num<M, T>) -> bool {
        Condition::load(self.0).holds(v, c, self.at(0))
    }

    /// Whether it holds between `v` and the comparand among the parameters.
    #[inline(always)]
    pub fn matches(self, v: Num<M, T>) -> bool {
        self.compare(v, self.at(1))
    }
}

/// What a formula can evaluate to, for an output of type `Z`.
pub trait Outcome<Z> {
    fn element(self) -> Z;
}

impl<M: Mode, T: Number> Outcome<T> for Num<M, T> {
    #[inline(always)]
    fn element(self) -> T {
        self.0
    }
}

impl<T: Number> Outcome<T> for bool {
    #[inline(always)]
    fn element(self) -> T {
        self.into()
    }
}

impl Outcome<Bool> for bool {
    #[inline(always)]
    fn element(self) -> Bool {
        self.into()
    }
}

macro_rules! formula {
    ($Class:ident, $types:ident, $promote:ident, $Output:ty, $cost:literal, $mended:literal, $([$H:ident $(, $basic:expr)?],)?
     |$x:pat_param $(, $y:pat_param $(, $e:pat_param)?)?| $body:expr $(, easy if y in [$($easy:literal),+])?
     $(, tame if |$tame_x:pat_param $(, $tame_y:ident)?| $tame:expr)? $(, fixed if $fixed:expr)? $(, divides as $division:expr)? $(, blind if $blind:expr)?) => {{
        #[allow(unused_imports)]
        use $crate::kernels::number::{Integer, Num, Number, Real};
        use $crate::kernels::{map, simd};
        struct This;
        impl<T: $Class> map::Formula<T> for This {
            type Output = $Output;
            const COST: u8 = $cost;
            const MENDED: bool = $mended;
            const PAIRED: bool = !stringify!($($y)?).is_empty();
            $($(const BASIC: Option<$crate::kernels::basic::Basic> = Some($basic);)?)?
            $(const GAINS_BY_FIXED: bool = $fixed;)?
            $(const DIVISION: Option<$crate::kernels::divisor::Division> = Some($division);)?
            $(const BLIND: bool = $blind;)?

            #[inline(always)]
            fn apply<M: simd::Mode>(x: T, _y: T, _params: &$crate::kernels::Params) -> $Output {
                let $x = Num::<M, T>::new(x);
                $(let $y = Num::<M, T>::new(_y);
                $(let $e = $crate::ops::formula::Constants::<M, T>(_params, std::marker::PhantomData);)?)?
                $crate::ops::formula::Outcome::element($body)
            }

            $(#[inline(always)]
            fn apply_easy<M: simd::Mode>(
                x: &[T; map::CHUNK],
                y: &[T; map::CHUNK],
                z: &mut [$Output; map::CHUNK],
                params: &$crate::kernels::Params,
            ) -> bool {
                $((T::DTYPE.is_float() || $easy >= 1.0) && Self::apply_if_all::<M>(T::from_f64($easy), x, y, z, params))||+
            })?

            $(#[inline(always)]
            fn is_tame<M: simd::Mode>(x: T, _y: T) -> bool {
                let $tame_x = Num::<M, T>::new(x);
                $(let $tame_y = Num::<M, T>::new(_y);)?
                $tame
            })?
        }
        let mapper = |dtype: $crate::array::DType| {
            $($crate::array::by_dtype!(dtype, $H: [half::f16, half::bf16] => {
                return $crate::kernels::cast::half_mapper::<This, $H>();
            }, ());)?
            $crate::array::by_dtype!(dtype.$promote(), T: $types => map::Mapper::of::<This, T>())
        };
        $crate::ops::Kernels::Map { mapper, swapped: false }
    }};
}

/// Arithmetic on floats and integers.
macro_rules! numbers {
    (everyday $($formula:tt)+) => { $crate::ops::formula::formula!(Number, numbers, compute, T, 1, false, [H], $($formula)+) };
    ($($formula:tt)+) => { $crate::ops::formula::formula!(Number, numbers, compute, T, 1, false, $($formula)+) };
}

/// As `numbers`, for an `everyday` formula that is named in [`crate::kernels::basic`].
macro_rules! basic {
    ($Name:ident $($clauses:tt)*) => {{
        use $crate::kernels::basic::Basic;
        $crate::ops::formula::formula!(Number, numbers, compute, T, 1, false, [H, Basic::$Name], |x, y| Basic::$Name
            .apply(x, y) $($clauses)*)
    }};
}

/// As `numbers`, for remainders and powers, whose vector forms leave rare arguments to scalar code.
macro_rules! quotients {
    ($($formula:tt)+) => { $crate::ops::formula::formula!(Number, numbers, compute, T, 8, true, $($formula)+) };
}

/// As the macro that it is given, for a formula that comes to this division on integers.
macro_rules! dividing {
    ($division:ident, $class:ident!($($formula:tt)+)) => {
        $class!($($formula)+, tame if |x, y| x.is_tame_quotient(y), divides as $division)
    };
}

/// A bool from floats or integers.
macro_rules! tests {
    (everyday $($formula:tt)+) => {
        $crate::ops::formula::formula!(Number, numbers, compute, $crate::array::Bool, 1, false, [H], $($formula)+)
    };
    ($($formula:tt)+) => {
        $crate::ops::formula::formula!(Number, numbers, compute, $crate::array::Bool, 1, false, $($formula)+)
    };
}

macro_rules! integers {
    ($($formula:tt)+) => { $crate::ops::formula::formula!(Integer, integers, compute, T, 1, false, $($formula)+) };
}

/// Maths on floats. Integers compute in f64, unless their family asks for f32.
macro_rules! reals {
    (everyday $($formula:tt)+) => { $crate::ops::formula::formula!(Real, floats, real, T, 6, false, [H], $($formula)+) };
    ($($formula:tt)+) => { $crate::ops::formula::formula!(Real, floats, real, T, 6, false, $($formula)+) };
}

/// As `reals`, for functions whose vector forms leave some arguments to scalar code, such as huge angles.
macro_rules! mended {
    ($($formula:tt)+) => { $crate::ops::formula::formula!(Real, floats, real, T, 6, true, $($formula)+) };
}

pub(super) use {basic, dividing, formula, integers, mended, numbers, quotients, reals, tests};
