//! The part of the C interface that the crate uses. `tests/layout.rs` checks its structs.

use std::os::raw::{c_char, c_int, c_void};

use crate::PageImage;

pub const UNKNOWN_SIZE: usize = usize::MAX;

#[repr(C)]
#[derive(Default)]
#[must_use]
pub struct Outcome {
    pub status: c_int,
    pub size: usize,
    pub position: usize,
}

#[repr(C)]
pub struct Source {
    pub data: *const u8,
    pub size: usize,
    pub read: *const c_void,
    pub context: *mut c_void,
}

impl Source {
    pub fn of(bytes: &[u8]) -> Self {
        let (read, context) = (std::ptr::null(), std::ptr::null_mut());
        Self { data: bytes.as_ptr(), size: bytes.len(), read, context }
    }
}

#[repr(C)]
#[derive(Default)]
pub struct Header {
    pub form: c_int,
    pub method: c_int,
    pub header_size: usize,
    pub datum_size: usize,
    pub stored_size: usize,
    pub raw_size: usize,
    pub value_id: u64,
    pub table_id: u32,
}

pub type Fetch = unsafe extern "C" fn(*mut c_void, *const Header, usize, usize, *mut Sink) -> bool;

#[repr(C)]
pub struct Options {
    pub byte_order: c_int,
    pub max_size: usize,
    pub fetch: Option<Fetch>,
    pub context: *mut c_void,
    pub chunk_size: usize,
}

#[repr(C)]
#[derive(Default)]
pub struct ImageHeader {
    pub fields: PageImage,
    pub image_size: usize,
    pub method: c_int,
    pub apply: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Node {
    pub r#type: c_int,
    pub offset: usize,
    pub size: usize,
}

pub const JSONB_ABSENT: c_int = 0;
pub const JSONB_NULL: c_int = 1;
pub const JSONB_FALSE: c_int = 2;
pub const JSONB_TRUE: c_int = 3;
pub const JSONB_NUMBER: c_int = 4;
pub const JSONB_STRING: c_int = 5;
pub const JSONB_ARRAY: c_int = 6;
pub const JSONB_OBJECT: c_int = 7;
pub const JSONB_EXTRACT_OVERHEAD: usize = 8;

pub type WriteText = unsafe extern "C" fn(*mut c_void, *const u8, usize) -> bool;

#[repr(C)]
pub struct Reader([u8; 0]);

#[repr(C)]
pub struct Sink([u8; 0]);

extern "C" {
    pub fn libpglz_describe(status: c_int) -> *const c_char;
    pub fn libpglz_shows_only_at_end(status: c_int) -> bool;

    pub fn libpglz_compress_bound(size: usize) -> usize;
    pub fn libpglz_compress(
        src: *const u8,
        src_size: usize,
        dst: *mut u8,
        capacity: usize,
        level: c_int,
        written: *mut usize,
    ) -> c_int;
    pub fn libpglz_decompress(src: *const u8, src_size: usize, dst: *mut u8, size: usize) -> c_int;
    pub fn libpglz_validate(src: *const u8, src_size: usize, raw_size: usize) -> Outcome;
    pub fn libpglz_read_slice(
        source: *const Source,
        offset: usize,
        dst: *mut u8,
        length: usize,
        options: *const c_void,
    ) -> Outcome;

    pub fn libpglz_toast_inspect(
        datum: *const u8,
        size: usize,
        header: *mut Header,
        options: *const Options,
    ) -> Outcome;
    pub fn libpglz_toast_deliver(
        sink: *mut Sink,
        number: usize,
        chunk: *const u8,
        size: usize,
    ) -> bool;
    pub fn libpglz_toast_read_image_header(
        bytes: *const u8,
        size: usize,
        server_version: c_int,
        byte_order: c_int,
        header: *mut ImageHeader,
    ) -> Outcome;
    pub fn libpglz_toast_restore_page(
        image: *const u8,
        image_size: usize,
        header: *const PageImage,
        page: *mut u8,
        page_size: usize,
    ) -> Outcome;

    pub fn libpglz_jsonb_validate(
        value: *const u8,
        size: usize,
        byte_order: c_int,
        max_depth: usize,
        accept_text: *const c_void,
        context: *mut c_void,
        cancel: *const c_void,
    ) -> Outcome;
    pub fn libpglz_jsonb_print(
        value: *const u8,
        size: usize,
        byte_order: c_int,
        write: WriteText,
        context: *mut c_void,
    ) -> Outcome;
    pub fn libpglz_jsonb_root(reader: *mut Reader, found: *mut Node) -> Outcome;
    pub fn libpglz_jsonb_find_key(
        reader: *mut Reader,
        parent: Node,
        key: *const u8,
        key_size: usize,
        found: *mut Node,
    ) -> Outcome;
    pub fn libpglz_jsonb_find_element(
        reader: *mut Reader,
        parent: Node,
        index: i64,
        found: *mut Node,
    ) -> Outcome;
    pub fn libpglz_jsonb_identify(reader: *mut Reader, node: *mut Node) -> Outcome;
    pub fn libpglz_jsonb_extract(
        reader: *mut Reader,
        node: Node,
        dst: *mut u8,
        capacity: usize,
        options: *const c_void,
    ) -> Outcome;

    pub fn libpglz_toast_reader_create(
        allocate: *const c_void,
        release: *const c_void,
        context: *mut c_void,
        reader: *mut *mut Reader,
    ) -> Outcome;
    pub fn libpglz_toast_reader_destroy(reader: *mut Reader);
    pub fn libpglz_toast_reader_open(
        reader: *mut Reader,
        datum: *const Source,
        options: *const Options,
    ) -> Outcome;
    pub fn libpglz_toast_reader_read(
        reader: *mut Reader,
        offset: usize,
        dst: *mut u8,
        length: usize,
        options: *const c_void,
    ) -> Outcome;
    pub fn libpglz_toast_reader_read_all(
        reader: *mut Reader,
        dst: *mut u8,
        capacity: usize,
    ) -> Outcome;
    pub fn libpglz_toast_reader_read_as_file(
        reader: *mut Reader,
        offset: usize,
        dst: *mut u8,
        length: usize,
        read_from_start: *mut usize,
    ) -> Outcome;
    pub fn libpglz_toast_reader_validate(reader: *mut Reader) -> Outcome;
}
