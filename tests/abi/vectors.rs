//! Reads the recorded results in `tests/vectors`.

use crate::support::*;
use serde_json::Value;
use std::fmt;

pub struct Case(pub Value);

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0["id"])
    }
}

pub fn read(file: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/vectors/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn load(name: &str) -> Vec<Case> {
    let parse = |line| Case(serde_json::from_str(line).unwrap());
    read(&format!("{name}.jsonl")).lines().map(parse).collect()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn words(value: &Value) -> Vec<i64> {
    list(value).iter().map(|word| word.as_i64().unwrap()).collect()
}

pub fn number(value: &Value) -> Num {
    match value {
        Value::Bool(truth) => (*truth).into(),
        Value::String(name) => Real(name.parse().unwrap()),
        _ => value.as_i64().map_or_else(|| Real(value.as_f64().unwrap()), Num::from),
    }
}

fn numbers(value: &Value) -> Vec<Num> {
    list(value).iter().map(number).collect()
}

fn dtype(array: &Value) -> Dtype {
    let name = array["dtype"].as_str().unwrap();
    let short = name.replace("float", "f").replace("uint", "u").replace("int", "i");
    DTYPES.into_iter().find(|d| format!("{d:?}").to_lowercase() == short).expect(name)
}

/// A recorded value, give or take the dtype's tolerance times the larger of its magnitude and `floor`.
fn near(dtype: Dtype, value: Num, floor: f64) -> Expect {
    let tolerance = match dtype {
        F64 => 1e-12,
        F32 => 1e-5,
        F16 => 1e-3,
        Bf16 => 8e-3,
        _ => return value.into(),
    };
    Expect::Within(value.real(), tolerance * value.real().abs().max(floor))
}

/// A recorded call of libnd4j's executioner, with a blank z in the recorded layout.
pub struct Recorded {
    pub family: Family,
    pub op: i32,
    pub x: Array,
    pub y: Option<Array>,
    pub z: Array,
    pub axes: Option<Vec<i32>>,
    pub params: Option<Array>,
    pub corrected: bool,
}

fn libnd4j_array(array: &Value) -> Array {
    let info = words(&array["shapeInfo"]);
    let (dtype, shape, strides) = parse_shape_info(&info);
    let mut view = vector(dtype, &numbers(&array["buffer"])).view(0, &shape, &strides);
    view.words = info;
    view
}

/// Whether `name`, as in `reduce_bool`, is this family's.
pub fn names(name: &str, family: Family) -> bool {
    name.replace('_', "") == format!("{family:?}").to_lowercase()
}

/// Replays the recorded calls of `families`. Where libnd4j is wrong, z must be the right answer.
pub fn replay_libnd4j(families: &[Family], run: impl Fn(&Recorded) -> Outcome) {
    let all = load("libnd4j-ops").into_iter().chain(load("libnd4j-defects"));
    let family_of = |case: &Case| families.iter().find(|&&f| names(case.0["family"].as_str().unwrap(), f));
    each(all.filter(|case| family_of(case).is_some()), |recorded| {
        let case = &recorded.0;
        let theirs = libnd4j_array(&case["z"]);
        let call = Recorded {
            family: *family_of(recorded).unwrap(),
            op: number(&case["opNum"]).int() as i32,
            x: libnd4j_array(&case["x"]),
            y: case.get("y").map(libnd4j_array),
            z: Array::strided(theirs.dtype, &theirs.shape, &theirs.strides, Fence::After),
            axes: case.get("dimensions").map(|axes| words(axes).iter().map(|&a| a as i32).collect()),
            params: case.get("extraParams").map(|e| vector(dtype(e), &numbers(&e["values"]))),
            corrected: case["biasCorrected"] == true,
        };
        run(&call).unwrap();
        let (values, floor) = case.get("right").map_or_else(|| (theirs.values(), 1.0), |v| (numbers(v), 0.0));
        call.z.assert_is(values.into_iter().map(|value| near(theirs.dtype, value, floor)));
    });
}

fn flat_array(r: &mut Random, array: &Value) -> Array {
    let shape: Vec<usize> = words(&array["shape"]).iter().map(|&n| n as usize).collect();
    r.output(dtype(array), &shape).holding(numbers(&array["data"]))
}

/// A recorded call of Caffe2 or TensorFlow. Its inputs come in random layouts.
impl Case {
    pub fn attribute(&self, name: &str) -> &Value {
        &self.0["attrs"][name]
    }

    pub fn int(&self, name: &str) -> i32 {
        number(self.attribute(name)).int() as i32
    }

    pub fn optional(&self, r: &mut Random, name: &str) -> Option<Array> {
        self.0["inputs"].get(name).map(|array| flat_array(r, array))
    }

    pub fn input(&self, r: &mut Random, name: &str) -> Array {
        self.optional(r, name).expect(name)
    }

    pub fn inputs(&self, r: &mut Random, name: &str) -> Vec<Array> {
        list(&self.0["inputs"][name]).iter().map(|array| flat_array(r, array)).collect()
    }

    /// False where the call is malformed in a way that the C ABI, with one count for both, cannot be.
    fn is_expressible(&self) -> bool {
        let (inputs, attributes) = (&self.0["inputs"], &self.0["attrs"]);
        match self.0["op"].as_str().unwrap() {
            "Pad" => list(&attributes["paddings"]).len() == list(&inputs["data"]["shape"]).len(),
            "DynamicStitch" => list(&inputs["indices"]).len() == list(&inputs["data"]).len(),
            _ => true,
        }
    }
}

/// Replays the recorded calls of a Caffe2 or TensorFlow operator, the refused ones too.
pub fn replay_ragged(op: &str, run: impl Fn(&mut Random, &Case) -> Outcome<Vec<Array>>) {
    let all = load("caffe2").into_iter().chain(load("tensorflow"));
    cases_of(all.filter(|case| case.0["op"] == op && case.is_expressible()), 3, |r, case| {
        let outcome = run(r, case);
        if let Some(reason) = case.0.get("error") {
            let failure = outcome.expect_err(reason.as_str().unwrap());
            assert!(!KERNEL_FAILURE.contains(&failure.status), "{failure:?}");
            return;
        }
        let (outputs, recorded) = (outcome.unwrap(), list(&case.0["outputs"]));
        let computes = op == "GatherPadding" || !case.attribute("reducer").is_null();
        assert_eq!(outputs.len(), recorded.len());
        for (z, theirs) in outputs.iter().zip(recorded) {
            let theirs = flat_array(r, theirs);
            assert_eq!((z.dtype, &z.shape), (theirs.dtype, &theirs.shape));
            let expect = |value| if computes { near(z.dtype, value, 1.0) } else { Expect::Exactly(value) };
            z.assert_is(theirs.values().into_iter().map(expect));
        }
    });
}
