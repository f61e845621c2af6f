//! Runs one stage on a plane of x, y and z where they lie. A stage of one operand has x for its y.
//!
//! For safety, the planes belong to arrays of the stage's types and to this thread, z overlaps no input unless it is
//! that input, and the layout chose the route.

use crate::array::Address;
use crate::engine::chain::Stage;
use crate::engine::nest::Patch;
use crate::kernels::map::Input;
use crate::kernels::strided;

pub unsafe fn run_strided(kernel: strided::Kernel, stage: &Stage, [x, y, z]: &[Patch; 3]) {
    let planes = if stage.reversed { [y, x, z] } else { [x, y, z] }
        .map(|&Patch { start, strides: [pitch, step, ..], .. }| strided::Plane { start, pitch, step });
    let basic = stage.mapper.basic.expect("only basic stages are strided");
    // SAFETY: passed on from the caller.
    unsafe { kernel(basic, planes, [z.counts[0], z.counts[1]]) }
}

pub unsafe fn run_rows(stage: &Stage, [x, y, z]: &[Patch; 3], tile: Address) {
    // SAFETY: passed on from the caller, and a tile holds a chunk.
    unsafe {
        let scalar = stage.operand.filter(|y| y.view.len == 1).map(|y| y.repeat(y.view.data, tile, tile));
        for row in 0..z.counts[0] {
            let start = |patch: &Patch| patch.start.step(row, patch.strides[0]);
            stage.run(Input::run(start(x)), scalar.unwrap_or(Input::run(start(y))), start(z), z.counts[1]);
        }
    }
}

pub unsafe fn run_with_gaps(stage: &Stage, [x, y, z]: &[Patch; 3], tile: Address) {
    let (mut results, steps) = (z.packed_at(tile), x.strides.map(|stride| stride >> x.size.ilog2()));
    results.strides = steps.map(|step| step * z.size as isize);
    let span = (z.counts[0] - 1) * steps[0] as usize + (z.counts[1] - 1) * steps[1] as usize + 1;
    // SAFETY: passed on from the caller. The gaps lie within the spans of x and y, and at most double the plane.
    unsafe {
        stage.run(Input::run(x.start), Input::run(y.start), tile, span);
        results.copy_to(z);
    }
}
