//! The crate's structs and constants against the C headers, as judged by the C compiler.

#[allow(dead_code)]
#[path = "../src/ffi.rs"]
mod ffi;

use std::io::Write;
use std::mem::{align_of, size_of, size_of_val};
use std::process::{Command, Stdio};
use std::{env, ptr};

use pglz_toast::{ByteOrder, Level, PageImage};

fn equal(in_c: &str, in_rust: usize) -> String {
    format!("_Static_assert({in_c} == {in_rust}u, \"in Rust, {in_c} is {in_rust}\");\n")
}

/// Assertions in C of a struct's size and alignment, and of each field's offset and size.
macro_rules! layout {
    ($name:path, $c:literal: $($field:ident)*) => {{
        // SAFETY: the fields are numbers, booleans, raw pointers and optional functions.
        let value: $name = unsafe { std::mem::zeroed() };
        // This doesn't compile if a field is left out.
        let $name { $($field: _),* } = value;
        let mut text = equal(concat!("sizeof(", $c, ")"), size_of::<$name>());
        text += &equal(concat!("_Alignof(", $c, ")"), align_of::<$name>());
        $(
            let field = stringify!($field).trim_start_matches("r#");
            let offset = ptr::addr_of!(value.$field) as usize - ptr::addr_of!(value) as usize;
            text += &equal(&format!("offsetof({}, {field})", $c), offset);
            text += &equal(&format!("sizeof((({}*)0)->{field})", $c), size_of_val(&value.$field));
        )*
        text
    }};
}

fn compiles(assertions: &str) -> bool {
    let compiler = env::var("CC").unwrap_or_else(|_| "cc".into());
    let mut words = compiler.split_whitespace();
    let mut child = Command::new(words.next().unwrap())
        .args(words)
        .args(["-std=c11", "-fsyntax-only", concat!("-I", env!("PGLZ_ROOT"), "/pglz/include")])
        .args(["-include", "pglz/libpglz_jsonb.h", "-xc", "-"])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(assertions.as_bytes()).unwrap();
    child.wait().unwrap().success()
}

#[test]
fn structs_are_laid_out_as_in_c() {
    let layouts = [
        layout!(ffi::Outcome, "libpglz_result": status size position),
        layout!(ffi::Source, "libpglz_source": data size read context),
        layout!(ffi::Header, "libpglz_toast_header":
            form method header_size datum_size stored_size raw_size value_id table_id),
        layout!(ffi::Options, "libpglz_toast_options": byte_order max_size fetch context chunk_size),
        layout!(ffi::ImageHeader, "libpglz_toast_image_header": fields image_size method apply),
        layout!(ffi::Node, "libpglz_jsonb_node": r#type offset size),
        layout!(PageImage, "libpglz_toast_page_image": server_version flags hole_offset hole_length),
    ];
    assert!(compiles(&layouts.concat()));

    let declared = include_str!("../src/ffi.rs")
        .lines()
        .filter(|line| line.starts_with("pub struct") && line.ends_with('{'));
    assert_eq!(declared.count() + 1, layouts.len(), "each struct of ffi.rs, and PageImage");
}

#[test]
fn constants_are_those_of_c() {
    let constants = [
        ("UNKNOWN_SIZE", ffi::UNKNOWN_SIZE),
        ("LITTLE_ENDIAN", ByteOrder::Little as usize),
        ("BIG_ENDIAN", ByteOrder::Big as usize),
        ("LEVEL_FAST", Level::Fast as usize),
        ("LEVEL_BALANCED", Level::Balanced as usize),
        ("LEVEL_BEST", Level::Best as usize),
        ("LEVEL_POSTGRES", Level::Postgres as usize),
        ("JSONB_ABSENT", ffi::JSONB_ABSENT as usize),
        ("JSONB_NULL", ffi::JSONB_NULL as usize),
        ("JSONB_FALSE", ffi::JSONB_FALSE as usize),
        ("JSONB_TRUE", ffi::JSONB_TRUE as usize),
        ("JSONB_NUMBER", ffi::JSONB_NUMBER as usize),
        ("JSONB_STRING", ffi::JSONB_STRING as usize),
        ("JSONB_ARRAY", ffi::JSONB_ARRAY as usize),
        ("JSONB_OBJECT", ffi::JSONB_OBJECT as usize),
        ("JSONB_EXTRACT_OVERHEAD", ffi::JSONB_EXTRACT_OVERHEAD),
    ];
    assert!(compiles(&constants.map(|(name, n)| equal(&format!("LIBPGLZ_{name}"), n)).concat()));
}
