//! A fused chain, or a series of edits to a graph.

mod chains;
mod edits;

use crate::graph_arrays::check_scratch;
use crate::graph_order::check_random_links;

pub fn run(bytes: &[u8]) {
    let cases = [
        chains::element_wise,
        chains::reducing,
        chains::faulty,
        edits::faulty_ragged_node,
        edits::series,
        check_scratch,
        check_random_links,
    ];
    crate::run_one_of(&cases, bytes);
}
