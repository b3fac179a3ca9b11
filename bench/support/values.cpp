#include "support/values.hpp"

#include <algorithm>

namespace pglz::bench {
namespace {

/// Keeps each value with a chance of `wanted` in the file's size. A fixed stride could keep hitting
/// the same part of a page.
Values pick_values(ConstBytes file, const Cut& cut, std::size_t wanted) {
  Values values;
  for (std::size_t offset = 0; offset < file.size();) {
    const std::size_t size = std::min<std::size_t>(
        cut.min_size + scramble(offset) % (cut.max_size - cut.min_size + 1), file.size() - offset);
    if (offset == 0 || scramble(~offset) % file.size() < wanted) {
      values.push_back({offset, file.subspan(offset, size)});
    }
    offset += size;
  }
  return values;
}

}  // namespace

Values cut_file(ConstBytes file, const Cut& cut) {
  return pick_values(file, cut, file.size());
}

Values sample_file(ConstBytes file, const Cut& cut) {
  if (cut.count == 0) return pick_values(file, cut, sample_size);
  const std::size_t size = std::min(cut.max_size, file.size());
  const std::size_t places = file.size() - size + 1;
  const std::size_t count = std::min(cut.count, places);
  const std::size_t stride = places / count;
  Values values;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t offset = i * stride + scramble(i) % stride;
    values.push_back({offset, file.subspan(offset, size)});
  }
  return values;
}

std::size_t total_size(const Values& values) {
  std::size_t size = 0;
  for (const Value& value : values) size += value.raw.size();
  return size;
}

// SplitMix64, by Steele, Lea and Flood.
std::uint64_t scramble(std::uint64_t n) {
  n = (n + 1) * 0x9e3779b97f4a7c15U;
  n = (n ^ (n >> 30U)) * 0xbf58476d1ce4e5b9U;
  n = (n ^ (n >> 27U)) * 0x94d049bb133111ebU;
  return n ^ (n >> 31U);
}

void poison(const Value& expected, MutableBytes output) {
  std::transform(expected.raw.begin(), expected.raw.end(), output.begin(),
                 [](std::uint8_t byte) { return static_cast<std::uint8_t>(~byte); });
}

void expect(const Value& expected, ConstBytes actual, const std::string& culprit, bool succeeded) {
  const ConstBytes raw = expected.raw;
  if (!std::equal(raw.begin(), raw.end(), actual.begin(), actual.end())) {
    const auto wrong = std::mismatch(raw.begin(), raw.end(), actual.begin(), actual.end()).first;
    throw Mismatch{expected.file_offset + (wrong - raw.begin()), culprit};
  }
  if (!succeeded) throw Mismatch{expected.file_offset, culprit + " reported a failure"};
}

}  // namespace pglz::bench
