//! Loops over plain runs of memory, compiled for each SIMD level. They know no shapes and no op numbers.

pub mod basic;
pub mod bypass;
pub mod cast;
pub mod copy;
pub mod deal;
pub mod divisor;
pub mod exchange;
pub mod fold;
pub mod line;
pub mod map;
mod math;
pub mod number;
pub mod outlet;
mod params;
pub mod permute;
pub mod scan;
pub mod scatter;
pub mod sequence;
pub mod simd;
pub mod sort;
pub mod spread;
pub mod stepped;
pub mod strided;
mod transpose;
pub mod truth;
pub mod widening;

pub use math::{TAME_EXP, TAME_SIGMOID};
pub use params::Params;
