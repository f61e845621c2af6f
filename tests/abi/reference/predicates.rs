//! Tests of single values, and the reductions made of them.

use crate::support::*;

/// The boolean reductions, in the order of their numbers.
pub const BOOL_REDUCTIONS: [&str; 8] =
    ["Any", "All", "IsFinite", "IsInfOrNan", "IsNan", "IsInf", "IsPositive", "IsNegative"];

pub fn predicate(name: &str, v: Num) -> bool {
    match name {
        "Any" | "All" => v.is_true(),
        "Not" => !v.is_true(),
        "IsFinite" => v.real().is_finite(),
        "IsInfOrNan" => !v.real().is_finite(),
        "IsNan" => v.is_nan(),
        "IsInf" => v.real().is_infinite(),
        "IsPositive" => v > Int(0),
        "IsNegative" => v < Int(0),
        _ => panic!("{name} has no reference"),
    }
}

pub fn reduce_bool(name: &str, values: &[Num]) -> bool {
    let holds = |&v: &Num| predicate(name, v);
    if matches!(name, "All" | "IsFinite") { values.iter().all(holds) } else { values.iter().any(holds) }
}
