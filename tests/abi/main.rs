//! ndexec through its C ABI. Run it in release mode, once for each `NDEXEC_SIMD` level.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod accuracy;
mod add_padding;
mod binary_ops;
mod catalog;
mod fusion;
mod graph_arrays;
mod graph_handle;
mod graph_order;
mod huge_outputs;
mod op_table;
mod padding;
mod partition;
mod ragged;
mod ragged_defects;
mod reduce3;
mod reduce_bool;
mod reduction_accuracy;
mod reductions;
mod reference;
mod rules;
mod segments;
mod shape_info;
mod sort;
mod stitch;
mod tads;
mod transforms;
mod vectors;
