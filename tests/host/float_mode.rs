//! A host's floating-point mode changes no result, and survives each call.

use crate::jobs::*;
use crate::process::isolated;
use std::arch::asm;

#[cfg(target_arch = "x86_64")]
mod register {
    /// Flush to zero, denormals are zero, and rounding toward zero.
    pub const ODD: u64 = 0x8000 | 0x40 | 0x6000;
    pub const CONTROL: u64 = 0xffc0;
}

#[cfg(target_arch = "aarch64")]
mod register {
    /// Flush to zero, and rounding toward zero.
    pub const ODD: u64 = 1 << 24 | 3 << 22;
    pub const CONTROL: u64 = u64::MAX;
}

/// Sets the control register to `change` of its value, and gives the old value.
fn update_mode(change: impl FnOnce(u64) -> u64) -> u64 {
    let mut old = 0u64;
    // SAFETY: the register is this thread's, and no Rust float arithmetic runs while its mode is odd.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        {
            asm!("stmxcsr [{}]", in(reg) &mut old);
            asm!("ldmxcsr [{}]", in(reg) &change(old));
        }
        #[cfg(target_arch = "aarch64")]
        {
            asm!("mrs {0}, fpcr", inout(reg) old);
            asm!("msr fpcr, {}", in(reg) change(old));
        }
    }
    old
}

#[test]
fn an_odd_mode_changes_nothing_and_is_restored() {
    isolated(|| {
        let jobs: Vec<Job> = [8, MANY_ROWS].into_iter().flat_map(all_jobs).collect();
        // The odd mode comes first, so that the pool's threads are born in it.
        let default = update_mode(|mode| mode | register::ODD);
        let in_odd_mode = results(&jobs);
        let left = update_mode(|_| default);
        assert_eq!(left & register::CONTROL, (default | register::ODD) & register::CONTROL);
        crate::support::with_threads(1, || assert_results(&jobs, &in_odd_mode));
    });
}
