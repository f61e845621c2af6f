//! The native methods of the Java class `ndexec.Native`.
//!
//! Java lays out shape infos, steps and lists in direct memory, so a call passes only numbers and never has to ask the
//! JVM for anything. Pointers cross as `jlong`, which is why only 64-bit targets are served.
//!
//! # Safety
//! Every method has the contract of the `ndx_` calls that it makes. `Native` is private to its package, whose classes
//! check each view against its memory and keep that memory reachable.

#![allow(non_snake_case, clippy::missing_safety_doc, clippy::too_many_arguments)]

mod graph;
mod library;
mod ops;
mod ragged;

use std::ffi::{CStr, c_char};
use std::mem::offset_of;

use jni::EnvUnowned;
use jni::errors::ThrowRuntimeExAndDefault;
use jni::objects::JString;
use ndexec::{NdxArray, NdxStep};

// What `Frame.java` relies on.
const _: () = {
    assert!(size_of::<usize>() == 8 && size_of::<NdxArray>() == 16 && size_of::<NdxStep>() == 40);
    assert!(offset_of!(NdxStep, op_num) == 4 && offset_of!(NdxStep, y) == 8);
    assert!(offset_of!(NdxStep, y_shape_info) == 16 && offset_of!(NdxStep, extra_params) == 24);
    assert!(offset_of!(NdxStep, reversed) == 32 && offset_of!(NdxStep, uncorrected) == 33);
    assert!(offset_of!(NdxStep, dtype) == 36 && offset_of!(NdxArray, shape_info) == 8);
};

/// # Safety
/// `text` ends with a NUL.
unsafe fn string<'local>(mut env: EnvUnowned<'local>, text: *const c_char) -> JString<'local> {
    // SAFETY: passed on from the caller.
    let text = unsafe { CStr::from_ptr(text) }.to_string_lossy();
    env.with_env(|env| JString::from_str(env, text)).resolve::<ThrowRuntimeExAndDefault>()
}
