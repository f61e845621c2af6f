//! The C exports. They only translate: pointers become checked views, and a `Result` becomes a status.
//!
//! # Safety
//! Every export has the same contract, which the top of `ndexec.h` states: each pointer is null, or points to as
//! much memory as its shape info or count describes, and no other thread writes that memory during the call.

#![allow(non_snake_case, clippy::missing_safety_doc, clippy::too_many_arguments)]

mod args;
mod broadcast;
mod constants;
mod elementwise;
mod float_mode;
mod fused;
mod graph;
mod guard;
mod library;
mod ragged;
mod ragged_shapes;
mod reduce;
mod shapes;
mod shortcut;
mod sort;

pub use args::NdxArray;
pub use broadcast::*;
pub use constants::*;
pub use elementwise::*;
pub use fused::*;
pub use graph::*;
pub use library::*;
pub use ragged::*;
pub use ragged_shapes::*;
pub use reduce::*;
pub use shapes::*;
pub use sort::*;
