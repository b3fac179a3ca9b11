#include "support/streams.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace pglz::test {

void StreamBuilder::start_item(bool is_tag) {
  if (item_count_ % 8 == 0) {
    control_position_ = stream.size();
    stream.push_back(0);
  }
  if (is_tag) stream[control_position_] |= 1U << item_count_ % 8;
  ++item_count_;
}

StreamBuilder& StreamBuilder::literal(std::uint8_t byte) {
  start_item(false);
  stream.push_back(byte);
  raw.push_back(byte);
  return *this;
}

StreamBuilder& StreamBuilder::literals(std::size_t count, Random& random) {
  for (std::size_t i = 0; i < count; ++i) literal(random.byte());
  return *this;
}

StreamBuilder& StreamBuilder::match(std::size_t offset, std::size_t length) {
  start_item(true);
  stream.push_back(offset / 256 * 16 + std::min<std::size_t>(length - 3, 15));
  stream.push_back(offset % 256);
  if (length >= 18) stream.push_back(length - 18);
  if (offset == 0 || offset > raw.size()) return *this;
  raw.resize(raw.size() + length);
  std::uint8_t* const end = raw.data() + raw.size();
  for (std::uint8_t* out = end - length; out != end; ++out) *out = *(out - offset);
  return *this;
}

Shape random_shape(Random& random) {
  using Range = std::pair<std::size_t, std::size_t>;
  // The ranges straddle every size at which a decoder might change its way of copying.
  constexpr std::array<Range, 11> lengths = {{{3, 3},
                                              {3, 8},
                                              {3, 16},
                                              {3, 17},
                                              {3, 18},
                                              {15, 19},
                                              {3, 34},
                                              {3, 66},
                                              {18, 130},
                                              {3, 273},
                                              {273, 273}}};
  constexpr std::array<Range, 9> offsets = {{{1, 1},
                                             {1, 8},
                                             {1, 34},
                                             {1, 300},
                                             {30, 70},
                                             {1, 4095},
                                             {1, 4095},
                                             {300, 4095},
                                             {4094, 4095}}};
  constexpr std::array<std::size_t, 9> match_percents = {0, 1, 5, 15, 30, 50, 70, 95, 100};
  const auto pick = [&](const auto& choices) {
    return choices[random.between(0, choices.size() - 1)];
  };
  const Range length = pick(lengths);
  const Range offset = pick(offsets);
  return {pick(match_percents), length.first,  length.second,
          offset.first,         offset.second, random.percent(15)};
}

void extend(StreamBuilder& builder, std::size_t raw_size, const Shape& shape, Random& random) {
  while (builder.raw.size() < raw_size) {
    if (builder.raw.empty() || !random.percent(shape.match_percent)) {
      builder.literal(random.byte() | (shape.misleading_literals ? 0x0f : 0));
      continue;
    }
    const std::size_t offset = random.between(shape.min_offset, shape.max_offset);
    builder.match(std::min(offset, builder.raw.size()),
                  random.between(shape.min_length, shape.max_length));
  }
}

StreamBuilder random_stream(std::size_t raw_size, Random& random) {
  StreamBuilder builder;
  for (std::size_t left = random.between(0, 3); left != 0; --left) {
    const std::size_t end = random.between(0, raw_size);
    extend(builder, end, random_shape(random), random);
  }
  extend(builder, raw_size, random_shape(random), random);
  return builder;
}

std::size_t end_of_group(ConstBytes stream, std::size_t at) {
  const unsigned control = stream[at++];
  for (unsigned item = 0; item < 8 && at < stream.size(); ++item) {
    const bool is_tag = (control >> item & 1U) != 0;
    at += !is_tag ? 1 : stream[at] % 16 == 15 ? 3 : 2;
  }
  return at;
}

Buffer damage(Buffer stream, Random& random) {
  for (std::size_t left = random.between(1, 2); left != 0 && !stream.empty(); --left) {
    const std::size_t from_edge = std::min(random.size(20), stream.size() - 1);
    const std::size_t at = random.percent(50) ? from_edge : stream.size() - 1 - from_edge;
    const auto place = stream.begin() + static_cast<std::ptrdiff_t>(at);
    switch (random.between(0, 6)) {
      case 0:
        *place ^= 1U << random.between(0, 7);
        break;
      case 1:
        *place = random.byte();
        break;
      case 2:
        std::fill_n(place, std::min<std::size_t>(3, stream.size() - at), 0);
        break;
      case 3:
        stream.insert(place, random.byte());
        break;
      case 4:
        stream.erase(place);
        break;
      case 5:
        stream.push_back(random.byte());
        break;
      default:
        stream.resize(at);
    }
  }
  return stream;
}

}  // namespace pglz::test
