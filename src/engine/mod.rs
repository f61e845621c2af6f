//! Runs ops on arrays of any layout. The engine knows layouts, and no op.
//!
//! Steps are checked and compiled to a [`Program`], which is planned as one or two [`Pass`]es over memory.

pub mod block;
mod chain;
mod compile;
pub mod forms;
mod helpers;
mod join;
pub mod linear;
mod map;
mod nest;
mod plan;
pub mod pool;
mod reduce;
mod sink;
pub mod small;
mod sort;
pub mod tads;

pub use chain::{TILE, Tile};
pub use compile::{Compiler, Program, Step};
pub use plan::{Pass, assign, copy, execute, snapshot};
pub use sort::sort;
