//! Values of type jsonb, in the form in which PostgreSQL stores them.
//!
//! A slice of jsonb is what [`detoast`](crate::detoast) returns: it has no header. Keys, strings and
//! text are in the encoding of their database.

use std::io::{self, Write};
use std::os::raw::c_void;
use std::panic::{self, AssertUnwindSafe};
use std::{ptr, slice, thread};

use crate::{ffi, ByteOrder, Result, Status, Value};

/// Checks that a server could have written `value`, but not the encoding of its text.
pub fn validate(value: &[u8], order: ByteOrder) -> Result<()> {
    // SAFETY: the library stays within the slice, and the callbacks may be null.
    unsafe {
        ffi::libpglz_jsonb_validate(
            value.as_ptr(),
            value.len(),
            order as i32,
            ffi::UNKNOWN_SIZE,
            ptr::null(),
            ptr::null_mut(),
            ptr::null(),
        )
    }
    .checked_size()
    .map(drop)
}

struct Printing<'a> {
    output: &'a mut dyn Write,
    /// Of the last write. A panic waits here, because it must not unwind through the library.
    outcome: thread::Result<io::Result<()>>,
}

unsafe extern "C" fn write_text(context: *mut c_void, text: *const u8, size: usize) -> bool {
    // SAFETY: the context is that of `print`, and the text is valid during this call.
    let (printing, text) =
        unsafe { (&mut *context.cast::<Printing>(), slice::from_raw_parts(text, size)) };
    printing.outcome = panic::catch_unwind(AssertUnwindSafe(|| printing.output.write_all(text)));
    matches!(printing.outcome, Ok(Ok(())))
}

/// Writes exactly the text that a server prints, which can be 10,000 times as long as the value.
/// Damage is found on the way, so discard what was written before a failure.
pub fn print(value: &[u8], order: ByteOrder, mut output: impl Write) -> io::Result<()> {
    let mut printing = Printing { output: &mut output, outcome: Ok(Ok(())) };
    let context = ptr::addr_of_mut!(printing).cast();
    // SAFETY: the library stays within the slice, and uses the context only during this call.
    let printed = unsafe {
        ffi::libpglz_jsonb_print(value.as_ptr(), value.len(), order as i32, write_text, context)
    };
    printing.outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))?;
    printed.checked_size()?;
    Ok(())
}

/// Fails where a plain vector would end the program: a small value can ask for gigabytes.
struct GrowingText(Vec<u8>);

impl Write for GrowingText {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.0.try_reserve(text.len()).map_err(|_| io::ErrorKind::OutOfMemory)?;
        self.0.write(text)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Does [`print()`] into a string, and fails if the text isn't UTF-8.
pub fn to_string(value: &[u8], order: ByteOrder) -> io::Result<String> {
    let mut text = GrowingText(Vec::new());
    print(value, order, &mut text)?;
    String::from_utf8(text.0).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

/// One step of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'a> {
    /// To what an object has under this key.
    Key(&'a [u8]),
    /// To an element of an array: 0 is the first, and -1 the last.
    Index(i64),
}

/// What a path leads to. A number, an array or an object is jsonb of its own, ready to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// JSON's `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// The string's text, without quotes or escapes.
    String(Vec<u8>),
    /// A number of any precision.
    Number(Vec<u8>),
    /// An array, whose contents were not checked.
    Array(Vec<u8>),
    /// An object, whose contents were not checked.
    Object(Vec<u8>),
}

/// Follows `path` from the root, or returns `None` if nothing is there. It decodes only as far as
/// it has to look, so damage elsewhere may go unnoticed.
pub fn find(value: &mut Value, path: &[Step]) -> Result<Option<Part>> {
    let node = find_node(value, path)?;
    Ok(Some(match node.r#type {
        ffi::JSONB_ABSENT => return Ok(None),
        ffi::JSONB_NULL => Part::Null,
        ffi::JSONB_FALSE => Part::Bool(false),
        ffi::JSONB_TRUE => Part::Bool(true),
        ffi::JSONB_STRING => {
            Part::String(filled(node.size, |text| value.read_at(node.offset, text))?)
        }
        ffi::JSONB_NUMBER => Part::Number(extract(value, node)?),
        ffi::JSONB_ARRAY => Part::Array(extract(value, node)?),
        ffi::JSONB_OBJECT => Part::Object(extract(value, node)?),
        _ => unreachable!("an identified node has no other type"),
    }))
}

fn find_node(value: &mut Value, path: &[Step]) -> Result<ffi::Node> {
    let reader = value.reader;
    let mut node = ffi::Node::default();
    // SAFETY: the reader is open, every node is its own, and the library stays within each key.
    unsafe {
        ffi::libpglz_jsonb_root(reader, &mut node).checked_size()?;
        for step in path {
            match *step {
                Step::Key(key) => {
                    ffi::libpglz_jsonb_find_key(reader, node, key.as_ptr(), key.len(), &mut node)
                }
                Step::Index(index) => {
                    ffi::libpglz_jsonb_find_element(reader, node, index, &mut node)
                }
            }
            .checked_size()?;
        }
        ffi::libpglz_jsonb_identify(reader, &mut node).checked_size()?;
    }
    Ok(node)
}

fn extract(value: &mut Value, node: ffi::Node) -> Result<Vec<u8>> {
    filled(node.size + ffi::JSONB_EXTRACT_OVERHEAD, |part| {
        let (start, capacity) = (part.as_mut_ptr(), part.len());
        // SAFETY: the library stays within the slice, and the options may be null.
        unsafe { ffi::libpglz_jsonb_extract(value.reader, node, start, capacity, ptr::null()) }
            .checked_size()
    })
}

/// As many of `capacity` bytes as `fill` says that it wrote.
fn filled(capacity: usize, fill: impl FnOnce(&mut [u8]) -> Result<usize>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(capacity).map_err(|_| Status::OutOfMemory)?;
    bytes.resize(capacity, 0);
    let size = fill(&mut bytes)?;
    bytes.truncate(size);
    Ok(bytes)
}
