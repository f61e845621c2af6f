//! A call of any ragged operator, whose arrays, ids, lengths and args may be wrong.

use crate::faults::Faults;
use crate::graph_handle::Graph;
use crate::ragged::stacked;
use crate::support::*;
use ndexec::*;

#[derive(Debug)]
pub struct RaggedCall {
    op: i32,
    inputs: Vec<Option<Array>>,
    outputs: Vec<Option<Array>>,
    args: Vec<i64>,
}

/// Ids, indices or lengths. No operator takes one that is huge, and few take one that is negative.
fn integers(f: &mut Faults, values: &[usize], may_be_negative: bool) -> Option<Array> {
    let dtype = f.r.pick(&INTEGERS);
    let array = f.output(dtype, &[values.len()]);
    array.fill(values.iter().copied().chain(std::iter::repeat(0)));
    if !array.is_empty() {
        let at = f.r.pick(&array.offsets());
        array.set(at, f.number(array.get(at).int() as i64));
        f.doomed |= array.get(at) > Int(1000) || array.get(at) < Int(0) && !may_be_negative;
    }
    Some(array)
}

/// Small values, whose sums and products are the same in any order.
fn data(f: &mut Faults, dtype: Dtype, shape: &[usize]) -> Option<Array> {
    Some(f.input_of(dtype, shape, |r, _| r.below(3).into()))
}

fn handles(arrays: &[Option<Array>]) -> Vec<NdxArray> {
    arrays.iter().map(|array| NdxArray { data: array.data(), shape_info: array.info() }).collect()
}

impl RaggedCall {
    pub fn random(f: &mut Faults) -> RaggedCall {
        let op = f.r.below(NDX_RAGGED_SPARSE_LENGTHS_REDUCE as usize + 1) as i32;
        let mut call = RaggedCall::of(f, op);
        call.args.iter_mut().for_each(|arg| *arg = f.number(*arg));
        for list in [&mut call.inputs, &mut call.outputs] {
            // A doomed call keeps its arrays, since one of them may be what dooms it.
            if !f.doomed && !list.is_empty() && f.strikes() {
                let at = f.r.below(list.len());
                if f.r.one_in(2) { list[at] = None } else { list.truncate(at) }
            }
        }
        if f.strikes() {
            call.args.resize(f.r.below(4), 0);
        }
        RaggedCall { op: f.code(op), ..call }
    }

    /// Arguments that fit each other, apart from the faults in each.
    fn of(f: &mut Faults, op: i32) -> RaggedCall {
        let (dtype, row, count) = (f.r.pick(&DTYPES), f.r.small_shape(0..=2), f.r.range(1..=4));
        let (start, end, reducer) = (f.r.below(3), f.r.below(3), vec![f.r.below(7)]);
        let shortest =
            if matches!(op, NDX_RAGGED_REMOVE_PADDING | NDX_RAGGED_GATHER_PADDING) { start + end } else { 0 };
        let lengths = f.r.list(count, |r| shortest + r.below(5));
        let ids: Vec<usize> = lengths.iter().enumerate().flat_map(|(id, &n)| vec![id; n]).collect();
        let (rows, mixed, widths) = (ids.len(), f.r.shuffled(ids.clone()), vec![start, end]);
        let (padding, used) = (count * (start + end), ids.last().map_or(0, |last| last + 1));
        let rows_of = |counts: &[usize]| counts.iter().map(|&n| (dtype, stacked(n, &row))).collect::<Vec<_>>();
        let with_lengths = |n| [rows_of(&[n]), vec![(I64, vec![count])]].concat();
        let x = data(f, dtype, &stacked(rows, &row));
        let (inputs, outputs, args) = match op {
            NDX_RAGGED_DYNAMIC_PARTITION => (vec![x, integers(f, &mixed, false)], rows_of(&lengths), vec![]),
            NDX_RAGGED_DYNAMIC_STITCH => {
                let (first, second) = (integers(f, &mixed, false), integers(f, &[used], false));
                (vec![first, x, second, data(f, dtype, &stacked(1, &row))], rows_of(&[used + 1]), vec![])
            }
            NDX_RAGGED_ADD_PADDING => {
                let inputs = vec![x, integers(f, &lengths, false), data(f, dtype, &row), data(f, dtype, &row)];
                (inputs, with_lengths(rows + padding), widths)
            }
            NDX_RAGGED_REMOVE_PADDING => (vec![x, integers(f, &lengths, false)], with_lengths(rows - padding), widths),
            NDX_RAGGED_GATHER_PADDING => (vec![x, integers(f, &lengths, false)], vec![(dtype, row); 2], widths),
            NDX_RAGGED_PAD_EMPTY_SAMPLES => {
                let filled = lengths.iter().map(|&n| n.max(1)).sum();
                (vec![x, integers(f, &lengths, false)], with_lengths(filled), vec![])
            }
            NDX_RAGGED_PAD => {
                let args = [vec![f.r.below(3)], widths, vec![0; 2 * row.len()]].concat();
                (vec![x, data(f, dtype, &[])], rows_of(&[start + rows + end]), args)
            }
            NDX_RAGGED_SORTED_SEGMENT_RANGE_GRADIENT => {
                let [y, dy] = [0; 2].map(|_| data(f, dtype, &stacked(used, &row)));
                (vec![x, y, dy, integers(f, &ids, false)], rows_of(&[rows]), reducer)
            }
            NDX_RAGGED_UNSORTED_SEGMENT => (vec![x, integers(f, &mixed, true)], rows_of(&[count]), reducer),
            NDX_RAGGED_LENGTHS_REDUCE => (vec![x, integers(f, &lengths, false)], rows_of(&[count]), reducer),
            NDX_RAGGED_SPARSE_LENGTHS_REDUCE => {
                let weights = if f.r.one_in(4) { data(f, dtype, &[rows]) } else { None };
                (vec![x, integers(f, &mixed, false), integers(f, &lengths, false), weights], rows_of(&[count]), reducer)
            }
            _ => (vec![x, integers(f, &ids, false)], rows_of(&[used]), reducer),
        };
        let outputs = outputs.iter().map(|(dtype, shape)| Some(f.output(*dtype, shape))).collect();
        RaggedCall { op, inputs, outputs, args: args.into_iter().map(|arg| arg as i64).collect() }
    }

    pub fn run(&self) -> Outcome {
        let (inputs, outputs) = (handles(&self.inputs), handles(&self.outputs));
        ndx!(ndx_execRagged(self.op, DIMS(inputs), DIMS(outputs), DIMS(self.args)))
    }

    /// Runs the call as the only node of a graph.
    pub fn commit(&self) -> Outcome {
        let (graph, inputs, outputs) = (Graph::new(), handles(&self.inputs), handles(&self.outputs));
        ndx!(ndx_graphAddRagged(graph.raw, self.op, DIMS(inputs), DIMS(outputs), DIMS(self.args), &mut 0))?;
        graph.commit_all().map(drop)
    }

    /// As [`Faults::attempt`].
    pub fn attempt(&self, f: &Faults, call: fn(&Self) -> Outcome) -> bool {
        let [inputs, outputs] = [&self.inputs, &self.outputs].map(|list| Vec::from_iter(list.iter().flatten()));
        f.attempt(&inputs, &outputs, || call(self))
    }

    /// The same call on c-order copies, with blank outputs.
    pub fn dense_twin(&self) -> RaggedCall {
        let inputs = self.inputs.iter().map(|x| x.as_ref().map(Array::copy)).collect();
        let outputs = self.outputs.iter().map(|z| z.as_ref().map(|z| Array::blank(z.dtype, &z.shape))).collect();
        RaggedCall { op: self.op, inputs, outputs, args: self.args.clone() }
    }

    pub fn assert_matches(&self, twin: &RaggedCall) {
        for (z, expected) in self.outputs.iter().flatten().zip(twin.outputs.iter().flatten()) {
            // Sums of exponentials may round differently in another layout.
            let close = |v| match v {
                Real(v) => Expect::Within(v, 16.0 * z.dtype.epsilon() * v.abs()),
                whole => whole.into(),
            };
            z.assert_explained(expected.values().into_iter().map(close), |_| format!("{self:?}"));
        }
    }
}
