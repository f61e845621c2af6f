//! What surrounds every call: start-up, the floating-point mode, and turning faults and panics into a status.

use std::cell::RefCell;
use std::ffi::c_char;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};

use super::float_mode::FloatMode;
use crate::engine::pool;
use crate::error::{Error, NDX_STATUS_OK, NdxStatus, QUIET, Result, error};
use crate::kernels::simd;

const MESSAGE_BYTES: usize = 512;

thread_local! {
    /// Ends in a NUL. Being plain bytes, it needs no memory to fill and no destructor.
    static LAST_ERROR: RefCell<[u8; MESSAGE_BYTES]> = const { RefCell::new([0; MESSAGE_BYTES]) };
}

/// Runs the body of the export `name`.
#[inline(always)]
pub fn guard(name: &str, body: impl FnOnce() -> Result) -> NdxStatus {
    match protect(body) {
        Ok(Ok(())) => NDX_STATUS_OK,
        Ok(Err(fault)) => report(name, fault),
        Err(panic) => report(name, describe(panic)),
    }
}

/// Runs our code in the default floating-point mode, and catches its panics silently.
#[inline(always)]
pub fn protect<R>(body: impl FnOnce() -> R) -> std::thread::Result<R> {
    start();
    let host_mode = FloatMode::reset();
    // SAFETY: the flag has no destructor, so it lasts as long as this thread. Looking it up is a call, made only once.
    let quiet = unsafe { &*QUIET.with(std::ptr::from_ref) };
    let was_quiet = quiet.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(body));
    quiet.set(was_quiet);
    host_mode.restore();
    outcome
}

#[cold]
fn describe(panic: Box<dyn std::any::Any + Send>) -> Error {
    let text = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    error!(NDX_STATUS_KERNEL_FAILURE, "internal error: {}", text.unwrap_or("unknown"))
}

#[cold]
fn report(name: &str, fault: Error) -> NdxStatus {
    LAST_ERROR.with_borrow_mut(|message| {
        message.fill(0);
        // A longer message is cut short.
        let _ = write!(&mut message[..MESSAGE_BYTES - 1], "{name}: {fault}");
    });
    fault.status
}

pub fn last_error() -> *const c_char {
    LAST_ERROR.with(RefCell::as_ptr).cast()
}

static STARTED: AtomicBool = AtomicBool::new(false);

#[inline(always)]
pub fn start() {
    if !STARTED.load(Ordering::Acquire) {
        start_once();
    }
}

#[cold]
extern "C" fn start_once() {
    // Unlike Rust's `Once`, this is safe to meet half-way in a forked child.
    static mut ONCE: libc::pthread_once_t = libc::PTHREAD_ONCE_INIT;

    extern "C" fn in_child() {
        pool::forget_helpers();
    }

    extern "C" fn initialise() {
        // SAFETY: both handlers are plain functions of this library. A fork first waits for this routine to end.
        unsafe { libc::pthread_atfork(Some(start_once), None, Some(in_child)) };
        simd::select_level(std::env::var("NDEXEC_SIMD").ok().as_deref());
        if !std::thread::panicking() {
            let print = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                if !QUIET.get() {
                    print(panic)
                }
            }));
        }
        STARTED.store(true, Ordering::Release);
    }

    // SAFETY: only `pthread_once` touches `ONCE`.
    unsafe { libc::pthread_once(&raw mut ONCE, initialise) };
}
