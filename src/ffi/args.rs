//! A host's pointers, and how they are checked.

use std::ffi::{c_int, c_void};

use super::guard::guard;
use crate::array::{Address, Arena, Axes, Shape, View, shape_info};
use crate::engine::Step;
use crate::engine::tads::Tads;
use crate::error::{NdxStatus, Result, ensure, error};
use crate::ops::{Entry, Family};

/// An array as one value, for the calls that take lists of arrays.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct NdxArray {
    /// Element zero.
    pub data: *mut c_void,
    /// NULL, with a NULL `data`, for an optional array that is left out.
    pub shape_info: *const i64,
}

/// Proof that the code runs in the export of this name, and so that the pointers at hand keep the exports' contract.
/// It, and the [`Host`] that it lends, may be handed only pointers that the export was given.
#[derive(Clone, Copy)]
pub struct Export(pub &'static str);

/// An export's checked access to the host's memory.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub arena: &'a Arena,
}

impl Export {
    #[inline(always)]
    pub fn run(self, body: impl FnOnce(Host) -> Result) -> NdxStatus {
        guard(self.0, || Arena::scoped(|arena| body(Host { arena })))
    }
}

/// The [`Export`] of this name, or the status of running a body in it.
macro_rules! export {
    ($name:ident $(, $body:expr)?) => {
        $crate::ffi::args::Export(stringify!($name))$(.run($body))?
    };
}

pub(super) use export;

/// An array's data and shape info.
pub type Raw = (*const c_void, *const i64);
/// A list of axes and its length.
pub type Dims = (*const c_int, c_int);
/// A TAD shape info and offsets.
pub type RawTads = (*const i64, *const i64);

pub const WHOLE: Dims = (std::ptr::null(), 0);
pub const NO_TADS: RawTads = (std::ptr::null(), std::ptr::null());

impl<'a> Host<'a> {
    #[inline(always)]
    pub fn shape(self, name: &'static str, words: *const i64) -> Result<Shape<'a>> {
        // SAFETY: the exports' contract.
        unsafe { shape_info::read(name, words) }
    }

    pub fn write_shape(self, shape: &Shape, words: *mut i64) -> Result {
        // SAFETY: the exports' contract.
        unsafe { shape_info::write(shape, words) }
    }

    #[inline(always)]
    pub fn input(self, name: &'static str, (data, words): Raw) -> Result<View<'a>> {
        // SAFETY: the exports' contract.
        unsafe { View::input(Address::of(data), self.shape(name, words)?.explicit()) }
    }

    #[inline(always)]
    pub fn output(self, name: &'static str, (data, words): Raw) -> Result<View<'a>> {
        // SAFETY: the exports' contract.
        unsafe { View::output(Address::of(data), self.shape(name, words)?.explicit()) }
    }

    /// Two nulls mean that the array is left out.
    pub fn optional(self, name: &'static str, array: Raw) -> Result<Option<View<'a>>> {
        (!(array.0.is_null() && array.1.is_null())).then(|| self.input(name, array)).transpose()
    }

    #[inline(always)]
    pub fn list<T>(self, name: &str, start: *const T, len: usize) -> Result<&'a [T]> {
        if len == 0 {
            return Ok(&[]);
        }
        check_pointer(name, start, len)?;
        // SAFETY: the exports' contract.
        Ok(unsafe { std::slice::from_raw_parts(start, len) })
    }

    /// Where results go. They may be uninitialised until then.
    pub fn results<T>(self, name: &str, start: *mut T, len: usize) -> Result<&'a mut [std::mem::MaybeUninit<T>]> {
        if len == 0 {
            return Ok(&mut []);
        }
        check_pointer(name, start, len)?;
        // SAFETY: the exports' contract.
        Ok(unsafe { std::slice::from_raw_parts_mut(start.cast(), len) })
    }

    /// Checks where a result goes, then computes and stores it.
    pub fn give<T>(self, name: &str, to: *mut T, result: impl FnOnce() -> Result<T>) -> Result {
        check_pointer(name, to, 1)?;
        let result = result()?;
        self.results(name, to, 1)?[0].write(result);
        Ok(())
    }

    #[inline(always)]
    pub fn axes(self, (list, len): Dims, rank: usize) -> Result<Axes> {
        let len = count("dimensionLength", len)?;
        Axes::parse("dimension", self.list("dimension", list, if list.is_null() { 0 } else { len })?, 0, len == 1, rank)
    }

    /// The TADs that the host gave for an input, unless they are the usual ones along `axes`.
    #[inline(always)]
    pub fn custom_tads(self, view: &View<'a>, axes: Axes, (words, offsets): RawTads) -> Result<Option<Tads<'a>>> {
        if words.is_null() && offsets.is_null() {
            return Ok(None);
        }
        let shape = self.shape("tadShapeInfo", words)?;
        if view.len > 0 {
            check_pointer("tadOffsets", offsets, 1)?;
        }
        // SAFETY: the exports' contract.
        unsafe { Tads::custom(view, axes, shape, offsets, self.arena) }
    }

    /// Checks that any TADs that the host gave for an output are its own.
    pub fn own_tads(self, view: &View<'a>, axes: Axes, tads: RawTads) -> Result {
        let own = self.custom_tads(view, axes, tads)?.is_none();
        ensure!(own, NDX_STATUS_BAD_OUTPUT, "the TADs given for {} are not its own along these axes", view.shape);
        Ok(())
    }
}

#[inline(always)]
pub fn count(name: &str, value: c_int) -> Result<usize> {
    usize::try_from(value).map_err(|_| error!(NDX_STATUS_BAD_PARAMS, "{} = {} is negative", { name }, { value }))
}

#[inline(always)]
fn check_pointer<T>(name: &str, start: *const T, len: usize) -> Result {
    ensure!(!start.is_null(), NDX_STATUS_BAD_INPUT, "{} is null", { name });
    ensure!(start.is_aligned(), NDX_STATUS_BAD_INPUT, "{} = {:p} is misaligned", { name }, { start });
    ensure!(
        len <= isize::MAX as usize / size_of::<T>(),
        NDX_STATUS_BAD_SHAPE,
        "{} values of {} overflow 64 bits",
        { len },
        { name }
    );
    Ok(())
}

/// An op's family, number and extra parameters.
pub type Op = (Family, c_int, *const c_void);

#[inline(always)]
pub fn step<'a>((family, number, extra): Op, y: Option<&'a View<'a>>) -> Result<Step<'a>> {
    Ok(Step::new(Entry::find(family, number)?, y, Address::of(extra)))
}
