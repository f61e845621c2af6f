//! Chains of steps that run in one pass.

use std::ffi::{c_int, c_void};

use super::args::{Dims, Host, Raw, export};
use crate::array::{Address, Arena, DType, View};
use crate::engine::{Compiler, Program, Step};
use crate::error::{NdxStatus, Result, ensure};
use crate::ops::{Entry, Family};

/// The most steps in one chain.
pub const NDX_MAX_STEPS: usize = 4096;

/// One op of a chain. It takes the value so far as its x.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct NdxStep {
    /// One of NDX_FAMILY_*.
    pub family: i32,
    /// An op of that family.
    pub op_num: i32,
    /// The scalar or second operand, of the value's dtype, broadcast as NumPy does. NULL if the op has none.
    pub y: *const c_void,
    /// NULL if the op has no y.
    pub y_shape_info: *const i64,
    /// This step's own, in the dtype that the family's direct call takes them in.
    pub extra_params: *const c_void,
    /// Computes op(y, value) in place of op(value, y).
    pub reversed: bool,
    /// Variance and deviation divide by n, not n - 1.
    pub uncorrected: bool,
    /// The NDX_DTYPE_* that the result is rounded to. 0 means that of z for the last step, and otherwise the
    /// family's own.
    pub dtype: i32,
}

/// Checks a chain, and copies what describes it into `arena`. Returns its program and its ops.
pub(super) fn compile<'a>(
    host: Host,
    (steps, count): (*const NdxStep, c_int),
    [x, z]: [Raw; 2],
    dims: Dims,
    arena: &'a Arena,
) -> Result<(Program<'a>, &'a [Entry])> {
    ensure!(
        (1..=NDX_MAX_STEPS as c_int).contains(&count),
        NDX_STATUS_BAD_PARAMS,
        "stepCount = {count} is not in [1, {NDX_MAX_STEPS}]"
    );
    let steps = host.list("steps", steps, count as usize)?;
    let keep = |view: View| Ok::<_, crate::error::Error>(&*arena.keep(view.to_arena(arena)?)?);
    let (x, z) = (keep(host.input("x", x)?)?, keep(host.output("z", z)?)?);
    let reduces = steps.iter().any(|step| Family::from_number(step.family).is_ok_and(Family::is_reduction));
    let mut compiler =
        Compiler::new(x, z, host.axes(if reduces { dims } else { super::args::WHOLE }, x.rank())?, steps.len(), arena)?;
    let mut ops = arena.list(steps.len())?;
    for (index, step) in steps.iter().enumerate() {
        let mut push = || {
            let entry = Entry::find(Family::from_number(step.family)?, step.op_num)?;
            ops.push(entry);
            let y = entry.family.has_y().then(|| keep(host.input("y", (step.y, step.y_shape_info))?)).transpose()?;
            let dtype = (step.dtype != 0).then(|| DType::from_number(step.dtype)).transpose()?;
            let (reversed, uncorrected) = (step.reversed, step.uncorrected);
            compiler.push(
                &Step { entry, y, extra: Address::of(step.extra_params), reversed, uncorrected, dtype },
                index + 1 == steps.len(),
            )
        };
        push().map_err(|fault| fault.within(format_args!("step {index}")))?;
    }
    Ok((compiler.finish().map_err(|fault| fault.within(format_args!("step {}", steps.len() - 1)))?, ops.into_slice()))
}

/// Runs a chain of steps in one pass over memory. At most one step is a reduction, over the given axes; the steps
/// after it act on the reduced values, and their operands broadcast against the kept axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execFused(
    steps: *const NdxStep,
    step_count: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
) -> NdxStatus {
    export!(ndx_execFused, |host| compile(
        host,
        (steps, step_count),
        [(x, x_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        host.arena
    )?
    .0
    .run(host.arena))
}
