//! Where an op finds its constants in the host's `extraParams`.

use super::condition::Condition;
use crate::array::{Address, DType};
use crate::error::{Result, ensure};
use crate::kernels::map::ChunkBuffer;
use crate::kernels::{Params, cast, copy};

#[derive(Clone, Copy)]
pub struct Extra {
    /// Values that the host passes.
    pub count: usize,
    /// Whether null means zeros.
    optional: bool,
    /// Which of them the formula sees as `e[0]`, `e[1]` and `e[2]`.
    picks: &'static [usize],
    /// Which of them is a condition mode.
    mode: Option<usize>,
    /// Whether the formula reads them as f64, whatever it computes in.
    in_f64: bool,
}

impl Extra {
    pub const NONE: Self = Self::values(0);

    pub const fn values(count: usize) -> Self {
        Self { count, optional: false, picks: [0, 1, 2].split_at(count).0, mode: None, in_f64: false }
    }

    /// `count` values or null, of which only the one at `pick` matters.
    pub const fn optional(count: usize, pick: &'static [usize; 1]) -> Self {
        Self { count, optional: true, picks: pick, ..Self::NONE }
    }

    /// A condition. `picks` are the places of eps, then of the comparand and the replacement where the op has them.
    pub const fn condition(count: usize, mode: usize, picks: &'static [usize]) -> Self {
        Self { count, picks, mode: Some(mode), ..Self::NONE }
    }

    pub const fn in_f64(self) -> Self {
        Self { in_f64: true, ..self }
    }

    /// # Safety
    /// `values` is null, or points to `count` elements of `dtype`.
    pub(super) unsafe fn read(&self, values: Address, dtype: DType, compute: DType) -> Result<Params> {
        let mut params = Params::NONE;
        if values == Address::NULL {
            ensure!(self.optional, NDX_STATUS_BAD_PARAMS, "extraParams is null, but {} values are needed", self.count);
            return Ok(params);
        }
        let compute = if self.in_f64 { DType::F64 } else { compute };
        let mut converted = ChunkBuffer::default();
        let converted = Address::of(converted.as_mut_ptr());
        // SAFETY: the caller vouches for the values, and a chunk holds them in any dtype. Being fewer than a chunk,
        // they are read as bytes, so their alignment does not matter.
        unsafe {
            cast::run(&cast::mapper(dtype, compute), values, converted, self.count);
            for (slot, pick) in self.picks.iter().enumerate() {
                let mut bits = 0u64;
                copy::bytes(converted + pick * compute.size(), Address::of(&raw mut bits), compute.size());
                params = params.with(slot, bits);
            }
            if let Some(place) = self.mode {
                cast::run(&cast::mapper(dtype, DType::F64), values, converted, self.count);
                params = Condition::store(converted.cast::<f64>().add(place).read(), params)?;
            }
        }
        Ok(params)
    }
}
