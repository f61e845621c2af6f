//! Settings, messages and addresses.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use jni::EnvUnowned;
use jni::errors::{Error, ThrowRuntimeExAndDefault};
use jni::objects::{JByteBuffer, JClass, JString};
use jni::sys::{jint, jlong};
use ndexec::*;

use crate::string;

#[unsafe(no_mangle)]
pub extern "system" fn Java_ndexec_Native_address(mut env: EnvUnowned, _: JClass, buffer: JByteBuffer) -> jlong {
    env.with_env(|env| Ok::<_, Error>(env.get_direct_buffer_address(&buffer)?.expose_provenance() as jlong))
        .resolve::<ThrowRuntimeExAndDefault>()
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_ndexec_Native_text<'a>(
    env: EnvUnowned<'a>,
    _: JClass,
    text: *const c_char,
) -> JString<'a> {
    // SAFETY: the methods' contract.
    unsafe { string(env, text) }
}

#[unsafe(no_mangle)]
pub extern "system" fn Java_ndexec_Native_lastError<'a>(env: EnvUnowned<'a>, _: JClass) -> JString<'a> {
    // SAFETY: the message lasts until this thread's next failure.
    unsafe { string(env, ndx_lastErrorMessage()) }
}

#[unsafe(no_mangle)]
pub extern "system" fn Java_ndexec_Native_version<'a>(env: EnvUnowned<'a>, _: JClass) -> JString<'a> {
    // SAFETY: the string is static.
    unsafe { string(env, ndx_version()) }
}

#[unsafe(no_mangle)]
pub extern "system" fn Java_ndexec_Native_simdLevel<'a>(env: EnvUnowned<'a>, _: JClass) -> JString<'a> {
    // SAFETY: the string is static.
    unsafe { string(env, ndx_simdLevel()) }
}

#[unsafe(no_mangle)]
pub extern "system" fn Java_ndexec_Native_threads(_: EnvUnowned, _: JClass) -> jint {
    // SAFETY: the call takes no pointers.
    unsafe { ndx_threads() }
}

#[unsafe(no_mangle)]
pub extern "system" fn Java_ndexec_Native_setThreads(_: EnvUnowned, _: JClass, threads: jint) -> NdxStatus {
    // SAFETY: the call takes no pointers.
    unsafe { ndx_setThreads(threads) }
}

/// An entry of the op table as `family << 16 | number << 8 | extra parameters`, or -1 past its end.
#[unsafe(no_mangle)]
pub extern "system" fn Java_ndexec_Native_opInfo(_: EnvUnowned, _: JClass, index: jint) -> jint {
    let mut info = MaybeUninit::uninit();
    // SAFETY: a call that succeeds fills `info`.
    let info = unsafe { (ndx_opInfo(index, info.as_mut_ptr()) == NDX_STATUS_OK).then(|| info.assume_init()) };
    info.map_or(-1, |info| info.family << 16 | info.op_num << 8 | info.extra_params)
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_ndexec_Native_buildShapeInfo(
    _: EnvUnowned,
    _: JClass,
    dtype: jint,
    rank: jint,
    extents: *const i64,
    strides: *const i64,
    shape_info: *mut i64,
) -> NdxStatus {
    // SAFETY: the methods' contract.
    unsafe { ndx_shapeInfoBuild(dtype, rank, extents, strides, shape_info) }
}
