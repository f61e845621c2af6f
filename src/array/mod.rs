//! Arrays as hosts describe them: dtypes, shape infos, views, axes and TADs.

mod address;
mod arena;
mod axes;
mod dense;
mod dtype;
mod overlap;
mod shape;
pub mod shape_info;
mod tad;
mod view;

pub use address::Address;
pub use arena::{Arena, List};
pub use axes::Axes;
pub use dense::Dense;
pub use dtype::{Bool, DType, Element};
pub use shape::{MAX_RANK, Shape};
pub use tad::Offsets;
pub use view::View;

pub(crate) use dtype::by_dtype;
