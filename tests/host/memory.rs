//! What calls allocate, and what they do when they cannot.

use crate::allocator::*;
use crate::jobs::*;
use crate::process::*;
use crate::support::*;

fn thread_count() -> usize {
    std::fs::read_dir("/proc/self/task").unwrap().count()
}

#[test]
fn small_calls_touch_neither_the_heap_nor_the_pool() {
    isolated(|| {
        let threads = thread_count();
        for job in all_jobs(8) {
            job.run().unwrap();
            assert_eq!(allocations(|| job.run().unwrap()), 0, "{}", job.name);
        }
        assert_eq!(thread_count(), threads);
    });
}

#[test]
fn replaying_a_graph_allocates_nothing() {
    let (x, z, mut graph) = (iota(F32, &[64]), Array::zeros(F32, &[64]), null_mut());
    ndx!(ndx_graphCreate(&mut graph)).unwrap();
    for _ in 0..50 {
        ndx!(ndx_graphAdd(graph, &step(Family::Pairwise, 0, Some(&x)), 1, A(z), A(z), DIMS(WHOLE), &mut 0)).unwrap();
    }
    let replay = || {
        ndx!(ndx_graphScheduleAll(graph)).and_then(|()| ndx!(ndx_graphCommit(graph))).unwrap();
        ndx!(ndx_graphChanged(graph, A(x))).and_then(|()| ndx!(ndx_graphCommit(graph))).unwrap();
    };
    replay();
    assert_eq!(allocations(replay), 0);
    z.assert_is((0..64).map(|v| 200 * v));
    // SAFETY: nothing uses the graph after this.
    unsafe { ndexec::ndx_graphDestroy(graph) };
}

#[test]
fn working_memory_does_not_grow_with_the_array() {
    isolated(|| {
        for (small, large) in all_jobs(MANY_ROWS).iter().zip(all_jobs(16 * MANY_ROWS)) {
            small.run().unwrap();
            let [less, more] = [small, &large].map(|job| peak_bytes(|| job.run().unwrap()));
            assert!(more <= less + (64 << 10), "{} takes {less} bytes, then {more}", small.name);
        }
    });
}

#[test]
fn memory_stays_flat_over_50_000_shapes() {
    isolated(|| {
        let (x, z) = (Array::zeros(F32, &[50_000]), Array::zeros(F32, &[50_000]));
        let call = |i: usize| {
            let shape = [1 + i % 50, 1 + i / 50 % 40, 1 + i / 2000];
            let (x, sums) = (x.view(0, &shape, &c_strides(&shape)), z.view(0, &[shape[0] * shape[2]], &[1]));
            ndx!(ndx_execReduceSame(0, A(x), null(), A(sums), DIMS([1]), TAD(NO_TADS))).unwrap();
            ndx!(ndx_execPairwiseTransform(0, A(x), A(x), A(x), null())).unwrap();
        };
        (49_900..50_000).for_each(call);
        let before = live_bytes();
        (0..50_000).for_each(call);
        assert!(live_bytes() - before < 64 << 10, "{} more bytes are held", live_bytes() - before);
    });
}

/// Calls that must or may take memory in proportion to their input.
fn hungry_jobs() -> Vec<Job> {
    let square = || iota(F32, &[600, 600]);
    let scattered = || Array::blank(I64, &[600]).holding((0..600).map(|i| i * 7 % 600));
    let (x, ids, table, indices) = (iota(F16, &[600, 600]), scattered(), square(), scattered());
    vec![
        Job::new("overlap", square(), |z| {
            ndx!(ndx_execPairwiseTransform(0, A(z), A(z.permuted(&[1, 0])), A(z), null()))
        }),
        Job::new("strided sort", square().permuted(&[1, 0]), |z| ndx!(ndx_execSort(A(z), true))),
        Job::new("sums into x", square(), |z| {
            ndx!(ndx_execReduceSame(
                0,
                A(z.view(0, &[2, 180_000], &[180_000, 1])),
                null(),
                A(z.view(5, &[180_000], &[1])),
                DIMS([0]),
                TAD(NO_TADS)
            ))
        }),
        Job::new("unsorted means", iota(F16, &[600, 600]), move |z| ndx!(ndx_unsortedSegment(1, A(x), A(ids), A(z)))),
        Job::new("all pairs", square(), move |z| {
            let columns = table.view(0, &[20, 600], &[600, 1]);
            ndx!(ndx_execReduce3All(2, A(columns), null(), A(columns), A(z), DIMS([0]), TAD(NO_TADS), TAD(NO_TADS)))
        }),
        Job::new("stitch in place", square(), move |z| {
            ndx!(ndx_dynamicStitch(
                1,
                &indices.data().cast_const(),
                &indices.info(),
                &z.data().cast_const(),
                &z.info(),
                A(z)
            ))
        }),
    ]
}

#[test]
fn each_input_sized_allocation_may_fail() {
    isolated(|| {
        let mut refusals = 0;
        for job in hungry_jobs().into_iter().chain(all_jobs(MANY_ROWS)) {
            let (offsets, before) = (job.z.offsets(), job.z.bits());
            job.run().unwrap();
            let after = job.z.bits();
            for nth in 0.. {
                offsets.iter().zip(&before).for_each(|(&at, &bits)| job.z.store(at, bits));
                let (outcome, reached) = failing_at(nth, INPUT_SIZED, || job.run());
                assert!(job.z.bits() == *if outcome.is_ok() { &after } else { &before }, "{} at {nth}", job.name);
                if outcome.is_err() {
                    refusals += 1;
                    refused(outcome, KERNEL_FAILURE, &[], &[]);
                }
                if !reached {
                    break;
                }
            }
        }
        assert!(refusals > 0, "no allocation was made to fail");
    });
}

#[test]
fn each_allocation_of_a_graph_may_fail() {
    isolated(|| {
        let (x, between, z) = (iota(F32, &[64]), Array::blank(F32, &[64]), Array::blank(F32, &[64]));
        let add = step(Family::Pairwise, 0, Some(&x));
        let mut refusals = 0;
        // The first call of a process sets the library up.
        ndx!(ndx_setThreads(1)).unwrap();
        // A refused call changes nothing, so it can be made again.
        let mut insist = |call: &mut dyn FnMut() -> Outcome| {
            if let Err(error) = call() {
                refusals += 1;
                refused(Err::<(), _>(error), KERNEL_FAILURE, &[], &[]);
                call().unwrap();
            }
        };
        for nth in 0.. {
            let mut graph = null_mut();
            z.fill([0; 64]);
            let ((), reached) = failing_at(nth, 0, || {
                insist(&mut || ndx!(ndx_graphCreate(&mut graph)));
                insist(&mut || ndx!(ndx_graphScratch(graph, A(between))));
                for _ in 0..20 {
                    insist(&mut || ndx!(ndx_graphAdd(graph, &add, 1, A(z), A(between), DIMS(WHOLE), &mut 0)));
                    insist(&mut || ndx!(ndx_graphAdd(graph, &add, 1, A(between), A(z), DIMS(WHOLE), &mut 0)));
                }
                insist(&mut || ndx!(ndx_graphLink(graph, 1, 30)));
                insist(&mut || ndx!(ndx_graphChanged(graph, A(x))));
                insist(&mut || ndx!(ndx_graphCommit(graph)));
                insist(&mut || ndx!(ndx_graphDot(graph, &mut null())));
            });
            z.assert_is((0..64).map(|v| 40 * v));
            // SAFETY: nothing uses the graph after this.
            unsafe { ndexec::ndx_graphDestroy(graph) };
            if !reached {
                break;
            }
        }
        assert!(refusals > 40, "only {refusals} allocations were made to fail");
    });
}

#[test]
fn calls_finish_when_no_thread_can_be_made() {
    isolated_with(&[("NDEXEC_THREADS", "1")], || {
        let jobs = all_jobs(MANY_ROWS);
        let expected = results(&jobs);
        // Less than a thread's stack, while this thread's arena still serves small allocations.
        cap_address_space(64 << 10);
        assert!(std::thread::Builder::new().spawn(|| ()).is_err(), "the cap must stop threads");
        ndx!(ndx_setThreads(4)).unwrap();
        assert_results(&jobs, &expected);
    });
}

#[test]
fn absurd_counts_are_refused_under_a_memory_cap() {
    isolated(|| {
        let (x, z, huge) = (iota(F32, &[2]), Array::blank(F32, &[2]), vector(I64, &[0, 1i64 << 62]));
        let (null_list, ids) = (Array::zeros(I64, &[i32::MAX as usize]), ints(&[0, 1]));
        let (vast, sorted) = (Array::zeros(U8, &[1 << 16, 1 << 16]), Array::zeros(F32, &[1 << 31]));
        cap_address_space(256 << 20);
        let nulls = null_list.data();
        refused(ndx!(ndx_dynamicPartition(A(x), A(ids), i32::MAX, nulls.cast(), nulls.cast())), TOO_LARGE, &[], &[]);
        refused(
            ndx!(ndx_dynamicStitch(i32::MAX, nulls.cast(), nulls.cast(), nulls.cast(), nulls.cast(), A(z))),
            TOO_LARGE,
            &[],
            &[&z],
        );
        refused(ndx!(ndx_sortedSegment(0, A(x), A(huge), A(z))), TOO_LARGE, &[], &[&z]);
        refused(ndx!(ndx_unsortedSegment(0, A(x), A(huge), A(z))), BAD_INPUT, &["ids[1]"], &[&z]);
        refused(ndx!(ndx_lengthsReduce(0, A(x), A(huge), A(z))), TOO_LARGE, &["lengths"], &[&z]);
        refused(
            ndx!(ndx_execPairwiseTransform(0, A(vast), A(vast.permuted(&[1, 0])), A(vast), null())),
            KERNEL_FAILURE,
            &[],
            &[],
        );
        refused(ndx!(ndx_execSort(A(sorted.view(0, &[1 << 30], &[2])), false)), KERNEL_FAILURE, &[], &[]);
        ndx!(ndx_sortedSegment(0, A(x), A(ids), A(z))).unwrap();
        z.assert_is([0, 1]);
    });
}
