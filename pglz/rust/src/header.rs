//! What a datum says about itself, and what the caller must say about it.

use std::ptr;

use crate::{ffi, Result, Status};

/// The byte order of the server that wrote a value. A datum doesn't tell it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ByteOrder {
    /// As on x86 and Arm.
    #[default]
    Little = 0,
    /// As on IBM Z.
    Big = 1,
}

/// How to open a value. Start from [`Options::default`], which suits the usual server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// That of the server.
    pub byte_order: ByteOrder,
    /// A larger value is [`Status::TooLarge`], before anything is allocated.
    pub max_size: usize,
    /// The size of every chunk but a value's last. It is 1996 on a 64-bit server with 8 KB pages.
    pub chunk_size: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { byte_order: ByteOrder::Little, max_size: usize::MAX, chunk_size: 1996 }
    }
}

impl Options {
    /// [`inspect`] applies `max_size`, since in C a limit of 0 means none.
    pub(crate) fn to_c(self) -> ffi::Options {
        ffi::Options {
            byte_order: self.byte_order as i32,
            max_size: 0,
            fetch: None,
            context: ptr::null_mut(),
            chunk_size: self.chunk_size,
        }
    }
}

/// How a datum is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// A 1-byte header, then the value.
    ShortPlain,
    /// A 4-byte header, then the value.
    Plain,
    /// An 8-byte header, then a stream.
    Compressed,
    /// A pointer to chunks, which may or may not be compressed.
    External,
}

/// How a value is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// It isn't.
    None,
    /// With PostgreSQL's own method.
    Pglz,
    /// With LZ4. Reading it needs the feature `lz4`.
    Lz4,
    /// With Zstandard, as only page images are. Restoring them needs the feature `zstd`.
    Zstd,
}

impl Method {
    pub(crate) fn from_c(number: i32) -> Self {
        [Self::None, Self::Pglz, Self::Lz4, Self::Zstd][number as usize]
    }
}

/// What the first bytes of a datum say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// How the datum is laid out.
    pub form: Form,
    /// How the value is compressed.
    pub method: Method,
    /// Where the stream or the plain value starts. A pointer is all header.
    pub header_size: usize,
    /// The size of the datum with its header.
    pub datum_size: usize,
    /// The bytes after the header or, for a pointer, in all the chunks.
    pub stored_size: usize,
    /// The size of the value.
    pub raw_size: usize,
    /// For a pointer, the `chunk_id` of its chunks.
    pub value_id: u64,
    /// For a pointer, the OID of its TOAST table.
    pub table_id: u32,
}

/// Reads the header of a datum, for which its first 22 bytes suffice.
pub fn inspect(datum: &[u8], options: &Options) -> Result<Header> {
    let mut found = ffi::Header::default();
    // SAFETY: the library stays within the slice.
    unsafe { ffi::libpglz_toast_inspect(datum.as_ptr(), datum.len(), &mut found, &options.to_c()) }
        .checked_size()?;
    if found.raw_size > options.max_size {
        return Err(Status::TooLarge.into());
    }
    Ok(Header {
        form: [Form::ShortPlain, Form::Plain, Form::Compressed, Form::External]
            [found.form as usize],
        method: Method::from_c(found.method),
        header_size: found.header_size,
        datum_size: found.datum_size,
        stored_size: found.stored_size,
        raw_size: found.raw_size,
        value_id: found.value_id,
        table_id: found.table_id,
    })
}
