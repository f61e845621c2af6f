//! Op graphs: the handle, who may use it when, and the exports.

use std::cell::RefCell;
use std::ffi::{c_char, c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::args::{Host, NdxArray, export};
use super::float_mode::FloatMode;
use super::fused::{NdxStep, compile};
use super::ragged::call;
use crate::array::Address;
use crate::error::{Error, NDX_STATUS_OK, NdxStatus, QUIET, Result, ensure, error, try_box};
use crate::graph::{Callback, Graph};

/// A graph of ops, recorded once and committed any number of times. One thread may use it at a time.
pub struct NdxGraph {
    /// The thread that is in a call on the graph, or 0, with `DOOMED` set once it is to be destroyed.
    user: AtomicUsize,
    graph: RefCell<Graph>,
    /// Ends in a NUL.
    dot: RefCell<String>,
}

const DOOMED: usize = 1;

/// A host's node. It runs on the committing thread, may link and schedule, and must not throw or jump out.
/// Any status but NDX_STATUS_OK stops the commit, which then returns it.
pub type NdxCallback = Option<unsafe extern "C" fn(graph: *mut NdxGraph, user: *mut c_void) -> NdxStatus>;

type Run = unsafe extern "C" fn(*mut NdxGraph, *mut c_void) -> NdxStatus;

/// One thread's use of a graph. Calls from that thread's callbacks nest inside it.
struct Turn {
    handle: *mut NdxGraph,
    nested: bool,
}

impl Turn {
    /// `handle` is null, or came from `ndx_graphCreate` and has not been destroyed.
    fn take(_: Host, handle: *mut NdxGraph) -> Result<Self> {
        ensure!(!handle.is_null(), NDX_STATUS_BAD_INPUT, "graph is null");
        // A thread-local's address names the thread. Shifting it frees the `DOOMED` bit.
        let thread = QUIET.with(|flag| std::ptr::from_ref(flag).addr()) << 1;
        // SAFETY: the exports' contract, and only the atomic is touched until the turn is ours.
        match unsafe { &(*handle).user }.compare_exchange(0, thread, Ordering::Acquire, Ordering::Relaxed) {
            Ok(_) => Ok(Self { handle, nested: false }),
            Err(user) if user & !DOOMED == thread => Ok(Self { handle, nested: true }),
            Err(_) => Err(error!(NDX_STATUS_BAD_GRAPH, "graph is in use by another thread")),
        }
    }

    fn outside_commit(self) -> Result<Self> {
        ensure!(!self.nested, NDX_STATUS_BAD_GRAPH, "this cannot be done inside a commit of the same graph");
        Ok(self)
    }

    fn handle(&self) -> &NdxGraph {
        // SAFETY: the graph lives, and is ours, until the outermost turn ends.
        unsafe { &*self.handle }
    }

    fn graph(&self) -> std::cell::RefMut<'_, Graph> {
        self.handle().graph.borrow_mut()
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if !self.nested && self.handle().user.fetch_and(DOOMED, Ordering::AcqRel) & DOOMED != 0 {
            // SAFETY: `ndx_graphDestroy` found the graph in use, and left it for this turn to free.
            drop(unsafe { Box::from_raw(self.handle) });
        }
    }
}

/// Creates an empty graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_graphCreate(graph: *mut *mut NdxGraph) -> NdxStatus {
    let create = || try_box(NdxGraph { user: 0.into(), graph: Graph::new()?.into(), dot: RefCell::default() });
    export!(ndx_graphCreate, |host| host.give("graph", graph, || create().map(Box::into_raw)))
}

/// Frees a graph, or does nothing with NULL. If a commit is running, the graph is freed when that ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_graphDestroy(graph: *mut NdxGraph) {
    // SAFETY: the exports' contract. With no user, this is the last use of the graph.
    unsafe {
        if !graph.is_null() && (*graph).user.fetch_or(DOOMED, Ordering::AcqRel) == 0 {
            drop(Box::from_raw(graph));
        }
    }
}

/// Adds a chain, as ndx_execFused takes it, and gives its node number. The steps, shape infos and extraParams are
/// copied; array data is read at each commit, and must stay in place. Edges follow from the memory that nodes
/// read and write.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_graphAdd(
    graph: *mut NdxGraph,
    steps: *const NdxStep,
    step_count: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    node: *mut i64,
) -> NdxStatus {
    export!(ndx_graphAdd, |host| {
        let turn = Turn::take(host, graph)?.outside_commit()?;
        host.give("node", node, || {
            turn.graph().add_chain(|arena| {
                compile(
                    host,
                    (steps, step_count),
                    [(x, x_shape_info), (z.cast_const(), z_shape_info)],
                    (dimension, dimension_length),
                    arena,
                )
            })
        })
    })
}

/// Adds a partition, padding or segment operator, as ndx_execRagged takes it. Shapes are checked now; ids,
/// indices and lengths at each commit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_graphAddRagged(
    graph: *mut NdxGraph,
    op: c_int,
    inputs: *const NdxArray,
    input_count: c_int,
    outputs: *const NdxArray,
    output_count: c_int,
    args: *const i64,
    arg_count: c_int,
    node: *mut i64,
) -> NdxStatus {
    export!(ndx_graphAddRagged, |host| {
        let turn = Turn::take(host, graph)?.outside_commit()?;
        host.give("node", node, || {
            turn.graph()
                .add_ragged(&call(host, (op, (inputs, input_count), (outputs, output_count), (args, arg_count)))?)
        })
    })
}

/// Adds a node that calls run(graph, user). It has no edges until it is linked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_graphAddCallback(
    graph: *mut NdxGraph,
    run: NdxCallback,
    user: *mut c_void,
    node: *mut i64,
) -> NdxStatus {
    export!(ndx_graphAddCallback, |host| {
        let turn = Turn::take(host, graph)?.outside_commit()?;
        let run = run.ok_or_else(|| error!(NDX_STATUS_BAD_INPUT, "run is null"))?;
        host.give("node", node, || {
            turn.graph().add_callback(Callback { function: Address::of(run as *const ()), user: Address::of(user) })
        })
    })
}

/// Makes the node to run after the node from, and whenever that runs. A link that would close a cycle is refused,
/// as is one made during a commit from a node that is fused into a later one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_graphLink(graph: *mut NdxGraph, from: i64, to: i64) -> NdxStatus {
    export!(ndx_graphLink, |host| Turn::take(host, graph)?.graph().link(from, to))
}

/// Removes a link. Edges that follow from memory stay, and so do ranks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_graphUnlink(graph: *mut NdxGraph, from: i64, to: i64) -> NdxStatus {
    export!(ndx_graphUnlink, |host| Turn::take(host, graph)?.graph().unlink(from, to))
}

/// Makes a node, and everything downstream of it, run in the next commit. Inside a commit, that is this one
/// unless the node has already run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_graphSchedule(graph: *mut NdxGraph, node: i64) -> NdxStatus {
    export!(ndx_graphSchedule, |host| Turn::take(host, graph)?.graph().schedule(node))
}

/// Schedules every node, in the order they were added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_graphScheduleAll(graph: *mut NdxGraph) -> NdxStatus {
    export!(ndx_graphScheduleAll, |host| Turn::take(host, graph)?.graph().schedule_all())
}

/// Tells the graph that the host changed x: schedules the nodes that read any of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_graphChanged(
    graph: *mut NdxGraph,
    x: *const c_void,
    x_shape_info: *const i64,
) -> NdxStatus {
    export!(ndx_graphChanged, |host| Turn::take(host, graph)?.graph().changed(&host.input("x", (x, x_shape_info))?))
}

/// Declares that the host never reads x, so that a chain that writes into it may fuse with the one chain that
/// reads the result. Its contents are then unspecified. Fused nodes run together, at the rank of the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_graphScratch(
    graph: *mut NdxGraph,
    x: *const c_void,
    x_shape_info: *const i64,
) -> NdxStatus {
    export!(ndx_graphScratch, |host| Turn::take(host, graph)?
        .outside_commit()?
        .graph()
        .scratch(&host.input("x", (x, x_shape_info))?))
}

/// Gives the rank of a node. Every edge leads to a higher rank.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_graphRank(graph: *mut NdxGraph, node: i64, rank: *mut i64) -> NdxStatus {
    export!(ndx_graphRank, |host| host.give("rank", rank, || Turn::take(host, graph)?.graph().rank(node)))
}

/// Gives the graph as Graphviz text, with its ranks and fused groups. The text is valid until the next
/// ndx_graphDot on this graph, or its destruction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_graphDot(graph: *mut NdxGraph, text: *mut *const c_char) -> NdxStatus {
    export!(ndx_graphDot, |host| host.give("text", text, || {
        let turn = Turn::take(host, graph)?;
        let mut dot = turn.handle().dot.borrow_mut();
        *dot = turn.graph().dot()?;
        Ok(dot.as_ptr().cast())
    }))
}

/// Runs the scheduled nodes and everything downstream: each once, lowest rank first, and ties in the order they
/// were queued. If a node fails, earlier results stay and the rest of the commit is dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_graphCommit(graph: *mut NdxGraph) -> NdxStatus {
    let host_mode = FloatMode::current();
    let call_back = |Callback { function, user }| {
        // The host's code runs in the host's own floating-point mode, and its panics are its own to report.
        host_mode.restore();
        QUIET.set(false);
        // SAFETY: `ndx_graphAddCallback` made the address from a function of this type.
        let status = unsafe { std::mem::transmute::<*mut (), Run>(function.cast())(graph, user.cast()) };
        QUIET.set(true);
        FloatMode::reset();
        if status == NDX_STATUS_OK {
            Ok(())
        } else {
            Err(Error::new(status, format_args!("the callback returned {status}")))
        }
    };
    export!(ndx_graphCommit, |host| Graph::commit(
        &Turn::take(host, graph)?.outside_commit()?.handle().graph,
        call_back
    ))
}
