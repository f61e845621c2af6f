//! Loops over plain runs of memory, compiled for each SIMD level. They know no shapes and no op numbers.

pub mod cast;
pub mod copy;
pub mod fold;
pub mod line;
pub mod map;
mod math;
pub mod number;
mod params;
pub mod scatter;
pub mod simd;
mod transpose;

pub use params::Params;
