//! The 16 condition modes.

use super::predicates::predicate;
use crate::support::*;

pub fn condition(dtype: Dtype, v: Num, c: Num, eps: Num, mode: Num) -> bool {
    let distance = || match dtype {
        _ if dtype.is_float() => dtype.real_type().cast(v.real() - c.real()).abs(),
        _ if dtype.is_unsigned() => dtype.cast(Int(v.int() - c.int())),
        _ => Int(v.int() - c.int()).abs(),
    };
    match mode.int() {
        0 => distance() <= eps,
        1 => distance() > eps,
        2 => v < c,
        3 => v > c,
        4 => v <= c,
        5 => v >= c,
        6 => v.abs() < c,
        7 => v.abs() > c,
        8 => predicate("IsInf", v),
        9 => predicate("IsNan", v),
        10 => v == c,
        11 => v != c,
        12 => v.abs() >= c,
        13 => v.abs() <= c,
        14 => predicate("IsFinite", v),
        15 => predicate("IsInfOrNan", v),
        unknown => panic!("mode {unknown} has no reference"),
    }
}
