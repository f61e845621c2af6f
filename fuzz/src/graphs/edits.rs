//! Graphs that are edited at random, between commits and during them.

use crate::faults::Faults;
use crate::fusion::fused;
use crate::graph_arrays::{Node, random_nodes};
use crate::graph_handle::Graph;
use crate::ragged_call::RaggedCall;
use crate::support::*;
use ndexec::NdxGraph;

pub fn faulty_ragged_node(r: &mut Random) {
    let f = &mut Faults::new(r);
    let call = RaggedCall::random(f);
    if call.attempt(f, RaggedCall::commit) {
        let direct = call.dense_twin();
        direct.run().unwrap();
        call.assert_matches(&direct);
    } else {
        assert!(!call.attempt(f, RaggedCall::run), "only a graph refuses {call:?}");
    }
}

/// An edit that a host or a callback may make.
#[derive(Clone, Copy, Debug)]
enum Edit {
    Link(i64, i64),
    Unlink(i64, i64),
    Schedule(i64),
}

impl Edit {
    /// Its nodes are mostly among the first `count`.
    fn random(f: &mut Faults, count: usize) -> Edit {
        let [from, to] = [0; 2].map(|_| f.r.below(count.max(1)) as i64).map(|node| f.number(node));
        f.r.pick(&[Edit::Link(from, to), Edit::Link(from, to), Edit::Unlink(from, to), Edit::Schedule(from)])
    }

    fn apply(self, graph: *mut NdxGraph) -> bool {
        let outcome = match self {
            Edit::Link(from, to) => ndx!(ndx_graphLink(graph, from, to)),
            Edit::Unlink(from, to) => ndx!(ndx_graphUnlink(graph, from, to)),
            Edit::Schedule(node) => ndx!(ndx_graphSchedule(graph, node)),
        };
        outcome.inspect_err(|failure| assert!(BAD_GRAPH.contains(&failure.status), "{failure:?}")).is_ok()
    }
}

/// No edit may keep a commit of everything from equalling the calls made one by one.
fn check_full_commit(graph: &Graph, memory: &Array, added: &[Node], callbacks: &[i64]) {
    memory.fill(0..memory.len());
    added.iter().for_each(|(steps, x, z, axes)| fused(steps, x, z, axes).unwrap());
    let expected = memory.values();
    memory.fill(0..memory.len());
    let mut ran = graph.commit_all().unwrap();
    memory.assert_explained(expected, |_| graph.dot());
    ran.sort();
    assert_eq!(ran, callbacks, "each callback runs once");
}

pub fn series(r: &mut Random) {
    let f = &mut Faults::new(r);
    let n = f.r.pick(&[1, 2, 3, 3, 9]);
    let memory = iota(I32, &[9 * n * n + 3 * n]);
    let nodes = random_nodes(f.r, &memory, n);
    let (mut graph, mut added, mut callbacks) = (Graph::new(), 0, vec![]);
    for _ in 0..f.r.range(1..=60) {
        let (count, raw) = (added + callbacks.len(), graph.raw);
        match f.r.below(10) {
            0..=2 if added < nodes.len() => {
                let (steps, x, z, axes) = &nodes[added];
                graph.add(steps, x, z, axes).unwrap();
                added += 1;
            }
            3 => {
                let edit = Edit::random(f, count + 3);
                callbacks.push(graph.callback(move || {
                    edit.apply(raw);
                    0
                }));
            }
            4 => {
                let changed = &nodes[f.r.below(nodes.len())].1;
                ndx!(ndx_graphChanged(raw, A(changed))).unwrap();
            }
            5 => drop(graph.commit(&[]).unwrap()),
            6 => check_full_commit(&graph, &memory, &nodes[..added], &callbacks),
            _ => match (Edit::random(f, count), graph.dot()) {
                (edit, before) if !edit.apply(raw) => assert_eq!(graph.dot(), before, "{edit:?} was refused"),
                (Edit::Link(from, to), _) => assert!(graph.rank(from) < graph.rank(to)),
                _ => {}
            },
        }
    }
    check_full_commit(&graph, &memory, &nodes[..added], &callbacks);
}
