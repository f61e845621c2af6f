//! Rules that hold for every call: overlap, 64-bit sizes, host threads and settings.

use crate::support::*;
use std::sync::Barrier;
use std::thread;

const ANY: i32 = 0;
const OVER_2_31: usize = (1 << 31) + 70;

fn any_along(x: &Array, z: &Array, axes: &[i32]) -> Outcome {
    ndx!(ndx_execReduceBool(ANY, A(x), null(), A(z), DIMS(axes), TAD(NO_TADS)))
}

#[test]
fn a_reduction_may_write_into_its_input() {
    cases(60, |r| {
        let (shape, axis) = ([r.range(2..=300), r.range(2..=300)], r.below(2));
        let x = array(Bool, &shape, &r.list(length(&shape), |r| r.one_in(shape[axis])));
        let expected: Vec<bool> = x.tads(&[axis as i32]).iter().map(|tad| tad.contains(&Int(1))).collect();
        let z = x.view(r.below(x.len() - expected.len()) as i64, &[expected.len()], &[1]);
        any_along(&x, &z, &[axis as i32]).unwrap();
        z.assert_is(expected);
    });
}

#[test]
fn an_output_is_refused_exactly_when_it_may_overlap_itself() {
    let x = Array::zeros(F32, &[2, 3, 1, 4]);
    let layouts = [
        ([3, 1, 0], true),
        ([1, 2, 1], true),
        ([-3, 1, 7], true),
        ([5, -2, 0], true),
        ([2, 1, 1], false),
        ([0, 1, 1], false),
        ([1, 1, 9], false),
        ([-2, -1, 9], false),
        // These elements are distinct, but the larger stride does not clear the smaller one's span.
        ([3, 2, 1], false),
    ];
    each(layouts, |&(strides, allowed)| {
        let z = Array::blank(Bool, &[40]).view(20, &[2, 3, 1], &strides);
        if allowed {
            any_along(&x, &z, &[3]).unwrap();
            z.assert_is([false; 6]);
        } else {
            refused(any_along(&x, &z, &[3]), BAD_OUTPUT, &["z"], &[&z]);
        }
    });
    let empty = Array::strided(Bool, &[0, 3], &[0, 0], Fence::After);
    any_along(&Array::zeros(F32, &[0, 3, 4]), &empty, &[2]).unwrap();
}

#[test]
fn more_than_2_to_the_31_elements() {
    let (x, z) = (Array::zeros(U8, &[OVER_2_31]), Array::blank(Bool, &[]));
    x.set(OVER_2_31 as i64 - 1, 1);
    ndx!(ndx_execReduceBoolScalar(ANY, A(x), null(), A(z))).unwrap();
    z.assert_is([true]);

    let (rows, mut count) = (x.view(0, &[OVER_2_31, 2], &[1, 0]), 0);
    ndx!(ndx_tadCount(rows.info(), DIMS([1]), &mut count)).unwrap();
    assert_eq!(count, OVER_2_31 as i64);
}

#[test]
fn offsets_beyond_2_to_the_31() {
    let far = OVER_2_31 as i64 - 2;
    let x = Array::zeros(U8, &[OVER_2_31]).view(0, &[2, 2], &[far, 1]).holding([0, 0, 0, 7]);
    let tads = Tads::of(&x, &[1]);
    tads.as_ref().unwrap().starts.assert_is([0, far]);
    let z = Array::zeros(Bool, &[OVER_2_31]).view(0, &[2], &[far]);
    ndx!(ndx_execReduceBool(ANY, A(x), null(), A(z), DIMS([1]), TAD(tads))).unwrap();
    z.assert_is([false, true]);

    let padded = Array::blank(U8, &[3, 2]);
    ndx!(ndx_addPadding(A(x), A(ABSENT), 1, 0, A(ABSENT), A(ABSENT), A(padded), A(ABSENT))).unwrap();
    padded.assert_is([0, 0, 0, 0, 0, 7]);
    let parts = crate::partition::partition(&mut Random::new(0), &x, &ints(&[1, 0]), 2).unwrap();
    parts[0].assert_is([0, 7]);
}

/// Reading all 2^46 elements would take hours.
#[test]
fn a_boolean_reduction_stops_once_it_knows() {
    let (x, z) = (Array::full(F32, &[64], 1).broadcast(&[1 << 40, 64]), Array::blank(Bool, &[]));
    ndx!(ndx_execReduceBoolScalar(ANY, A(x), null(), A(z))).unwrap();
    z.assert_is([true]);
}

#[test]
fn eight_host_threads_keep_their_own_results_and_messages() {
    let together = Barrier::new(8);
    let host = |id: usize| {
        let (x, z) = (Array::zeros(F32, &[600, 600]), Array::blank(Bool, &[600]));
        let failure = any_along(&x, &z, &[100 + id as i32]);
        together.wait();
        assert_eq!(last_message(), failure.unwrap_err().message);
        assert!(last_message().contains(&(100 + id).to_string()));
        for round in 0..20 {
            let (marked, axis) = (id * 20 + round, round as i32 % 2);
            x.set(marked as i64 * 601, 1);
            any_along(&x, &z, &[axis]).unwrap();
            z.assert_is((0..600).map(|i| (id * 20..=marked).contains(&i)));
        }
    };
    thread::scope(|scope| (0..8).for_each(|id| drop(scope.spawn(move || host(id)))));
}

#[test]
fn the_thread_count_can_be_set_and_read() {
    // SAFETY: the call takes no arguments.
    let threads = || unsafe { ndexec::ndx_threads() };
    with_threads(3, || {
        assert_eq!(threads(), 3);
        refused(ndx!(ndx_setThreads(-1)), BAD_PARAMS, &["-1"], &[]);
        refused(ndx!(ndx_setThreads(1025)), BAD_PARAMS, &["1025"], &[]);
        assert_eq!(threads(), 3);
    });
    assert!(with_threads(0, threads) >= 1);
}

#[test]
fn the_version_is_the_crates() {
    // SAFETY: the version is a static C string.
    let version = unsafe { std::ffi::CStr::from_ptr(ndexec::ndx_version()) };
    assert_eq!(version.to_str(), Ok(env!("CARGO_PKG_VERSION")));
}
