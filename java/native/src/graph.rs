//! Graphs, and the way back from a commit into Java.

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::ptr::{null, without_provenance_mut};

use jni::objects::{JClass, JObject};
use jni::sys::{JNIEnv, jint, jlong};
use jni::{EnvUnowned, Outcome, jni_sig, jni_str};
use ndexec::*;

/// A commit in progress. Its `Graph` holds the callbacks, so that no global reference keeps that alive.
struct Commit<'a> {
    env: *mut JNIEnv,
    owner: JObject<'a>,
}

thread_local! {
    /// This thread's innermost commit.
    static COMMIT: Cell<*const Commit<'static>> = const { Cell::new(null()) };
}

unsafe extern "C" fn call_back(_: *mut NdxGraph, index: *mut c_void) -> NdxStatus {
    // SAFETY: callbacks run inside `graphCommit`, on its thread, so the commit and its JNI frame are live.
    let (mut env, owner) = unsafe {
        let commit = &*COMMIT.get();
        (EnvUnowned::from_raw(commit.env), &commit.owner)
    };
    let index = index.addr() as jint;
    let ran = env.with_env(|env| env.call_method(owner, jni_str!("callBack"), jni_sig!("(I)Z"), &[index.into()])?.z());
    if matches!(ran.into_outcome(), Outcome::Ok(true)) { NDX_STATUS_OK } else { NDX_STATUS_KERNEL_FAILURE }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_ndexec_Native_graphCommit(
    env: EnvUnowned,
    _: JClass,
    graph: *mut NdxGraph,
    owner: JObject,
) -> NdxStatus {
    let commit = Commit { env: env.as_raw(), owner };
    let outer = COMMIT.replace((&raw const commit).cast());
    // SAFETY: the methods' contract.
    let status = unsafe { ndx_graphCommit(graph) };
    COMMIT.set(outer);
    status
}

/// Makes one of the graph calls that take only numbers and pointers. `call` is an ordinal of `Graph.Call`.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_ndexec_Native_graphCall(
    _: EnvUnowned,
    _: JClass,
    call: jint,
    graph: *mut NdxGraph,
    a: jlong,
    b: jlong,
    result: *mut i64,
) -> NdxStatus {
    let (data, shape_info) = (a as *const c_void, b as *const i64);
    // SAFETY: the methods' contract, and `result` has room for a pointer.
    unsafe {
        match call {
            0 => ndx_graphCreate(result.cast()),
            1 => ndx_graphAddCallback(graph, Some(call_back), without_provenance_mut(a as usize), result),
            2 => ndx_graphLink(graph, a, b),
            3 => ndx_graphUnlink(graph, a, b),
            4 => ndx_graphSchedule(graph, a),
            5 => ndx_graphScheduleAll(graph),
            6 => ndx_graphChanged(graph, data, shape_info),
            7 => ndx_graphScratch(graph, data, shape_info),
            8 => ndx_graphRank(graph, a, result),
            9 => ndx_graphDot(graph, result.cast::<*const c_char>()),
            _ => NDX_STATUS_BAD_PARAMS,
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_ndexec_Native_graphAdd(
    _: EnvUnowned,
    _: JClass,
    graph: *mut NdxGraph,
    steps: *const NdxStep,
    step_count: jint,
    arrays: &[NdxArray; 2],
    axes: *const jint,
    count: jint,
    node: *mut i64,
) -> NdxStatus {
    let [x, z] = arrays;
    // SAFETY: the methods' contract.
    unsafe { ndx_graphAdd(graph, steps, step_count, x.data, x.shape_info, z.data, z.shape_info, axes, count, node) }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_ndexec_Native_graphAddRagged(
    _: EnvUnowned,
    _: JClass,
    graph: *mut NdxGraph,
    op: jint,
    inputs: *const NdxArray,
    input_count: jint,
    outputs: *const NdxArray,
    output_count: jint,
    args: *const i64,
    arg_count: jint,
    node: *mut i64,
) -> NdxStatus {
    // SAFETY: the methods' contract.
    unsafe { ndx_graphAddRagged(graph, op, inputs, input_count, outputs, output_count, args, arg_count, node) }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_ndexec_Native_graphDestroy(_: EnvUnowned, _: JClass, graph: *mut NdxGraph) {
    // SAFETY: the methods' contract.
    unsafe { ndx_graphDestroy(graph) }
}
