//! The committed header and op reference must be what the source generates. `NDEXEC_UPDATE=1` rewrites them.

use std::ffi::CStr;
use std::fmt::Write;
use std::mem::MaybeUninit;
use std::path::Path;

use ndexec::{NdxOpInfo, ndx_opCount, ndx_opInfo};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Op {
    name: &'static str,
    info: NdxOpInfo,
}

fn ops() -> Vec<Op> {
    // SAFETY: `ndx_opInfo` fills the struct when it succeeds, and the name in it is static.
    unsafe {
        (0..ndx_opCount())
            .map(|index| {
                let mut info = MaybeUninit::uninit();
                assert_eq!(ndx_opInfo(index, info.as_mut_ptr()), 0);
                let info = info.assume_init();
                Op { name: CStr::from_ptr(info.name).to_str().unwrap(), info }
            })
            .collect()
    }
}

fn generate_header(version: String, trailer: String) -> String {
    let mut config = cbindgen::Config::from_file(Path::new(ROOT).join("cbindgen.toml")).unwrap();
    config.after_includes = Some(version + &trailer);
    let mut text = Vec::new();
    let source = Path::new(ROOT).join("src/lib.rs");
    cbindgen::Builder::new().with_config(config).with_src(source).generate().unwrap().write(&mut text);
    // cbindgen takes every `pub const`, even those that the crate does not export.
    let is_private = |item: &&str| {
        item.lines().last().is_some_and(|line| line.starts_with("#define ") && !line.starts_with("#define ND"))
    };
    String::from_utf8(text).unwrap().split("\n\n").filter(|item| !is_private(item)).collect::<Vec<_>>().join("\n\n")
}

/// The rest of the name of the header's constant that starts with `prefix` and has this value.
fn constant_name<'a>(header: &'a str, prefix: &str, value: i32) -> &'a str {
    let mut names = header.lines().filter_map(|line| line.strip_prefix("#define ")?.strip_prefix(prefix));
    names.find_map(|rest| rest.strip_suffix(&format!(" {value}"))).unwrap()
}

/// `IsInfOrNan` becomes `IS_INF_OR_NAN`, `ASum` `ASUM`, and `GELUDerivative` `GELU_DERIVATIVE`.
fn upper_snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let starts_word = |at: usize| {
        let ends_acronym =
            at >= 2 && letters[at - 2].is_uppercase() && letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        at > 0 && letters[at].is_uppercase() && (!letters[at - 1].is_uppercase() || ends_acronym)
    };
    (0..letters.len())
        .flat_map(|at| starts_word(at).then_some('_').into_iter().chain([letters[at].to_ascii_uppercase()]))
        .collect()
}

fn check(path: &str, expected: &str) {
    let path = Path::new(ROOT).join(path);
    if std::env::var_os("NDEXEC_UPDATE").is_some() {
        std::fs::write(&path, expected).unwrap();
    }
    let is_current = std::fs::read_to_string(&path).unwrap() == expected;
    assert!(is_current, "{} is stale: run NDEXEC_UPDATE=1 cargo test --release --test generated", path.display());
}

#[test]
fn the_header_is_current() {
    let names = generate_header(String::new(), String::new());
    let version = format!(
        "\n/* The version of this header; ndx_version gives that of the library. */\n#define NDX_VERSION \"{}\"\n\
         #define NDX_VERSION_MAJOR {}\n#define NDX_VERSION_MINOR {}\n#define NDX_VERSION_PATCH {}\n",
        env!("CARGO_PKG_VERSION"),
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
    );
    let mut numbers = String::new();
    for ops in ops().chunk_by(|a, b| a.info.family == b.info.family) {
        let family = constant_name(&names, "NDX_FAMILY_", ops[0].info.family);
        writeln!(numbers, "\n/* The op numbers of NDX_FAMILY_{family}. */").unwrap();
        for op in ops {
            writeln!(numbers, "#define NDX_{family}_{} {}", upper_snake_case(op.name), op.info.op_num).unwrap();
        }
    }
    check("include/ndexec.h", &generate_header(version, numbers.trim_end().into()));
}

#[test]
fn the_op_reference_is_current() {
    let names = generate_header(String::new(), String::new());
    let mut page = String::from(
        "# Op reference\n\nGenerated from the op table, which `ndx_opCount` and `ndx_opInfo` list at run time. In C, the op \
         `IsNan` of\n`reduce_bool` is `NDX_REDUCE_BOOL_IS_NAN`. [Calls](calls.md) gives the result dtypes and the meaning of \
         the extra\nparameters, and [Answers](answers.md) the special cases.\n",
    );
    for ops in ops().chunk_by(|a, b| a.info.family == b.info.family) {
        let NdxOpInfo { family, dtypes, .. } = ops[0].info;
        let dtypes: Vec<_> =
            (0..32).filter(|bit| dtypes >> bit & 1 == 1).map(|bit| constant_name(&names, "NDX_DTYPE_", bit)).collect();
        let (name, dtypes) =
            (constant_name(&names, "NDX_FAMILY_", family).to_lowercase(), dtypes.join(", ").to_lowercase());
        writeln!(
            page,
            "\n## {name} (family {family})\n\nx: {dtypes}.\n\n| Number | Name | Extra parameters |\n| --- | --- | --- |"
        )
        .unwrap();
        for op in ops {
            assert_eq!(op.info.dtypes, ops[0].info.dtypes);
            writeln!(page, "| {} | {} | {} |", op.info.op_num, op.name, op.info.extra_params).unwrap();
        }
    }
    check("docs/ops.md", &page);
}
