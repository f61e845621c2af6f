//! Hosts that fork, unload the library, run on small stacks or exit in the middle of a call.

use crate::jobs::*;
use crate::process::*;
use crate::support::*;
use std::ffi::{CStr, c_void};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// Starts a thread that makes large calls for as long as the process lives.
fn keep_busy() {
    let (started, has_started) = mpsc::sync_channel(1);
    thread::spawn(move || {
        for job in all_jobs(MANY_ROWS).iter().cycle() {
            job.run().unwrap();
            started.try_send(()).ok();
        }
    });
    has_started.recv().unwrap();
}

#[test]
fn a_forked_child_and_grandchild_work() {
    isolated(|| {
        let jobs = all_jobs(MANY_ROWS);
        let expected = results(&jobs);
        in_forked_child(|| {
            assert_results(&jobs, &expected);
            in_forked_child(|| with_threads(3, || assert_results(&jobs, &expected)));
        });
        assert_results(&jobs, &expected);
    });
}

#[test]
fn forking_during_another_threads_call() {
    isolated(|| {
        let jobs = all_jobs(MANY_ROWS);
        let expected = results(&jobs);
        keep_busy();
        thread::spawn(|| {
            loop {
                [2, 4].into_iter().for_each(|threads| ndx!(ndx_setThreads(threads)).unwrap());
            }
        });
        for i in (0..jobs.len()).cycle().take(30) {
            in_forked_child(|| assert_results(&jobs[i..=i], &expected[i..=i]));
        }
    });
}

#[test]
fn eight_host_threads_get_what_one_gets() {
    isolated(|| {
        let expected = results(&all_jobs(MANY_ROWS));
        thread::scope(|scope| {
            (0..8).for_each(|_| drop(scope.spawn(|| assert_results(&all_jobs(MANY_ROWS), &expected))))
        });
    });
}

#[test]
fn callers_share_helpers_while_their_number_changes() {
    isolated(|| {
        let expected = results(&all_jobs(MANY_ROWS));
        thread::spawn(|| {
            for threads in [16, 5, 1, 9].into_iter().cycle() {
                ndx!(ndx_setThreads(threads)).unwrap();
                thread::sleep(Duration::from_millis(3));
            }
        });
        let call_often = || {
            let jobs = all_jobs(MANY_ROWS);
            (0..5).for_each(|_| assert_results(&jobs, &expected));
        };
        thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(call_often))));
    });
}

#[test]
fn stacks_of_128_kb_are_enough() {
    isolated(|| {
        let jobs: Vec<Job> = [8, MANY_ROWS].into_iter().flat_map(all_jobs).collect();
        // The host has frames of its own on such a stack.
        let small = thread::Builder::new().stack_size((128 - 16) << 10);
        let on_small_stack = thread::scope(|scope| small.spawn_scoped(scope, || results(&jobs)).unwrap().join());
        assert_results(&jobs, &on_small_stack.unwrap());
    });
}

#[test]
fn exiting_with_work_in_flight() {
    isolated(|| {
        keep_busy();
        keep_busy();
        // SAFETY: exit runs the handlers that a C host's would; that they are safe here is the test.
        unsafe { libc::exit(0) }
    });
}

/// Cargo gives a test no path to its package's shared library, but names it when asked to build it.
fn shared_library() -> String {
    let mut build = std::process::Command::new(env!("CARGO"));
    let output = build.args(["build", "--release", "--locked", "--message-format=json"]).output().unwrap();
    let messages =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>().map(Result::unwrap);
    let files = |message: serde_json::Value| serde_json::from_value::<Vec<String>>(message["filenames"].clone());
    let name = libloading::library_filename("ndexec");
    let is_ours = |file: &String| std::path::Path::new(file).ends_with(&name);
    messages.flat_map(files).flatten().find(is_ours).expect("cargo builds the library")
}

#[test]
fn unloading_and_reloading() {
    type Reduce = unsafe extern "C" fn(i32, *const c_void, *const i64, *const c_void, *mut c_void, *const i64) -> i32;
    let path = shared_library();
    isolated(|| {
        let (x, z) = (Array::full(F32, &[1 << 20], 1), Array::blank(Bool, &[]));
        let load_and_unload = || {
            z.set(0, false);
            // SAFETY: the library is ours, the signature is the header's, and the arrays are as described.
            unsafe {
                let library = libloading::Library::new(&path).unwrap();
                let reduce = library.get::<Reduce>(b"ndx_execReduceBoolScalar").unwrap();
                assert_eq!(reduce(1, x.data(), x.info(), null(), z.data(), z.info()), 0);
                // A failure leaves a message for this thread to free after the library is closed.
                assert_eq!(reduce(99, x.data(), x.info(), null(), z.data(), z.info()), BAD_PARAMS[0]);
                library.close().unwrap();
            }
            z.assert_is([true]);
        };
        (0..20).for_each(|_| thread::scope(|scope| scope.spawn(load_and_unload).join().unwrap()));
    });
}

#[test]
fn the_environment_sets_the_threads_and_caps_the_instruction_set() {
    let lowest = if cfg!(target_arch = "x86_64") { "sse2" } else { "neon" };
    isolated_with(&[("NDEXEC_THREADS", "3"), ("NDEXEC_SIMD", lowest)], || {
        // SAFETY: the calls take no arguments, and the level is a static C string.
        let (threads, level) = unsafe { (ndexec::ndx_threads(), CStr::from_ptr(ndexec::ndx_simdLevel())) };
        assert_eq!((threads, level.to_str().unwrap()), (3, lowest));
    });
}

#[test]
fn nonsense_in_the_environment_does_no_harm() {
    isolated_with(&[("NDEXEC_THREADS", "-99999999999999999999"), ("NDEXEC_SIMD", "mmx")], || {
        let jobs = all_jobs(MANY_ROWS);
        let expected = results(&jobs);
        with_threads(1, || assert_results(&jobs, &expected));
    });
}
