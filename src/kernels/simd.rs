//! Run-time choice of the instruction set.

use std::ffi::CStr;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use crate::array::Address;

const NAMES: &[&CStr] = cfg_select! {
    target_arch = "x86_64" => &[c"sse2", c"avx2", c"avx512"],
    target_arch = "aarch64" => &[c"neon"],
};

/// An index into `NAMES`. Never above what the CPU supports.
static LEVEL: AtomicU8 = AtomicU8::new(0);

/// Picks the best level that the CPU has, up to the one named by `cap`.
pub fn select_level(cap: Option<&str>) {
    let supported = cfg_select! {
        target_arch = "x86_64" => match fearless_simd::Level::new() {
            level if level.as_avx512().is_some() => 2,
            level => level.as_avx2().is_some().into(),
        },
        target_arch = "aarch64" => 0,
    };
    let cap = NAMES.iter().position(|name| cap.is_some_and(|cap| cap.as_bytes().eq_ignore_ascii_case(name.to_bytes())));
    LEVEL.store(cap.map_or(supported, |cap| supported.min(cap as u8)), Relaxed);
}

#[inline(always)]
pub fn level() -> u8 {
    LEVEL.load(Relaxed)
}

/// [`Mode::TUNED`] of the selected level.
#[inline(always)]
pub fn is_tuned() -> bool {
    cfg!(target_arch = "aarch64") || level() > 0
}

/// [`Level::LONG`] of the selected level.
pub fn has_long_vectors() -> bool {
    level() >= 1
}

/// [`Level::WIDE`] of the selected level.
pub fn is_wide() -> bool {
    level() == 2
}

pub fn level_name() -> &'static CStr {
    NAMES[usize::from(level())]
}

/// Compiles the body once for each level, with `$simd` as its token, and runs the selected one.
/// Whatever the body calls must be `#[inline(always)]`, closures included, or it is compiled for the baseline.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    (|$simd:pat_param| $body:expr) => {
        match $crate::kernels::simd::level() {
            2 => $crate::kernels::simd::dispatch!(Avx512, |$simd| $body),
            1 => $crate::kernels::simd::dispatch!(Avx2, |$simd| $body),
            _ => $crate::kernels::simd::apart(
                #[inline(always)]
                move || $crate::kernels::simd::dispatch!(Sse2, |$simd| $body),
            ),
        }
    };
    ($Level:ident, |$simd:pat_param| $body:expr) => {{
        #[allow(unused_unsafe)]
        // SAFETY: `select_level` saw that the CPU has the level that `level` reports.
        let token = unsafe { fearless_simd::$Level::assume_supported() };
        fearless_simd::Simd::vectorize(
            token,
            #[inline(always)]
            move || {
                let $simd = token;
                $body
            },
        )
    }};
}

#[cfg(target_arch = "aarch64")]
macro_rules! dispatch {
    (|$simd:pat_param| $body:expr) => {{
        let $simd = fearless_simd::Level::baseline().as_neon().expect("NEON is part of aarch64");
        $body
    }};
}

pub(crate) use dispatch;

/// Keeps the baseline's code, and its long prologue, out of the function that picks a level.
#[cfg(target_arch = "x86_64")]
#[inline(never)]
pub fn apart<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// How scalar formulas are compiled.
pub trait Mode: Copy {
    /// Whether multiplying and adding is one instruction.
    const FMA: bool;
    /// Whether loops get faster copies for special cases. SSE2 is too rare to repay their size.
    const TUNED: bool = Self::FMA;
    /// Whether to take any time over getting every argument right.
    const CAREFUL: bool = false;
    /// Whether the arguments are known to be tame, so that handling the others can be left out. The bits stay the same.
    const TAME: bool = false;
    /// Whether the result will be rounded to a half float, so that 21 good bits are enough.
    const COARSE: bool = false;
}

#[derive(Clone, Copy)]
pub struct Tame<M>(M);

impl<M: Mode> Mode for Tame<M> {
    const FMA: bool = M::FMA;
    const TAME: bool = true;
    const COARSE: bool = M::COARSE;
}

#[derive(Clone, Copy)]
pub struct Coarse<M>(M);

impl<M: Mode> Mode for Coarse<M> {
    const FMA: bool = M::FMA;
    const COARSE: bool = true;
}

/// A SIMD level that we compile for.
pub trait Level: fearless_simd::Simd + Mode {
    /// Whether a register holds half a line or more.
    const LONG: bool = size_of::<Self::u8s>() >= super::line::HALF;
    /// Whether a register holds a whole line. There are then 32 of them.
    const WIDE: bool = size_of::<Self::u8s>() == super::line::LINE;

    /// [`Mode::TUNED`], where only the token has a name.
    #[inline(always)]
    fn is_tuned(self) -> bool {
        Self::TUNED
    }

    /// The same for [`Level::LONG`].
    #[inline(always)]
    fn is_long(self) -> bool {
        Self::LONG
    }
}

impl<S: fearless_simd::Simd + Mode> Level for S {}

/// The scalar mode for rare arguments.
#[derive(Clone, Copy)]
pub struct Careful;

impl Mode for Careful {
    const FMA: bool = false;
    const CAREFUL: bool = true;
}

macro_rules! modes {
    ($($arch:literal $level:ident: $fma:literal),+) => {$(
        #[cfg(target_arch = $arch)]
        impl Mode for fearless_simd::$level {
            const FMA: bool = $fma;
        }
    )+};
}

modes!("x86_64" Sse2: false, "x86_64" Avx2: true, "x86_64" Avx512: true, "aarch64" Neon: true);

/// For a loop whose every round is vectors already. With AVX-512, the compiler may otherwise put a round in each lane,
/// through gathers and scatters.
#[inline(always)]
pub fn one_at_a_time() {
    std::hint::black_box(());
}

/// For a kernel that runs out of registers. The compiler aligns its stack frame only if a local asks for that, and
/// vectors that are saved across cache lines cost up to a fifth of the time.
#[inline(always)]
pub fn align_frame() {
    #[repr(C, align(64))]
    struct Aligned(u8);
    std::hint::black_box(&mut std::mem::MaybeUninit::<Aligned>::uninit());
}

/// The rounds of a short loop, which is unrolled only where that repays its size.
#[inline(always)]
pub fn unrolled<M: Mode>(rounds: usize) -> usize {
    if M::TUNED { rounds } else { std::hint::black_box(rounds) }
}

/// Asks for a cache line ahead of its use. Any address will do.
#[inline(always)]
pub fn prefetch(address: Address) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults and changes no memory.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address.value(), options(nostack, preserves_flags, readonly));
    }
}

/// As [`prefetch`], for a line that would only be evicted from the first cache before its use.
#[inline(always)]
pub fn prefetch_for_later(address: Address) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults and changes no memory.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    prefetch(address);
}
