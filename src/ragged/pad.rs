//! TensorFlow's pad: copy x into the middle of z, then grow that box one axis at a time.

use std::ops::Range;

use arrayvec::ArrayVec;

use super::Call;
use crate::array::{Address, Arena, DType, MAX_RANK, Shape, View};
use crate::engine::{self, pool};
use crate::error::{Result, ensure, error};
use crate::kernels::copy::{self, Axis};

/// A slab of this size stays in cache while its borders are filled in.
const SLAB_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Constant,
    Reflect,
    Symmetric,
}

/// The padded shape. `args` are the mode, then the amounts before and after each axis.
pub fn shape<'a>(x: &Shape<'a>, args: &[i64], arena: &'a Arena) -> Result<Shape<'a>> {
    ensure!(args.len() == 1 + 2 * x.rank(), NDX_STATUS_BAD_PARAMS, "paddings needs one pair for each axis of {x}");
    let mode = mode(args[0])?;
    let extents = arena.try_slice(x.rank(), |axis| {
        let extent = x.extents[axis] as i64;
        let limit = match mode {
            Mode::Constant => i64::MAX,
            Mode::Reflect => (extent - 1).max(0),
            Mode::Symmetric => extent,
        };
        let padded = (2 * axis..2 * axis + 2).try_fold(extent, |total, at| {
            let amount = args[1 + at];
            ensure!(
                (0..=limit).contains(&amount),
                NDX_STATUS_BAD_PARAMS,
                "paddings[{at}] = {amount} is not in [0, {limit}]"
            );
            total
                .checked_add(amount)
                .ok_or_else(|| error!(NDX_STATUS_BAD_SHAPE, "paddings[{at}] = {amount} overflows 64 bits"))
        });
        padded.map(|extent| extent as usize)
    })?;
    Shape::c_order("z", x.dtype, extents, arena)
}

fn mode(number: i64) -> Result<Mode> {
    let found = [Mode::Constant, Mode::Reflect, Mode::Symmetric].get(number as usize).copied();
    found.ok_or_else(|| error!(NDX_STATUS_BAD_PARAMS, "mode = {number} is unknown"))
}

pub fn pad(call: &Call) -> Result {
    let (x, z, arena) = (call.input(0), call.output(0), call.arena);
    let expected = shape(x, call.args, arena)?;
    z.expect_dtype(x.dtype)?;
    ensure!(z.has_extents(expected.extents), NDX_STATUS_BAD_SHAPE, "{} should be {expected}", z.shape);
    if let Some(constant) = &call.inputs[1] {
        constant.expect_dtype(x.dtype).and(constant.expect_len(1))?;
    }
    if call.check_only || z.len == 0 {
        return Ok(());
    }
    let constant = call.inputs[1].map_or(Address::of(&0u64), |constant| constant.data);
    let pad = Pad { x, z, mode: mode(call.args[0])?, amounts: &call.args[1..], constant };
    let work = z.len.saturating_mul(2 * z.dtype.size());
    // Slabs are cut along the first axis that is long enough, and the axes up to it are padded afterwards.
    match (0..x.rank()).find(|&axis| x.extents[axis] >= 16).filter(|_| x.len > 0) {
        None => pad.fill(None, 0..x.rank()),
        Some(axis) => {
            let (extent, slices) = (x.extents[axis], (SLAB_BYTES / (work / 2 / z.extents[axis])).max(1));
            pool::for_each(extent.div_ceil(slices), work, |slab| {
                pad.fill(Some((axis, slab * slices..extent.min((slab + 1) * slices))), axis + 1..x.rank());
            });
            (0..=axis).rev().for_each(|axis| pad.grow(&pad.inner_box(axis + 1), axis));
        }
    }
    if z.dtype == DType::Bool {
        // Makes every byte 0 or 1.
        engine::assign(z, z, arena)?;
    }
    Ok(())
}

/// A range of z's indices on each axis.
type Region = ArrayVec<Range<usize>, MAX_RANK>;

struct Pad<'a> {
    x: &'a View<'a>,
    z: &'a View<'a>,
    mode: Mode,
    amounts: &'a [i64],
    constant: Address,
}

impl Pad<'_> {
    /// Where x lies on the axes before `padded_from`, and all of z on the others.
    fn inner_box(&self, padded_from: usize) -> Region {
        let before = |axis: usize| self.amounts[2 * axis] as usize;
        let range = |axis| {
            if axis < padded_from { before(axis)..before(axis) + self.x.extents[axis] } else { 0..self.z.extents[axis] }
        };
        (0..self.z.rank()).map(range).collect()
    }

    /// Copies x, or a slab of it, and pads that along `axes`.
    fn fill(&self, slab: Option<(usize, Range<usize>)>, axes: Range<usize>) {
        let (mut region, mut from) = (self.inner_box(self.x.rank()), self.x.data);
        if let Some((axis, slab)) = slab {
            from = from.step(slab.start, stride(self.x, axis));
            region[axis] = region[axis].start + slab.start..region[axis].start + slab.end;
        }
        self.write(&region, from, |axis| stride(self.x, axis));
        for axis in axes.rev() {
            self.grow(&region, axis);
            region[axis] = 0..self.z.extents[axis];
        }
    }

    /// Writes the two borders of a finished region along one axis.
    fn grow(&self, region: &Region, axis: usize) {
        let (inner, skip) = (region[axis].clone(), usize::from(self.mode == Mode::Reflect));
        let borders =
            [(0..inner.start, 2 * inner.start + skip), (inner.end..self.z.extents[axis], inner.end.wrapping_sub(skip))];
        for (border, mirrored_end) in borders.into_iter().filter(|(border, _)| !border.is_empty()) {
            let mut region = region.clone();
            region[axis] = border;
            if self.mode == Mode::Constant {
                self.write(&region, self.constant, |_| 0);
            } else {
                let from = self
                    .corner(&region)
                    .step((mirrored_end - 1).wrapping_sub(region[axis].start), stride(self.z, axis));
                self.write(
                    &region,
                    from,
                    |other| if other == axis { -stride(self.z, other) } else { stride(self.z, other) },
                );
            }
        }
    }

    fn corner(&self, region: &Region) -> Address {
        region
            .iter()
            .enumerate()
            .fold(self.z.data, |address, (axis, range)| address.step(range.start, stride(self.z, axis)))
    }

    fn write(&self, region: &Region, from: Address, from_stride: impl Fn(usize) -> isize) {
        let axes = region.iter().enumerate().map(|(axis, range)| Axis {
            count: range.len(),
            from: from_stride(axis),
            to: stride(self.z, axis),
        });
        // SAFETY: the region lies in z and belongs to this thread, and the source is x, the constant, or a finished
        // region of z beside it.
        unsafe { copy::strided(self.z.dtype.size(), axes, from, self.corner(region), 0) }
    }
}

fn stride(view: &View, axis: usize) -> isize {
    view.step(view.rank() - 1 - axis)
}
