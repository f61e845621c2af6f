//! A Rust host, which calls the exports as items of the crate.

fn main() {
    assert!(ndexec::ndx_opCount() > 0);
}
