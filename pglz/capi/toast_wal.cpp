// The C interface to WAL page images.
#include "capi/convert.hpp"
#include "pglz/libpglz_toast.h"
#include "pglz/toast.hpp"

namespace toast = pglz::toast;
using pglz::capi::from_c_enum;
using pglz::capi::to_c;

libpglz_result libpglz_toast_read_image_header(const void* bytes, size_t size, int server_version,
                                               libpglz_toast_byte_order byte_order,
                                               libpglz_toast_image_header* header) {
  toast::ImageHeader found;
  const pglz::Result result = toast::read_image_header({bytes, size}, server_version, found,
                                                       from_c_enum<toast::ByteOrder>(byte_order));
  const toast::PageImage& fields = found.fields;
  *header = {{fields.server_version, fields.flags, fields.hole_offset, fields.hole_length},
             found.image_size,
             static_cast<libpglz_toast_method>(found.method),
             found.apply};
  return to_c(result);
}

libpglz_result libpglz_toast_restore_page(const void* image, size_t image_size,
                                          const libpglz_toast_page_image* header, void* page,
                                          size_t page_size) {
  if (header == nullptr) return {LIBPGLZ_INVALID_ARGUMENT, 0, 0};
  return to_c(toast::restore_page(
      {image, image_size},
      {header->server_version, header->flags, header->hole_offset, header->hole_length},
      {page, page_size}));
}
