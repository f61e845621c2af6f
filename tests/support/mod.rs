//! What the test binaries share: guarded arrays, random views, calls and comparisons.
#![allow(dead_code, unused_imports, reason = "each test binary uses a part")]

#[macro_use]
mod call;
mod array;
mod dtype;
mod expect;
mod memory;
mod random;

pub use array::*;
pub use call::*;
pub use dtype::{Dtype::*, Num::*, *};
pub use expect::*;
pub use memory::*;
pub use random::*;
pub use std::ptr::{null, null_mut};
