// Judges whole pages, and finds a file's format from them.
#include <algorithm>
#include <array>

#include "heap/page_layout.hpp"

namespace pglz::heap {
namespace {

bool all_zeros(ConstBytes bytes) {
  return std::all_of(bytes.begin(), bytes.end(), [](std::uint8_t byte) { return byte == 0; });
}

/// `size` is the number of items.
Result check_header(ConstBytes page, const Format& format) {
  const auto garbage = [](std::size_t at) { return Result{Status::garbage_page, 0, at}; };
  if (half_word_at(page, page_size_at, format) != format.page_size + page_layout_version) {
    return garbage(page_size_at);
  }
  if (half_word_at(page, page_flags_at, format) > page_known_flags) return garbage(page_flags_at);
  const std::size_t lower = half_word_at(page, page_lower_at, format);
  const std::size_t upper = half_word_at(page, page_upper_at, format);
  const std::size_t special = half_word_at(page, page_special_at, format);
  if (special > format.page_size || special % format.alignment != 0)
    return garbage(page_special_at);
  if (upper > special) return garbage(page_upper_at);
  if (lower < page_header_size || lower > upper) return garbage(page_lower_at);
  if (special != format.page_size) return {Status::foreign_page, 0, page_special_at};
  if (lower % line_pointer_size != 0) return garbage(page_lower_at);
  return {Status::ok, (lower - page_header_size) / line_pointer_size};
}

/// Which 4-byte words of a page its tuples take up.
class Occupancy {
 public:
  /// Returns false if any of the bytes is taken already.
  bool take(std::size_t offset, std::size_t size) {
    const std::size_t end = align_up(offset + size, narrow_alignment) / narrow_alignment;
    for (std::size_t at = offset / narrow_alignment; at < end;) {
      const std::size_t count = std::min(end - at, mask_bits - at % mask_bits);
      const std::uint64_t mask = UINT64_MAX >> (mask_bits - count) << at % mask_bits;
      if ((masks_[at / mask_bits] & mask) != 0) return false;
      masks_[at / mask_bits] |= mask;
      at += count;
    }
    return true;
  }

 private:
  static constexpr std::size_t mask_bits = 64;
  std::array<std::uint64_t, max_page_size / narrow_alignment / mask_bits> masks_{};
};

/// How well a format explains a sample.
struct Fit {
  std::size_t sound = 0;
  std::size_t torn = 0;
  std::size_t foreign = 0;
};

Fit fit_of(ConstBytes sample, const Format& format) {
  Fit fit;
  for (; sample.size() >= format.page_size; sample = sample.subspan(format.page_size)) {
    const Status status = check_page(sample, format).status;
    fit.sound += status == Status::ok ? 1 : 0;
    fit.torn += status == Status::torn_page ? 1 : 0;
    fit.foreign += status == Status::foreign_page ? 1 : 0;
  }
  return fit;
}

}  // namespace

Result check_page(ConstBytes page, const Format& format) noexcept {
  if (const Result extent = check_extent(page, format); !extent) return extent;
  const Result header = check_header(page, format);
  if (!header)
    return all_zeros(page.first(format.page_size)) ? Result{Status::zeroed_page} : header;

  Occupancy occupancy;
  for (std::size_t item = 1; item <= header.size; ++item) {
    Tuple tuple;
    if (const Result read = read_tuple(page, item, format, tuple); !read) {
      return {Status::torn_page, header.size, read.position};
    }
    if (tuple.bytes.empty()) continue;
    const auto offset = static_cast<std::size_t>(tuple.bytes.data() - page.data());
    if (!occupancy.take(offset, tuple.bytes.size()))
      return {Status::torn_page, header.size, offset};
  }
  return header;
}

Result detect_format(ConstBytes sample, Format& format) noexcept {
  Fit best;
  bool any_foreign = false;
  for (std::size_t page_size = min_page_size; page_size <= max_page_size; page_size *= 2) {
    for (const toast::ByteOrder order : {toast::ByteOrder::little, toast::ByteOrder::big}) {
      Format candidate{page_size, order, widest_alignment};
      Fit fit = fit_of(sample, candidate);
      any_foreign |= fit.foreign != 0;
      if (fit.sound + fit.torn <= best.sound + best.torn) continue;

      // No header records the alignment. Most pages of a 4-byte machine look torn with 8, and few
      // kinds of damage make a page do that and yet leave it sound with 4.
      const Format narrow{page_size, order, narrow_alignment};
      if (fit.torn != 0 && fit_of(sample, narrow).sound > fit.sound + fit.sound / 4) {
        candidate = narrow;
      }
      best = fit;
      format = candidate;
    }
  }
  if (best.sound + best.torn != 0) return {Status::ok, best.sound + best.torn};
  if (any_foreign) return {Status::foreign_page};
  return {all_zeros(sample) ? Status::zeroed_page : Status::garbage_page};
}

}  // namespace pglz::heap
