//! A stored value, read whole or as a file.

use std::io::{self, Read, Seek, SeekFrom};
use std::os::raw::c_void;
use std::sync::Arc;
use std::{fmt, ptr};

use crate::{ffi, inspect, Header, Options, Result, Status};

/// Returns the value that a datum stands for, as written by the usual server. If the datum is a
/// pointer, `chunks` are the `chunk_data` of its rows in the TOAST table, in order.
pub fn detoast<'a>(datum: &'a [u8], chunks: impl IntoIterator<Item = &'a [u8]>) -> Result<Vec<u8>> {
    Value::open(datum, chunks)?.to_vec()
}

/// Sorted by their numbers.
type Chunks<'a> = Vec<(usize, &'a [u8])>;

/// A stored value that is decoded only as far as it is read. It borrows its datum and chunks.
///
/// Reading it from start to end through [`Read`] fails for all that the server refuses, at the
/// latest in place of the end of the file. After a seek, damage elsewhere may go unnoticed.
pub struct Value<'a> {
    pub(crate) reader: *mut ffi::Reader,
    /// The reader points to these. Unlike a `Box`, an `Arc` may move while it does.
    chunks: Arc<Chunks<'a>>,
    header: Header,
    position: u64,
    /// How far the value has been read without a gap.
    read_from_start: usize,
}

// SAFETY: a reader may change threads, and `&mut self` keeps it to one at a time.
unsafe impl Send for Value<'_> {}
// SAFETY: nothing that takes `&self` uses the reader.
unsafe impl Sync for Value<'_> {}

/// Also delivers the chunk after the run, so that one beyond the value's last shows.
unsafe extern "C" fn fetch(
    context: *mut c_void,
    _pointer: *const ffi::Header,
    first: usize,
    count: usize,
    sink: *mut ffi::Sink,
) -> bool {
    // SAFETY: the context is the chunks of the value that is being read.
    let chunks = unsafe { &*context.cast::<Chunks>() };
    for &(number, data) in &chunks[chunks.partition_point(|chunk| chunk.0 < first)..] {
        // SAFETY: the sink is valid during this call, and copies what it needs.
        let wants_more =
            unsafe { ffi::libpglz_toast_deliver(sink, number, data.as_ptr(), data.len()) };
        if !wants_more || number - first >= count {
            break;
        }
    }
    true
}

impl<'a> Value<'a> {
    /// Opens a value with the arguments of [`detoast`]. This reads only its header.
    pub fn open(datum: &'a [u8], chunks: impl IntoIterator<Item = &'a [u8]>) -> Result<Self> {
        Self::open_with(datum, chunks.into_iter().enumerate(), &Options::default())
    }

    /// Opens a value whose chunks are pairs of `chunk_seq` and `chunk_data`, in any order.
    pub fn open_with(
        datum: &'a [u8],
        chunks: impl IntoIterator<Item = (usize, &'a [u8])>,
        options: &Options,
    ) -> Result<Self> {
        let header = inspect(datum, options)?;
        let mut chunks: Chunks = chunks.into_iter().collect();
        chunks.sort_unstable_by_key(|chunk| chunk.0);

        let mut reader = ptr::null_mut();
        // SAFETY: null functions stand for malloc and free.
        unsafe {
            ffi::libpglz_toast_reader_create(ptr::null(), ptr::null(), ptr::null_mut(), &mut reader)
        }
        .checked_size()?;
        let value =
            Self { reader, chunks: Arc::new(chunks), header, position: 0, read_from_start: 0 };

        let context = Arc::as_ptr(&value.chunks) as *mut c_void;
        let options = ffi::Options { fetch: Some(fetch), context, ..options.to_c() };
        // SAFETY: both structs are copied, and the datum and the chunks outlive the reader.
        unsafe { ffi::libpglz_toast_reader_open(reader, &ffi::Source::of(datum), &options) }
            .checked_size()?;
        Ok(value)
    }

    /// The datum's header, which has the value's size.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Decodes the whole value to the start of `output`, and returns its size. It refuses what the
    /// server refuses.
    pub fn read_all(&mut self, output: &mut [u8]) -> Result<usize> {
        // SAFETY: the library stays within the slice.
        unsafe {
            ffi::libpglz_toast_reader_read_all(self.reader, output.as_mut_ptr(), output.len())
        }
        .checked_size()
    }

    /// Does [`read_all`](Self::read_all) into a new vector.
    pub fn to_vec(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(self.header.raw_size).map_err(|_| Status::OutOfMemory)?;
        // SAFETY: the library only reads output that it has written, and reports how much that is.
        unsafe {
            let outcome = ffi::libpglz_toast_reader_read_all(
                self.reader,
                bytes.as_mut_ptr(),
                self.header.raw_size,
            );
            bytes.set_len(outcome.checked_size()?);
        }
        Ok(bytes)
    }

    /// Fills `output` with the bytes from `offset` on, and returns how many there were, which is
    /// fewer only at the end. Damage elsewhere may go unnoticed.
    pub fn read_at(&mut self, offset: usize, output: &mut [u8]) -> Result<usize> {
        // SAFETY: the library stays within the slice, and the options may be null.
        unsafe {
            ffi::libpglz_toast_reader_read(
                self.reader,
                offset,
                output.as_mut_ptr(),
                output.len(),
                ptr::null(),
            )
        }
        .checked_size()
    }

    /// Checks the whole value without keeping its bytes. It fails where
    /// [`read_all`](Self::read_all) does, and also if the last match runs past the raw size.
    pub fn validate(&mut self) -> Result<()> {
        // SAFETY: the reader is open.
        unsafe { ffi::libpglz_toast_reader_validate(self.reader) }.checked_size().map(drop)
    }
}

impl Read for Value<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let offset = usize::try_from(self.position).unwrap_or(usize::MAX);
        // SAFETY: the library stays within the slice.
        let size = unsafe {
            ffi::libpglz_toast_reader_read_as_file(
                self.reader,
                offset,
                output.as_mut_ptr(),
                output.len(),
                &mut self.read_from_start,
            )
        }
        .checked_size()?;
        self.position += size as u64;
        Ok(size)
    }
}

impl Seek for Value<'_> {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        let (origin, distance) = match place {
            SeekFrom::Start(offset) => (offset, 0),
            SeekFrom::Current(distance) => (self.position, distance),
            SeekFrom::End(distance) => (self.header.raw_size as u64, distance),
        };
        self.position = u64::try_from(i128::from(origin) + i128::from(distance))
            .map_err(|_| io::Error::new(io::ErrorKind::InvalidInput, "no such position"))?;
        Ok(self.position)
    }
}

impl Drop for Value<'_> {
    fn drop(&mut self) {
        // SAFETY: the reader is this value's own.
        unsafe { ffi::libpglz_toast_reader_destroy(self.reader) }
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Value");
        fields
            .field("header", &self.header)
            .field("position", &self.position)
            .finish_non_exhaustive()
    }
}
