//! Formulas so cheap that passing their values through memory would cost more than computing them.
//! A [`super::sequence`] runs any mix of them in registers.

use super::number::{Num, Number};
use super::simd::Mode;

macro_rules! basics {
    ($($Name:ident: |$x:ident, $y:pat_param| $body:expr;)+) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum Basic {
            $($Name),+
        }

        impl Basic {
            #[inline(always)]
            pub fn apply<M: Mode, T: Number>(self, x: Num<M, T>, y: Num<M, T>) -> Num<M, T> {
                match self {
                    $(Self::$Name => {
                        let ($x, $y) = (x, y);
                        $body
                    })+
                }
            }

            /// Calls `visit` with this as a constant, so that it is compiled for each formula.
            #[inline(always)]
            pub fn as_constant<R>(self, visit: impl Fn(Self) -> R) -> R {
                match self {
                    $(Self::$Name => visit(Self::$Name)),+
                }
            }
        }
    };
}

basics! {
    Add: |x, y| x + y;
    Subtract: |x, y| x - y;
    Multiply: |x, y| x * y;
    Divide: |x, y| x / y;
    Max: |x, y| if (x > y) | x.is_nan() { x } else { y };
    Min: |x, y| if (x < y) | x.is_nan() { x } else { y };
    Rectify: |x, y| x.max(y);
    Leak: |x, y| if x < 0.0 { y * x } else { x };
    Abs: |x, _| x.abs();
    Negate: |x, _| -x;
    Square: |x, _| x * x;
    OneMinus: |x, _| 1.0 - x;
}

impl Basic {
    /// Whether the compiler makes a branch of it, unless it is given whole vectors.
    pub fn may_branch(self) -> bool {
        matches!(self, Self::Max | Self::Min | Self::Leak)
    }

    /// Whether the result is always an operand, give or take its sign, and so needs no rounding.
    pub fn is_exact(self) -> bool {
        matches!(self, Self::Max | Self::Min | Self::Rectify | Self::Abs | Self::Negate)
    }
}
