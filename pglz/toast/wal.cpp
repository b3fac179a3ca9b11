// The page images of WAL records. Only this file uses libzstd, so a program that links the static
// library needs it only if it handles page images.
#include <algorithm>

#include "pglz/toast.hpp"
#include "toast/layout.hpp"
#include "toast/method.hpp"

#ifdef PGLZ_WITH_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif

namespace pglz::toast {
namespace {

/// The bits of bimg_info. A method that the server lacks has none.
struct FlagLayout {
  unsigned apply;
  unsigned pglz;
  unsigned lz4;
  unsigned zstd;
};

constexpr unsigned has_hole_flag = 0x01;
/// Before it, recovery restored every image.
constexpr int first_version_with_apply_flag = 10;
constexpr int first_version_with_new_flags = 15;
/// server_version_num, such as 140011, is the major version times this, plus the minor one.
constexpr int version_num_scale = 10000;
constexpr FlagLayout old_flags{.apply = 0x04, .pglz = 0x02, .lz4 = 0, .zstd = 0};
constexpr FlagLayout new_flags{.apply = 0x02, .pglz = 0x04, .lz4 = 0x08, .zstd = 0x10};

/// A number in between, such as 1411 or 906, could mean either layout.
bool is_version(int given) {
  constexpr int most_majors = 100;
  return given > 0 && (given < most_majors || given >= version_num_scale);
}

int major_of(int given) {
  return given >= version_num_scale ? given / version_num_scale : given;
}

const FlagLayout& flag_layout(int given) {
  return major_of(given) < first_version_with_new_flags ? old_flags : new_flags;
}

Status find_method(const PageImage& header, Method& method) {
  const FlagLayout& layout = flag_layout(header.server_version);
  const unsigned method_flags = header.flags & ~(has_hole_flag | layout.apply);
  if ((method_flags & ~(layout.pglz | layout.lz4 | layout.zstd)) != 0) return Status::unsupported;
  if ((method_flags & (method_flags - 1)) != 0) return Status::bad_header;  // Two methods.
  if ((method_flags & layout.pglz) != 0) method = Method::pglz;
  if ((method_flags & layout.lz4) != 0) method = Method::lz4;
  if ((method_flags & layout.zstd) != 0) method = Method::zstd;
  return Status::ok;
}

Result decode_image(Method method, ConstBytes image, MutableBytes output) {
#ifdef PGLZ_WITH_ZSTD
  if (method == Method::zstd) {
    const std::size_t size =
        ZSTD_decompress(output.data(), output.size(), image.data(), image.size());
    if (size == output.size()) return {Status::ok, size};
    // libzstd doesn't tell where the damage lies.
    const bool lacks_memory = ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation;
    return {lacks_memory ? Status::out_of_memory : Status::damaged_zstd};
  }
#endif
  return decode_whole(method, image, output);
}

}  // namespace

// The header has the image's size and the hole's offset, in 16 bits each, and a byte of flags. The
// hole's length follows only where it can't be told from the image's size.
Result read_image_header(ConstBytes bytes, int server_version, ImageHeader& header,
                         ByteOrder byte_order) noexcept {
  constexpr std::size_t hole_offset_at = 2;
  constexpr std::size_t flags_at = 4;
  constexpr std::size_t hole_length_at = 5;
  const auto number_at = [&](std::size_t at) {
    return load_as<std::uint16_t>(&bytes[at], byte_order);
  };
  const Result truncated{Status::truncated_value, 0, bytes.size()};
  if (!is_version(server_version)) return {Status::invalid_argument};
  if (bytes.size() < hole_length_at) return truncated;

  ImageHeader found{.fields = {server_version, bytes[flags_at], number_at(hole_offset_at)},
                    .image_size = number_at(0),
                    .apply = major_of(server_version) < first_version_with_apply_flag ||
                             (bytes[flags_at] & flag_layout(server_version).apply) != 0};
  if (const Status status = find_method(found.fields, found.method); status != Status::ok) {
    return {status, 0, flags_at};
  }
  const bool has_hole = (found.fields.flags & has_hole_flag) != 0;
  if (has_hole != (found.fields.hole_offset != 0)) return {Status::bad_header, 0, hole_offset_at};
  std::size_t size = hole_length_at;
  if (has_hole && found.method != Method::none) {
    size += sizeof(std::uint16_t);
    if (bytes.size() < size) return truncated;
    found.fields.hole_length = number_at(hole_length_at);
    if (found.fields.hole_length == 0) return {Status::bad_header, 0, hole_length_at};
  }
  header = found;
  return {Status::ok, size};
}

Result restore_page(ConstBytes image, const PageImage& header, MutableBytes page) noexcept {
  if (!is_version(header.server_version) || page.empty()) return {Status::invalid_argument};
  if (std::max(image.size(), page.size()) > max_value_size) return {Status::too_large};
  Method method = Method::none;
  if (const Status status = find_method(header, method); status != Status::ok) return {status};
  if (!supports(method)) return {Status::unsupported};

  const bool has_hole = (header.flags & has_hole_flag) != 0;
  std::size_t hole_length = header.hole_length;
  if (has_hole && hole_length == 0 && method == Method::none && image.size() < page.size()) {
    hole_length = page.size() - image.size();
  }
  // A hole comes after the page's header, so never at offset 0.
  if (has_hole != (hole_length != 0) || has_hole != (header.hole_offset != 0) ||
      hole_length > page.size() || header.hole_offset > page.size() - hole_length) {
    return {Status::bad_header};
  }

  const MutableBytes without_hole = page.first(page.size() - hole_length);
  const Result result = decode_image(method, image, without_hole);
  if (!result) return {result.status, 0, result.position};
  if (has_hole) {
    std::uint8_t* hole = page.data() + header.hole_offset;
    std::copy_backward(hole, page.data() + without_hole.size(), page.data() + page.size());
    std::fill_n(hole, hole_length, 0);
  }
  return {Status::ok, page.size()};
}

}  // namespace pglz::toast
