//! Bare pglz streams, which have no header.

use std::ptr;

use crate::{ffi, Result};

/// How hard to compress. Any PostgreSQL reads the streams of every level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// The fastest.
    Fast = 0,
    /// About as small as PostgreSQL's output, and several times faster.
    #[default]
    Balanced = 1,
    /// The smallest output, and the slowest.
    Best = 2,
    /// Byte for byte what PostgreSQL writes on this machine.
    Postgres = 3,
}

/// An output size with which [`compress`] succeeds for any input of this size.
pub fn compress_bound(input_size: usize) -> usize {
    // SAFETY: it only calculates.
    unsafe { ffi::libpglz_compress_bound(input_size) }
}

/// Writes a stream to the start of `output`, and returns its size. It never gives up, so the stream
/// can be longer than the input.
pub fn compress(input: &[u8], output: &mut [u8], level: Level) -> Result<usize> {
    let mut size = 0;
    // SAFETY: the library stays within both slices.
    let status = unsafe {
        ffi::libpglz_compress(
            input.as_ptr(),
            input.len(),
            output.as_mut_ptr(),
            output.len(),
            level as i32,
            &mut size,
        )
    };
    ffi::Outcome { status, size, position: 0 }.checked_size()
}

/// Decodes a stream whose raw size is `output.len()`. It succeeds exactly where PostgreSQL does.
pub fn decompress(stream: &[u8], output: &mut [u8]) -> Result<()> {
    // SAFETY: the library stays within both slices, whatever the stream holds.
    let status = unsafe {
        ffi::libpglz_decompress(stream.as_ptr(), stream.len(), output.as_mut_ptr(), output.len())
    };
    if status == 0 {
        return Ok(());
    }
    let place = walk(stream, output.len());
    ffi::Outcome { status, ..place }.checked_size().map(drop)
}

/// Checks a stream without writing its output, and returns its raw size. Given a raw size, it fails
/// where [`decompress`] does, and also if the last match runs past that size.
pub fn validate(stream: &[u8], raw_size: Option<usize>) -> Result<usize> {
    walk(stream, raw_size.unwrap_or(ffi::UNKNOWN_SIZE)).checked_size()
}

fn walk(stream: &[u8], raw_size: usize) -> ffi::Outcome {
    // SAFETY: the library stays within the slice.
    unsafe { ffi::libpglz_validate(stream.as_ptr(), stream.len(), raw_size) }
}

/// Fills `output` with the bytes from `offset` on, and decodes little else. It returns how many
/// there were, which is fewer only at the end. Damage outside the slice may go unnoticed.
pub fn decompress_slice(stream: &[u8], offset: usize, output: &mut [u8]) -> Result<usize> {
    let source = ffi::Source::of(stream);
    // SAFETY: the library stays within both slices, and the options may be null.
    unsafe {
        ffi::libpglz_read_slice(&source, offset, output.as_mut_ptr(), output.len(), ptr::null())
    }
    .checked_size()
}
