//! Graphs over arrays: edges from memory, changed buffers, scratch fusion and ragged nodes.

use crate::fusion::{Step, fused, step};
use crate::graph_handle::Graph;
use crate::support::{Family::*, *};
use ndexec::NdxArray;

/// Its operand is never freed, as a graph goes on reading it.
fn increment() -> &'static [Step] {
    Box::leak(Box::new([step(Scalar, "Add", scalar(I32, 1))]))
}

fn negate() -> [Step; 1] {
    [step(TransformSame, "Neg", None)]
}

pub type Node = (Vec<Step>, Array, Array, Vec<i32>);

/// Nodes whose operands are views of `memory`, which are often the same, overlapping or interleaved.
pub fn random_nodes(r: &mut Random, memory: &Array, n: usize) -> Vec<Node> {
    let side = n as i64;
    let view = |r: &mut Random| {
        let strides = r.pick(&[[side, 1], [side, 1], [1, side], [2 * side, 1], [2 * side, 2], [side, -1]]);
        let offset = side + side * side * r.below(7) as i64 + r.pick(&[0, 0, 0, 1, side]);
        memory.view(offset, &[n, n], &strides)
    };
    let node = |r: &mut Random| {
        let (x, count, name) = (view(r), r.range(1..=3), r.pick(&["Add", "Subtract", "MaxPairwise"]));
        let mut steps = r.list(count, |r| {
            if r.one_in(3) { step(TransformSame, "OneMinus", None) } else { step(Pairwise, name, view(r)) }
        });
        let z = if r.one_in(4) { x.alias() } else { view(r) };
        if r.one_in(5) {
            steps.push(step(ReduceSame, "Sum", None));
            return (steps, x, z.view(0, &[n], &z.strides[1..]), vec![r.below(2) as i32]);
        }
        (steps, x, z, vec![])
    };
    let count = r.range(1..=20);
    r.list(count, node)
}

#[test]
fn a_commit_of_everything_equals_the_calls_one_by_one() {
    cases_of([vec![3; 150], vec![40; 20], vec![200; 3]].concat(), 1, |r, &n| {
        let (memory, graph) = (iota(I32, &[9 * n * n + 3 * n]), Graph::new());
        let nodes = random_nodes(r, &memory, n);
        for (steps, x, z, axes) in nodes.iter().chain(&nodes) {
            fused(steps, x, z, axes).unwrap();
        }
        let expected = memory.values();
        memory.fill(0..memory.len());
        for (steps, x, z, axes) in &nodes {
            graph.add(steps, x, z, axes).unwrap();
        }
        graph.commit_all().unwrap();
        graph.commit_all().unwrap();
        memory.assert_explained(expected, |_| format!("{nodes:#?}"));
    });
}

#[test]
fn only_readers_of_a_changed_buffer_run_again() {
    let (matrix, graph, one) = (Array::zeros(I32, &[4, 2]), Graph::new(), increment());
    let columns = [0, 1].map(|column| matrix.view(column, &[4], &[2]));
    let [left, right, further] = [0; 3].map(|_| Array::blank(I32, &[4]));
    for (x, z) in [(&columns[0], &left), (&columns[1], &right), (&left, &further)] {
        graph.add(one, x, z, WHOLE).unwrap();
    }
    columns[0].fill(0..4);
    ndx!(ndx_graphChanged(graph.raw, A(columns[0].view(2, &[], &[])))).unwrap();
    graph.commit(&[]).unwrap();
    further.assert_is(2..6);
    assert!(right.is_blank());
}

#[test]
fn a_later_write_is_ordered_after_a_node_but_not_triggered_by_it() {
    let ([x, z, source], graph) = ([1, 2, 3].map(|v| ints(&[v])), Graph::new());
    let reader = graph.add(&negate(), &x, &z, WHOLE).unwrap();
    let writers = [&x, &z].map(|target| graph.add(&negate(), &source, target, WHOLE).unwrap());
    assert!(writers.iter().all(|&writer| graph.rank(writer) > graph.rank(reader)));
    graph.commit(&[reader]).unwrap();
    x.assert_is([1]);
    z.assert_is([-1]);
    graph.commit(&[writers[0], reader]).unwrap();
    x.assert_is([-3]);
    z.assert_is([-1]);
}

#[test]
fn disjoint_column_slices_share_no_edge() {
    let (matrix, graph, one) = (Array::zeros(I32, &[5, 8]), Graph::new(), increment());
    let halves = [0, 4].map(|column| matrix.view(column, &[5, 4], &[8, 1]));
    let nodes = halves.each_ref().map(|half| graph.add(one, half, half, WHOLE).unwrap());
    assert_eq!(graph.rank(nodes[0]), graph.rank(nodes[1]));
    graph.commit(&nodes[..1]).unwrap();
    matrix.assert_is((0..40).map(|i| i % 8 < 4));
}

#[test]
fn adding_copies_the_description_and_a_commit_reads_the_data() {
    let (mut x, z, graph) = (ints(&[0, 0, 0]), Array::blank(I32, &[3]), Graph::new());
    let clip = [Step { params: Some(ints(&[2, 5])), ..step(TransformSame, "ClipByValue", None) }];
    graph.add(&clip, &x, &z, WHOLE).unwrap();
    drop(clip);
    x.words.fill(-1);
    x.fill([1, 4, 9]);
    assert!(z.is_blank());
    graph.commit_all().unwrap();
    z.assert_is([2, 4, 5]);
}

#[test]
fn neighbours_fuse_across_scratch() {
    let (x, graph, one) = (iota(I32, &[5000]), Graph::new(), increment());
    let [between, z, second] = [0; 3].map(|_| Array::blank(I32, &[5000]));
    ndx!(ndx_graphScratch(graph.raw, A(between))).unwrap();
    let first = graph.add(one, &x, &between, WHOLE).unwrap();
    graph.add(&negate(), &between, &z, WHOLE).unwrap();
    graph.commit(&[first]).unwrap();
    z.assert_is((1..=5000).map(|v| -v));
    assert!(between.is_blank(), "the nodes did not fuse");
    let dot = graph.dot();
    assert!(dot.starts_with("digraph") && dot.contains("rank") && dot.contains("cluster"), "{dot}");

    // A second reader must get the value too, even when it alone is scheduled.
    let late = graph.add(one, &between, &second, WHOLE).unwrap();
    graph.commit(&[late]).unwrap();
    second.assert_is(2..5002);
}

#[test]
fn leaving_a_group_does_not_undo_a_later_write() {
    let (mut graph, [x, w, y]) = (Graph::new(), [1, 10, 100].map(|value| ints(&[value])));
    let [between, z, first, second] = [0; 4].map(|_| Array::blank(I32, &[1]));
    ndx!(ndx_graphScratch(graph.raw, A(between))).unwrap();
    let fused = graph.add(increment(), &x, &between, WHOLE).unwrap();
    graph.add(&negate(), &between, &z, WHOLE).unwrap();
    graph.add(increment(), &w, &between, WHOLE).unwrap();
    graph.add(&negate(), &between, &first, WHOLE).unwrap();
    let add_y = [step(Pairwise, "Add", y)];
    let reader = graph.add(&add_y, &between, &second, WHOLE).unwrap();
    let [probe] = graph.probes();
    graph.commit_all().unwrap();
    assert!(graph.dot().contains("cluster"));
    graph.link(&[(fused, probe)]);
    graph.commit(&[reader]).unwrap();
    second.assert_is([111]);
}

#[test]
fn a_skipped_result_is_written_even_after_a_failed_commit() {
    let (mut graph, x, [between, z, second]) = (Graph::new(), ints(&[1]), [0; 3].map(|_| Array::blank(I32, &[1])));
    ndx!(ndx_graphScratch(graph.raw, A(between))).unwrap();
    graph.add(increment(), &x, &between, WHOLE).unwrap();
    graph.add(&negate(), &between, &z, WHOLE).unwrap();
    graph.commit_all().unwrap();
    let (late, failing) = (graph.add(increment(), &between, &second, WHOLE).unwrap(), graph.callback(|| 7));
    assert!(graph.commit(&[failing, late]).is_err());
    graph.commit(&[late]).unwrap();
    second.assert_is([3]);
}

#[test]
fn a_callback_cannot_link_from_a_node_whose_work_is_put_off() {
    let (mut graph, x, [between, z]) = (Graph::new(), ints(&[1]), [0; 2].map(|_| Array::blank(I32, &[1])));
    ndx!(ndx_graphScratch(graph.raw, A(between))).unwrap();
    let (fused, raw) = (graph.add(increment(), &x, &between, WHOLE).unwrap(), graph.raw);
    graph.add(&negate(), &between, &z, WHOLE).unwrap();
    let [probe] = graph.probes();
    let linker = graph.callback(move || {
        refused(ndx!(ndx_graphLink(raw, fused, probe)), BAD_GRAPH, &["fused"], &[]);
        0
    });
    assert_eq!(graph.commit(&[linker, fused]).unwrap(), [linker]);
    z.assert_is([-2]);
}

pub fn check_scratch(r: &mut Random) {
    let ([arrays, twins], graph) = ([0; 2].map(|_| [0; 5].map(|_| iota(I32, &[6, 6]))), Graph::new());
    // Arrays 0 and 1 are scratch, and are written before they are read.
    let (mut readable, mut kept) = (vec![2, 3, 4], vec![]);
    arrays[..2].iter().for_each(|scratch| ndx!(ndx_graphScratch(graph.raw, A(scratch))).unwrap());
    // Later rounds commit only the nodes that they add, which may read what fused groups left unwritten.
    for most in [7, 3, 3] {
        let count = r.range(1..=most);
        let nodes = r.list(count, |r| {
            let (x, y, z) = (r.pick(&readable), r.pick(&readable), r.pick(&[0, 0, 1, 1, 2, 3, 4]));
            let order = r.pick(&[[0, 1], [0, 1], [1, 0]]);
            let [steps, twin_steps] = [&arrays, &twins]
                .map(|set| [step(Pairwise, "Add", set[y].alias()), step(TransformSame, "OneMinus", None)]);
            fused(&twin_steps, &twins[x].permuted(&order), &twins[z], WHOLE).unwrap();
            readable.extend([z; 3]);
            kept.push((x, order, y, z));
            graph.add(&steps, &arrays[x].permuted(&order), &arrays[z], WHOLE).unwrap()
        });
        graph.commit(&nodes).unwrap();
        (2..5).for_each(|i| arrays[i].assert_explained(twins[i].values(), |_| format!("array {i} after {kept:?}")));
    }
}

#[test]
fn scratch_changes_no_result() {
    cases(3000, check_scratch);
}

#[test]
fn a_bad_node_changes_nothing() {
    let (x, z, graph) = (iota(I32, &[3]), Array::blank(I32, &[3]), Graph::new());
    let before = graph.dot();
    refused(graph.add(&[step(TransformStrict, "Exp", None)], &x, &z, WHOLE), BAD_ARGUMENTS, &["step"], &[&z]);
    refused(graph.add(&negate(), &iota(I32, &[4]), &z, WHOLE), MISFIT, &["z"], &[&z]);
    graph.commit_all().unwrap();
    assert!(z.is_blank() && graph.dot() == before);
}

#[test]
fn a_ragged_node_checks_its_ids_at_each_commit() {
    let (x, ids, graph) = (iota(I32, &[4]), ints(&[0, 0, 1, 1]), Graph::new());
    let [negated, sums, z] = [4, 2, 2].map(|n| Array::blank(I32, &[n]));
    let handle = |array: &Array| NdxArray { data: array.data(), shape_info: array.info() };
    let (inputs, outputs, mut node) = ([&negated, &ids].map(handle), [handle(&sums)], -1);
    let first = graph.add(&negate(), &x, &negated, WHOLE).unwrap();
    let mut add = |op| {
        ndx!(ndx_graphAddRagged(graph.raw, op, inputs.as_ptr(), 2, outputs.as_ptr(), 1, [0].as_ptr(), 1, &mut node))
    };
    refused(add(99), BAD_PARAMS, &["99"], &[&sums]);
    add(ndexec::NDX_RAGGED_SORTED_SEGMENT_RANGE).unwrap();
    graph.add(&negate(), &sums, &z, WHOLE).unwrap();

    ids.fill([0, 1, 0, 1]);
    refused(graph.commit(&[first]), BAD_INPUT, &[&format!("node {node}"), "ids[2] = 0"], &[&sums, &z]);
    negated.assert_is([0, -1, -2, -3]);
    ids.fill([0, 0, 0, 1]);
    ndx!(ndx_graphChanged(graph.raw, A(ids))).unwrap();
    graph.commit(&[]).unwrap();
    z.assert_is([3, 3]);
}

#[test]
fn a_long_chain_of_in_place_nodes() {
    let (counter, graph, one) = (ints(&[0]), Graph::new(), increment());
    let nodes: Vec<i64> = (0..100_000).map(|_| graph.add(one, &counter, &counter, WHOLE).unwrap()).collect();
    graph.commit(&nodes[..1]).unwrap();
    counter.assert_is([100_000]);
}
