//! The floating-point mode, which hosts may have changed and our kernels need at its default.

/// A thread's rounding, flush-to-zero and trap settings. Pool threads inherit the default from the call that
/// creates them.
#[derive(Clone, Copy)]
pub struct FloatMode(u32);

impl FloatMode {
    /// Switches to the default mode, and returns the one before.
    #[inline(always)]
    pub fn reset() -> Self {
        let mode = Self::current();
        if !mode.is_default() {
            Self(Self::DEFAULT).apply();
        }
        mode
    }

    #[inline(always)]
    pub fn restore(self) {
        if !self.is_default() {
            self.apply();
        }
    }

    #[inline(always)]
    fn is_default(self) -> bool {
        self.0 & !Self::FLAGS == Self::DEFAULT
    }
}

#[cfg(target_arch = "x86_64")]
impl FloatMode {
    /// MXCSR at reset: round to nearest, every exception masked. Its low bits only record exceptions.
    const DEFAULT: u32 = 0x1f80;
    const FLAGS: u32 = 0x3f;

    #[inline(always)]
    pub fn current() -> Self {
        let mut bits = 0;
        // SAFETY: stores four bytes in `bits`.
        unsafe { std::arch::asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        Self(bits)
    }

    #[inline(always)]
    fn apply(self) {
        // SAFETY: the bits are a valid mode, and no float arithmetic of ours runs in any but the default.
        unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &raw const self.0, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
impl FloatMode {
    /// FPCR is all controls, and all clear by default.
    const DEFAULT: u32 = 0;
    const FLAGS: u32 = 0;

    #[inline(always)]
    pub fn current() -> Self {
        let bits: u64;
        // SAFETY: only reads a register.
        unsafe { std::arch::asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        Self(bits as u32)
    }

    #[inline(always)]
    fn apply(self) {
        // SAFETY: the bits are a valid mode, and no float arithmetic of ours runs in any but the default.
        unsafe { std::arch::asm!("msr fpcr, {}", in(reg) u64::from(self.0), options(nostack)) };
    }
}
