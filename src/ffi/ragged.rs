//! The partition, padding and segment operators.

use std::ffi::{c_int, c_void};

use super::args::{Host, NdxArray, Raw, count, export};
use crate::array::View;
use crate::error::{NdxStatus, Result, ensure, error};
use crate::ragged::{self, Call, Operator, partition, stitch};

/// Checks a list of arrays against the names that an operator gives them.
fn views<'a>(
    host: Host<'a>,
    names: &[&'static str],
    len: usize,
    array: impl Fn(usize) -> Raw,
    written: bool,
) -> Result<&'a [Option<View<'a>>]> {
    let (repeats, names) = if let ["*", names @ ..] = names { (true, names) } else { (false, names) };
    let fits = if repeats { len > 0 && len.is_multiple_of(names.len()) } else { len == names.len() };
    ensure!(fits, NDX_STATUS_BAD_PARAMS, "{len} arrays were given for {names:?}");
    let views = host.arena.try_slice(len, |index| {
        let (name, array) = (names[index % names.len()], array(index));
        let view = match name.strip_suffix('?') {
            Some(_) if array.0.is_null() && array.1.is_null() => return Ok(None),
            bare if written => host.output(bare.unwrap_or(name), array),
            bare => host.input(bare.unwrap_or(name), array),
        };
        view.map(Some).map_err(|fault| {
            if repeats { fault.within(format_args!("{name}[{}]", index / names.len())) } else { fault }
        })
    });
    Ok(views?)
}

fn run(host: Host, operator: &'static Operator, inputs: &[Raw], outputs: &[Raw], args: &[i64]) -> Result {
    let inputs = views(host, operator.inputs, inputs.len(), |index| inputs[index], false)?;
    let outputs = views(host, operator.outputs, outputs.len(), |index| outputs[index], true)?;
    Call { operator, inputs, outputs, args, arena: host.arena, check_only: false }.run()
}

/// An operator's number, inputs, outputs and integer arguments, each list with its length.
pub(super) type Lists = (c_int, (*const NdxArray, c_int), (*const NdxArray, c_int), (*const i64, c_int));

pub(super) fn call<'a>(host: Host<'a>, (number, inputs, outputs, args): Lists) -> Result<Call<'a>> {
    let operator = ragged::OPERATORS
        .get(number as usize)
        .ok_or_else(|| error!(NDX_STATUS_BAD_PARAMS, "op = {number} is unknown"))?;
    let arrays = |name, (start, len): (*const NdxArray, c_int), names, written| {
        let list = host.list(name, start, count(name, len)?)?;
        views(host, names, list.len(), |index| (list[index].data.cast_const(), list[index].shape_info), written)
    };
    let (inputs, outputs) =
        (arrays("inputs", inputs, operator.inputs, false)?, arrays("outputs", outputs, operator.outputs, true)?);
    let args = host.list("args", args.0, count("argCount", args.1)?)?;
    let fits = args.len() == operator.args.len() || operator.args.first() == Some(&"*");
    ensure!(fits, NDX_STATUS_BAD_PARAMS, "{} args were given for {:?}", args.len(), operator.args);
    Ok(Call { operator, inputs, outputs, args, arena: host.arena, check_only: false })
}

/// The mode and the paddings of x, as one list.
pub(super) fn pad_args<'a>(host: Host<'a>, x: *const i64, paddings: *const i64, mode: c_int) -> Result<&'a [i64]> {
    // A rank-0 empty array counts as `[0]`, but the host has no paddings for it.
    let x = host.shape("x", x)?;
    let paddings = if x.rank() == 0 && x.len == 0 { &[0, 0] } else { host.list("paddings", paddings, 2 * x.rank())? };
    Ok(host.arena.slice(1 + paddings.len(), |index| if index == 0 { mode.into() } else { paddings[index - 1] })?)
}

/// Counts how many ids name each partition, which gives the shapes that ndx_dynamicPartition needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_dynamicPartitionCounts(
    ids: *const c_void,
    ids_shape_info: *const i64,
    num_partitions: c_int,
    counts: *mut i64,
) -> NdxStatus {
    export!(ndx_dynamicPartitionCounts, |host| {
        let (ids, partitions) =
            (host.input("ids", (ids, ids_shape_info))?, partition::check_count(num_partitions.into())?);
        host.list("counts", counts.cast_const().cast::<std::mem::MaybeUninit<i64>>(), partitions)?;
        let totals = partition::counts(&ids, partitions, host.arena)?;
        for (result, &total) in host.results("counts", counts, partitions)?.iter_mut().zip(totals) {
            result.write(total as i64);
        }
        Ok(())
    })
}

/// TensorFlow's DynamicPartition: sends each row of x to z[id], keeping their order. The shape of ids begins that
/// of x, and z[p] has one row for each id that is p.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_dynamicPartition(
    x: *const c_void,
    x_shape_info: *const i64,
    ids: *const c_void,
    ids_shape_info: *const i64,
    num_partitions: c_int,
    z: *const *mut c_void,
    z_shape_info: *const *const i64,
) -> NdxStatus {
    export!(ndx_dynamicPartition, |host| {
        let partitions = partition::check_count(num_partitions.into())?;
        let (z, words) = (host.list("z", z, partitions)?, host.list("zShapeInfo", z_shape_info, partitions)?);
        let outputs = host.arena.slice(partitions, |index| (z[index].cast_const(), words[index]))?;
        run(host, &ragged::DYNAMIC_PARTITION, &[(x, x_shape_info), (ids, ids_shape_info)], outputs, &[])
    })
}

/// TensorFlow's DynamicStitch: z[indices[m][i]] = x[m][i]. The last duplicate wins, and rows that no index names
/// are zero. z has one row more than the largest index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_dynamicStitch(
    count: c_int,
    indices: *const *const c_void,
    indices_shape_info: *const *const i64,
    x: *const *const c_void,
    x_shape_info: *const *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    export!(ndx_dynamicStitch, |host| {
        let count = stitch::check_count(count.into())?;
        let data = [host.list("indices", indices, count)?, host.list("x", x, count)?];
        let words =
            [host.list("indicesShapeInfo", indices_shape_info, count)?, host.list("xShapeInfo", x_shape_info, count)?];
        let inputs = host.arena.slice(2 * count, |index| (data[index % 2][index / 2], words[index % 2][index / 2]))?;
        run(host, &ragged::DYNAMIC_STITCH, inputs, &[(z.cast_const(), z_shape_info)], &[])
    })
}

/// Caffe2's AddPadding: puts startWidth copies of startRow before each sequence of x, and endWidth copies of
/// endRow after it. Optional: lengths (x is then one sequence), startRow (zeros), endRow (startRow) and zLengths.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_addPadding(
    x: *const c_void,
    x_shape_info: *const i64,
    lengths: *const c_void,
    lengths_shape_info: *const i64,
    start_width: c_int,
    end_width: c_int,
    start_row: *const c_void,
    start_row_shape_info: *const i64,
    end_row: *const c_void,
    end_row_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    z_lengths: *mut c_void,
    z_lengths_shape_info: *const i64,
) -> NdxStatus {
    export!(ndx_addPadding, |host| run(
        host,
        &ragged::ADD_PADDING,
        &[
            (x, x_shape_info),
            (lengths, lengths_shape_info),
            (start_row, start_row_shape_info),
            (end_row, end_row_shape_info)
        ],
        &[(z.cast_const(), z_shape_info), (z_lengths.cast_const(), z_lengths_shape_info)],
        &[start_width.into(), end_width.into()]
    ))
}

/// Caffe2's RemovePadding: drops the first startWidth and last endWidth rows of each sequence. lengths and
/// zLengths are optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_removePadding(
    x: *const c_void,
    x_shape_info: *const i64,
    lengths: *const c_void,
    lengths_shape_info: *const i64,
    start_width: c_int,
    end_width: c_int,
    z: *mut c_void,
    z_shape_info: *const i64,
    z_lengths: *mut c_void,
    z_lengths_shape_info: *const i64,
) -> NdxStatus {
    export!(ndx_removePadding, |host| run(
        host,
        &ragged::REMOVE_PADDING,
        &[(x, x_shape_info), (lengths, lengths_shape_info)],
        &[(z.cast_const(), z_shape_info), (z_lengths.cast_const(), z_lengths_shape_info)],
        &[start_width.into(), end_width.into()]
    ))
}

/// Caffe2's GatherPadding: sums the first startWidth rows of all sequences into zStart, and their last endWidth
/// rows into zEnd. lengths is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_gatherPadding(
    x: *const c_void,
    x_shape_info: *const i64,
    lengths: *const c_void,
    lengths_shape_info: *const i64,
    start_width: c_int,
    end_width: c_int,
    z_start: *mut c_void,
    z_start_shape_info: *const i64,
    z_end: *mut c_void,
    z_end_shape_info: *const i64,
) -> NdxStatus {
    export!(ndx_gatherPadding, |host| run(
        host,
        &ragged::GATHER_PADDING,
        &[(x, x_shape_info), (lengths, lengths_shape_info)],
        &[(z_start.cast_const(), z_start_shape_info), (z_end.cast_const(), z_end_shape_info)],
        &[start_width.into(), end_width.into()]
    ))
}

/// Caffe2's PadEmptySamples: gives each empty sequence one row of zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_padEmptySamples(
    x: *const c_void,
    x_shape_info: *const i64,
    lengths: *const c_void,
    lengths_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    z_lengths: *mut c_void,
    z_lengths_shape_info: *const i64,
) -> NdxStatus {
    export!(ndx_padEmptySamples, |host| run(
        host,
        &ragged::PAD_EMPTY_SAMPLES,
        &[(x, x_shape_info), (lengths, lengths_shape_info)],
        &[(z.cast_const(), z_shape_info), (z_lengths.cast_const(), z_lengths_shape_info)],
        &[]
    ))
}

/// TensorFlow's Pad and MirrorPad. paddings holds the amounts before and after each axis, and mode is one of
/// NDX_PAD_*. constant points to one element of the dtype of x; NULL means zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_pad(
    x: *const c_void,
    x_shape_info: *const i64,
    paddings: *const i64,
    mode: c_int,
    constant: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    export!(ndx_pad, |host| {
        let mut scalar = [0; 4];
        let dtype = host.shape("x", x_shape_info)?.dtype;
        host.write_shape(&crate::array::Shape::new("constant", dtype, &[], &[])?, scalar.as_mut_ptr())?;
        let constant = (constant, if constant.is_null() { std::ptr::null() } else { scalar.as_ptr() });
        run(
            host,
            &ragged::PAD,
            &[(x, x_shape_info), constant],
            &[(z.cast_const(), z_shape_info)],
            pad_args(host, x_shape_info, paddings, mode)?,
        )
    })
}

/// Caffe2's SortedSegmentRange: reduces the rows that share an id, with one of NDX_REDUCER_*. The ids start at 0
/// and rise by 0 or 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_sortedSegmentRange(
    reducer: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    ids: *const c_void,
    ids_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    export!(ndx_sortedSegmentRange, |host| run(
        host,
        &ragged::SORTED_SEGMENT_RANGE,
        &[(x, x_shape_info), (ids, ids_shape_info)],
        &[(z.cast_const(), z_shape_info)],
        &[reducer.into()]
    ))
}

/// The gradient dx of ndx_sortedSegmentRange, from its result y and the gradient dy of that. Prod has none. Every
/// row that ties for a max or min gets the whole gradient.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_sortedSegmentRangeGradient(
    reducer: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    y: *const c_void,
    y_shape_info: *const i64,
    dy: *const c_void,
    dy_shape_info: *const i64,
    ids: *const c_void,
    ids_shape_info: *const i64,
    dx: *mut c_void,
    dx_shape_info: *const i64,
) -> NdxStatus {
    export!(ndx_sortedSegmentRangeGradient, |host| run(
        host,
        &ragged::SORTED_SEGMENT_RANGE_GRADIENT,
        &[(x, x_shape_info), (y, y_shape_info), (dy, dy_shape_info), (ids, ids_shape_info)],
        &[(dx.cast_const(), dx_shape_info)],
        &[reducer.into()]
    ))
}

/// TensorFlow's Segment ops: as ndx_sortedSegmentRange, but the ids may have gaps. An empty segment's max and min
/// are 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_sortedSegment(
    reducer: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    ids: *const c_void,
    ids_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    export!(ndx_sortedSegment, |host| run(
        host,
        &ragged::SORTED_SEGMENT,
        &[(x, x_shape_info), (ids, ids_shape_info)],
        &[(z.cast_const(), z_shape_info)],
        &[reducer.into()]
    ))
}

/// TensorFlow's UnsortedSegment ops. The first extent of z is the number of segments, and rows with a negative id
/// are dropped. An empty segment's max and min are the dtype's extreme finite values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_unsortedSegment(
    reducer: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    ids: *const c_void,
    ids_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    export!(ndx_unsortedSegment, |host| run(
        host,
        &ragged::UNSORTED_SEGMENT,
        &[(x, x_shape_info), (ids, ids_shape_info)],
        &[(z.cast_const(), z_shape_info)],
        &[reducer.into()]
    ))
}

/// Caffe2's Lengths ops: row b of z reduces the next lengths[b] rows of x. An empty segment's max is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_lengthsReduce(
    reducer: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    lengths: *const c_void,
    lengths_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    export!(ndx_lengthsReduce, |host| run(
        host,
        &ragged::LENGTHS_REDUCE,
        &[(x, x_shape_info), (lengths, lengths_shape_info)],
        &[(z.cast_const(), z_shape_info)],
        &[reducer.into()]
    ))
}

/// Caffe2's SparseLengths ops: as ndx_lengthsReduce over the rows x[indices[i]]. z has the dtype of x, or f32 for
/// a half-precision x. The optional weights go with sum only, and have the dtype of z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_sparseLengthsReduce(
    reducer: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    indices: *const c_void,
    indices_shape_info: *const i64,
    lengths: *const c_void,
    lengths_shape_info: *const i64,
    weights: *const c_void,
    weights_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    export!(ndx_sparseLengthsReduce, |host| run(
        host,
        &ragged::SPARSE_LENGTHS_REDUCE,
        &[
            (x, x_shape_info),
            (indices, indices_shape_info),
            (lengths, lengths_shape_info),
            (weights, weights_shape_info)
        ],
        &[(z.cast_const(), z_shape_info)],
        &[reducer.into()]
    ))
}

/// Runs any of the operators above from lists. op is one of NDX_RAGGED_*, whose comment gives the order of its
/// inputs, outputs and args.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execRagged(
    op: c_int,
    inputs: *const NdxArray,
    input_count: c_int,
    outputs: *const NdxArray,
    output_count: c_int,
    args: *const i64,
    arg_count: c_int,
) -> NdxStatus {
    export!(ndx_execRagged, |host| call(host, (op, (inputs, input_count), (outputs, output_count), (args, arg_count)))?
        .run())
}
