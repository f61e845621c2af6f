//! The error of the vector functions, and the tails of the activations.
//!
//! `cargo test --release --test abi accuracy::within -- --nocapture` prints each function's worst error.
//! `NDEXEC_ULP_SAMPLES` raises the number of arguments.

use crate::catalog::op;
use crate::reference::binary::lower_gamma;
use crate::reference::double_double::{self as wide, Wide};
use crate::reference::unary::{sigmoid, softplus};
use crate::support::{Family::TransformStrict, *};
use crate::transforms::{every_value, transform};
use std::f64::consts::{FRAC_PI_2, LN_2, SQRT_2};

type Function = (&'static str, fn(f64) -> f64, fn(f64) -> Wide);

const FUNCTIONS: [Function; 9] = [
    ("Exp", f64::exp, |x| wide::exp(x.into())),
    ("Log", f64::ln, wide::log),
    ("Log1p", f64::ln_1p, wide::log1p),
    ("Expm1", f64::exp_m1, wide::expm1),
    ("Sin", f64::sin, wide::sin),
    ("Cosine", f64::cos, wide::cos),
    ("Tanh", f64::tanh, wide::tanh),
    ("Sigmoid", sigmoid, wide::sigmoid),
    ("Erf", libm::erf, wide::erf),
];

fn apply(name: &str, x: &Array) -> Vec<f64> {
    let z = Array::blank(x.dtype, &x.shape);
    transform(op(TransformStrict, name), x, &z, &None).unwrap();
    z.reals()
}

/// The spacing of `dtype`'s values around `value`.
fn ulp(dtype: Dtype, value: f64) -> f64 {
    let (digits, least) = match dtype {
        F16 => (11, -24),
        Bf16 => (8, -133),
        F32 => (24, -149),
        _ => (53, -1074),
    };
    libm::scalbn(1.0, if value == 0.0 { least } else { least.max(libm::frexp(value).1 - digits) })
}

/// Arguments of every magnitude, crowded where the functions change regime.
fn arguments(r: &mut Random, dtype: Dtype) -> Array {
    if dtype.size() == 2 {
        return every_value(dtype);
    }
    let default = if dtype == F32 { 300_000 } else { 60_000 };
    let count = std::env::var("NDEXEC_ULP_SAMPLES").map_or(default, |count| count.parse().unwrap());
    let edges = [1.0, 0.5, 2.0, SQRT_2, 1.0 / SQRT_2, SQRT_2 - 1.0, LN_2 / 2.0, dtype.highest().real().ln()];
    // Each kind comes in a run of its own, since one rare argument can send its neighbours down a slow path.
    let mut kinds = (0..count).map(|i| i * 8 / count);
    let mut values = r.list(count, |r| {
        let sign = r.pick(&[1.0, -1.0]);
        let beside = |r: &mut Random, v: f64| dtype.decode(dtype.encode(Real(v)).wrapping_add_signed(r.signed(300)));
        let value = match kinds.next().unwrap() {
            0 => dtype.decode(r.bits()).real(),
            1 => r.uniform(0.0, 1.0),
            2 => r.uniform(0.0, 8.0),
            3 => r.uniform(0.0, if dtype == F32 { 110.0 } else { 750.0 }),
            4 => r.uniform(-60.0, 40.0).exp2(),
            5 => 1.0 + r.uniform(-1.0, 1.0) * r.uniform(-20.0, 0.0).exp2(),
            6 => r.uniform(0.0, 30.0).exp2().round() * FRAC_PI_2,
            _ => {
                let edge = r.pick(&edges);
                beside(r, edge).real()
            }
        };
        sign * value
    });
    let specials = [0.0, 1.0, dtype.decode(1).real(), dtype.highest().real(), f64::INFINITY, f64::NAN];
    values.extend(specials.iter().flat_map(|&v| [v, -v]));
    vector(dtype, &values)
}

/// The error of `got` in ULP, and how much of it may be the reference's own.
fn error(dtype: Dtype, (name, plain, precise): Function, x: f64, got: f64) -> (f64, f64) {
    let want = plain(x);
    let rounded = dtype.cast(want).real();
    if !x.is_finite() || x == 0.0 || !rounded.is_finite() {
        let same = got.to_bits() == rounded.to_bits() || got.is_nan() && want.is_nan();
        return (if same { 0.0 } else { f64::INFINITY }, 0.0);
    }
    // A subnormal has no bits below it for the wide reference to hold.
    if dtype != F64 || want.abs() < f64::MIN_POSITIVE {
        return ((got - want).abs() / ulp(dtype, want), if dtype == F64 { 1.0 } else { 0.0 });
    }
    let is_libms = matches!(name, "Sin" | "Cosine") && x.abs() >= wide::TRIGONOMETRY_LIMIT;
    let want = precise(x);
    ((want - got).0.abs() / ulp(F64, want.0), if is_libms { 1.0 } else { 0.0 })
}

#[test]
fn within_2_ulp_over_the_whole_range() {
    cases_of(pairs(FLOATS, 0..FUNCTIONS.len()), 1, |r, &(dtype, index)| {
        let (x, name) = (arguments(r, dtype), FUNCTIONS[index].0);
        let limit = if dtype.size() == 2 { 0.501 } else { 2.0 };
        let mut worst = (0.0, 0.0);
        for (x, got) in x.reals().into_iter().zip(apply(name, &x)) {
            let (ulps, doubt) = error(dtype, FUNCTIONS[index], x, got);
            assert!(ulps - doubt <= limit, "{name}({x:e}) in {dtype:?} is {got:e}: {ulps} ULP off");
            if doubt == 0.0 && ulps > worst.0 {
                worst = (ulps, x);
            }
        }
        println!("{name:8} {dtype:?}\t{:.3} ULP at {:e}, of {} arguments", worst.0, worst.1, x.len());
    });
}

#[test]
fn a_result_does_not_depend_on_its_neighbours_or_its_place() {
    cases_of(pairs([F32, F64], FUNCTIONS.map(|function| function.0)), 1, |r, &(dtype, name)| {
        let (least, reach) = (if name == "Log" { 0.0 } else { -1.0 }, [9.0, 15.0, 80.0]);
        let values = reach.map(|reach| r.list(5000, |r| reach * r.uniform(least, 1.0))).concat();
        let mixed: Vec<f64> = values.iter().flat_map(|&v| [r.pick(&[1e30, f64::NAN, -1e-40]), v, v]).collect();
        let among_others = apply(name, &vector(dtype, &mixed));
        vector(dtype, &apply(name, &vector(dtype, &values))).assert_is(among_others.into_iter().skip(1).step_by(3));
    });
}

#[test]
fn erfc_is_within_8_ulp() {
    cases_of([F32, F64], 1, |r, &dtype| {
        let x = vector(dtype, &r.list(100_000, |r| r.pick(&[1.0, 6.0, 30.0]) * r.uniform(-1.0, 1.0)));
        for (x, got) in x.reals().into_iter().zip(apply("Erfc", &x)) {
            let want = libm::erfc(x);
            assert!((got - want).abs() <= 8.0 * ulp(dtype, want), "Erfc({x}) is {got:e}, not {want:e}");
        }
    });
}

#[test]
fn the_lower_incomplete_gamma_function_keeps_its_digits() {
    cases_of([(F32, F32.epsilon()), (F64, 1e-13)], 1, |r, &(dtype, error)| {
        let argument = |r: &mut Random| if r.one_in(4) { r.range(1..=20) as f64 } else { r.uniform(0.3, 20.0) };
        let [shape, x] = [(); 2].map(|()| vector(dtype, &r.list(5000, argument)));
        let (z, number) = (Array::blank(dtype, &x.shape), op(Family::Pairwise, "IGamma").number);
        ndx!(ndx_execPairwiseTransform(number, A(shape), A(x), A(z), null())).unwrap();
        let wanted = shape.reals().into_iter().zip(x.reals()).map(|(shape, x)| lower_gamma(shape, x));
        z.assert_is(wanted.map(|want| Expect::Within(want, error * want)));
    });
}

/// With a shape of 4, it is a short sum of positive terms.
#[test]
fn the_upper_incomplete_gamma_function_is_no_small_difference() {
    let x = vector(F64, &Vec::from_iter((1..1200).map(|step| f64::from(step) / 100.0)));
    let (shape, z) = (Array::full(F64, &x.shape, 4), Array::blank(F64, &x.shape));
    ndx!(ndx_execPairwiseTransform(op(Family::Pairwise, "IGammac").number, A(shape), A(x), A(z), null())).unwrap();
    let wanted = x.reals().into_iter().map(|x| (-x).exp() * (1.0 + x + x * x / 2.0 + x * x * x / 6.0));
    z.assert_is(wanted.map(|want| Expect::Within(want, 1e-14 * want)));
}

#[test]
fn the_upper_incomplete_gamma_function_keeps_its_digits() {
    // Shape, x and the result, from mpmath at 60 digits.
    let cases: [(f64, f64, f64); 10] = [
        (1e-30, 0.5, 5.597735947761608e-31),
        (1e-12, 1e-05, 1.0935719799984722e-11),
        (1e-12, 1.0, 2.1938393439574474e-13),
        (1e-06, 3.0, 1.3048405839946546e-08),
        (0.0009, 0.9, 0.00023436461786144442),
        (0.5, 0.2, 0.5270892568655381),
        (7.25, 9.0, 0.2339651728303462),
        (29.9, 25.0, 0.8128549091698454),
        (30.1, 60.0, 7.402968665535093e-06),
        (500.0, 480.0, 0.8137180268096754),
    ];
    for (shape, x, want) in cases {
        let (shape, x, z) = (scalar(F64, shape), scalar(F64, x), Array::blank(F64, &[]));
        let number = op(Family::Pairwise, "IGammac").number;
        ndx!(ndx_execPairwiseTransform(number, A(shape), A(x), A(z), null())).unwrap();
        assert!((z.reals()[0] / want - 1.0).abs() < 1e-12, "{z:?} of {shape:?} and {x:?} is not {want:e}");
    }
}

fn powers(dtype: Dtype, pairs: &[(f64, f64)]) -> impl Iterator<Item = (f64, f64, f64)> + use<> {
    let (x, y): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
    let (x, y, z) = (vector(dtype, &x), vector(dtype, &y), Array::blank(dtype, &[pairs.len()]));
    ndx!(ndx_execPairwiseTransform(op(Family::Pairwise, "Pow").number, A(x), A(y), A(z), null())).unwrap();
    x.reals().into_iter().zip(y.reals()).zip(z.reals()).map(|((x, y), z)| (x, y, z))
}

#[test]
fn powers_are_within_2_ulp() {
    cases_of([F32, F64], 1, |r, &dtype| {
        let special = [0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 2.0, 3.0, -3.0, 1e-40, f64::INFINITY, -f64::INFINITY, f64::NAN];
        let mut cases = r.list(100_000, |r| {
            let (x, y) =
                (r.pick(&[0.01, 1.0, 30.0]) * r.uniform(-1.0, 1.0), r.pick(&[3.0, 40.0]) * r.uniform(-1.0, 1.0));
            if r.one_in(4) { (-x.exp(), y.round()) } else { (x.exp(), y) }
        });
        // Whole chunks of one exponent have kernels of their own.
        cases.extend(special.iter().flat_map(|&y| special.repeat(8).into_iter().map(move |x| (x, y))));
        for (x, y, got) in powers(dtype, &cases) {
            let (exact, want) = (libm::pow(x, y), vector(dtype, &[libm::pow(x, y)]).reals()[0]);
            let is_same = got.to_bits() == want.to_bits() || (got.is_nan() && want.is_nan());
            let is_close = want != 0.0 && (got - exact).abs() <= 2.0 * ulp(dtype, want);
            assert!(is_same || is_close, "{x:e} ^ {y:e} in {dtype:?} is {got:e}, not {want:e}");
        }
    });
}

#[test]
fn a_power_does_not_depend_on_its_neighbours() {
    cases_of([F32, F64], 1, |r, &dtype| {
        let plain = r.list(5000, |r| (r.uniform(-9.0, 9.0).exp(), r.pick(&[3.0, 200.0]) * r.uniform(-1.0, 1.0)));
        let mixed: Vec<_> = plain.iter().flat_map(|&pair| [pair, r.pick(&[(-1.0, 0.3), (3.0, 2.0)])]).collect();
        for (alone, among_others) in powers(dtype, &plain).zip(powers(dtype, &mixed).step_by(2)) {
            assert_eq!(alone, among_others);
        }
    });
}

#[test]
fn integer_powers_wrap_on_either_side_of_the_small_exponents() {
    cases_of(0..20, 1, |r, &exponent: &u32| {
        let bases = r.list(100, |r| r.signed(9) as i32);
        let (x, y, z) = (ints(&bases), scalar(I32, exponent as i32), Array::blank(I32, &[100]));
        ndx!(ndx_execPairwiseTransform(op(Family::Pairwise, "Pow").number, A(x), A(y), A(z), null())).unwrap();
        z.assert_is(bases.iter().map(|base| base.wrapping_pow(exponent)));
    });
}

#[test]
fn whole_powers_that_fit_are_exact() {
    cases_of([(F32, 1 << 24), (F64, 1 << 53)], 1, |_, &(dtype, limit): &(Dtype, i64)| {
        let fits =
            |&(base, exponent): &(i64, u32)| base.checked_pow(exponent).is_some_and(|power| power.abs() <= limit);
        let cases = (-10_000..10_000).flat_map(|base| (0..54).map(move |exponent| (base, exponent))).filter(fits);
        for (x, y, got) in powers(dtype, &cases.map(|(x, y)| (x as f64, y.into())).collect::<Vec<_>>()) {
            assert_eq!(got, (x as i64).pow(y as u32) as f64, "{x} ^ {y} in {dtype:?}");
        }
    });
}

#[test]
fn activations_keep_their_relative_accuracy_in_the_tails() {
    type Tail = (&'static str, fn(f64) -> f64);
    let tails: [Tail; 12] = [
        ("SoftPlus", softplus),
        ("LogSigmoid", |x| -softplus(-x)),
        ("LogSigmoidDerivative", |x| sigmoid(-x)),
        ("SigmoidDerivative", |x| sigmoid(x) * sigmoid(-x)),
        ("TanhDerivative", |x| x.cosh().powi(-2)),
        ("Swish", |x| x * sigmoid(x)),
        ("SwishDerivative", |x| sigmoid(x) * (1.0 + x * sigmoid(-x))),
        ("GELU", |x| x * sigmoid(1.702 * x)),
        ("GELUDerivative", |x| sigmoid(1.702 * x) * (1.0 + 1.702 * x * sigmoid(-1.702 * x))),
        ("Mish", |x| x * softplus(x).tanh()),
        ("MishDerivative", |x| softplus(x).tanh() + x * sigmoid(x) * softplus(x).cosh().powi(-2)),
        ("Erfc", libm::erfc),
    ];
    cases_of(pairs([F32, F64], tails), 1, |r, &(dtype, (name, function))| {
        let (reach, floor) = if dtype == F32 { (120.0, 1e-35) } else { (900.0, 1e-300) };
        let x = vector(dtype, &r.list(4000, |r| r.pick(&[1.0, -1.0]) * r.uniform(4.0, reach)));
        for (x, got) in x.reals().into_iter().zip(apply(name, &x)) {
            // Rounding the argument of an exponential costs |x| roundings of its value.
            let tolerance = (16.0 + 4.0 * x.abs()) * dtype.epsilon() * function(x).abs() + floor;
            assert!((got - function(x)).abs() <= tolerance, "{name}({x}) is {got:e}, not {:e}", function(x));
        }
    });
}

#[test]
fn activations_and_their_derivatives_stay_finite_up_to_the_largest_value() {
    let functions = [
        "Sigmoid",
        "Tanh",
        "LogSigmoid",
        "SoftSign",
        "HardSigmoid",
        "HardTanh",
        "RationalTanh",
        "RectifiedTanh",
        "Swish",
        "GELU",
        "PreciseGELU",
        "Mish",
        "ASinh",
    ];
    cases_of(pairs([F32, F64], pairs(functions, ["", "Derivative"])), 1, |r, &(dtype, (function, suffix))| {
        let (name, highest) = (format!("{function}{suffix}"), dtype.highest().real());
        let mut values = r.list(2000, |r| r.pick(&[1.0, -1.0]) * r.uniform(0.0, highest.ln() - 0.1).exp());
        values.extend([highest, -highest]);
        for (x, got) in values.iter().zip(apply(&name, &vector(dtype, &values))) {
            assert!(got.is_finite(), "{name}({x:e}) is {got}");
        }
    });
}
