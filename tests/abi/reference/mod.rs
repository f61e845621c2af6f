//! Naive implementations, in f64 and i128, that share no code with the library.

pub mod binary;
pub mod condition;
pub mod double_double;
pub mod folds;
pub mod predicates;
pub mod reductions;
pub mod unary;
