#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ndexec_fuzz::graphs::run(bytes));
