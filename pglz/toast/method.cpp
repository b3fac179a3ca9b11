#include "toast/method.hpp"

#include <algorithm>

#include "pglz/decode.hpp"

#ifdef PGLZ_WITH_LZ4
#include <lz4.h>
#endif

namespace pglz::toast {
namespace {

#ifdef PGLZ_WITH_LZ4

constexpr bool has_lz4 = true;

/// The position of the first match offset of 0 in the sequences that fill `output_size` bytes, or
/// else the size of the block. For such a match liblz4 may leave what the output held.
std::size_t find_zero_offset(ConstBytes block, std::size_t output_size) {
  constexpr unsigned goes_on = 15;
  constexpr std::size_t offset_size = 2;
  constexpr std::size_t min_match = 4;
  std::uint64_t at = 0;
  const auto read_length = [&](unsigned nibble) {
    std::uint64_t length = nibble;
    for (bool more = nibble == goes_on; more && at < block.size(); ++at) {
      length += block[at];
      more = block[at] == UINT8_MAX;
    }
    return length;
  };
  for (std::uint64_t produced = 0; at < block.size();) {
    const unsigned token = block[at++];
    const std::uint64_t literals = read_length(token >> 4U);
    at += literals;
    produced += literals;
    if (produced >= output_size || at + offset_size > block.size()) break;
    if (block[at] == 0 && block[at + 1] == 0) return at;
    at += offset_size;
    produced += min_match + read_length(token & goes_on);
  }
  return block.size();
}

/// Returns the number of bytes produced, or one less than minus the position of damage. Sizes are
/// at most max_value_size.
int decode_lz4(ConstBytes data, MutableBytes output, bool whole) {
  if (const std::size_t bad = find_zero_offset(data, output.size()); bad < data.size()) {
    return -static_cast<int>(bad) - 1;
  }
  char nothing = 0;  // liblz4 refuses null pointers, even to no bytes.
  const char* from = data.empty() ? &nothing : reinterpret_cast<const char*>(data.data());
  char* to = output.empty() ? &nothing : reinterpret_cast<char*>(output.data());
  const auto size = static_cast<int>(data.size());
  const auto capacity = static_cast<int>(output.size());
  return whole ? LZ4_decompress_safe(from, to, size, capacity)
               : LZ4_decompress_safe_partial(from, to, size, capacity, capacity);
}

#else

constexpr bool has_lz4 = false;

int decode_lz4(ConstBytes /*data*/, MutableBytes /*output*/, bool /*whole*/) {
  return -1;
}

#endif

std::size_t copy_start(ConstBytes data, MutableBytes output) {
  const std::size_t size = std::min(data.size(), output.size());
  std::copy_n(data.begin(), size, output.begin());
  return size;
}

}  // namespace

bool supports(Method method) noexcept {
  return method == Method::none || method == Method::pglz || (method == Method::lz4 && has_lz4);
}

Result decode_whole(Method method, ConstBytes data, MutableBytes output) {
  if (method == Method::pglz) return pglz::decompress(data, output);
  if (method == Method::none) {
    const std::size_t size = copy_start(data, output);
    if (size < output.size()) return {Status::truncated_value, size, size};
    if (size < data.size()) return {Status::trailing_input, size, size};
    return {Status::ok, size};
  }
  const int produced = decode_lz4(data, output, true);
  if (produced == static_cast<int>(output.size())) return {Status::ok, output.size()};
  const std::size_t stop = produced < 0 ? static_cast<std::size_t>(-(produced + 1)) : data.size();
  return {Status::damaged_lz4, 0, std::min(stop, data.size())};
}

std::size_t decode_start(Method method, ConstBytes data, MutableBytes output) {
  if (method == Method::pglz) return decompress_prefix(data, output).size;
  if (method == Method::none) return copy_start(data, output);
  return static_cast<std::size_t>(std::max(0, decode_lz4(data, output, false)));
}

}  // namespace pglz::toast
