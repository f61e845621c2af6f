//! TensorFlow's partition, stitch and pad, and Caffe2's padding and segment operators.
//!
//! Every operator is a function of a [`Call`], so that direct calls, graph nodes and the JVM share one way in.

pub mod edit;
pub mod gather_padding;
mod gradient;
pub mod integers;
mod lengths;
pub mod pad;
pub mod padding;
pub mod partition;
mod rows;
pub mod segments;
mod splice;
pub mod stitch;

use crate::array::{Arena, View};
use crate::engine::snapshot;
use crate::error::{Result, ensure, error};

/// What an operator takes. A name that ends in `?` is optional, and a list that starts with `*` repeats.
pub struct Operator {
    pub name: &'static str,
    pub inputs: &'static [&'static str],
    pub outputs: &'static [&'static str],
    pub args: &'static [&'static str],
    run: for<'a> fn(&Call<'a>) -> Result,
}

const fn operator(
    name: &'static str,
    [inputs, outputs, args]: [&'static [&'static str]; 3],
    run: fn(&Call) -> Result,
) -> Operator {
    Operator { name, inputs, outputs, args, run }
}

const WIDTHS: &[&str] = &["startWidth", "endWidth"];
const REDUCER: &[&str] = &["reducer"];

/// Declares a constant for each operator, and `OPERATORS` with all of them in the order of their numbers.
macro_rules! operators {
    ($($NAME:ident = $operator:expr;)+) => {
        $(pub const $NAME: Operator = $operator;)+
        pub static OPERATORS: &[Operator] = &[$($NAME),+];
    };
}

operators! {
    DYNAMIC_PARTITION = operator("dynamicPartition", [&["x", "ids"], &["*", "z"], &[]], partition::partition);
    DYNAMIC_STITCH = operator("dynamicStitch", [&["*", "indices", "x"], &["z"], &[]], stitch::stitch);
    ADD_PADDING = operator("addPadding", [&["x", "lengths?", "startRow?", "endRow?"], &["z", "zLengths?"], WIDTHS], padding::add);
    REMOVE_PADDING = operator("removePadding", [&["x", "lengths?"], &["z", "zLengths?"], WIDTHS], padding::remove);
    GATHER_PADDING = operator("gatherPadding", [&["x", "lengths?"], &["zStart", "zEnd"], WIDTHS], gather_padding::gather);
    PAD_EMPTY_SAMPLES = operator("padEmptySamples", [&["x", "lengths"], &["z", "zLengths"], &[]], padding::fill_empty);
    PAD = operator("pad", [&["x", "constant?"], &["z"], &["*", "mode, then paddings"]], pad::pad);
    SORTED_SEGMENT_RANGE = operator("sortedSegmentRange", [&["x", "ids"], &["z"], REDUCER], segments::sorted_range);
    SORTED_SEGMENT_RANGE_GRADIENT = operator("sortedSegmentRangeGradient", [&["x", "y", "dy", "ids"], &["dx"], REDUCER], gradient::gradient);
    SORTED_SEGMENT = operator("sortedSegment", [&["x", "ids"], &["z"], REDUCER], segments::sorted);
    UNSORTED_SEGMENT = operator("unsortedSegment", [&["x", "ids"], &["z"], REDUCER], segments::unsorted);
    LENGTHS_REDUCE = operator("lengthsReduce", [&["x", "lengths"], &["z"], REDUCER], segments::lengths);
    SPARSE_LENGTHS_REDUCE = operator("sparseLengthsReduce", [&["x", "indices", "lengths", "weights?"], &["z"], REDUCER], segments::sparse_lengths);
}

/// An operator's arguments, in the order of its lists. Only optional arrays are `None`.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub operator: &'static Operator,
    pub inputs: &'a [Option<View<'a>>],
    pub outputs: &'a [Option<View<'a>>],
    pub args: &'a [i64],
    pub arena: &'a Arena,
    /// Stop after the checks that read no array data.
    pub check_only: bool,
}

impl<'a> Call<'a> {
    pub fn run(&self) -> Result {
        let mut outputs = self.arena.list(self.outputs.len())?;
        let written =
            self.outputs.iter().enumerate().filter_map(|(index, z)| Some((z.as_ref().filter(|z| z.len > 0)?, index)));
        written.for_each(|output| outputs.push(output));
        let outputs = outputs.into_slice();
        // In order of address, each output need only be compared with those that start inside it.
        outputs.sort_unstable_by_key(|(z, _)| z.span().start);
        for (at, (z, index)) in outputs.iter().enumerate() {
            let mut later = outputs[at + 1..].iter().take_while(|(other, _)| other.span().start < z.span().end);
            if let Some((other, other_index)) = later.find(|(other, _)| other.overlaps(z)) {
                return Err(match z.name == other.name {
                    true => error!(NDX_STATUS_BAD_OUTPUT, "z[{index}] and z[{other_index}] overlap"),
                    false => error!(NDX_STATUS_BAD_OUTPUT, "{} and {} overlap", z.name, other.name),
                });
            }
        }
        let is_overwritten = |x: &View| outputs.iter().any(|(z, _)| z.overlaps(x));
        if self.check_only || !self.inputs.iter().flatten().any(is_overwritten) {
            return (self.operator.run)(self);
        }
        (self.operator.run)(&Self { check_only: true, ..*self })?;
        let inputs = self.arena.try_slice(self.inputs.len(), |index| match &self.inputs[index] {
            Some(x) if is_overwritten(x) => snapshot(x, self.arena).map(Some),
            other => Ok(*other),
        })?;
        (self.operator.run)(&Self { inputs, ..*self })
    }

    fn input(&self, index: usize) -> &'a View<'a> {
        self.inputs[index].as_ref().expect("only optional inputs are missing")
    }

    fn output(&self, index: usize) -> &'a View<'a> {
        self.outputs[index].as_ref().expect("only optional outputs are missing")
    }

    fn widths(&self) -> Result<[usize; 2]> {
        widths(self.args[0], self.args[1])
    }
}

pub fn widths(start: i64, end: i64) -> Result<[usize; 2]> {
    for (name, width) in WIDTHS.iter().zip([start, end]) {
        ensure!((0..=i32::MAX.into()).contains(&width), NDX_STATUS_BAD_PARAMS, "{name} = {width} is not in [0, 2^31)");
    }
    Ok([start as usize, end as usize])
}
