//! The threads that help callers: a rayon pool whose tasks serve a mailbox.
//!
//! A helper watches the mailbox for a moment after each job, because waking a thread takes longer than a call on
//! a megabyte. Then it returns to the pool and sleeps.

use std::ptr::null_mut;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::pool::Job;
use crate::array::Address;

const PATIENCE: Duration = Duration::from_micros(100);

/// Made on first use. Behind a pointer so that a forked child can abandon it, locked or not.
static HELPERS: AtomicPtr<Helpers> = AtomicPtr::new(null_mut());

#[derive(Default)]
pub struct Helpers {
    pool: Mutex<Option<rayon::ThreadPool>>,
    /// A job on its caller's stack, which withdraws it before returning.
    mailbox: Mutex<Option<Address>>,
    /// When a job last found too few helpers awake.
    last_missed: Mutex<Option<Instant>>,
    /// How many jobs there have been.
    posted: AtomicUsize,
    /// Helpers that are serving the mailbox, or about to.
    serving: AtomicUsize,
}

impl Helpers {
    pub fn get() -> &'static Self {
        if HELPERS.load(SeqCst).is_null() {
            // The loser of a race leaks a few words, once.
            let _ = HELPERS.compare_exchange(null_mut(), Box::leak(Box::default()), SeqCst, SeqCst);
        }
        // SAFETY: the pointer is to a leaked box, and is cleared only in a child process that has just one thread.
        unsafe { &*HELPERS.load(SeqCst) }
    }

    pub fn forget() {
        HELPERS.store(null_mut(), SeqCst);
    }

    fn mailbox(&self) -> MutexGuard<'_, Option<Address>> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Posts a job, and sees that `wanted` helpers of a pool of `size` are awake. A job that is not long wakes
    /// them only if another came just before it, as more are then likely to follow.
    pub fn offer<'a>(&'static self, job: &'a Job<'a>, wanted: usize, size: usize, is_long: bool) -> Offer<'a> {
        *self.mailbox() = Some(Address::of(job));
        let offer = Offer(self, job);
        self.posted.fetch_add(1, SeqCst);
        if self.serving.load(SeqCst) < wanted && (is_long || self.missed_just_now()) {
            self.wake(wanted, size);
        }
        offer
    }

    fn missed_just_now(&self) -> bool {
        let before = self.last_missed.try_lock().ok().and_then(|mut last| last.replace(Instant::now()));
        before.is_some_and(|before| before.elapsed() < 2 * PATIENCE)
    }

    /// If threads cannot be created, nobody comes.
    fn wake(&'static self, wanted: usize, size: usize) {
        let Ok(mut pool) = self.pool.try_lock() else { return };
        if pool.as_ref().is_none_or(|pool| pool.current_num_threads() != size) {
            let builder =
                rayon::ThreadPoolBuilder::new().num_threads(size).thread_name(|index| format!("ndexec-{index}"));
            *pool = builder.start_handler(|_| crate::error::QUIET.set(true)).build().ok();
        }
        let Some(pool) = &*pool else { return };
        for _ in self.serving.load(SeqCst)..wanted {
            self.serving.fetch_add(1, SeqCst);
            pool.spawn(|| self.serve());
        }
    }

    fn serve(&self) {
        loop {
            let seen = self.posted.load(SeqCst);
            // SAFETY: a job lives while it is in the mailbox, which stays locked until the job has admitted us.
            let job = self.mailbox().map(|job| job.cast::<Job>()).filter(|&job| unsafe { (*job).admit() });
            if let Some(job) = job {
                // SAFETY: it admitted us.
                unsafe { Job::help(job, rayon::current_thread_index().unwrap_or(0)) };
            }
            let idle_since = Instant::now();
            while self.posted.load(SeqCst) == seen && idle_since.elapsed() < PATIENCE {
                std::hint::spin_loop();
            }
            if self.posted.load(SeqCst) == seen {
                // A caller that posts now either sees us gone, or we see its job.
                self.serving.fetch_sub(1, SeqCst);
                if self.posted.load(SeqCst) == seen {
                    return;
                }
                self.serving.fetch_add(1, SeqCst);
            }
        }
    }
}

/// Withdraws a job from the mailbox when dropped.
pub struct Offer<'a>(&'static Helpers, &'a Job<'a>);

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        self.0.mailbox().take_if(|posted| *posted == Address::of(self.1));
    }
}
