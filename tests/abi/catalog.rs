//! The library's list of ops, which drives the property tests, and what each op needs.

use crate::support::{Family::*, *};
use std::ffi::CStr;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug)]
pub struct Op {
    pub family: Family,
    pub number: i32,
    pub name: &'static str,
}

pub fn listed() -> Vec<(ndexec::NdxOpInfo, &'static str)> {
    let entry = |index| {
        // SAFETY: the struct is made of integers and a pointer.
        let mut info: ndexec::NdxOpInfo = unsafe { std::mem::zeroed() };
        ndx!(ndx_opInfo(index, &mut info)).unwrap();
        // SAFETY: names are static C strings.
        let name = unsafe { CStr::from_ptr(info.name) }.to_str().unwrap();
        (info, name)
    };
    // SAFETY: the call takes no arguments.
    (0..unsafe { ndexec::ndx_opCount() }).map(entry).collect()
}

pub fn ops(families: &[Family]) -> Vec<Op> {
    // Read once, since every random step of a chain looks an op up.
    static ALL: LazyLock<Vec<(i32, i32, &str)>> =
        LazyLock::new(|| listed().into_iter().map(|(info, name)| (info.family, info.op_num, name)).collect());
    let of_family = |&family: &Family| {
        let members = ALL.iter().filter(|entry| entry.0 == family as i32);
        let ops: Vec<Op> = members.map(|&(_, number, name)| Op { family, number, name }).collect();
        assert!(!ops.is_empty(), "no op of {family:?} is listed");
        ops
    };
    families.iter().flat_map(of_family).collect()
}

pub fn op(family: Family, name: &str) -> Op {
    ops(&[family]).into_iter().find(|op| op.name == name).expect(name)
}

/// Every op of `families` with every dtype that it takes.
pub fn typed_ops(families: &[Family]) -> Vec<(Op, Dtype)> {
    pairs(ops(families), DTYPES).into_iter().filter(|(op, dtype)| takes(op.family, *dtype)).collect()
}

pub fn takes(family: Family, x: Dtype) -> bool {
    match family {
        TransformStrict => x.is_float(),
        ScalarInt | PairwiseInt | BroadcastInt => INTEGERS.contains(&x),
        _ => true,
    }
}

impl Op {
    /// A dtype that the op can give for `x`.
    pub fn result(self, r: &mut Random, x: Dtype) -> Dtype {
        match self.family {
            TransformAny => r.pick(&DTYPES),
            TransformBool | ScalarBool | PairwiseBool | BroadcastBool | ReduceBool => Bool,
            ReduceLong => r.pick(&[I64, U64]),
            IndexReduce => r.pick(&[I64, I32]),
            TransformFloat | ReduceFloat | SummaryStats | Reduce3 if !x.is_float() || r.one_in(3) => r.pick(&FLOATS),
            _ => x,
        }
    }

    /// Random extra parameters, in the dtype that the op reads them as.
    pub fn params(self, r: &mut Random, x: Dtype, z: Dtype) -> Option<Array> {
        let (a, b) = (r.tame(x), r.tame(x));
        let (low, high) = if a < b { (a, b) } else { (b, a) };
        let eps = if x == Bool { Int(0) } else { Real(r.pick(&[0.0, 0.25, 2.0])) };
        let mode = r.below(if x == Bool { 2 } else { 16 }).into();
        let values = match (self.name, self.family) {
            ("MatchCondition", ScalarBool | PairwiseBool | BroadcastBool) => vec![mode, eps],
            ("MatchCondition" | "MatchConditionBool" | "FirstIndex" | "LastIndex", _) => vec![a, eps, mode],
            ("CompareAndSet" | "CompareAndReplace" | "CompareAndSetTransform", _) => vec![a, b, eps, mode],
            ("ClipByValue" | "SetRange", _) => vec![low, high],
            ("ScaledTanh" | "Affine", _) => vec![a, b],
            ("BinaryMinimumAbsoluteRelativeError", _) => vec![Real(0.3), a.abs()],
            ("BinaryRelativeError", _) => vec![Real(0.3)],
            ("Axpy" | "Stabilize", _) => vec![a],
            ("And" | "Or" | "Xor", _) if r.one_in(2) => vec![a],
            ("NormP", _) => return Some(vector(z, &[r.pick(&[1.0, 1.5, 2.0, 3.0])])),
            ("EqualsWithEps", _) if !r.one_in(4) => return Some(vector(z, &[9.0, 9.0, r.pick(&[0.25, -0.5])])),
            _ => return None,
        };
        Some(vector(x, &values))
    }
}

pub fn values_of(params: &Option<Array>) -> Vec<Num> {
    params.as_ref().map_or(vec![], Array::values)
}
