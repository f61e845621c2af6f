//! The element-wise ops of two operands: scalar, pairwise and broadcast, in every form.

use crate::catalog::*;
use crate::reference::binary::{REAL_FORMULAS, binary};
use crate::support::{Family::*, *};
use crate::vectors::replay_libnd4j;

pub const SCALAR: [Family; 3] = [Scalar, ScalarBool, ScalarInt];
pub const PAIRWISE: [Family; 3] = [Pairwise, PairwiseBool, PairwiseInt];
pub const BROADCAST: [Family; 3] = [Broadcast, BroadcastBool, BroadcastInt];

/// The arguments that every form takes.
#[derive(Clone, Copy, Debug)]
pub struct Binary<'a> {
    pub op: Op,
    pub x: &'a Array,
    pub y: &'a Array,
    pub z: &'a Array,
    pub params: Option<&'a Array>,
}

impl Binary<'_> {
    /// The family's call without axes, which for a broadcast is the NumPy-style one.
    pub fn plain(self) -> Outcome {
        let (Binary { x, y, z, .. }, op, ep) = (self, self.op.number, self.params.data());
        match self.op.family {
            Scalar => ndx!(ndx_execScalar(op, A(x), A(z), A(y), ep)),
            ScalarBool => ndx!(ndx_execScalarBool(op, A(x), A(z), A(y), ep)),
            ScalarInt => ndx!(ndx_execScalarInt(op, A(x), A(z), A(y), ep)),
            Pairwise => ndx!(ndx_execPairwiseTransform(op, A(x), A(y), A(z), ep)),
            PairwiseBool => ndx!(ndx_execPairwiseBoolTransform(op, A(x), A(y), A(z), ep)),
            PairwiseInt => ndx!(ndx_execPairwiseIntTransform(op, A(x), A(y), A(z), ep)),
            Broadcast => ndx!(ndx_execTrueBroadcast(op, A(x), A(y), A(z))),
            BroadcastBool => ndx!(ndx_execTrueBroadcastBool(op, A(x), A(y), A(z), ep)),
            _ => ndx!(ndx_execTrueBroadcastInt(op, A(x), A(y), A(z))),
        }
    }

    pub fn along(self, axes: &[i32], [tads, z_tads]: &[Option<Tads>; 2]) -> Outcome {
        let (Binary { x, y, z, .. }, op, ep) = (self, self.op.number, self.params.data());
        match self.op.family {
            Scalar => ndx!(ndx_execScalarTad(op, A(x), ep, A(z), A(y), DIMS(axes), TAD(tads), TAD(z_tads))),
            ScalarBool => ndx!(ndx_execScalarBoolTad(op, A(x), ep, A(z), A(y), DIMS(axes), TAD(tads), TAD(z_tads))),
            ScalarInt => ndx!(ndx_execScalarIntTad(op, A(x), ep, A(z), A(y), DIMS(axes), TAD(tads), TAD(z_tads))),
            Broadcast => ndx!(ndx_execBroadcast(op, A(x), A(y), A(z), DIMS(axes), TAD(tads), TAD(z_tads))),
            BroadcastBool => ndx!(ndx_execBroadcastBool(op, A(x), A(y), A(z), ep, DIMS(axes), TAD(tads), TAD(z_tads))),
            _ => ndx!(ndx_execBroadcastInt(op, A(x), A(y), A(z), DIMS(axes), TAD(tads), TAD(z_tads))),
        }
    }

    pub fn inverse(self, axes: &[i32], [tads, z_tads]: &[Option<Tads>; 2]) -> Outcome {
        let (Binary { x, y, z, .. }, op, ep) = (self, self.op.number, self.params.data());
        match self.op.family {
            Broadcast => ndx!(ndx_execInverseBroadcast(op, A(x), A(y), A(z), DIMS(axes), TAD(tads), TAD(z_tads))),
            BroadcastBool => {
                ndx!(ndx_execInverseBroadcastBool(op, A(x), A(y), A(z), ep, DIMS(axes), TAD(tads), TAD(z_tads)))
            }
            _ => ndx!(ndx_execInverseBroadcastInt(op, A(x), A(y), A(z), DIMS(axes), TAD(tads), TAD(z_tads))),
        }
    }

    /// Makes `call`, and checks z, taken TAD by TAD, against the op on `xs` and `ys`, each repeated as needed.
    pub fn check(self, xs: Vec<Num>, ys: Vec<Num>, axes: &[i32], call: impl Fn() -> Outcome) {
        if self.z.len() * self.x.dtype.size() > THREADED_BYTES {
            same_at_every_thread_count(&[self.z], call);
        } else {
            call().unwrap();
        }
        let e = self.params.map_or(vec![], Array::values);
        let pair = |i: usize| (xs[i % xs.len()], ys[i % ys.len()]);
        let expected = (0..self.z.len()).map(pair).map(|(x, y)| binary(self.op.name, self.x.dtype, x, y, &e));
        self.z.by_tad(axes).assert_explained(expected, |i| format!("{:?} in {self:?} along {axes:?}", pair(i)));
        self.z.assert_gaps_intact();
    }

    fn check_plain(self) {
        self.check(self.x.values(), self.y.values(), WHOLE, || self.plain());
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Scalar,
    ScalarPerTad,
    Pairwise,
    Broadcast,
    InverseBroadcast,
    NumPy,
}

impl Form {
    pub const ALL: [Form; 6] =
        [Form::Scalar, Form::ScalarPerTad, Form::Pairwise, Form::Broadcast, Form::InverseBroadcast, Form::NumPy];

    pub fn families(self) -> &'static [Family] {
        match self {
            Form::Scalar | Form::ScalarPerTad => &SCALAR,
            Form::Pairwise => &PAIRWISE,
            _ => &BROADCAST,
        }
    }

    /// Shapes of x and y for a z of about `shape`, and z's own.
    pub fn shapes(self, r: &mut Random, shape: &[usize], axes: &[i32]) -> [Vec<usize>; 3] {
        let (kept, spanned) = split_axes(shape.len(), axes);
        let (full, tad) = (shape.to_vec(), r.reshaped(&select(shape, &spanned)));
        match self {
            Form::Scalar => [full, vec![1; r.below(3)], r.reshaped(shape)],
            Form::Pairwise if r.one_in(6) => [full, vec![1; r.below(3)], r.reshaped(shape)],
            Form::Pairwise if r.one_in(4) => [full.clone(), r.shuffled(full.clone()), r.shuffled(full)],
            Form::Pairwise => [full, r.reshaped(shape), r.reshaped(shape)],
            Form::ScalarPerTad => [full.clone(), r.reshaped(&select(shape, &kept)), full],
            Form::Broadcast => [full.clone(), tad, full],
            Form::InverseBroadcast => [tad, full.clone(), full],
            Form::NumPy => {
                let small = r.shrunk(shape);
                let lead = shape.len() - small.len();
                let covered = |axis: usize| axis >= lead && small[axis - lead] == shape[axis];
                let other = (0..shape.len()).map(|i| if covered(i) && r.one_in(4) { 1 } else { shape[i] }).collect();
                if r.one_in(2) { [small, other, full] } else { [other, small, full] }
            }
        }
    }

    pub fn check(self, r: &mut Random, op: Op, dtype: Dtype, shape: &[usize]) {
        let axes = &r.axes(shape.len());
        let [x_shape, y_shape, z_shape] = self.shapes(r, shape, axes);
        let [x, y] = &[x_shape, y_shape].map(|shape| r.input_of(dtype, &shape, |r| operand(r, op, dtype)));
        let z_dtype = op.result(r, dtype);
        let (z, params) = (&r.output(z_dtype, &z_shape), op.params(r, dtype, z_dtype));
        let call = Binary { op, x, y, z, params: params.as_ref() };
        let mut tads = |large| [r.tads(large, axes), r.tads(z, axes)];
        match self {
            Form::Scalar | Form::Pairwise => call.check_plain(),
            Form::ScalarPerTad => {
                let (tads, n) = (tads(x), length(&x.split_shape(axes).1));
                let ys = y.values().into_iter().flat_map(|v| std::iter::repeat_n(v, n)).collect();
                call.check(x.by_tad(axes).values(), ys, axes, || call.along(axes, &tads));
            }
            Form::Broadcast => {
                let tads = tads(x);
                call.check(x.by_tad(axes).values(), y.values(), axes, || call.along(axes, &tads));
            }
            Form::InverseBroadcast => {
                let tads = tads(y);
                call.check(x.values(), y.by_tad(axes).values(), axes, || call.inverse(axes, &tads));
            }
            Form::NumPy => {
                let queried = query(|z| ndx!(ndx_broadcastShape(x.info(), y.info(), z_dtype as i32, z)));
                assert_eq!(queried.unwrap(), (z_dtype, z_shape));
                call.check(x.broadcast(shape).values(), y.broadcast(shape).values(), WHOLE, || call.plain());
            }
        }
    }

    fn check_every_op(self, count: usize) {
        cases_of(typed_ops(self.families()), count, |r, &(op, dtype)| {
            let shape = r.shape();
            self.check(r, op, dtype, &shape);
        });
    }
}

fn operand(r: &mut Random, op: Op, dtype: Dtype) -> Num {
    if !dtype.is_float() && REAL_FORMULAS.contains(&op.name) { r.tame(dtype) } else { r.value(dtype) }
}

#[test]
fn recorded_calls() {
    replay_libnd4j(&[SCALAR, PAIRWISE, BROADCAST].concat(), |c| {
        let op = Op { family: c.family, number: c.op, name: "" };
        let call = Binary { op, x: &c.x, y: c.y.as_ref().unwrap(), z: &c.z, params: c.params.as_ref() };
        c.axes.as_ref().map_or_else(|| call.plain(), |axes| call.along(axes, &[NO_TADS; 2]))
    });
}

#[test]
fn scalar_form() {
    Form::Scalar.check_every_op(3);
}

#[test]
fn scalar_per_tad_form() {
    Form::ScalarPerTad.check_every_op(2);
}

#[test]
fn pairwise_form() {
    Form::Pairwise.check_every_op(3);
}

#[test]
fn broadcast_form() {
    Form::Broadcast.check_every_op(2);
}

#[test]
fn inverse_broadcast_form() {
    Form::InverseBroadcast.check_every_op(2);
}

#[test]
fn numpy_form() {
    Form::NumPy.check_every_op(2);
}

/// These take a shortcut, which expands the small operand.
#[test]
fn small_dense_arrays_broadcast_along_every_set_of_axes() {
    let axis_sets: [&[i32]; 6] = [&[0], &[1], &[2], &[0, 1], &[0, 2], &[1, 2]];
    cases_of(pairs(axis_sets, [F16, F32, I8, I64]), 6, |r, &(axes, dtype)| {
        let (shape, op) = (r.list(3, |r| r.range(1..=6)), op(Broadcast, "Subtract"));
        let spread: Vec<_> = (0..3).map(|axis| if axes.contains(&axis) { shape[axis as usize] } else { 1 }).collect();
        let [large, small, z] = &[&shape, &spread, &shape].map(|shape| r.input(dtype, shape).copy());
        let (larges, smalls) = (large.by_tad(axes).values(), small.values());
        let [call, inverse] = [(large, small), (small, large)].map(|(x, y)| Binary { op, x, y, z, params: None });
        let tads = [r.tads(large, axes), r.tads(z, axes)];
        call.check(larges.clone(), smalls.clone(), axes, || call.along(axes, &tads));
        inverse.check(smalls.clone(), larges.clone(), axes, || inverse.inverse(axes, &tads));
        call.check(larges.clone(), smalls.clone(), axes, || call.plain());
        inverse.check(smalls, larges, axes, || inverse.plain());
    });
}

#[test]
fn large_arrays_at_every_thread_count() {
    cases_of(pairs(Form::ALL, [F32, I64]), 1, |r, &(form, dtype)| {
        let shape = r.large_shape(dtype);
        form.check(r, op(form.families()[0], "Subtract"), dtype, &shape);
    });
}

/// Division by zero, the most negative value over -1, shifts past the width, NaN and the infinities.
#[test]
fn every_pair_of_special_values_at_every_tail_length() {
    cases_of(typed_ops(&[SCALAR, PAIRWISE].concat()), 1, |r, &(op, dtype)| {
        let mut values = [0.0, -0.0, 1.0, -1.0, 2.0, 3.0, -7.0, 5.0].map(|v| dtype.cast(v)).to_vec();
        if dtype.is_float() {
            values.extend([0.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN].map(Real));
        } else if !REAL_FORMULAS.contains(&op.name) {
            let width = i128::from(dtype.bits());
            values.extend([dtype.lowest(), dtype.highest(), Int(width - 1), Int(width)]);
        }
        let (xs, ys): (Vec<Num>, Vec<Num>) = pairs(values.clone(), values.clone()).into_iter().unzip();
        let (x, y, z_dtype) = (vector(dtype, &xs), vector(dtype, &ys), op.result(r, dtype));
        let (z, params) = (Array::blank(z_dtype, &[xs.len()]), op.params(r, dtype, z_dtype));
        let last = |array: &Array, n: usize| array.view((xs.len() - n) as i64, &[n], &[1]);
        let check =
            |y: &Array, n| Binary { op, x: &last(&x, n), y, z: &last(&z, n), params: params.as_ref() }.check_plain();
        if SCALAR.contains(&op.family) {
            (0..values.len()).for_each(|i| check(&x.view((i * values.len()) as i64, &[], &[]), xs.len()));
        } else {
            (1..=64 / dtype.size()).chain([xs.len()]).for_each(|n| check(&last(&y, n), n));
        }
    });
}

const DIVISIONS: [&str; 5] = ["Divide", "FloorDiv", "TruncateDiv", "FMod", "FloorMod"];

#[test]
fn every_byte_over_every_byte() {
    each(pairs(DIVISIONS.map(|name| op(Scalar, name)), [I8, U8]), |&(op, dtype)| {
        let x = vector(dtype, &Vec::from_iter((0..256).map(|bits| dtype.decode(bits))));
        for y in x.values() {
            Binary { op, x: &x, y: &scalar(dtype, y), z: &Array::blank(dtype, &[256]), params: None }.check_plain();
        }
    });
}

#[test]
fn integers_over_one_number_of_any_size() {
    cases_of(pairs(DIVISIONS.map(|name| op(Scalar, name)), [I16, U16, I32, U32, I64, U64]), 100, |r, &(op, dtype)| {
        let bits = dtype.bits() as usize;
        let size = if r.one_in(3) { (1 << r.below(bits)) + r.below(3) as u64 - 1 } else { r.bits() >> r.below(64) };
        let y = dtype.decode(if r.one_in(3) { size.wrapping_neg() } else { size } & (u64::MAX >> (64 - bits)));
        let mut xs = r.list(96, |r| {
            let any = dtype.decode(r.bits() >> (64 - bits)).int();
            let multiple = any - any.checked_rem(y.int()).unwrap_or(0);
            Int((multiple + i128::from(r.signed(1))).clamp(dtype.lowest().int(), dtype.highest().int()))
        });
        xs.extend([Int(0), dtype.lowest(), dtype.highest()]);
        let (x, y, z) = (vector(dtype, &xs), scalar(dtype, y), Array::blank(dtype, &[xs.len()]));
        Binary { op, x: &x, y: &y, z: &z, params: None }.check_plain();
    });
}

#[test]
fn quotients_beside_whole_numbers() {
    let ops = DIVISIONS.map(|name| op(Pairwise, name));
    let widths = [(I8, 8), (U8, 8), (I16, 16), (U16, 16), (I32, 32), (U32, 32), (I64, 51), (U64, 51), (I64, 53)];
    cases_of(pairs(ops, widths), 1, |r, &(op, (dtype, bits))| {
        let ys = r.list(2000, |r| r.bits() >> (64 - bits + r.below(bits)));
        let near_multiple = |r: &mut Random, y: u64| {
            let multiple = (r.bits() >> (64 - bits)) / y.max(1) * y;
            (multiple + r.below(3) as u64).saturating_sub(1)
        };
        let xs = Vec::from_iter(ys.iter().map(|&y| near_multiple(r, y)));
        let [x, y] =
            [xs, ys].map(|values| vector(dtype, &Vec::from_iter(values.iter().map(|&bits| dtype.decode(bits)))));
        Binary { op, x: &x, y: &y, z: &Array::blank(dtype, &x.shape), params: None }.check_plain();
    });
}

#[test]
fn in_place_on_views_leaves_the_gaps_alone() {
    cases_of(typed_ops(&[Pairwise, PairwiseInt]), 1, |r, &(op, dtype)| {
        let shape = r.shape();
        let z = &r.output(dtype, &shape).holding(std::iter::repeat_with(|| operand(r, op, dtype)));
        let (other, params) = (&r.input_of(dtype, &shape, |r| operand(r, op, dtype)), op.params(r, dtype, dtype));
        let (x, y) = r.pick(&[(z, other), (other, z), (z, z)]);
        Binary { op, x, y, z, params: params.as_ref() }.check_plain();
    });
}

/// One op then takes them where they are.
#[test]
fn blocks_of_wider_matrices() {
    cases_of(typed_ops(&BROADCAST), 1, |r, &(op, dtype)| {
        let width = r.pick(&[8, 16, 33, 192, 800]) + r.below(2) * r.below(40);
        let shape = [r.range(2..=4), width];
        let block = |r: &mut Random, dtype| {
            let (pitch, fence) = (width + r.pick(&[0, 1, 70]), r.pick(&[Fence::Before, Fence::After]));
            Array::strided(dtype, &shape, &[pitch as i64, 1], fence)
        };
        let [x, y] = &[(); 2].map(|()| block(r, dtype).holding(std::iter::repeat_with(|| operand(r, op, dtype))));
        let (row, scalar, z_dtype) = (y.view(0, &[width], &[1]), y.view(0, &[], &[]), op.result(r, dtype));
        let column = y.view(0, &[shape[0], 1], &[3, 1]);
        let (y, apart) = (r.pick(&[y, &row, &column, &scalar]), block(r, z_dtype));
        let z = if z_dtype == dtype && r.one_in(3) { x } else { &apart };
        let params = op.params(r, dtype, z_dtype);
        let call = Binary { op, x, y, z, params: params.as_ref() };
        call.check(x.values(), y.broadcast(&shape).values(), WHOLE, || call.plain());
    });
}

/// Basic ops then take a whole line for each row.
#[test]
fn short_rows_with_gaps_into_a_dense_z() {
    let ops = ["Subtract", "Divide", "MaxPairwise"].map(|name| op(Family::Broadcast, name));
    cases_of(pairs(ops, [F32, F64, I32, I64, U8]), 40, |r, &(op, dtype)| {
        let shape = [r.range(2..=40), r.range(32 / dtype.size()..=64 / dtype.size())];
        let [x, y] = &[(); 2].map(|()| {
            // Rows may also overlap, or all be one.
            let (pitch, fence) = (r.pick(&[0, 1, shape[1], shape[1] + 1, 70]), r.pick(&[Fence::Before, Fence::After]));
            let block = Array::strided(dtype, &shape, &[pitch as i64, 1], fence);
            block.holding(std::iter::repeat_with(|| operand(r, op, dtype)))
        });
        let (column, scalar) = (y.view(0, &[shape[0], 1], &y.strides), y.view(0, &[], &[]));
        let (y, z) =
            (r.pick(&[y, y, &column, &scalar]), &Array::strided(dtype, &shape, &c_strides(&shape), Fence::After));
        let call = Binary { op, x, y, z, params: None };
        call.check(x.values(), y.broadcast(&shape).values(), WHOLE, || call.plain());
    });
}

/// Cheap ops then compute on the gaps too.
#[test]
fn operands_with_the_same_gaps() {
    cases_of(typed_ops(&PAIRWISE), 2, |r, &(op, dtype)| {
        let (width, step) = (r.pick(&[1, 2, 3, 9, 40, 300]), r.range(1..=2));
        let shape = [r.range(1..=2), r.range(1..=2500 / width), width];
        let pitch = width * step + r.pick(&[0, 1, width]);
        let strides = [shape[1] * pitch + r.below(2), pitch, step].map(|stride| stride as i64);
        let [x, y] = &[Fence::Before, Fence::After].map(|fence| {
            Array::strided(dtype, &shape, &strides, fence).holding(std::iter::repeat_with(|| operand(r, op, dtype)))
        });
        let (x, y) = r.pick(&[(x, y), (y, x)]);
        let z_dtype = op.result(r, dtype);
        let (other, params) = (r.output(z_dtype, &shape), op.params(r, dtype, z_dtype));
        let z = if z_dtype == dtype && r.one_in(3) { x } else { &other };
        Binary { op, x, y, z, params: params.as_ref() }.check_plain();
    });
}

/// The widest rows end with a window of up to a line.
#[test]
fn long_rows_of_every_second_element() {
    cases_of(typed_ops(&PAIRWISE), 2, |r, &(op, dtype)| {
        let bytes = if r.one_in(6) { (32 << 10) + r.range(8..=64) } else { r.range(512..=1200) };
        let width = bytes / dtype.size();
        let shape = [if width > 2000 { 1 } else { r.range(1..=3) }, width];
        let [x, y] = &r.pick(&[[2, 2], [2, 1], [1, 2], [2, 0], [0, 2]]).map(|step| {
            let (strides, fence) = ([(width * step + 1) as i64, step as i64], r.pick(&[Fence::Before, Fence::After]));
            Array::strided(dtype, &shape, &strides, fence).holding(std::iter::repeat_with(|| operand(r, op, dtype)))
        });
        let z_dtype = op.result(r, dtype);
        let (other, params) = (Array::blank(z_dtype, &shape), op.params(r, dtype, z_dtype));
        let z = if z_dtype == dtype && y.strides[1] == 1 { y } else { &other };
        Binary { op, x, y: if r.one_in(5) { x } else { y }, z, params: params.as_ref() }.check_plain();
    });
}

/// These are walked in another order than those that fit a cache.
#[test]
fn transposed_operands_of_many_megabytes() {
    let shapes = [[1, 700, 900], [3, 70, 3000], [2, 50_000, 7], [90, 80, 90]];
    cases_of(shapes, 1, |r, shape| {
        let x = &iota(I64, shape);
        let y = &iota(I64, &select(shape, &[2, 0, 1])).permuted(&[1, 2, 0]);
        let ((x, y), z) = (r.pick(&[(x, y), (y, x)]), &Array::blank(I64, shape));
        Binary { op: op(Pairwise, "Subtract"), x, y, z, params: None }.check_plain();
    });
}

#[test]
fn adding_a_matrix_to_its_own_transpose() {
    each([2, 17, 130, 500], |&n| {
        let x = &iota(F32, &[n, n]);
        Binary { op: op(Pairwise, "Add"), x, y: &x.permuted(&[1, 0]), z: x, params: None }.check_plain();
    });
}

pub fn check_overlap(r: &mut Random) {
    let shape = [r.pick(&[1, 3, 40]), r.pick(&[2, 9, 70])];
    let memory = iota(I32, &[24 * length(&shape) + 1000]);
    let mut view = |shape: &[usize]| {
        let strides = r.strides(shape);
        memory.view(memory.len() as i64 / 2 + r.signed(4), shape, &strides)
    };
    let (x, y, z, row, one) = &(view(&shape), view(&shape), view(&shape), view(&shape[1..]), view(&[]));
    let (family, y) = r.pick(&[(Pairwise, y), (Broadcast, row), (Scalar, one)]);
    Binary { op: op(family, "Subtract"), x, y, z, params: None }.check_plain();
}

#[test]
fn any_overlap_gives_what_separate_buffers_give() {
    cases(300, check_overlap);
}

#[test]
fn the_hosts_input_tads_are_honoured_and_its_output_tads_must_be_zs() {
    let (x, z) = (&iota(I32, &[2, 3]), &Array::blank(I32, &[2, 3]));
    let foreign = || Tads::new(I32, &[3], &[-1], &[5, 2]);
    let rows = Binary { op: op(Broadcast, "Add"), x, y: &ints(&[10, 20, 30]), z, params: None };
    let scalars = Binary { op: op(Scalar, "Add"), y: &ints(&[10, 20]), ..rows };
    for call in [rows, scalars] {
        refused(call.along(&[1], &[NO_TADS, foreign()]), &[1, 5], &[], &[z]);
        refused(call.along(&[1], &[Tads::new(I32, &[3], &[1], &[0, 4]), NO_TADS]), BAD_INPUT, &["4"], &[z]);
    }
    rows.along(&[1], &[foreign(), NO_TADS]).unwrap();
    z.assert_is([15, 24, 33, 12, 21, 30]);
    scalars.along(&[1], &[foreign(), NO_TADS]).unwrap();
    z.assert_is([15, 14, 13, 22, 21, 20]);
    Binary { x: rows.y, y: x, ..rows }.inverse(&[1], &[foreign(), NO_TADS]).unwrap();
    z.assert_is([15, 24, 33, 12, 21, 30]);
}

#[test]
fn bad_arguments_are_refused() {
    cases_of(ops(&[SCALAR, PAIRWISE, BROADCAST].concat()), 1, |r, &op| {
        let (x, y, z_dtype) = (&iota(I32, &[2, 3]), &scalar(I32, 1), op.result(r, I32));
        let (z, params) = (&Array::blank(z_dtype, &[2, 3]), op.params(r, I32, z_dtype));
        let good = Binary { op, x, y, z, params: params.as_ref() };
        let check = |bad: Binary, status, named: &[&str]| refused(bad.plain(), status, named, &[bad.z]);
        check(Binary { op: Op { number: 99, ..op }, ..good }, BAD_PARAMS, &["99"]);
        check(Binary { y: &scalar(I64, 1), ..good }, BAD_ARGUMENTS, &["i64"]);
        check(Binary { y: &iota(I32, &[0]), ..good }, MISFIT, &[]);
        check(Binary { z: &Array::blank(F32, &[2, 3]), ..good }, BAD_ARGUMENTS, &["z", "f32"]);
        check(Binary { z: &z.view(0, &[2, 2], &[3, 1]), ..good }, MISFIT, &["z"]);
        check(Binary { z: &z.view(0, &[2, 3], &[0, 1]), ..good }, BAD_OUTPUT, &["z"]);
        if !SCALAR.contains(&op.family) {
            check(Binary { y: &iota(I32, &[2]), ..good }, MISFIT, &["y"]);
        }
        if !takes(op.family, F32) {
            let (x, y, z) = (&iota(F32, &[3]), &scalar(F32, 1), &Array::blank(F32, &[3]));
            check(Binary { x, y, z, ..good }, BAD_ARGUMENTS, &["f32"]);
        }
        if params.is_some() && !matches!(op.name, "And" | "Or" | "Xor") {
            check(Binary { params: None, ..good }, BAD_PARAMS, &["extraParams"]);
        }
        if !PAIRWISE.contains(&op.family) {
            refused(Binary { y: &iota(I32, &[4]), ..good }.along(&[1], &[NO_TADS; 2]), MISFIT, &["4"], &[z]);
            refused(good.along(&[2], &[NO_TADS; 2]), BAD_DIMENSIONS, &["2"], &[z]);
        }
    });
    let (x, y) = (iota(F32, &[2, 3]), iota(F32, &[2]));
    refused(query(|z| ndx!(ndx_broadcastShape(x.info(), y.info(), 5, z))), BAD_SHAPE, &["3", "2"], &[]);
}
