// Pages: their images in WAL, and those of a TOAST table's file.
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <tuple>
#include <vector>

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

void add_images(nb::module_& module) {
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

/// Its value id, number, heap::State, and the offset and size of its data in the scanned bytes.
using FoundChunk = std::tuple<std::uint64_t, std::size_t, int, std::size_t, std::size_t>;

/// What some pages of a TOAST table hold.
struct PageScan {
  std::vector<FoundChunk> chunks;
  std::vector<std::pair<std::size_t, Result>> faults;

  void add(ConstBytes pages, std::uint32_t first_page, const heap::Format& format, bool checksums) {
    for (std::size_t start = 0; start < pages.size(); start += format.page_size) {
      const ConstBytes page =
          pages.subspan(start, std::min(format.page_size, pages.size() - start));
      const std::uint32_t number = first_page + start / format.page_size;
      Result result = heap::check_page(page, format);
      const std::size_t item_count = result.size;
      if (result && checksums) result = heap::check_checksum(page, number, format);
      if (result) result = add_items(page, item_count, format, pages.data());
      if (!result) faults.emplace_back(number, result);
    }
  }

  /// Goes on past an item that is no chunk, and returns the last such failure.
  Result add_items(ConstBytes page, std::size_t count, const heap::Format& format,
                   const std::uint8_t* origin) {
    Result failure;
    for (std::size_t item = 1; item <= count; ++item) {
      heap::Tuple tuple;
      heap::Chunk chunk;
      Result result = heap::read_tuple(page, item, format, tuple);
      if (result && tuple.bytes.empty()) continue;
      if (result) result = heap::read_chunk(tuple, format, chunk);
      if (result) {
        chunks.emplace_back(chunk.value_id, chunk.number, static_cast<int>(tuple.state),
                            chunk.data.data() - origin, chunk.data.size());
      } else {
        failure = result;
      }
    }
    return failure;
  }
};

auto scan_pages(const heap::Format& format, const Buffer& pages, std::uint32_t first_page,
                bool checksums) {
  PageScan scan;
  without_gil(pages.size(), [&] { scan.add(pages, first_page, format, checksums); });
  nb::dict faults;
  for (const auto& [page, failure] : scan.faults) faults[nb::int_(page)] = make_error(failure);
  return std::tuple(std::move(scan.chunks), nb::typed<nb::dict, int, nb::any>(std::move(faults)));
}

}  // namespace

void add_pages(nb::module_& module) {
  add_images(module);

  nb::class_<heap::Format>(module, "_PageFormat")
      .def(
          "__init__",
          [](heap::Format* self, const Buffer& sample) {
            checked_size(heap::detect_format(sample, *new (self) heap::Format));
          },
          "sample"_a)
      .def_ro("page_size", &heap::Format::page_size)
      .def_prop_ro("byte_order",
                   [](const heap::Format& self) { return byte_orders[self.byte_order]; })
      .def_prop_ro("chunk_size", heap::chunk_size)
      .def("scan", scan_pages, "pages"_a, "first_page"_a, "checksums"_a);
}

}  // namespace pglz::python
