#![doc = include_str!("../README.md")]
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]
#![deny(unsafe_op_in_unsafe_fn)]

mod error;
mod ffi;
mod header;
pub mod jsonb;
mod page;
mod stream;
mod value;

pub use error::{Error, Result, Status};
pub use header::{inspect, ByteOrder, Form, Header, Method, Options};
pub use page::{read_image_header, restore_page, ImageHeader, PageImage};
pub use stream::{compress, compress_bound, decompress, decompress_slice, validate, Level};
pub use value::{detoast, Value};
