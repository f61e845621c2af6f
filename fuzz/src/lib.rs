//! The bodies of the fuzz targets. They share the generators and the naive reference of the test suite.

#[macro_use]
#[path = "../../tests/support/mod.rs"]
mod support;

pub mod calls;
mod faults;
pub mod graphs;
mod ragged_call;

/// Mounts modules of the suite at the crate's root, where they look for each other.
macro_rules! from_suite {
    ($($name:ident = $path:literal,)*) => {$(
        #[allow(dead_code, unused_imports, reason = "the tests in it are compiled out")]
        #[path = $path]
        mod $name;
    )*};
}

from_suite! {
    add_padding = "../../tests/abi/add_padding.rs",
    binary_ops = "../../tests/abi/binary_ops.rs",
    catalog = "../../tests/abi/catalog.rs",
    fusion = "../../tests/abi/fusion.rs",
    graph_arrays = "../../tests/abi/graph_arrays.rs",
    graph_handle = "../../tests/abi/graph_handle.rs",
    graph_order = "../../tests/abi/graph_order.rs",
    padding = "../../tests/abi/padding.rs",
    partition = "../../tests/abi/partition.rs",
    ragged = "../../tests/abi/ragged.rs",
    reduce3 = "../../tests/abi/reduce3.rs",
    reductions = "../../tests/abi/reductions.rs",
    reference = "../../tests/abi/reference/mod.rs",
    segments = "../../tests/abi/segments.rs",
    sort = "../../tests/abi/sort.rs",
    stitch = "../../tests/abi/stitch.rs",
    transforms = "../../tests/abi/transforms.rs",
    vectors = "../../tests/abi/vectors.rs",
}

use support::Random;

/// Runs the case that the fuzzer's bytes choose. The first four are a seed, and each of the rest steers one choice.
fn run_one_of(cases: &[fn(&mut Random)], bytes: &[u8]) {
    if let Some((seed, script)) = bytes.split_first_chunk() {
        let mut r = Random::scripted(u32::from_le_bytes(*seed).into(), script.to_vec());
        r.pick(cases)(&mut r);
    }
}
