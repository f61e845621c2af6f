fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // Pool threads outlive every call, so unloading the classes must leave their code mapped.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
        // Only the JNI methods are exported, so a libndexec in the same process cannot stand in for ours.
        println!("cargo::rustc-cdylib-link-arg=-Wl,--exclude-libs,ALL");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
