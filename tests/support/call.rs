//! Calls through the C ABI, written as the header declares them.

use super::*;
use std::ffi::{CStr, c_void};
use std::sync::{Mutex, PoisonError};

/// Makes a call and gives its [`Outcome`], allocating nothing on success.
///
/// `A(x)` stands for an array's data and shape info, `DIMS(axes)` for a slice and its length, and
/// `TAD(tads)` for a TAD shape info and its offsets. Each evaluates its argument twice.
macro_rules! ndx {
    ($call:ident($($args:tt)*)) => { ndx!(@ $call [] $($args)*,) };
    (@ $call:ident [$($done:expr,)*] $(,)?) => {
        // SAFETY: each pointer is null or points to as much memory as its shape info or count claims.
        outcome(stringify!($call), unsafe { ndexec::$call($($done),*) })
    };
    (@ $call:ident [$($done:expr,)*] A($array:expr), $($rest:tt)*) => {
        ndx!(@ $call [$($done,)* $array.data(), $array.info(),] $($rest)*)
    };
    (@ $call:ident [$($done:expr,)*] DIMS($axes:expr), $($rest:tt)*) => {
        ndx!(@ $call [$($done,)* $axes.as_ptr(), $axes.len() as i32,] $($rest)*)
    };
    (@ $call:ident [$($done:expr,)*] TAD($tads:expr), $($rest:tt)*) => {
        ndx!(@ $call [$($done,)* Tads::info(&$tads), Tads::offsets(&$tads),] $($rest)*)
    };
    (@ $call:ident [$($done:expr,)*] $arg:expr, $($rest:tt)*) => {
        ndx!(@ $call [$($done,)* $arg,] $($rest)*)
    };
}

/// An array argument, which may be absent.
pub trait Operand {
    fn data(&self) -> *mut c_void;
    fn info(&self) -> *const i64;
}

impl<T: std::borrow::Borrow<Array>> Operand for Option<T> {
    fn data(&self) -> *mut c_void {
        self.as_ref().map_or(null_mut(), |array| array.borrow().data())
    }

    fn info(&self) -> *const i64 {
        self.as_ref().map_or(null(), |array| array.borrow().info())
    }
}

pub const ABSENT: Option<&Array> = None;
pub const WHOLE: &[i32] = &[];
pub const NO_TADS: Option<Tads> = None;

/// The data pointers and shape infos of a list of arrays.
pub fn pointers(arrays: &[Array]) -> (Vec<*mut c_void>, Vec<*const i64>) {
    arrays.iter().map(|array| (array.data(), array.info())).unzip()
}

#[derive(Debug)]
pub struct Tads {
    pub words: Vec<i64>,
    pub starts: Array,
}

impl Tads {
    pub fn new(dtype: Dtype, shape: &[usize], strides: &[i64], starts: &[i64]) -> Option<Tads> {
        Some(Tads { words: shape_info(dtype, shape, strides), starts: vector(I64, starts) })
    }

    /// The library's own TADs of `x`. An empty array has none to pass.
    pub fn of(x: &Array, axes: &[i32]) -> Option<Tads> {
        if x.is_empty() {
            return None;
        }
        let mut count = 0;
        ndx!(ndx_tadCount(x.info(), DIMS(axes), &mut count)).unwrap();
        let words = Array::zeros(I64, &[2 * x.rank() + 4]);
        let starts = Array::blank(I64, &[count as usize]);
        ndx!(ndx_tadPack(x.info(), DIMS(axes), words.data().cast(), starts.data().cast())).unwrap();
        Some(Tads { words: words.bits().into_iter().map(|word| word as i64).collect(), starts })
    }

    pub fn info(tads: &Option<Tads>) -> *const i64 {
        tads.as_ref().map_or(null(), |tads| tads.words.as_ptr())
    }

    pub fn offsets(tads: &Option<Tads>) -> *const i64 {
        tads.as_ref().map_or(null(), |tads| tads.starts.data().cast_const().cast())
    }
}

#[derive(Debug)]
pub struct Failure {
    pub call: &'static str,
    pub status: i32,
    pub message: String,
}

pub type Outcome<T = ()> = Result<T, Failure>;

/// No argument, however bad, may make the library panic.
pub fn outcome(call: &'static str, status: i32) -> Outcome {
    if status == 0 {
        return Ok(());
    }
    let message = last_message();
    assert!(!message.contains("internal error"), "{message}");
    Err(Failure { call, status, message })
}

pub fn last_message() -> String {
    // SAFETY: the message is a C string that lasts until this thread's next call.
    unsafe { CStr::from_ptr(ndexec::ndx_lastErrorMessage()) }.to_str().unwrap().to_owned()
}

/// Runs a shape query and gives the dtype and extents of its answer, which must be in c order.
pub fn query(call: impl FnOnce(*mut i64) -> Outcome) -> Outcome<(Dtype, Vec<usize>)> {
    let mut words = [-1; 68];
    call(words.as_mut_ptr()).inspect_err(|_| assert_eq!(words, [-1; 68]))?;
    let (dtype, shape, strides) = parse_shape_info(&words);
    let mut axes = shape.iter().zip(strides).zip(c_strides(&shape));
    assert!(shape.contains(&0) || axes.all(|((&n, got), want)| n == 1 || got == want), "{words:?}");
    Ok((dtype, shape))
}

/// The statuses that may report a fault.
pub type Statuses = &'static [i32];
pub const BAD_INPUT: Statuses = &[1];
pub const BAD_SHAPE: Statuses = &[2];
pub const BAD_RANK: Statuses = &[3];
pub const BAD_PARAMS: Statuses = &[4];
pub const BAD_OUTPUT: Statuses = &[5];
pub const BAD_GRAPH: Statuses = &[30];
pub const BAD_LENGTH: Statuses = &[31];
pub const BAD_DIMENSIONS: Statuses = &[32];
pub const BAD_ARGUMENTS: Statuses = &[34];
pub const KERNEL_FAILURE: Statuses = &[50];
/// Arrays that do not fit each other: a fault of shape, rank or length.
pub const MISFIT: Statuses = &[2, 3, 31];
/// Lengths that miss the row count: a fault of value, shape or length.
pub const BAD_TOTAL: Statuses = &[1, 2, 31];
/// A size that overflows, fits no output or cannot be allocated.
pub const TOO_LARGE: Statuses = &[1, 2, 4, 31, 50];

/// Asserts that a call failed, that its message names the call and holds `words`, and that the
/// blank `outputs` are untouched.
#[track_caller]
pub fn refused<T>(outcome: Outcome<T>, statuses: Statuses, words: &[&str], outputs: &[&Array]) {
    let Err(failure) = outcome else { panic!("the call succeeded; expected {statuses:?} {words:?}") };
    assert!(statuses.contains(&failure.status), "{failure:?}: expected status {statuses:?}");
    for word in words.iter().chain([&failure.call.trim_start_matches("ndx_")]) {
        assert!(failure.message.contains(word), "{failure:?}: expected {word:?} in the message");
    }
    assert!(outputs.iter().all(|z| z.is_blank()), "{failure:?} wrote an output");
}

/// Runs `work` at a thread count. The count is global, so those who set it take turns.
pub fn with_threads<T>(threads: i32, work: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    ndx!(ndx_setThreads(threads)).unwrap();
    let result = work();
    ndx!(ndx_setThreads(0)).unwrap();
    result
}

/// Asserts that `call` leaves the same bits in `outputs` at several thread counts.
#[track_caller]
pub fn same_at_every_thread_count(outputs: &[&Array], call: impl Fn() -> Outcome) {
    let run = |threads| {
        for z in outputs {
            z.offsets().into_iter().for_each(|at| z.store(at, u64::from_le_bytes([GUARD; 8])));
        }
        with_threads(threads, &call).unwrap();
        outputs.iter().map(|z| z.bits()).collect::<Vec<_>>()
    };
    let serial = run(1);
    for threads in [2, 5] {
        assert!(run(threads) == serial, "{threads} threads change the bits of {outputs:?}");
    }
}

/// The families of the op table, in the order of their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    TransformSame,
    TransformStrict,
    TransformFloat,
    TransformBool,
    TransformAny,
    Scalar,
    ScalarBool,
    ScalarInt,
    Pairwise,
    PairwiseBool,
    PairwiseInt,
    ReduceSame,
    ReduceFloat,
    ReduceBool,
    ReduceLong,
    IndexReduce,
    SummaryStats,
    Reduce3,
    Broadcast,
    BroadcastBool,
    BroadcastInt,
}
