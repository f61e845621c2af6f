//! The library as a whole: errors, version, threads, and the op table.

use std::ffi::{c_char, c_int};

use super::args::export;
use super::guard;
use crate::array::DType;
use crate::engine::pool;
use crate::error::{NdxStatus, error};
use crate::kernels::simd;
use crate::ops::Entry;

/// One op in one family.
#[repr(C)]
pub struct NdxOpInfo {
    /// One of NDX_FAMILY_*.
    pub family: i32,
    /// Its number in that family.
    pub op_num: i32,
    /// libnd4j's name for it. The string is static.
    pub name: *const c_char,
    /// Bit n is set if x may have the NDX_DTYPE_* with the value n.
    pub dtypes: u32,
    /// How many values extraParams holds.
    pub extra_params: i32,
}

/// The message of this thread's last failed call, or "". It is valid until the thread's next failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_lastErrorMessage() -> *const c_char {
    guard::last_error()
}

/// The version of the library, to compare with the header's NDX_VERSION.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The instruction set in use: "sse2", "avx2", "avx512" or "neon". The variable NDEXEC_SIMD caps it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_simdLevel() -> *const c_char {
    guard::start();
    simd::level_name().as_ptr()
}

/// How many threads a large call uses, the caller included.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_threads() -> c_int {
    pool::threads() as c_int
}

/// The number of entries in the op table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_opCount() -> c_int {
    Entry::all().count() as c_int
}

/// Sets the thread count of the process, up to 1024. 0 restores the default: NDEXEC_THREADS, or else the CPUs
/// that the process may use. Results do not depend on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_setThreads(threads: c_int) -> NdxStatus {
    export!(ndx_setThreads, |_| pool::set_threads(threads))
}

/// Describes an entry of the op table, which is ordered by family and then by number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_opInfo(index: c_int, info: *mut NdxOpInfo) -> NdxStatus {
    export!(ndx_opInfo, |host| host.give("info", info, || {
        let entry = Entry::all()
            .nth(index as usize)
            .ok_or_else(|| error!(NDX_STATUS_BAD_PARAMS, "index = {index} is not in the op table"))?;
        let dtypes =
            DType::ALL.into_iter().filter(|&dtype| entry.family.takes(dtype)).map(|dtype| 1 << dtype as u32).sum();
        Ok(NdxOpInfo {
            family: entry.family as i32,
            op_num: entry.number.into(),
            name: entry.c_name(),
            dtypes,
            extra_params: entry.op.extra.count as i32,
        })
    }))
}
