//! Faults, as the status and message that a host sees.

use std::fmt::{Display, Write};

/// What a call returns: `NDX_STATUS_OK`, or libnd4j's status number for the fault.
pub type NdxStatus = i32;

/// The call succeeded.
pub const NDX_STATUS_OK: NdxStatus = 0;
/// A pointer is null or misaligned, or an id, index, length or TAD offset is out of range.
pub const NDX_STATUS_BAD_INPUT: NdxStatus = 1;
/// A shape info is corrupt, a size overflows, or shapes do not fit each other.
pub const NDX_STATUS_BAD_SHAPE: NdxStatus = 2;
/// An array has a rank that the call does not take.
pub const NDX_STATUS_BAD_RANK: NdxStatus = 3;
/// An op, family, reducer or mode is unknown, or a parameter is missing or out of range.
pub const NDX_STATUS_BAD_PARAMS: NdxStatus = 4;
/// An output overlaps itself or another output.
pub const NDX_STATUS_BAD_OUTPUT: NdxStatus = 5;
/// A graph call names an unknown node, would close a cycle, or finds the graph in use.
pub const NDX_STATUS_BAD_GRAPH: NdxStatus = 30;
/// An array has the wrong number of elements.
pub const NDX_STATUS_BAD_LENGTH: NdxStatus = 31;
/// An axis is out of range.
pub const NDX_STATUS_BAD_DIMENSIONS: NdxStatus = 32;
/// An array has a dtype that the call does not take.
pub const NDX_STATUS_BAD_ARGUMENTS: NdxStatus = 34;
/// Working memory could not be allocated, or ndexec has a bug.
pub const NDX_STATUS_KERNEL_FAILURE: NdxStatus = 50;

thread_local! {
    /// Whether this thread is running our code, whose panics become a status and must not print.
    pub static QUIET: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

pub type Result<T = ()> = std::result::Result<T, Error>;

/// Reporting one never aborts: if memory has run out, the message is cut short.
#[derive(Debug, thiserror::Error)]
#[error("{}", if .message.is_empty() { "out of memory" } else { .message })]
pub struct Error {
    pub status: NdxStatus,
    message: String,
}

/// Writes to a string for as long as it can grow.
struct Fallible<'a>(&'a mut String);

impl Write for Fallible<'_> {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.try_reserve(text.len()).map_err(|_| std::fmt::Error)?;
        self.0.write_str(text)
    }
}

impl Error {
    #[cold]
    #[inline(never)]
    pub fn new(status: NdxStatus, text: impl Display) -> Self {
        let mut message = String::new();
        let _ = write!(Fallible(&mut message), "{text}");
        Self { status, message }
    }

    /// Says where the fault lies, such as in which step.
    pub fn within(self, place: impl Display) -> Self {
        Self::new(self.status, format_args!("{place}: {self}"))
    }
}

impl From<std::collections::TryReserveError> for Error {
    fn from(cause: std::collections::TryReserveError) -> Self {
        Self::new(NDX_STATUS_KERNEL_FAILURE, cause)
    }
}

// These three report that memory has run out, where the standard library's own would abort.

pub fn try_push<T>(list: &mut Vec<T>, item: T) -> Result {
    list.try_reserve(1)?;
    list.push(item);
    Ok(())
}

pub fn try_box<T>(item: T) -> Result<Box<T>> {
    let mut list = Vec::new();
    list.try_reserve_exact(1)?;
    list.push(item);
    // SAFETY: a slice of one item has that item's layout.
    Ok(unsafe { Box::from_raw(Box::into_raw(list.into_boxed_slice()).cast()) })
}

pub fn try_format(text: impl Display) -> Result<String> {
    let mut string = String::new();
    match write!(Fallible(&mut string), "{text}") {
        Ok(()) => Ok(string),
        Err(_) => Err(Error { status: NDX_STATUS_KERNEL_FAILURE, message: String::new() }),
    }
}

/// Builds an error from the name of a status constant and a format string.
macro_rules! error {
    ($status:ident, $($message:tt)+) => {
        $crate::error::Error::new($crate::error::$status, format_args!($($message)+))
    };
}

/// Returns an error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            return Err($crate::error::error!($($error)+));
        }
    };
}

pub(crate) use {ensure, error};
