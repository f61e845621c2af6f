//! The order in which a commit runs nodes: ranks, links and failures.

use crate::graph_handle::Graph;
use crate::support::*;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::thread;

#[test]
fn lowest_rank_first_ties_as_queued_and_nothing_else() {
    let mut graph = Graph::new();
    let [a, b, c, join, idle] = graph.probes();
    graph.link(&[(a, join), (b, join), (idle, join)]);
    assert_eq!(graph.commit(&[join, c, b, a, c]).unwrap(), [c, b, a, join]);
    assert_eq!(graph.commit(&[b]).unwrap(), [b, join]);
    assert_eq!(graph.commit(&[]).unwrap(), [0i64; 0]);
}

fn downstream(edges: &BTreeSet<(i64, i64)>, from: &[i64]) -> BTreeSet<i64> {
    let (mut reached, mut pending) = (BTreeSet::new(), from.to_vec());
    while let Some(node) = pending.pop() {
        if reached.insert(node) {
            pending.extend(edges.iter().filter(|edge| edge.0 == node).map(|edge| edge.1));
        }
    }
    reached
}

pub fn check_random_links(r: &mut Random) {
    let (mut graph, mut edges) = (Graph::new(), BTreeSet::new());
    let nodes: [i64; 14] = graph.probes();
    for _ in 0..60 {
        let (from, to) = (r.pick(&nodes), r.pick(&nodes));
        let ranks = nodes.map(|node| graph.rank(node));
        if edges.remove(&(from, to)) {
            ndx!(ndx_graphUnlink(graph.raw, from, to)).unwrap();
        } else if downstream(&edges, &[to]).contains(&from) {
            refused(ndx!(ndx_graphLink(graph.raw, from, to)), BAD_GRAPH, &[&from.to_string()], &[]);
            assert_eq!(nodes.map(|node| graph.rank(node)), ranks);
        } else {
            graph.link(&[(from, to)]);
            edges.insert((from, to));
        }
        assert!(edges.iter().all(|&(from, to)| graph.rank(from) < graph.rank(to)));
        let scheduled = r.list(2, |r| r.pick(&nodes));
        let mut ran = graph.commit(&scheduled).unwrap();
        assert!(ran.is_sorted_by_key(|&node| graph.rank(node)));
        ran.sort();
        assert_eq!(ran, Vec::from_iter(downstream(&edges, &scheduled)));
    }
}

#[test]
fn random_links_keep_ranks_rising_and_cycles_out() {
    cases(100, check_random_links);
}

#[test]
fn a_link_made_during_a_commit_reorders_the_queue() {
    let mut graph = Graph::new();
    let ([early, late], raw) = (graph.probes(), graph.raw);
    let linker = graph.callback(move || i32::from(ndx!(ndx_graphLink(raw, late, early)).is_err()));
    assert_eq!(graph.commit(&[linker, early, late]).unwrap(), [linker, late, early]);
}

#[test]
fn a_node_scheduled_again_after_it_ran_waits_for_the_next_commit() {
    let mut graph = Graph::new();
    let ([done, fresh], raw) = (graph.probes(), graph.raw);
    let scheduler = graph
        .callback(move || i32::from([done, fresh].iter().any(|&node| ndx!(ndx_graphSchedule(raw, node)).is_err())));
    assert_eq!(graph.commit(&[done, scheduler]).unwrap(), [done, scheduler, fresh]);
    assert_eq!(graph.commit(&[]).unwrap(), [done]);
}

#[test]
fn a_failing_callback_stops_the_commit_and_the_graph_stays_usable() {
    let (mut graph, status, reached) = (Graph::new(), Rc::new(Cell::new(20)), Rc::new(Cell::new(false)));
    let (reported, marked) = (status.clone(), reached.clone());
    let [_, first] = graph.probes();
    let failing = graph.callback(move || reported.get());
    let last = graph.callback(move || i32::from(marked.replace(true)));
    graph.link(&[(first, failing), (failing, last)]);
    refused(graph.commit(&[first]), &[20], &[&format!("node {failing}")], &[]);
    assert!(!reached.get());
    status.set(0);
    assert_eq!(graph.commit(&[first]).unwrap(), [first, failing, last]);
}

#[test]
fn a_commit_inside_a_commit_or_a_second_thread_is_refused() {
    let (mut graph, outcomes) = (Graph::new(), Rc::new(RefCell::new(vec![])));
    let ([other], raw, seen) = (graph.probes(), graph.raw, outcomes.clone());
    let intruder = graph.callback(move || {
        let address = raw.expose_provenance();
        let from_thread =
            thread::spawn(move || ndx!(ndx_graphSchedule(std::ptr::with_exposed_provenance_mut(address), other)));
        seen.borrow_mut().extend([from_thread.join().unwrap(), ndx!(ndx_graphCommit(raw))]);
        0
    });
    assert_eq!(graph.commit(&[intruder]).unwrap(), [intruder]);
    outcomes.take().into_iter().for_each(|outcome| refused(outcome, BAD_GRAPH, &[], &[]));
    thread::scope(|scope| {
        let address = raw.expose_provenance();
        scope.spawn(move || ndx!(ndx_graphSchedule(std::ptr::with_exposed_provenance_mut(address), other)).unwrap());
    });
    assert_eq!(graph.commit(&[]).unwrap(), [other]);
}

#[test]
fn unknown_nodes_and_null_pointers_are_refused() {
    let mut graph = Graph::new();
    let ([node], raw) = (graph.probes(), graph.raw);
    for unknown in [-1, node + 77, i64::MAX] {
        let check = |outcome| refused(outcome, BAD_GRAPH, &[&unknown.to_string()], &[]);
        check(ndx!(ndx_graphSchedule(raw, unknown)));
        check(ndx!(ndx_graphLink(raw, node, unknown)));
        check(ndx!(ndx_graphUnlink(raw, unknown, node)));
        check(ndx!(ndx_graphRank(raw, unknown, &mut 0)));
    }
    refused(ndx!(ndx_graphCreate(null_mut())), BAD_INPUT, &["graph"], &[]);
    refused(ndx!(ndx_graphCommit(null_mut())), BAD_INPUT, &["graph"], &[]);
    refused(ndx!(ndx_graphAddCallback(raw, None, null_mut(), &mut 0)), BAD_INPUT, &["run"], &[]);
    // SAFETY: destroying no graph does nothing.
    unsafe { ndexec::ndx_graphDestroy(null_mut()) };
    assert_eq!(graph.commit_all().unwrap(), [node]);
}

#[test]
fn a_chain_of_a_million_nodes_overflows_no_stack() {
    let chain = || {
        let mut graph = Graph::new();
        let nodes: Vec<i64> = (0..1_000_000).map(|_| graph.callback(|| 0)).collect();
        nodes[1..].windows(2).for_each(|pair| graph.link(&[(pair[0], pair[1])]));
        // This link lifts every rank, and the refused one searches the whole chain.
        graph.link(&[(nodes[0], nodes[1])]);
        refused(ndx!(ndx_graphLink(graph.raw, nodes[999_999], nodes[0])), BAD_GRAPH, &[], &[]);
        assert!(graph.commit(&nodes[..1]).unwrap() == nodes);
    };
    thread::Builder::new().stack_size(256 << 10).spawn(chain).unwrap().join().unwrap();
}
