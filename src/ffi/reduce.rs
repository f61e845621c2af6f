//! Reductions.

use std::ffi::{c_int, c_void};

use super::args::{Dims, Export, NO_TADS, Op, Raw, RawTads, WHOLE, export, step};
use super::shortcut;
use crate::array::{Axes, DType};
use crate::engine::{Step, execute, forms};
use crate::error::{NDX_STATUS_OK, NdxStatus, Result, ensure};
use crate::ops::Family;
use crate::ragged::integers::{BATCH, Integers};

/// The export comes in a closure, so that each gets its own copy of the shortcut, with its constants folded in.
#[inline(always)]
fn reduce(
    export: impl Fn() -> Export,
    op: Op,
    uncorrected: bool,
    x: Raw,
    z: Raw,
    dims: Dims,
    tads: RawTads,
) -> NdxStatus {
    let export = export();
    match export.takes(
        #[inline(always)]
        || shortcut::reduce(export, op, uncorrected, [x, z], None, dims, tads),
    ) {
        true => NDX_STATUS_OK,
        false => reduce_any(export, op, uncorrected, x, z, dims, tads),
    }
}

#[inline(never)]
fn reduce_any(export: Export, op: Op, uncorrected: bool, x: Raw, z: Raw, dims: Dims, tads: RawTads) -> NdxStatus {
    export.run(|host| {
        let (step, x, z) = (Step { uncorrected, ..step(op, None)? }, host.input("x", x)?, host.output("z", z)?);
        let axes = host.axes(dims, x.rank())?;
        match host.custom_tads(&x, axes, tads)? {
            None => execute(&step, &x, &z, axes, host.arena),
            Some(tads) => forms::reduce_tads(step, tads, x, z, host.arena),
        }
    })
}

fn reduce_pairs(export: Export, op: Op, [x, y, z]: [Raw; 3], dims: Dims) -> NdxStatus {
    if export.takes(|| shortcut::reduce(export, op, false, [x, z], Some(y), dims, NO_TADS)) {
        return NDX_STATUS_OK;
    }
    export.run(|host| {
        let (step, x, y, z) = (step(op, None)?, host.input("x", x)?, host.input("y", y)?, host.output("z", z)?);
        forms::reduce_pairs(&step, &x, &y, &z, |rank| host.axes(dims, rank), host.arena)
    })
}

fn axes_in(list: &Integers, rank: usize) -> Result<Axes> {
    let mut batches = (0..list.len().max(1)).step_by(BATCH).map(|start| start..list.len().min(start + BATCH));
    batches.try_fold(Axes::NONE, |axes, batch| {
        let (first, alone) = (batch.start, list.len() == 1);
        Ok(axes.union(match list.view.dtype {
            DType::U64 => list.with::<u64, _>(batch, |batch| Axes::parse("axes", batch, first, alone, rank))?,
            _ => list.with::<i64, _>(batch, |batch| Axes::parse("axes", batch, first, alone, rank))?,
        }))
    })
}

/// Reduces all of x to one element with a reduce_bool op. z is bool.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execReduceBoolScalar(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    reduce(
        || export!(ndx_execReduceBoolScalar),
        (Family::ReduceBool, op_num, extra_params),
        false,
        (x, x_shape_info),
        (z.cast_const(), z_shape_info),
        WHOLE,
        NO_TADS,
    )
}

/// Reduces each TAD of x along the given axes with a reduce_bool op. z is bool.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execReduceBool(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    tad_shape_info: *const i64,
    tad_offsets: *const i64,
) -> NdxStatus {
    reduce(
        || export!(ndx_execReduceBool),
        (Family::ReduceBool, op_num, extra_params),
        false,
        (x, x_shape_info),
        (z.cast_const(), z_shape_info),
        (dimension, dimension_length),
        (tad_shape_info, tad_offsets),
    )
}

/// Reduces all of x to one element with a reduce_same op. z has the dtype of x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execReduceSameScalar(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    reduce(
        || export!(ndx_execReduceSameScalar),
        (Family::ReduceSame, op_num, extra_params),
        false,
        (x, x_shape_info),
        (z.cast_const(), z_shape_info),
        WHOLE,
        NO_TADS,
    )
}

/// Reduces each TAD of x along the given axes with a reduce_same op. z has the dtype of x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execReduceSame(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    tad_shape_info: *const i64,
    tad_offsets: *const i64,
) -> NdxStatus {
    reduce(
        || export!(ndx_execReduceSame),
        (Family::ReduceSame, op_num, extra_params),
        false,
        (x, x_shape_info),
        (z.cast_const(), z_shape_info),
        (dimension, dimension_length),
        (tad_shape_info, tad_offsets),
    )
}

/// Reduces all of x to one element with a reduce_float op. z is any float dtype, and extraParams have that dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execReduceFloatScalar(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    reduce(
        || export!(ndx_execReduceFloatScalar),
        (Family::ReduceFloat, op_num, extra_params),
        false,
        (x, x_shape_info),
        (z.cast_const(), z_shape_info),
        WHOLE,
        NO_TADS,
    )
}

/// Reduces each TAD of x along the given axes with a reduce_float op. z is any float dtype, and extraParams have
/// that dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execReduceFloat(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    tad_shape_info: *const i64,
    tad_offsets: *const i64,
) -> NdxStatus {
    reduce(
        || export!(ndx_execReduceFloat),
        (Family::ReduceFloat, op_num, extra_params),
        false,
        (x, x_shape_info),
        (z.cast_const(), z_shape_info),
        (dimension, dimension_length),
        (tad_shape_info, tad_offsets),
    )
}

/// Reduces all of x to one element with a reduce_long op. z is i64 or u64.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execReduceLongScalar(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    reduce(
        || export!(ndx_execReduceLongScalar),
        (Family::ReduceLong, op_num, extra_params),
        false,
        (x, x_shape_info),
        (z.cast_const(), z_shape_info),
        WHOLE,
        NO_TADS,
    )
}

/// Reduces each TAD of x along the given axes with a reduce_long op. z is i64 or u64.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execReduceLong(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    tad_shape_info: *const i64,
    tad_offsets: *const i64,
) -> NdxStatus {
    reduce(
        || export!(ndx_execReduceLong),
        (Family::ReduceLong, op_num, extra_params),
        false,
        (x, x_shape_info),
        (z.cast_const(), z_shape_info),
        (dimension, dimension_length),
        (tad_shape_info, tad_offsets),
    )
}

/// Reduces all of x to one element with a index_reduce op. z is i64 or i32, and gets logical (c-order) indices.
/// Ties give the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execIndexReduceScalar(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    reduce(
        || export!(ndx_execIndexReduceScalar),
        (Family::IndexReduce, op_num, extra_params),
        false,
        (x, x_shape_info),
        (z.cast_const(), z_shape_info),
        WHOLE,
        NO_TADS,
    )
}

/// Reduces each TAD of x along the given axes with a index_reduce op. z is i64 or i32, and gets logical (c-order)
/// indices. Ties give the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execIndexReduce(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    tad_shape_info: *const i64,
    tad_offsets: *const i64,
) -> NdxStatus {
    reduce(
        || export!(ndx_execIndexReduce),
        (Family::IndexReduce, op_num, extra_params),
        false,
        (x, x_shape_info),
        (z.cast_const(), z_shape_info),
        (dimension, dimension_length),
        (tad_shape_info, tad_offsets),
    )
}

/// The variance or standard deviation of all of x. z is any float dtype. If biasCorrected, the divisor is n - 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execSummaryStatsScalar(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
    bias_corrected: bool,
) -> NdxStatus {
    reduce(
        || export!(ndx_execSummaryStatsScalar),
        (Family::SummaryStats, op_num, extra_params),
        !bias_corrected,
        (x, x_shape_info),
        (z.cast_const(), z_shape_info),
        WHOLE,
        NO_TADS,
    )
}

/// The variance or standard deviation along the given axes. z is any float dtype. If biasCorrected, the divisor
/// is n - 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execSummaryStats(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    bias_corrected: bool,
) -> NdxStatus {
    reduce(
        || export!(ndx_execSummaryStats),
        (Family::SummaryStats, op_num, extra_params),
        !bias_corrected,
        (x, x_shape_info),
        (z.cast_const(), z_shape_info),
        (dimension, dimension_length),
        NO_TADS,
    )
}

/// Reduces x and y, paired by logical index, to one element. z is any float dtype, and extraParams have that
/// dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execReduce3Scalar(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    reduce_pairs(
        export!(ndx_execReduce3Scalar),
        (Family::Reduce3, op_num, extra_params),
        [(x, x_shape_info), (y, y_shape_info), (z.cast_const(), z_shape_info)],
        WHOLE,
    )
}

/// Reduces x and y along the given axes: TAD against TAD if their lengths are equal, and otherwise each TAD of
/// the longer against all of the shorter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execReduce3(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
) -> NdxStatus {
    reduce_pairs(
        export!(ndx_execReduce3),
        (Family::Reduce3, op_num, extra_params),
        [(x, x_shape_info), (y, y_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
    )
}

/// The same as ndx_execReduce3. The TAD arguments are ignored, as in libnd4j.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execReduce3TAD(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    tad_shape_info: *const i64,
    tad_offsets: *const i64,
) -> NdxStatus {
    let _ = (tad_shape_info, tad_offsets);
    reduce_pairs(
        export!(ndx_execReduce3TAD),
        (Family::Reduce3, op_num, extra_params),
        [(x, x_shape_info), (y, y_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
    )
}

/// Reduces every TAD of x against every TAD of y. The pair (i, j) goes to logical index i * (TADs of y) + j of z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execReduce3All(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    x_tad_shape_info: *const i64,
    x_tad_offsets: *const i64,
    y_tad_shape_info: *const i64,
    y_tad_offsets: *const i64,
) -> NdxStatus {
    export!(ndx_execReduce3All, |host| {
        let (step, z) =
            (step((Family::Reduce3, op_num, extra_params), None)?, host.output("z", (z.cast_const(), z_shape_info))?);
        let matrix = |name, array, tads| {
            let view = host.input(name, array)?;
            let axes = host.axes((dimension, dimension_length), view.rank())?;
            forms::tad_matrix(&view, axes, host.custom_tads(&view, axes, tads)?, host.arena)
        };
        let x = matrix("x", (x, x_shape_info), (x_tad_shape_info, x_tad_offsets))?;
        let y = matrix("y", (y, y_shape_info), (y_tad_shape_info, y_tad_offsets))?;
        forms::reduce_all_pairs(&step, &x, &y, &z, host.arena)
    })
}

/// Runs any reduction of one input. The axes come as an array of any integer dtype; two NULLs or no elements mean
/// all of x. Variance and deviation divide by n - 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_reduce(
    family: c_int,
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    axes: *const c_void,
    axes_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    export!(ndx_reduce, |host| {
        let family = Family::from_number(family)?;
        ensure!(
            family.is_reduction() && !family.has_y(),
            NDX_STATUS_BAD_PARAMS,
            "family = {} ({family}) is not a reduction of one input",
            family as u8
        );
        let step = step((family, op_num, extra_params), None)?;
        let (x, z) = (host.input("x", (x, x_shape_info))?, host.output("z", (z.cast_const(), z_shape_info))?);
        let axes = match host.optional("axes", (axes, axes_shape_info))? {
            Some(list) if list.len > 0 => axes_in(&Integers::new(&list, host.arena)?, x.rank())?,
            _ => Axes::all(x.rank()),
        };
        execute(&step, &x, &z, axes, host.arena)
    })
}
