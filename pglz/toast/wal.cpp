// Restores the page images of WAL records.
#include <algorithm>

#include "pglz/toast.hpp"
#include "toast/method.hpp"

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

Status find_method(const PageImage& header, Method& method) {
  const int given = header.server_version;
  const int major = given >= version_num_scale ? given / version_num_scale : given;
  const FlagLayout& layout = major < first_version_with_new_flags ? old_flags : new_flags;
  const unsigned method_flags = header.flags & ~(has_hole_flag | layout.apply);
  if ((method_flags & ~(layout.pglz | layout.lz4 | layout.zstd)) != 0) return Status::unsupported;
  if ((method_flags & (method_flags - 1)) != 0) return Status::bad_header;  // Two methods.
  if ((method_flags & layout.zstd) != 0) return Status::unsupported;
  if ((method_flags & layout.pglz) != 0) method = Method::pglz;
  if ((method_flags & layout.lz4) != 0) method = Method::lz4;
  return supports(method) ? Status::ok : Status::unsupported;
}

}  // namespace

Result restore_page(ConstBytes image, const PageImage& header, MutableBytes page) noexcept {
  if (!is_version(header.server_version) || page.empty()) return {Status::invalid_argument};
  if (std::max(image.size(), page.size()) > max_value_size) return {Status::too_large};
  Method method = Method::none;
  if (const Status status = find_method(header, method); status != Status::ok) return {status};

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
  const Result result = decode_whole(method, image, without_hole);
  if (!result) return {result.status, 0, result.position};
  if (has_hole) {
    std::uint8_t* hole = page.data() + header.hole_offset;
    std::copy_backward(hole, page.data() + without_hole.size(), page.data() + page.size());
    std::fill_n(hole, hole_length, 0);
  }
  return {Status::ok, page.size()};
}

}  // namespace pglz::toast
