//! A Rust host, which calls the exports as items of the crate.

fn main() {
    // SAFETY: the call takes no pointers.
    assert!(unsafe { ndexec::ndx_opCount() } > 0);
}
