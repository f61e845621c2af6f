//! CPU tensor kernels behind a C ABI that mirrors libnd4j's `NativeOpExecutioner`.
//!
//! The crate's interface is that ABI: the `ndx_` functions, which `include/ndexec.h` declares for C.

mod array;
mod engine;
mod error;
mod ffi;
mod graph;
mod kernels;
mod ops;
mod ragged;

pub use error::{
    NDX_STATUS_BAD_ARGUMENTS, NDX_STATUS_BAD_DIMENSIONS, NDX_STATUS_BAD_GRAPH, NDX_STATUS_BAD_INPUT,
    NDX_STATUS_BAD_LENGTH, NDX_STATUS_BAD_OUTPUT, NDX_STATUS_BAD_PARAMS, NDX_STATUS_BAD_RANK, NDX_STATUS_BAD_SHAPE,
    NDX_STATUS_KERNEL_FAILURE, NDX_STATUS_OK, NdxStatus,
};
pub use ffi::*;
