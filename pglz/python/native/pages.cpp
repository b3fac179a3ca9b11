// The images of pages in WAL.
#include "arguments.hpp"
#include "errors.hpp"
#include "module.hpp"
#include "pglz/heap.hpp"

namespace pglz::python {
namespace {

using namespace nb::literals;

struct ImageHeader : toast::ImageHeader {
  std::size_t header_size = 0;
};

ImageHeader read_header(const Buffer& data, int server_version, std::string_view byte_order) {
  ImageHeader header;
  header.header_size = checked_size(
      toast::read_image_header(data, server_version, header, byte_orders.parse(byte_order)));
  return header;
}

nb::bytes restore(const Buffer& image, const toast::PageImage& fields, std::uint16_t page_size) {
  NewBytes page(page_size);
  return checked_output(toast::restore_page(image, fields, page), page);
}

}  // namespace

void add_pages(nb::module_& module) {
  constexpr std::size_t usual_page_size = heap::Format{}.page_size;
  nb::class_<ImageHeader>(module, "ImageHeader", "What a WAL record says of a block's image.")
      .def_ro("header_size", &ImageHeader::header_size, "The size of this header: 5 or 7.")
      .def_ro("image_size", &ImageHeader::image_size, "The size of the image in the record.")
      .def_ro("apply", &ImageHeader::apply, "Whether recovery restores the page from the image.")
      .def_prop_ro(
          "method", [](const ImageHeader& self) { return methods[self.method]; },
          R"("none", "pglz", "lz4" or "zstd".)")
      .def(
          "restore",
          [](const ImageHeader& self, const Buffer& image, std::uint16_t page_size) {
            return restore(image, self.fields, page_size);
          },
          "image"_a, "page_size"_a = usual_page_size,
          "Return the page, with its hole zeroed. `image` must have `image_size` bytes.");

  module.def("read_image_header", read_header, "data"_a, "server_version"_a, nb::kw_only(),
             "byte_order"_a = "little",
             R"(Read the image header that follows the 4-byte header of a block in a WAL record.

Its flags changed their meaning with version 15, so give the server's major version.)");

  module.def(
      "restore_page",
      [](const Buffer& image, int server_version, std::uint8_t flags, std::uint16_t hole_offset,
         std::uint16_t hole_length, std::uint16_t page_size) {
        return restore(image, {server_version, flags, hole_offset, hole_length}, page_size);
      },
      "image"_a, nb::kw_only(), "server_version"_a, "flags"_a, "hole_offset"_a = 0,
      "hole_length"_a = 0, "page_size"_a = usual_page_size,
      R"(Do ImageHeader.restore() for a header that the caller has parsed.

`flags` is bimg_info. Only a compressed image with a hole records `hole_length`.)");
}

}  // namespace pglz::python
