//! How a call fails.

use std::ffi::CStr;
use std::{fmt, io};

use crate::ffi;

macro_rules! statuses {
    ($($name:ident = $number:literal, $meaning:literal;)*) => {
        /// The cause of an [`Error`]. The numbers are those of the C interface.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Status {
            $(#[doc = $meaning] $name = $number,)*
        }

        impl Status {
            fn of_failure(number: i32) -> Option<Self> {
                match number {
                    0 => None,
                    $($number => Some(Self::$name),)*
                    _ => unreachable!("the statuses come from the library's own header"),
                }
            }
        }
    };
}
include!(concat!(env!("OUT_DIR"), "/statuses.rs"));

impl Status {
    /// Whether the fault is that a stream's sizes don't add up. The damage may then lie anywhere
    /// before the error's position, so none of the output can be trusted.
    pub fn shows_only_at_end(self) -> bool {
        // SAFETY: it takes any status.
        unsafe { ffi::libpglz_shows_only_at_end(self as i32) }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: it returns a static string for any status.
        let phrase = unsafe { CStr::from_ptr(ffi::libpglz_describe(*self as i32)) };
        formatter.pad(&phrase.to_string_lossy())
    }
}

/// A failure, with its cause and place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The cause.
    pub status: Status,
    /// The input byte at which the cause lies or, for a fault of a chunk, its number.
    pub position: usize,
    /// How many bytes a read of a whole stream or value had decoded. They start the output.
    pub decoded: usize,
}

/// The result of every call that can fail.
pub type Result<T> = std::result::Result<T, Error>;

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        Self { status, position: 0, decoded: 0 }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Status::*;
        let Self { status, position, .. } = self;
        match status {
            MissingChunk | RepeatedChunk | WrongChunkSize | SurplusChunk => {
                write!(formatter, "chunk {position}: {status}")
            }
            OutputTooSmall | InvalidArgument | OutOfMemory | TooLarge => status.fmt(formatter),
            _ => write!(formatter, "byte {position}: {status}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error.status {
            Status::OutOfMemory => io::ErrorKind::OutOfMemory,
            Status::Unsupported => io::ErrorKind::Unsupported,
            _ => io::ErrorKind::InvalidData,
        };
        Self::new(kind, error)
    }
}

impl ffi::Outcome {
    pub(crate) fn checked_size(self) -> Result<usize> {
        match Status::of_failure(self.status) {
            None => Ok(self.size),
            Some(status) => Err(Error { status, position: self.position, decoded: self.size }),
        }
    }
}
