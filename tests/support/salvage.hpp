// Values that lose chunks, what salvage makes of them, and what it could at best.
#pragma once

#include <algorithm>
#include <set>
#include <vector>

#include "pglz/toast_reader.hpp"
#include "support/buffers.hpp"

namespace pglz::test {

/// An external value. Its stream needn't be sound, nor shorter than its raw size.
struct LossyValue {
  LossyValue(ConstBytes data, std::size_t raw, toast::Method method = toast::Method::pglz)
      : raw_size(raw) {
    const std::size_t code = std::size_t{method == toast::Method::lz4} << 30U;
    if (method != toast::Method::none) append_word(stored, raw | code);
    stored.insert(stored.end(), data.begin(), data.end());
    for (const std::size_t word : {raw + 4, stored.size() | code, std::size_t{1}, std::size_t{2}}) {
      append_word(pointer, word);
    }
  }

  [[nodiscard]] std::size_t chunk_count() const { return (stored.size() - 1) / chunk_size + 1; }

  /// Whether a lost chunk holds any of these stored bytes.
  [[nodiscard]] bool touches_hole(std::size_t offset, std::size_t size) const {
    const auto next = lost.lower_bound(offset / chunk_size);
    return next != lost.end() && *next * chunk_size < offset + size;
  }

  Result open(toast::Reader& reader) {
    const auto fetch = [](void* context, const toast::Header& /*pointer*/, std::size_t first,
                          std::size_t count, toast::ChunkSink& sink) {
      const auto& self = *static_cast<LossyValue*>(context);
      for (std::size_t number = first + count; number-- > first;) {
        const ConstBytes rest = ConstBytes(self.stored).subspan(number * self.chunk_size);
        if (self.lost.contains(number)) continue;
        sink.deliver(number, rest.first(std::min(rest.size(), self.chunk_size)));
      }
      return true;
    };
    return reader.open(pointer, {.chunks = {fetch, this, chunk_size}});
  }

  /// The chunks as they are found without their pointer: nothing tells of lost ones at the end.
  Source joined() {
    std::size_t count = chunk_count();
    while (count != 0 && lost.contains(count - 1)) --count;
    const auto read = [](void* context, std::size_t offset, void* buffer, std::size_t size) {
      const auto& self = *static_cast<LossyValue*>(context);
      std::copy_n(&self.stored.at(offset), size, static_cast<std::uint8_t*>(buffer));
      return !self.touches_hole(offset, size);
    };
    return {std::min(stored.size(), count * chunk_size), read, this};
  }

  /// How many bytes of a sound pglz stream don't depend on the lost chunks, given its true parse.
  [[nodiscard]] std::size_t independent_size() const {
    Buffer known;
    unsigned control = 1;
    for (std::size_t at = 4; at < stored.size(); control >>= 1U) {
      if (control == 1) control = stored[at++] | 0x100U;
      const bool is_long = (stored[at] & 15U) == 15;
      const std::size_t size = (control & 1U) == 0 ? 1 : is_long ? 3 : 2;
      const bool survives = !touches_hole(at, size);
      if (size == 1) {
        known.push_back(survives);
      } else {
        const std::size_t offset = (stored[at] & 0xf0U) << 4U | stored[at + 1];
        const std::size_t length = 3 + (stored[at] & 15U) + (is_long ? stored[at + 2] : 0);
        for (std::size_t byte = 0; byte < length; ++byte) {
          known.push_back(survives && known[known.size() - offset] != 0);
        }
      }
      at += size;
    }
    return std::count(known.begin(), known.end(), 1);
  }

  std::size_t raw_size;
  Buffer pointer{0x01, 0x12};
  Buffer stored;
  std::size_t chunk_size = toast::default_chunk_size;
  std::set<std::size_t> lost;

 private:
  static void append_word(Buffer& bytes, std::size_t word) {
    for (unsigned shift = 0; shift < 32; shift += 8) bytes.push_back(word >> shift & 0xffU);
  }
};

/// All that a sink was given.
struct Collected {
  struct Range {
    std::size_t offset;
    std::size_t size;
    toast::Doubt doubt;
    friend bool operator==(const Range&, const Range&) = default;
  };

  toast::SalvageSink sink() {
    return {[](void* context, ConstBytes piece) {
              Buffer& all = static_cast<Collected*>(context)->bytes;
              all.insert(all.end(), piece.begin(), piece.end());
              return true;
            },
            [](void* context, std::size_t offset, std::size_t size, toast::Doubt doubt) {
              static_cast<Collected*>(context)->ranges.push_back({offset, size, doubt});
              return true;
            },
            this};
  }

  /// 1 for each byte that lies in a range of this kind.
  [[nodiscard]] Buffer marks(toast::Doubt doubt) const {
    Buffer marked(bytes.size());
    for (const Range& range : ranges) {
      if (range.doubt != doubt) continue;
      for (std::size_t at = 0; at < range.size; ++at) marked.at(range.offset + at) = 1;
    }
    return marked;
  }

  Buffer bytes;
  std::vector<Range> ranges;
};

struct Salvaged {
  explicit Salvaged(toast::Reader& reader)
      : result(reader.salvage(value.sink(), report, unplaced.sink())),
        unknown(value.marks(toast::Doubt::unknown)),
        suspect(value.marks(toast::Doubt::suspect)) {}

  /// Whether bytes, ranges and report agree with each other, as they must whatever the input.
  [[nodiscard]] bool is_consistent(std::size_t raw_size) const {
    for (std::size_t at = 0; at < value.bytes.size(); ++at) {
      if (unknown[at] != 0 && (value.bytes[at] != 0 || suspect[at] != 0)) return false;
    }
    for (std::size_t next = 1; next < value.ranges.size(); ++next) {
      const auto& [offset, size, doubt] = value.ranges[next - 1];
      const std::size_t gap = doubt == value.ranges[next].doubt ? 1 : 0;
      if (size == 0 || offset + size + gap > value.ranges[next].offset) return false;
    }
    const auto count = [](const Buffer& marks) -> std::size_t {
      return std::count(marks.begin(), marks.end(), 1);
    };
    return result == Result{Status::ok, report.known_size} && value.bytes.size() == raw_size &&
           report.known_size + report.suspect_size + report.unknown_size == raw_size &&
           count(unknown) == report.unknown_size && count(suspect) == report.suspect_size &&
           unplaced.bytes.size() == report.unplaced_size && report.unplaced_size <= raw_size &&
           count(unplaced.marks(toast::Doubt::unplaced)) == report.unplaced_size &&
           (report.suspect_size == 0 || !report.damage);
  }

  /// Whether every byte that it calls known is right.
  [[nodiscard]] bool agrees_with(ConstBytes truth) const {
    if (!is_consistent(truth.size())) return false;
    for (std::size_t at = 0; at < truth.size(); ++at) {
      if (unknown[at] == 0 && suspect[at] == 0 && value.bytes[at] != truth[at]) return false;
    }
    return true;
  }

  /// Whether the stretches without a place occur in the true value, in their order.
  [[nodiscard]] bool unplaced_occur_in(ConstBytes truth) const {
    const Buffer blank = unplaced.marks(toast::Doubt::unknown);
    std::size_t place = 0;
    for (const Collected::Range& range : unplaced.ranges) {
      if (range.doubt != toast::Doubt::unplaced) continue;
      for (std::size_t at = 0; at < range.size;) {
        if (place + range.size > truth.size()) return false;
        const std::size_t byte = range.offset + at;
        const bool fits = blank[byte] != 0 || unplaced.bytes[byte] == truth[place + at];
        at = fits ? at + 1 : 0;
        place += fits ? 0 : 1;
      }
      place += range.size;
    }
    return true;
  }

  Collected value;
  Collected unplaced;
  toast::SalvageReport report;
  Result result;
  Buffer unknown;
  Buffer suspect;
};

}  // namespace pglz::test
