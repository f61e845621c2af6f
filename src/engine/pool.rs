//! Splits work between the calling thread and one shared pool of helpers.
//!
//! The caller starts at once and never waits for a helper that has not started, so a pool that is slow to wake,
//! busy, or missing altogether costs it almost nothing.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::helpers::{self, Offer};
use crate::error::{Result, ensure};

pub const MAX_THREADS: usize = 1024;
/// The least work, in bytes streamed, that repays another thread.
const WORK_PER_THREAD: usize = 288 << 10;
/// The least that repays waking threads for one call alone.
const WORK_TO_WAKE: usize = 1536 << 10;
/// The most in one claim, unless that makes for very many.
const WORK_PER_CLAIM: usize = 1 << 20;

/// 0 until it is first needed.
static THREADS: AtomicUsize = AtomicUsize::new(0);
/// Threads that are working on large calls now, callers included.
static BUSY: Alone<AtomicUsize> = Alone(AtomicUsize::new(0));

/// Shares its cache lines with nothing, so that writing it slows no reader of anything else.
#[repr(align(128))]
pub struct Alone<T>(pub T);

pub fn threads() -> usize {
    let default = || {
        let asked = std::env::var("NDEXEC_THREADS").ok().and_then(|text| text.parse().ok()).filter(|&count| count > 0);
        asked.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from)).min(MAX_THREADS)
    };
    match THREADS.load(Relaxed) {
        0 => {
            // Another thread may set the count meanwhile.
            let count = default();
            THREADS.compare_exchange(0, count, Relaxed, Relaxed).err().unwrap_or(count)
        }
        count => count,
    }
}

/// 0 restores the default.
pub fn set_threads(count: i32) -> Result {
    ensure!(
        (0..=MAX_THREADS as i32).contains(&count),
        NDX_STATUS_BAD_PARAMS,
        "threads = {count} is not in [0, {MAX_THREADS}]"
    );
    THREADS.store(count as usize, Relaxed);
    Ok(())
}

/// For the child of a `fork`, which has none of its parent's other threads.
pub fn forget_helpers() {
    helpers::forget();
    BUSY.0.store(0, Relaxed);
}

/// How many threads `work` bytes can keep busy.
#[inline]
pub fn threads_for(work: usize) -> usize {
    if work < 2 * WORK_PER_THREAD { 1 } else { threads().min(work / WORK_PER_THREAD) }
}

/// How many parts to cut work into, where the results depend on that and so the threads must have no say. It is at most
/// `wanted`, and a few are a power of two, which most counts of threads share evenly.
pub fn even_parts(wanted: usize) -> usize {
    if wanted < 64 { 1 << wanted.max(1).ilog2() } else { wanted }
}

/// Calls `task` once for each of `0..tasks`, which together stream about `work` bytes.
#[inline]
pub fn for_each(tasks: usize, work: usize, task: impl Fn(usize) + Sync) {
    share(tasks, work, |claims| claims.for_each(&task));
}

/// Calls `task` once for each item.
pub fn for_each_mut<T: Send>(items: &mut [T], work: usize, task: impl Fn(&mut T) + Sync) {
    let start = crate::array::Address::of(items.as_mut_ptr());
    // SAFETY: each index is handed out once, and `items` stays borrowed until all are done.
    for_each(items.len(), work, |index| task(unsafe { &mut *start.cast::<T>().add(index) }));
}

/// Cuts `0..len` into even ranges, one task each, whose number depends on the threads.
pub fn for_each_range(len: usize, work: usize, task: impl Fn(Range<usize>) + Sync) {
    let threads = threads_for(work);
    let length = len.div_ceil(if threads == 1 { 1 } else { 4 * threads }).max(1);
    for_each(len.div_ceil(length), work, |index| task(index * length..len.min((index + 1) * length)));
}

/// As [`for_each`], but calls `worker` once on each thread, so that it can keep scratch memory between tasks.
#[inline]
pub fn share(tasks: usize, work: usize, worker: impl Fn(Claims) + Sync) {
    match threads_for(work).min(tasks) {
        0 | 1 => worker(Claims::alone(tasks)),
        wanted => share_between(wanted, tasks, work, &worker),
    }
}

/// The tasks that fall to one thread. It starts on a share of its own, so that repeated calls find their data in
/// the same core's cache, and then helps with the other shares.
pub struct Claims<'a> {
    batch: Range<usize>,
    shares: &'a [Share],
    own: usize,
    finished_shares: usize,
}

#[repr(align(128))]
struct Share {
    next: AtomicUsize,
    end: usize,
    /// The most tasks in one claim.
    batch: usize,
}

impl Claims<'_> {
    fn alone(tasks: usize) -> Self {
        Self { batch: 0..tasks, shares: &[], own: 0, finished_shares: 0 }
    }

    fn claim(&mut self) -> Option<usize> {
        while self.finished_shares < self.shares.len() {
            let share = &self.shares[(self.own + self.finished_shares) % self.shares.len()];
            // A claim waits for all earlier stores, so they start large, and shrink for the threads to end together.
            let after = |first: usize| first + (share.end - first).div_ceil(2).min(share.batch);
            if let Ok(first) =
                share.next.try_update(Relaxed, Relaxed, |first| (first < share.end).then(|| after(first)))
            {
                self.batch = first + 1..after(first);
                return Some(first);
            }
            self.finished_shares += 1;
        }
        None
    }
}

impl Iterator for Claims<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        self.batch.next().or_else(|| self.claim())
    }
}

type Worker<'a> = dyn Fn(Claims) + Sync + 'a;

/// A call's tasks, as helpers see them.
pub struct Job<'a> {
    worker: &'a Worker<'a>,
    shares: Vec<Share>,
    panicked: AtomicBool,
}

impl Job<'_> {
    fn work(&self, own: usize) {
        let claims = Claims { batch: 0..0, shares: &self.shares, own, finished_shares: 0 };
        if catch_unwind(AssertUnwindSafe(|| (self.worker)(claims))).is_err() {
            self.panicked.store(true, Relaxed);
        }
    }

    pub fn help(&self, helper: usize) {
        self.work(1 + helper % (self.shares.len() - 1));
    }
}

fn share_between(wanted: usize, tasks: usize, work: usize, worker: &Worker) {
    let mut shares = Vec::new();
    if shares.try_reserve_exact(wanted).is_err() {
        return worker(Claims::alone(tasks));
    }
    // Host threads that call at once already fill the cores, and get no helpers.
    let limit = threads();
    let grant = |busy: usize| wanted.min(limit.saturating_sub(busy)).max(1);
    let busy = BUSY.0.update(Relaxed, Relaxed, |busy| busy + grant(busy));
    let granted = grant(busy);
    let bound = |share: usize| (tasks as u128 * share as u128 / granted as u128) as usize;
    let batch = tasks.div_ceil(work.div_ceil(WORK_PER_CLAIM).min(granted * 16));
    shares.extend((0..granted).map(|own| Share { next: bound(own).into(), end: bound(own + 1), batch }));
    let job = Job { worker, shares, panicked: false.into() };
    let offer = Offer::new(&job, granted - 1, limit - 1, work >= WORK_TO_WAKE);
    job.work(0);
    drop(offer);
    BUSY.0.fetch_sub(granted, Relaxed);
    if job.panicked.load(Relaxed) {
        resume_unwind(Box::new("a kernel panicked"));
    }
}
