//! Runs a lone stage on planes of x, y and z where they lie, in the layouts where that beats packing them.

use crate::array::{Address, View};
use crate::engine::chain::Stage;
use crate::engine::nest::{self, Loop, Patch};
use crate::kernels::line::{HALF, LINE};
use crate::kernels::map::{self, Input};
use crate::kernels::stepped;
use crate::kernels::strided::{self, Plane};

/// The fewest elements, and bytes, that repay the start of a plane.
const LEAST_PLANE: usize = 128;
const LEAST_PLANE_BYTES: usize = 512;
/// The fewest elements, and bytes, that repay a kernel's call for each row.
const LEAST_ROW: usize = 192;
const LEAST_ROW_BYTES: usize = 384;

#[derive(Clone, Copy)]
pub enum Direct {
    /// A basic formula walks the plane by itself.
    Strided(strided::Kernel),
    /// The same, with a whole line for each short row. The excess lands on the next row of z, and is overwritten.
    Overrun(strided::Kernel),
    /// The kernel is called for each row.
    Rows,
    /// The kernel computes on the gaps too, so that only its results need packing.
    Gaps,
    /// Operands with every second element are packed a few lines at a time, in turn with the kernel.
    Stepped,
}

impl Direct {
    /// None of these can pass the caches by, which is mostly worth more where the pass `may_bypass` them.
    pub fn choose(x: &View, stages: &[Stage], z: &View, loops: &[Loop], may_bypass: bool) -> Option<Self> {
        let ([stage], [.., inner]) = (stages, loops) else { return None };
        let least_plane = LEAST_PLANE.max(LEAST_PLANE_BYTES / x.dtype.size());
        let is_tiny = matches!(loops, [.., _, outer, _] if outer.extent.saturating_mul(inner.extent) < least_plane);
        if is_tiny || stage.operand.is_some_and(|y| y.cast.is_some()) {
            return None;
        }
        let arrays = Arrays { x, y: stage.operand.map_or(x, |y| &y.view), z, stage, loops, inner };
        let have_rows = |least: usize, factor: usize| !may_bypass && arrays.have_rows(least, factor);
        let walks = || have_rows(LINE / x.dtype.size(), 2) || arrays.suit_lanes(may_bypass);
        let has_small_gaps = || !may_bypass && arrays.share_small_gaps();
        let kernel = stage.mapper.basic.and(strided::kernel(stage.mapper.input));
        if let Some(kernel) = kernel.filter(|_| walks()) {
            Some(Self::Strided(kernel))
        } else if let Some(kernel) = kernel.filter(|_| !may_bypass && arrays.allow_overrun()) {
            Some(Self::Overrun(kernel))
        } else if have_rows(LEAST_ROW.max(LEAST_ROW_BYTES / x.dtype.size()), 4) {
            Some(Self::Rows)
        } else if arrays.have_stepped_rows() && !(has_small_gaps() && z.dtype.size() < x.dtype.size()) {
            Some(Self::Stepped)
        } else {
            has_small_gaps().then_some(Self::Gaps)
        }
    }

    /// A stage of one operand has x for its y.
    ///
    /// # Safety
    /// This was chosen for the stage and the planes' arrays. z's plane can be written, and overlaps no input unless it
    /// is that input.
    #[inline]
    pub unsafe fn run(self, stage: &Stage, planes: &[Patch; 3], tile: Address) {
        // SAFETY: passed on from the caller.
        unsafe {
            match self {
                Self::Strided(kernel) => run_strided(kernel, stage, planes),
                Self::Overrun(kernel) => run_over(kernel, stage, planes),
                Self::Rows => run_rows(stage, planes, tile),
                Self::Stepped => run_stepped(stage, planes),
                Self::Gaps => run_with_gaps(stage, planes, tile),
            }
        }
    }
}

/// What the choice depends on. A stage of one operand has x for its y.
#[derive(Clone, Copy)]
struct Arrays<'a> {
    x: &'a View<'a>,
    y: &'a View<'a>,
    z: &'a View<'a>,
    stage: &'a Stage<'a>,
    loops: &'a [Loop],
    inner: &'a Loop,
}

impl Arrays<'_> {
    /// Whether all have contiguous rows of `least` elements, but for a y with one element in each. If only a repeated
    /// row keeps them from being one run, tiles need no copies, and it takes rows that are longer by a `factor`.
    fn have_rows(self, least: usize, factor: usize) -> bool {
        let Self { x, y, z, inner, loops: [.., outer, _], .. } = self else { return false };
        let has_rows = |view: &View| nest::is_contiguous(view, inner);
        let needs_copy = |view: &View| view.step(outer.axis) != 0 && !nest::walks_evenly(view, outer, inner);
        let least = if [x, y, z].into_iter().any(needs_copy) { least } else { least * factor };
        inner.extent >= least && has_rows(x) && has_rows(z) && (has_rows(y) || y.step(inner.axis) == 0)
    }

    /// Whether a basic stage gains by gathering or scattering its lanes, or by keeping a row's one value in a register.
    fn suit_lanes(self, may_bypass: bool) -> bool {
        let Self { x, y, z, stage, loops, inner } = self;
        let (size, is_float) = (x.dtype.size(), x.dtype.is_float());
        let has_gaps = |view: &View| view.step(inner.axis).unsigned_abs() > size;
        // Packing prefetches, which gathering does not, and a broadcast y is packed only once.
        let is_near = !nest::is_far(x);
        let gathers = size == 8 && is_near && (has_gaps(x) || (is_float && has_gaps(y) && y.len == x.len));
        let steps = [x, y].map(|view| view.step(inner.axis));
        let by_row = !may_bypass && y.len > 1 && steps.contains(&0) && steps.contains(&(size as isize)) && !has_gaps(z);
        let by_lane = (has_gaps(z) || gathers) && stage.mapper.basic.is_some_and(|basic| !basic.may_branch());
        let transposed = |view: &View| nest::transposed_loop(view, loops).is_some();
        let transposed_rows = usize::from(transposed(x)) + usize::from(stage.operand.is_some() && transposed(y));
        let scatters = is_near && has_gaps(z);
        // The lines that one row touches must serve several of its elements, or else stay cached for the next row, and
        // so be few, and spread over the cache's sets.
        let reads_well = |view: &View| {
            let step = view.step(inner.axis);
            let stay_cached = !(8..64).contains(&step.trailing_zeros()) && transposed_rows * inner.extent <= 512;
            let are_shared = step.unsigned_abs() <= HALF && !nest::is_far(view);
            !transposed(view) || (scatters && are_shared) || ((scatters || (gathers && is_float)) && stay_cached)
        };
        // Bytes are quicker packed than taken one by one.
        // Short rows are quicker transposed in a tile, unless they must be scattered anyway.
        let least = if by_lane && (scatters || transposed_rows == 0) { 8 } else { 16 };
        let are_long = (by_lane || by_row) && inner.extent >= least;
        size >= 4 && are_long && reads_well(x) && reads_well(y)
    }

    /// Whether z has long contiguous rows, and an operand every second element of such rows.
    fn have_stepped_rows(self) -> bool {
        let Self { x, y, z, inner, .. } = self;
        let (size, steps) = (x.dtype.size() as isize, [x, y].map(|view| view.step(inner.axis)));
        inner.extent >= stepped::PIECE / x.dtype.size()
            && nest::is_contiguous(z, inner)
            && steps.contains(&(2 * size))
            && steps.iter().all(|step| [0, size, 2 * size].contains(step))
    }

    /// Whether rows take half a line to a line, which can be read from each row and written to each of a packed z.
    fn allow_overrun(self) -> bool {
        let Self { x, y, z, inner, loops: [.., outer, _], .. } = self else { return false };
        let can_be_read = |view: &View| view.step(inner.axis) == 0 || view.step(outer.axis) > 0;
        (HALF..LINE).contains(&inner.extent.saturating_mul(x.dtype.size()))
            && self.have_rows(1, LINE)
            && nest::walks_evenly(z, outer, inner)
            && [x, y].into_iter().all(|view| can_be_read(view) && !view.overlaps(z))
    }

    /// Whether the stage is cheap, and its two operands have the same gaps, of no more elements than they have.
    fn share_small_gaps(self) -> bool {
        let Self { x, y, stage, loops, inner, .. } = self;
        let (size, step) = (x.dtype.size() as isize, x.step(inner.axis));
        let row = (inner.extent as isize).saturating_mul(size);
        let are_small = match loops {
            [.., outer, _] => {
                (step == size || step == 2 * size) && row <= 512 && (row + 1..=2 * row).contains(&x.step(outer.axis))
            }
            _ => step == 2 * size,
        };
        are_small
            && stage.operand.is_some()
            && stage.mapper.cost <= 2
            && loops.iter().all(|each| y.step(each.axis) == x.step(each.axis))
    }
}

/// In the order in which the stage's kernel takes them, with their rows and the elements of each.
#[inline(always)]
fn in_order(stage: &Stage, [x, y, z]: &[Patch; 3]) -> ([Plane; 3], [usize; 2]) {
    let plane =
        |&Patch { start, strides: [pitch, step, ..], next, .. }| Plane { start, pitch, step, is_far: next != 0 };
    (if stage.reversed { [y, x, z] } else { [x, y, z] }.map(plane), [z.counts[0], z.counts[1]])
}

unsafe fn run_strided(kernel: strided::Kernel, stage: &Stage, planes: &[Patch; 3]) {
    let (planes, counts) = in_order(stage, planes);
    // SAFETY: passed on from the caller.
    unsafe { kernel(stage.mapper.basic.expect("only basic stages are strided"), planes, counts) }
}

unsafe fn run_stepped(stage: &Stage, planes: &[Patch; 3]) {
    let (planes, counts) = in_order(stage, planes);
    // SAFETY: passed on from the caller.
    unsafe { stepped::run(&stage.mapper, &stage.params, planes, counts) }
}

unsafe fn run_over(kernel: strided::Kernel, stage: &Stage, planes: &[Patch; 3]) {
    let ([rows, len, ..], size) = (planes[0].counts, planes[0].size);
    let pitch = planes
        .iter()
        .filter(|plane| plane.strides[1] != 0)
        .fold(LINE, |least, plane| least.min(plane.strides[0] as usize));
    // The last rows have no others after them to run over into.
    let early = rows.saturating_sub((LINE - len * size).div_ceil(pitch));
    for (range, len) in [(0..early, LINE / size), (early..rows, len)] {
        // SAFETY: passed on from the caller. The excess lies within the planes' spans, and in z on rows yet to come.
        unsafe { run_strided(kernel, stage, &planes.map(|plane| plane.with_rows(range.clone(), len))) };
    }
}

unsafe fn run_rows(stage: &Stage, [x, y, z]: &[Patch; 3], tile: Address) {
    // SAFETY: passed on from the caller, and a tile holds a chunk.
    unsafe {
        for row in 0..z.counts[0] {
            let start = |patch: &Patch| patch.start.step(row, patch.strides[0]);
            let operand = match y.strides {
                [0, 0, ..] if row > 0 => Input { start: tile, repeats: true },
                [_, 0, ..] => Input { start: map::repeat(y.size, start(y), tile), repeats: true },
                _ => Input::run(start(y)),
            };
            stage.run(Input::run(start(x)), operand, start(z), z.counts[1]);
        }
    }
}

unsafe fn run_with_gaps(stage: &Stage, [x, y, z]: &[Patch; 3], tile: Address) {
    let (mut results, steps) = (z.packed_at(tile), x.strides.map(|stride| stride >> x.size.ilog2()));
    results.strides = steps.map(|step| step * z.size as isize);
    let span = (z.counts[0] - 1) * steps[0] as usize + (z.counts[1] - 1) * steps[1] as usize + 1;
    // SAFETY: passed on from the caller. The gaps lie within the spans of x and y, and at most double the plane.
    unsafe {
        stage.run(Input::run(x.start), Input::run(y.start), tile, span);
        results.copy_to(z);
    }
}
