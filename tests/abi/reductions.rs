//! The reductions of one input, against the reference.

use crate::catalog::*;
use crate::reference::reductions::Reduction;
use crate::support::{Family::*, *};
use crate::vectors::replay_libnd4j;

pub const FAMILIES: [Family; 6] = [ReduceSame, ReduceFloat, ReduceBool, ReduceLong, IndexReduce, SummaryStats];

/// A reduction's arguments, x and z aside.
#[derive(Clone, Copy, Debug)]
pub struct Reduce<'a> {
    pub op: Op,
    pub params: Option<&'a Array>,
    pub corrected: bool,
}

impl Reduce<'_> {
    pub fn plain(family: Family, name: &str) -> Reduce<'static> {
        Reduce { op: op(family, name), params: None, corrected: true }
    }

    pub fn whole(self, x: &Array, z: &Array) -> Outcome {
        let (op, ep) = (self.op.number, self.params.data());
        match self.op.family {
            ReduceSame => ndx!(ndx_execReduceSameScalar(op, A(x), ep, A(z))),
            ReduceFloat => ndx!(ndx_execReduceFloatScalar(op, A(x), ep, A(z))),
            ReduceBool => ndx!(ndx_execReduceBoolScalar(op, A(x), ep, A(z))),
            ReduceLong => ndx!(ndx_execReduceLongScalar(op, A(x), ep, A(z))),
            IndexReduce => ndx!(ndx_execIndexReduceScalar(op, A(x), ep, A(z))),
            _ => ndx!(ndx_execSummaryStatsScalar(op, A(x), ep, A(z), self.corrected)),
        }
    }

    pub fn along(self, x: &Array, z: &Array, axes: &[i32], tads: Option<Tads>) -> Outcome {
        let (op, ep) = (self.op.number, self.params.data());
        match self.op.family {
            ReduceSame => ndx!(ndx_execReduceSame(op, A(x), ep, A(z), DIMS(axes), TAD(tads))),
            ReduceFloat => ndx!(ndx_execReduceFloat(op, A(x), ep, A(z), DIMS(axes), TAD(tads))),
            ReduceBool => ndx!(ndx_execReduceBool(op, A(x), ep, A(z), DIMS(axes), TAD(tads))),
            ReduceLong => ndx!(ndx_execReduceLong(op, A(x), ep, A(z), DIMS(axes), TAD(tads))),
            IndexReduce => ndx!(ndx_execIndexReduce(op, A(x), ep, A(z), DIMS(axes), TAD(tads))),
            _ => ndx!(ndx_execSummaryStats(op, A(x), ep, A(z), DIMS(axes), self.corrected)),
        }
    }

    /// The result in a new c-order array.
    pub fn run(self, x: &Array, axes: &[i32], dtype: Dtype) -> Array {
        let z = Array::blank(dtype, &x.split_shape(axes).0);
        self.along(x, &z, axes, NO_TADS).unwrap();
        z
    }

    pub fn reference(self, x: Dtype, z: Dtype) -> Reduction {
        let params = self.params.map_or(vec![], Array::values);
        Reduction { op: self.op, x, z, params, corrected: self.corrected }
    }

    fn check(self, x: &Array, z: &Array, axes: &[i32]) {
        let reference = self.reference(x.dtype, z.dtype);
        let expected = x.tads(axes).into_iter().map(|tad| reference.of(&tad));
        z.assert_explained(expected, |_| format!("{reference:?} of {x:?} along {axes:?}"));
    }
}

/// An integer cut to 20 bits, which every real type holds exactly.
pub fn moderate(v: Num) -> Num {
    if let Int(v) = v { Int(v % (1 << 20)) } else { v }
}

/// An input on which `op`, over TADs of `n` elements, is well conditioned.
fn input_for(r: &mut Random, op: Op, dtype: Dtype, shape: &[usize], n: usize) -> Array {
    if op.name == "Prod" {
        return r.factors(dtype, shape, n);
    }
    r.input_of(dtype, shape, |r| match op.name {
        name if name.ends_with("Entropy") && r.one_in(4 * n) => dtype.cast(r.pick(&[-1.0, f64::NAN])),
        name if name.ends_with("Entropy") && dtype.is_float() => Real(r.below(33) as f64 / 32.0),
        name if name.ends_with("Entropy") => r.tame(dtype).abs(),
        _ if op.family == SummaryStats => moderate(r.term(dtype, n)),
        _ => r.term(dtype, n),
    })
}

/// Makes x and z for `op`, has `call` reduce, and checks the result.
fn random_case(
    r: &mut Random,
    (op, dtype): (Op, Dtype),
    shape: &[usize],
    call: impl FnOnce(&mut Random, Reduce, &Array, &Array, &[i32]),
) {
    let axes = r.axes(shape.len());
    let (kept, spanned) = split_axes(shape.len(), &axes);
    let x = input_for(r, op, dtype, shape, length(&select(shape, &spanned)));
    let (z_dtype, z_shape) = (op.result(r, dtype), r.reshaped(&select(shape, &kept)));
    let (z, params) = (r.output(z_dtype, &z_shape), op.params(r, dtype, z_dtype));
    let reduce = Reduce { op, params: params.as_ref(), corrected: r.one_in(2) };
    call(r, reduce, &x, &z, &axes);
    reduce.check(&x, &z, &axes);
}

#[test]
fn recorded_calls() {
    for host_tads in [false, true] {
        replay_libnd4j(&FAMILIES, |c| {
            let op = Op { family: c.family, number: c.op, name: "" };
            let reduce = Reduce { op, params: c.params.as_ref(), corrected: c.corrected };
            match &c.axes {
                Some(axes) => reduce.along(&c.x, &c.z, axes, Tads::of(&c.x, axes).filter(|_| host_tads)),
                None => reduce.whole(&c.x, &c.z),
            }
        });
    }
}

pub fn check_random_view(r: &mut Random, op: Op, dtype: Dtype) {
    let shape = if op.family == IndexReduce { r.nonempty_shape() } else { r.shape() };
    random_case(r, (op, dtype), &shape, |r, reduce, x, z, axes| {
        // ndx_reduce has no flag for the bias, and corrects it.
        if reduce.corrected && r.one_in(2) {
            ndx!(ndx_reduce(op.family as i32, op.number, A(x), A(ints(axes)), reduce.params.data(), A(z)))
        } else if z.len() == 1 && r.one_in(2) {
            reduce.whole(x, z)
        } else {
            reduce.along(x, z, axes, r.tads(x, axes))
        }
        .unwrap();
    });
}

#[test]
fn every_op_and_dtype_on_random_views() {
    cases_of(typed_ops(&FAMILIES), 14, |r, &(op, dtype)| check_random_view(r, op, dtype));
}

#[test]
fn every_op_on_large_arrays_at_every_thread_count() {
    cases_of(ops(&FAMILIES), 1, |r, &op| {
        let dtype = r.pick(&[F32, F32, F64, F64, F16, I32, U64]);
        let shape = r.large_shape(dtype);
        random_case(r, (op, dtype), &shape, |_, reduce, x, z, axes| {
            same_at_every_thread_count(&[z], || reduce.along(x, z, axes, NO_TADS));
        });
    });
}

/// Its rows are folded into one, whose lanes are then merged.
#[test]
fn every_op_over_a_block_of_a_wider_matrix() {
    cases_of(pairs(ops(&FAMILIES), [Bool, F16, F32, F64, I32]), 2, |r, &(op, dtype)| {
        let (rows, width) = (r.pick(&[70, 257, 300]), r.range(64..=130));
        let pitch = width + r.below(3);
        let (shape, strides) = ([2, rows, width], [rows * pitch, pitch, 1].map(|stride| stride as i64));
        let values = input_for(r, op, dtype, &shape, rows * width).values();
        let x = Array::strided(dtype, &shape, &strides, Fence::After).holding(values);
        let (x, z_dtype) = (x.permuted(&r.pick(&[[0, 1, 2], [0, 2, 1]])), op.result(r, dtype));
        let params = op.params(r, dtype, z_dtype);
        let reduce = Reduce { op, params: params.as_ref(), corrected: true };
        reduce.check(&x, &reduce.run(&x, &[1, 2], z_dtype), &[1, 2]);
    });
}

/// Rows of every second element, in two slabs. The longest end with a block of a few elements.
pub fn stepped_rows(r: &mut Random, dtype: Dtype) -> ([usize; 3], [i64; 3]) {
    let width = r.pick(&[128, 128, 1024, 1024, 64 << 10]) / dtype.size() + r.below(64 / dtype.size());
    let (rows, pitch) = (if width > 2000 { 1 } else { r.range(1..=12) }, 2 * width + r.below(2));
    ([2, rows, width], [rows * pitch + 1, pitch, 2].map(|stride| stride as i64))
}

#[test]
fn every_op_along_every_second_element() {
    cases_of(typed_ops(&FAMILIES), 2, |r, &(op, dtype)| {
        let ((shape, strides), axes) = (stepped_rows(r, dtype), r.pick(&[&[2][..], &[1, 2], WHOLE]));
        let values = input_for(r, op, dtype, &shape, length(&select(&shape, &split_axes(3, axes).1))).values();
        let x = Array::strided(dtype, &shape, &strides, Fence::After).holding(values);
        let z_dtype = op.result(r, dtype);
        let params = op.params(r, dtype, z_dtype);
        let reduce = Reduce { op, params: params.as_ref(), corrected: true };
        reduce.check(&x, &reduce.run(&x, axes, z_dtype), axes);
    });
}

/// The lanes of many rows are combined at once, a slab of the array at a time.
#[test]
fn every_op_along_many_short_rows() {
    cases_of(typed_ops(&FAMILIES), 2, |r, &(op, dtype)| {
        let (slabs, rows, width) = (r.range(1..=3), r.pick(&[9, 33, 130]), r.range(8..=200 / dtype.size().min(3)));
        let pitch = width + r.pick(&[0, 1, 70]);
        let (shape, strides) = ([slabs, rows, width], [rows * pitch + 1, pitch, 1].map(|stride| stride as i64));
        let values = input_for(r, op, dtype, &shape, width).values();
        let x = Array::strided(dtype, &shape, &strides, r.pick(&[Fence::Before, Fence::After])).holding(values);
        let z_dtype = op.result(r, dtype);
        let params = op.params(r, dtype, z_dtype);
        let reduce = Reduce { op, params: params.as_ref(), corrected: true };
        reduce.check(&x, &reduce.run(&x, &[2], z_dtype), &[2]);
    });
}

/// The results are computed in the order of x, and then copied.
#[test]
fn z_may_have_another_order_than_x() {
    cases_of(ops(&FAMILIES), 3, |r, &op| {
        let (dtype, shape) = (r.pick(&[F32, F64, I32]), [r.range(8..=20), r.range(60..=90), r.range(2..=5), 5]);
        let values = input_for(r, op, dtype, &shape, shape[0]).values();
        let (x, z_dtype) = (array(dtype, &shape, &values).permuted(&[3, 2, 1, 0]), op.result(r, dtype));
        let params = op.params(r, dtype, z_dtype);
        let reduce = Reduce { op, params: params.as_ref(), corrected: true };
        reduce.check(&x, &reduce.run(&x, &[3], z_dtype), &[3]);
    });
}

#[test]
fn a_search_that_ends_early_finds_the_first() {
    let searches = [("IndexMax", 1), ("IndexMin", 0), ("FirstIndex", 1)];
    let layouts = [([600_000, 1], [0, 1], WHOLE), ([200_000, 3], [0, 1], &[0]), ([600, 1000], [1, 0], WHOLE)];
    cases_of(pairs(searches, layouts), 2, |r, &((name, sought), (shape, order, axes))| {
        let x = Array::full(Bool, &shape, 1 - sought);
        (0..12).for_each(|_| x.set(r.below(x.len()) as i64, sought));
        // So that every column has one.
        (1..=3).for_each(|back| x.set(x.len() as i64 - 20_000 - back, sought));
        let (x, is_true) = (x.permuted(&order), vector(Bool, &[1, 0, 0]));
        let reduce = Reduce { params: Some(&is_true), ..Reduce::plain(IndexReduce, name) };
        let z = Array::blank(I64, &x.split_shape(axes).0);
        same_at_every_thread_count(&[&z], || reduce.along(&x, &z, axes, NO_TADS));
        z.assert_is(x.tads(axes).iter().map(|tad| tad.iter().position(|&v| v == Int(sought.into())).unwrap()));
    });
}

#[test]
fn the_one_bool_that_differs_is_found_anywhere_in_a_long_row() {
    cases_of([("IndexMax", 1), ("IndexMin", 0)], 6, |r, &(name, sought)| {
        let width = r.range(256..=700);
        // The last row has none.
        let x = Array::full(Bool, &[width + 1, width], 1 - sought);
        (0..width).for_each(|row| x.set((row * width + row) as i64, sought));
        Reduce::plain(IndexReduce, name).run(&x, &[1], I64).assert_is((0..width).chain([0]));
    });
}

#[test]
fn extremes_of_integers_are_found_anywhere_in_a_long_row() {
    cases_of(pairs(["IndexMax", "IndexMin"], [I8, U8, I16, U16, U32, U64]), 4, |r, &(name, dtype)| {
        let (width, fence) = (r.range(100..=400), r.pick(&[Fence::Before, Fence::After]));
        let [low, high] = [dtype.lowest(), dtype.highest()].map(Num::int);
        let others = r.list(width * width, |r| Int(low + 1 + i128::from(r.bits()) % (high - low - 1)));
        let x = Array::strided(dtype, &[width, width], &[width as i64, 1], fence).holding(others);
        let best = Int(if name == "IndexMax" { high } else { low });
        (0..width).for_each(|row| x.set((row * width + row) as i64, best));
        for axis in [0, 1] {
            Reduce::plain(IndexReduce, name).run(&x, &[axis], I64).assert_is(0..width);
        }
    });
}

/// These are taken in short pieces, between which the rest is prefetched.
#[test]
fn rows_of_an_array_too_large_for_any_cache() {
    cases_of(pairs([U8, I32], [70, 1001, 3_000_001]), 1, |r, &(dtype, width)| {
        let x = Array::zeros(dtype, &[(65 << 20) / dtype.size() / width + 1, width]);
        let mut marked = vec![None; x.shape[0]];
        for row in r.list(5000, |r| r.below(x.shape[0])) {
            x.set((row * width + *marked[row].get_or_insert(r.below(width))) as i64, 7);
        }
        let each_row = |of: fn(usize) -> usize| Vec::from_iter(marked.iter().map(|place| place.map_or(0, of)));
        Reduce::plain(ReduceSame, "Sum").run(&x, &[1], dtype).assert_is(each_row(|_| 7));
        Reduce::plain(ReduceLong, "CountNonZero").run(&x, &[1], I64).assert_is(each_row(|_| 1));
        Reduce::plain(IndexReduce, "IndexMax").run(&x, &[1], I64).assert_is(each_row(|place| place));
    });
}

#[test]
fn long_rows_of_bools_are_counted_at_every_tail_length() {
    cases_of(pairs(250..330, [Fence::Before, Fence::After]), 1, |r, &(width, fence)| {
        let x = Array::strided(U8, &[3, width], &[width as i64, 1], fence);
        let bytes = r.list(3 * width, |r| if r.one_in(2) { 0 } else { r.below(256) });
        x.fill(bytes.iter().copied());
        let counts = bytes.chunks(width).map(|row| row.iter().filter(|&&byte| byte != 0).count());
        Reduce::plain(ReduceLong, "CountNonZero")
            .run(&x.memory_as(Bool).view(0, &x.shape, &x.strides), &[1], I64)
            .assert_is(counts);
    });
}

#[test]
fn down_many_tiny_rows_with_gaps() {
    let ops = [op(ReduceSame, "Sum"), op(IndexReduce, "IndexMax"), op(SummaryStats, "SummaryStatsVariance")];
    cases_of(pairs(ops, [F16, F32, F64]), 6, |r, &(op, dtype)| {
        let (rows, width) = (r.range(60..=3000), r.range(2..=16 / dtype.size()));
        let x = Array::strided(dtype, &[rows, width], &[(width + r.range(1..=9)) as i64, 1], Fence::After);
        x.fill(r.list(x.len(), |r| r.tame(dtype)));
        let z = Array::blank(if op.family == IndexReduce { I64 } else { dtype }, &[width]);
        let reduce = Reduce { op, params: None, corrected: false };
        reduce.along(&x, &z, &[0], NO_TADS).unwrap();
        reduce.check(&x, &z, &[0]);
    });
}

#[test]
fn an_axis_that_only_repeats_takes_no_time_however_long() {
    let (row, times) = (vector(F64, &[1, 2, 6]), 3usize.pow(25));
    let x = row.broadcast(&[times, 3]);
    Reduce::plain(ReduceSame, "Sum").run(&x, &[0], F64).assert_is([1, 2, 6].map(|value| (value * times) as f64));
    Reduce::plain(ReduceFloat, "Mean").run(&x, &[], F64).assert_is([3]);
    Reduce::plain(ReduceLong, "CountNonZero").run(&x, &[], I64).assert_is([3 * times]);
}

#[test]
fn a_few_elements_that_repeat_are_not_read_past() {
    let [lowest, highest] = ["IndexMin", "IndexMax"].map(|name| op(IndexReduce, name));
    let ops = [op(ReduceSame, "Sum"), op(ReduceSame, "Max"), lowest, highest, op(SummaryStats, "SummaryStatsVariance")];
    cases_of(ops, 150, |r, &op| {
        let (rows, width, times) = (r.range(1..=70), r.range(1..=6), r.range(2..=300));
        let x = iota(F32, &[rows, width]).broadcast(&[times, rows, width]).permuted(&r.shuffled(0..3));
        let (axes, reduce) = (r.axes(3), Reduce { op, params: None, corrected: false });
        let z = Array::blank(if op.family == IndexReduce { I64 } else { F32 }, &x.split_shape(&axes).0);
        reduce.along(&x, &z, &axes, NO_TADS).unwrap();
        reduce.check(&x, &z, &axes);
    });
}

#[test]
fn every_op_at_every_tail_length() {
    cases_of(typed_ops(&FAMILIES), 1, |r, &(op, dtype)| {
        let longest = 128 / dtype.size() + 2;
        let (values, z_dtype) = (input_for(r, op, dtype, &[longest], longest).values(), op.result(r, dtype));
        let (z, params) = (Array::blank(z_dtype, &[]), op.params(r, dtype, z_dtype));
        let reduce = Reduce { op, params: params.as_ref(), corrected: false };
        let [head, tail] = [Fence::Before, Fence::After]
            .map(|fence| Array::strided(dtype, &[longest], &[1], fence).holding(values.iter().copied()));
        for n in 1..=longest {
            for x in [head.view(0, &[n], &[1]), tail.view((longest - n) as i64, &[n], &[1])] {
                reduce.whole(&x, &z).unwrap();
                reduce.check(&x, &z, WHOLE);
            }
        }
    });
}

#[test]
fn every_op_over_nothing() {
    cases_of(typed_ops(&FAMILIES), 1, |r, &(op, dtype)| {
        let (x, z_dtype) = (Array::blank(dtype, &[3, 0]), op.result(r, dtype));
        let (z, params) = (Array::blank(z_dtype, &[3]), op.params(r, dtype, z_dtype));
        let reduce = Reduce { op, params: params.as_ref(), corrected: r.one_in(2) };
        if op.family == IndexReduce {
            refused(reduce.along(&x, &z, &[1], NO_TADS), BAD_TOTAL, &[], &[&z]);
            refused(reduce.whole(&x, &z.view(0, &[], &[])), BAD_TOTAL, &[], &[&z]);
        } else {
            reduce.along(&x, &z, &[1], NO_TADS).unwrap();
            reduce.check(&x, &z, &[1]);
        }
        reduce.along(&x, &Array::blank(z_dtype, &[0]), &[0], NO_TADS).unwrap();
    });
}

#[test]
fn the_strides_of_an_empty_x_do_not_matter() {
    let x = Array::zeros(F32, &[1]).view(0, &[0, 5000], &[1, 1 << 60]);
    Reduce::plain(ReduceSame, "Sum").run(&x, &[0], F32).assert_is([0; 5000]);
}

#[test]
fn every_condition_mode() {
    let conditional = [(ReduceLong, "MatchCondition"), (IndexReduce, "FirstIndex"), (IndexReduce, "LastIndex")];
    cases_of(pairs(pairs(conditional, NUMERIC), 0..16), 1, |r, &(((family, name), dtype), mode)| {
        let (x, params) = (r.input(dtype, &[9, 70]), vector(dtype, &[2, 1, mode]));
        let (reduce, axis) = (Reduce { params: Some(&params), ..Reduce::plain(family, name) }, [r.below(2) as i32]);
        reduce.check(&x, &reduce.run(&x, &axis, I64), &axis);
    });
}

#[test]
fn conditions_at_the_limits_of_each_dtype() {
    let conditional = [(ReduceLong, "MatchCondition"), (IndexReduce, "FirstIndex"), (IndexReduce, "LastIndex")];
    cases_of(pairs(NUMERIC, 0..16), 30, |r, &(dtype, mode)| {
        let [c, eps] = [(); 2].map(|()| if r.one_in(3) { r.tame(dtype) } else { r.special(dtype) });
        let params = vector(dtype, &[c, eps, Int(mode)]);
        // One element to a result, so that no wrong answer hides behind another.
        let x = r.input_of(dtype, &[40, 1], |r| if r.one_in(8) { c } else { r.value(dtype) });
        let (family, name) = r.pick(&conditional);
        let reduce = Reduce { params: Some(&params), ..Reduce::plain(family, name) };
        reduce.check(&x, &reduce.run(&x, &[1], I64), &[1]);
    });
}

#[test]
fn the_hosts_own_tads_are_honoured() {
    cases_of(ops(&FAMILIES[..5]), 2, |r, &op| {
        let x = input_for(r, op, F32, &[40, 9], 9).copy();
        let (z_dtype, starts): (_, Vec<i64>) = (op.result(r, F32), (0..40).map(|t| 359 - 2 * t).collect());
        let (z, params) = (r.output(z_dtype, &[40]), op.params(r, F32, z_dtype));
        let reduce = Reduce { op, params: params.as_ref(), corrected: true };
        reduce.along(&x, &z, &[1], Tads::new(F32, &[9], &[-3], &starts)).unwrap();
        reduce.check(&x.view(359, &[40, 9], &[-2, -3]), &z, &[1]);
    });
}

#[test]
fn z_may_lie_inside_x() {
    cases(40, |r| {
        let (shape, axis) = ([r.range(2..=200), r.range(2..=200)], [r.below(2) as i32]);
        let (x, sum) = (iota(I32, &shape), Reduce::plain(ReduceSame, "Sum"));
        let (before, n) = (x.copy(), x.split_shape(&axis).0[0]);
        let z = x.view(r.below(x.len() - n) as i64, &[n], &[1]);
        sum.along(&x, &z, &axis, NO_TADS).unwrap();
        sum.check(&before, &z, &axis);
    });
}

#[test]
fn bad_arguments_are_refused() {
    cases_of(ops(&FAMILIES), 1, |r, &op| {
        let (x, z_dtype) = (iota(F32, &[2, 3]), op.result(r, F32));
        let (z, params) = (Array::blank(z_dtype, &[2]), op.params(r, F32, z_dtype));
        let good = Reduce { op, params: params.as_ref(), corrected: true };
        let rows = |reduce: Reduce, z| reduce.along(&x, z, &[1], NO_TADS);
        refused(rows(Reduce { op: Op { number: 77, ..op }, ..good }, &z), BAD_PARAMS, &["77"], &[&z]);
        refused(good.along(&x, &z, &[0], NO_TADS), BAD_LENGTH, &["z"], &[&z]);
        refused(good.along(&x, &z, &[5], NO_TADS), BAD_DIMENSIONS, &["5"], &[&z]);
        refused(good.whole(&x, &z), BAD_LENGTH, &["z"], &[&z]);
        let shorts = Array::blank(I16, &[2]);
        refused(rows(good, &shorts), BAD_ARGUMENTS, &["z", "i16"], &[&shorts]);
        if let Some(params) = &params {
            refused(rows(Reduce { params: None, ..good }, &z), BAD_PARAMS, &["extraParams"], &[&z]);
            for mode in [16.0, -1.0, f64::NAN].into_iter().filter(|_| params.len() == 3) {
                params.set(2, mode);
                refused(rows(good, &z), BAD_PARAMS, &["mode"], &[&z]);
            }
        }
    });
}

#[test]
fn an_index_dtype_too_narrow_for_the_tad_is_refused() {
    let (x, z) = (scalar(F32, 1).broadcast(&[(1 << 31) + 1]), Array::blank(I32, &[]));
    refused(Reduce::plain(IndexReduce, "IndexMax").whole(&x, &z), BAD_ARGUMENTS, &["z", "i32"], &[&z]);
}

#[test]
fn indices_and_counts_beyond_2_to_the_31() {
    let n = (1 << 31) + 70;
    let x = Array::zeros(U8, &[n]);
    x.set(n as i64 - 3, 1);
    Reduce::plain(IndexReduce, "IndexMax").run(&x, WHOLE, I64).assert_is([n - 3]);
    Reduce::plain(ReduceLong, "CountZero").run(&x, WHOLE, I64).assert_is([n - 1]);
    let is_one = vector(U8, &[1, 0, 0]);
    Reduce { params: Some(&is_one), ..Reduce::plain(IndexReduce, "LastIndex") }.run(&x, WHOLE, I64).assert_is([n - 3]);
}
