//! The executioner's ways of pairing operands, each restated as the broadcasting that the engine does.

use super::tads::Tads;
use super::{Step, execute, snapshot};
use crate::array::{Arena, Axes, Shape, View};
use crate::error::{Result, ensure};

/// The elements of a view, in logical order, over the `axes` of `extents`. Copies them only if no strides will do.
fn conform<'a>(view: &View<'a>, extents: &[usize], axes: Axes, arena: &'a Arena) -> Result<&'a View<'a>> {
    let conformed = match view.spread(extents, axes, arena)? {
        Some(spread) => spread,
        None => snapshot(view, arena)?.spread(extents, axes, arena)?.expect("a dense array takes any shape"),
    };
    Ok(arena.keep(conformed)?)
}

/// Pairs x, z and any y by logical index. A y of one element is repeated.
pub fn pairwise<'a>(step: &Step<'a>, x: &'a View<'a>, z: &'a View<'a>, arena: &'a Arena) -> Result {
    let (mut step, mut x) = (*step, x);
    if !(z.has_extents(x.extents) && step.y.is_none_or(|y| y.len == 1 || y.has_extents(x.extents))) {
        (x, step.y) = reshape_together(x, step.y, z, arena)?;
    }
    execute(&step, x, z, Axes::NONE, arena)
}

fn reshape_together<'a>(
    x: &'a View<'a>,
    y: Option<&'a View<'a>>,
    z: &View,
    arena: &'a Arena,
) -> Result<(&'a View<'a>, Option<&'a View<'a>>)> {
    let full_y = y.filter(|y| y.len != 1);
    z.expect_len(x.len).and(full_y.map_or(Ok(()), |y| y.expect_len(x.len)))?;
    // Dense arrays take any shape, so the common shape should be that of one that is not dense.
    let extents = if z.dense { full_y.filter(|_| x.dense).unwrap_or(x).extents } else { z.extents };
    let reshape = |view| conform(view, extents, Axes::all(extents.len()), arena);
    Ok((reshape(x)?, full_y.map(reshape).transpose()?.or(y)))
}

/// Broadcasts x and y against each other, as NumPy does.
pub fn broadcast<'a>(step: &Step<'a>, x: &'a View<'a>, y: &'a View<'a>, z: &'a View<'a>, arena: &'a Arena) -> Result {
    y.expect_dtype(x.dtype)?;
    let result = x.broadcast(y, z.dtype, arena)?;
    ensure!(z.long_extents().eq(result.long_extents()), NDX_STATUS_BAD_SHAPE, "{} should be {result}", z.shape);
    // Only the second operand is spared being expanded again and again, so the smaller one goes there.
    let (large, small, reversed) = if x.len >= y.len { (x, y, false) } else { (y, x, true) };
    let large = arena.keep(large.broadcast_to(result.extents, arena)?)?;
    execute(&Step { y: Some(small), reversed, ..*step }, large, z, Axes::NONE, arena)
}

/// What the second operand of an op along axes holds.
#[derive(Clone, Copy)]
pub enum Spread {
    /// A value for each place in a TAD.
    WithinTads,
    /// A value for each TAD.
    OverTads,
}

/// Applies an element-wise op to each TAD of x along `axes`, or to each of a custom set.
pub fn along<'a>(
    step: &Step<'a>,
    spread: Spread,
    x: &'a View<'a>,
    z: &'a View<'a>,
    axes: Axes,
    custom: Option<Tads<'a>>,
    arena: &'a Arena,
) -> Result {
    ensure!(z.has_extents(x.extents), NDX_STATUS_BAD_SHAPE, "{} does not match {}", z.shape, x.shape);
    let lay_out = |extents: &[usize], axes: Axes| {
        let y = step.y.expect("ops along axes have a second operand");
        let covered = if let Spread::WithinTads = spread { axes } else { axes.complement(extents.len()) };
        y.expect_len(covered.len_in(extents)).and_then(|()| conform(y, extents, covered, arena))
    };
    let Some(tads) = custom else {
        return execute(&Step { y: Some(lay_out(x.extents, axes)?), ..*step }, x, z, Axes::NONE, arena);
    };
    let (outputs, stacked) = (Tads::along(z, axes, arena)?, tads.stacked_extents(arena)?);
    let (tad_len, expected) = (tads.shape.len, outputs.shape.len);
    ensure!(
        tad_len == expected,
        NDX_STATUS_BAD_LENGTH,
        "tadShapeInfo has {tad_len} elements, but z's TADs have {expected}"
    );
    let y = lay_out(stacked, Axes::after_first(stacked.len()))?;
    let y = if y.overlaps(z) { snapshot(y, arena)? } else { *y }.broadcast_to(stacked, arena)?;
    let operands = Tads::along(&y, Axes::after_first(y.rank()), arena)?;
    Tads::for_each_run([&tads.apart_from(x, z, arena)?, &operands, &outputs], |views, arena| {
        let step = Step { reversed: step.reversed, ..Step::new(step.entry, Some(&views[1]), step.extra) };
        execute(&step, &views[0], &views[2], Axes::NONE, arena)
    })
}

/// Reduces each of a custom set of TADs into the element of z with its index.
pub fn reduce_tads<'a>(step: Step<'a>, tads: Tads<'a>, x: View<'a>, z: View<'a>, arena: &'a Arena) -> Result {
    z.expect_len(tads.count())?;
    Tads::for_each_run([&tads.apart_from(&x, &z, arena)?, &Tads::along(&z, Axes::NONE, arena)?], |views, arena| {
        let step = Step { uncorrected: step.uncorrected, ..Step::new(step.entry, None, step.extra) };
        execute(&step, &views[0], &views[1], Axes::after_first(views[0].rank()), arena)
    })
}

/// Reduces pairs of elements. `axes_of` gives the axes for an array of some rank. Arrays of equal length pair TAD by
/// TAD; otherwise the shorter is paired with each TAD of the longer, which no op minds, all being symmetric.
pub fn reduce_pairs<'a>(
    step: &Step<'a>,
    x: &'a View<'a>,
    y: &'a View<'a>,
    z: &'a View<'a>,
    axes_of: impl Fn(usize) -> Result<Axes>,
    arena: &'a Arena,
) -> Result {
    let (x, y, axes) = match y.has_extents(x.extents) {
        true => (x, y, axes_of(x.rank())?),
        false => pair_up(x, y, &axes_of, arena)?,
    };
    execute(&Step { y: Some(y), ..*step }, x, z, axes, arena)
}

fn pair_up<'a>(
    x: &'a View<'a>,
    y: &'a View<'a>,
    axes_of: &dyn Fn(usize) -> Result<Axes>,
    arena: &'a Arena,
) -> Result<(&'a View<'a>, &'a View<'a>, Axes)> {
    y.expect_dtype(x.dtype)?;
    // The one with the TADs goes first: the longer, or an empty one, which has none.
    let (x, y) = if x.len > 0 && (y.len > x.len || y.len == 0) { (y, x) } else { (x, y) };
    let (axes, all) = (axes_of(x.rank())?, Axes::all(x.rank()));
    let tad_len = axes.len_in(x.extents);
    if y.len != x.len {
        ensure!(
            y.len == tad_len,
            NDX_STATUS_BAD_LENGTH,
            "{} pairs neither with {} nor with its TADs of {tad_len} elements",
            y.shape,
            x.shape
        );
        return Ok((x, conform(y, x.extents, axes, arena)?, axes));
    }
    match axes_of(y.rank()) {
        Ok(own) if own.len_in(y.extents) == tad_len => {
            let (x, last) =
                (arena.keep(x.with_axes_last(axes, arena)?)?, Axes::all(x.rank() - axes.count()).complement(x.rank()));
            Ok((x, conform(&y.with_axes_last(own, arena)?, x.extents, all, arena)?, last))
        }
        _ => Ok((x, conform(y, x.extents, all, arena)?, axes)),
    }
}

/// The TADs of an array as the rows of a dense matrix. Each is read many times, so a copy soon repays itself.
pub fn tad_matrix<'a>(view: &View<'a>, axes: Axes, custom: Option<Tads<'a>>, arena: &'a Arena) -> Result<View<'a>> {
    let (rows, tad_len) = match custom {
        Some(tads) => (tads.count(), tads.shape.len),
        None => (axes.complement(view.rank()).len_in(view.extents), axes.len_in(view.extents)),
    };
    let dense = match (custom, view.with_axes_last(axes, arena)?) {
        (Some(tads), _) => tads.gather(arena)?,
        (None, view) if view.dense => view,
        (None, view) => snapshot(&view, arena)?,
    };
    Ok(View { shape: Shape::c_order(view.name, view.dtype, arena.keep([rows, tad_len])?, arena)?, ..dense })
}

/// Reduces every row of the matrix x with every row of the matrix y.
pub fn reduce_all_pairs<'a>(step: &Step<'a>, x: &View<'a>, y: &View<'a>, z: &'a View<'a>, arena: &'a Arena) -> Result {
    let (len, other) = (x.extents[1], y.extents[1]);
    ensure!(len == other, NDX_STATUS_BAD_LENGTH, "the TADs of x have {len} elements, but those of y have {other}");
    let (extents, strides) = (arena.keep([x.extents[0], y.extents[0], len])?, arena.keep([x.strides[0], 0, 1])?);
    let x = arena.keep(View { shape: Shape::new("x", x.dtype, extents, strides)?, ..*x })?;
    execute(&Step { y: Some(arena.keep(*y)?), ..*step }, x, z, Axes::all(2).complement(3), arena)
}
