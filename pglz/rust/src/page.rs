//! The images of whole pages in WAL records.

use crate::{ffi, ByteOrder, Method, Result};

/// The fields of an image's header in a WAL record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct PageImage {
    /// The server's major version, such as 17. The meaning of `flags` changed with 15.
    pub server_version: i32,
    /// `bimg_info`.
    pub flags: u8,
    /// Where the unused part of the page starts, which the image leaves out.
    pub hole_offset: usize,
    /// Only a compressed image with a hole records this. Otherwise it may be 0.
    pub hole_length: usize,
}

/// What a WAL record says of a block's image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageHeader {
    /// What [`restore_page`] needs.
    pub fields: PageImage,
    /// The size of this header: 5 or 7.
    pub header_size: usize,
    /// The size of the image in the record.
    pub image_size: usize,
    /// How the image is compressed.
    pub method: Method,
    /// Whether recovery restores the page from the image.
    pub apply: bool,
}

/// Reads the image header that follows the 4-byte header of a block in a WAL record.
pub fn read_image_header(
    bytes: &[u8],
    server_version: i32,
    order: ByteOrder,
) -> Result<ImageHeader> {
    let mut found = ffi::ImageHeader::default();
    // SAFETY: the library stays within the slice.
    let header_size = unsafe {
        ffi::libpglz_toast_read_image_header(
            bytes.as_ptr(),
            bytes.len(),
            server_version,
            order as i32,
            &mut found,
        )
    }
    .checked_size()?;
    let ffi::ImageHeader { fields, image_size, method, apply } = found;
    Ok(ImageHeader { fields, header_size, image_size, method: Method::from_c(method), apply })
}

/// Restores a page, whose size is `page.len()`, with its hole zeroed.
pub fn restore_page(image: &[u8], header: &PageImage, page: &mut [u8]) -> Result<()> {
    // SAFETY: the library stays within both slices, whatever the header says.
    unsafe {
        ffi::libpglz_toast_restore_page(
            image.as_ptr(),
            image.len(),
            header,
            page.as_mut_ptr(),
            page.len(),
        )
    }
    .checked_size()
    .map(drop)
}
