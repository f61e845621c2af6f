//! The threads that help callers: a rayon pool whose tasks each watch a seat.
//!
//! A helper stays at its seat for a moment after each job, because waking a thread takes longer than a call on
//! a megabyte. Then it returns to the pool and sleeps. A seat is one word, as each cache line that passes between
//! cores costs as much as summing ten kilobytes or more.

use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::pool::{Alone, Job, MAX_THREADS};

const PATIENCE: Duration = Duration::from_micros(100);

/// A seat holds one of these, or the address of a job on its caller's stack, plus `TAKEN` once the helper is in it.
const ASLEEP: usize = 0;
const IDLE: usize = 2;
const TAKEN: usize = 1;

static SEATS: [Alone<AtomicUsize>; MAX_THREADS] = [const { Alone(AtomicUsize::new(ASLEEP)) }; _];

/// Made on first use. Behind a pointer so that a forked child can abandon it, locked or not.
static SLEEPERS: AtomicPtr<Mutex<Sleepers>> = AtomicPtr::new(null_mut());

#[derive(Default)]
struct Sleepers {
    pool: Option<rayon::ThreadPool>,
    /// When a job last found too few helpers awake.
    last_missed: Option<Instant>,
}

impl Sleepers {
    fn lock(waits: bool) -> Option<MutexGuard<'static, Self>> {
        if SLEEPERS.load(SeqCst).is_null() {
            // The loser of a race leaks a few words, once.
            let _ = SLEEPERS.compare_exchange(null_mut(), Box::leak(Box::default()), SeqCst, SeqCst);
        }
        // SAFETY: the pointer is to a leaked box, and is cleared only in a child process that has just one thread.
        let sleepers = unsafe { &*SLEEPERS.load(SeqCst) };
        if waits { sleepers.lock().ok() } else { sleepers.try_lock().ok() }
    }

    fn missed_just_now(&mut self) -> bool {
        self.last_missed.replace(Instant::now()).is_some_and(|before| before.elapsed() < 2 * PATIENCE)
    }

    /// There is none if threads cannot be created.
    fn pool(&mut self, size: usize) -> Option<&rayon::ThreadPool> {
        if self.pool.as_ref().is_none_or(|pool| pool.current_num_threads() != size) {
            let builder =
                rayon::ThreadPoolBuilder::new().num_threads(size).thread_name(|index| format!("ndexec-{index}"));
            self.pool = builder.start_handler(|_| crate::error::QUIET.set(true)).build().ok();
        }
        self.pool.as_ref()
    }
}

/// For the child of a `fork`.
pub fn forget() {
    SLEEPERS.store(null_mut(), SeqCst);
    SEATS.iter().filter(|seat| seat.0.load(Relaxed) != ASLEEP).for_each(|seat| seat.0.store(ASLEEP, Relaxed));
}

/// A job at some seats. Dropping this withdraws it from the helpers that have not started, and waits for the others.
pub struct Offer<'a> {
    job: &'a Job<'a>,
    /// No later seat has it.
    seats: usize,
    unfilled: usize,
}

impl<'a> Offer<'a> {
    /// Offers a job to `wanted` helpers of a pool of `size`. A job that is not long wakes them only if another came
    /// just before it, as more are then likely to follow.
    pub fn new(job: &'a Job<'a>, wanted: usize, size: usize, is_long: bool) -> Self {
        let mut offer = Self { job, seats: 0, unfilled: wanted };
        offer.fill(size, IDLE, |_| {});
        if offer.unfilled > 0
            && let Some(mut sleepers) = Sleepers::lock(is_long)
            && (is_long || sleepers.missed_just_now())
            && let Some(pool) = sleepers.pool(size)
        {
            offer.fill(size, ASLEEP, |seat| pool.spawn(move || serve(seat)));
        }
        offer
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self.job).expose_provenance()
    }

    /// Puts the job on seats that are in this state.
    fn fill(&mut self, size: usize, state: usize, filled: impl Fn(usize)) {
        let address = self.address();
        let offered = |&seat: &usize| SEATS[seat].0.compare_exchange(state, address, Release, Relaxed).is_ok();
        for seat in (0..size).filter(offered).take(self.unfilled) {
            (self.seats, self.unfilled) = (self.seats.max(seat + 1), self.unfilled - 1);
            filled(seat);
        }
    }
}

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        let (seats, address) = (&SEATS[..self.seats], self.address());
        for Alone(seat) in seats.iter().filter(|seat| seat.0.load(Relaxed) == address) {
            let _ = seat.compare_exchange(address, IDLE, Relaxed, Relaxed);
        }
        // Helpers are at most one batch from the end, which is sooner than a sleeping thread wakes.
        let mut spins = 0usize;
        for Alone(seat) in seats {
            while seat.load(Acquire) == address + TAKEN {
                if spins < 1 << 12 {
                    std::hint::spin_loop()
                } else {
                    std::thread::yield_now()
                }
                spins += 1;
            }
        }
    }
}

fn serve(helper: usize) {
    let (seat, mut idle_since) = (&SEATS[helper].0, Instant::now());
    loop {
        match seat.load(Relaxed) {
            IDLE if idle_since.elapsed() < PATIENCE => std::hint::spin_loop(),
            IDLE if seat.compare_exchange(IDLE, ASLEEP, Relaxed, Relaxed).is_ok() => return,
            IDLE => {}
            address => {
                crate::kernels::simd::prefetch(crate::array::Address::NULL + address);
                if seat.compare_exchange(address, address + TAKEN, Acquire, Relaxed).is_ok() {
                    // SAFETY: the caller keeps the job for as long as a seat has it.
                    unsafe { &*std::ptr::with_exposed_provenance::<Job>(address) }.help(helper);
                    seat.store(IDLE, Release);
                }
                idle_since = Instant::now();
            }
        }
    }
}
