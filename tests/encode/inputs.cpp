#include "inputs.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "format/format.hpp"
#include "support/reference.hpp"

namespace pglz::test {
namespace {

template <std::size_t Count>
std::size_t pick(const std::size_t (&choices)[Count], Random& random) {
  return choices[random() % Count];
}

void append_noise(Buffer& input, std::size_t count, Random& random) {
  for (std::size_t i = 0; i < count; ++i) input.push_back(random());
}

void append_copy(Buffer& input, std::size_t length, std::size_t offset) {
  offset = std::min(offset, input.size());
  for (std::size_t i = 0; i < length; ++i) input.push_back(input[input.size() - offset]);
}

void append_piece(Buffer& input, Shape shape, std::size_t letters, Random& random) {
  switch (shape) {
    case Shape::noise:
    case Shape::patchwork:
      return append_noise(input, 8, random);
    case Shape::zeros:
      return input.resize(input.size() + 64);
    case Shape::few_letters:
      return input.push_back(0x7e + random() % letters);
    case Shape::counter:
      for (std::uint64_t i = 0, value = input.size() / 8; i < 8; ++i)
        input.push_back(value >> 8 * i);
      return;
    case Shape::sparse_records:
      append_noise(input, 2, random);
      return input.resize(input.size() + 7);
    case Shape::colliding_words: {
      const std::uint8_t third = 1 + random() % 31;
      input.insert(input.end(), {0, 0, third, static_cast<std::uint8_t>(third << 2U)});
      return input.resize(input.size() + random() % 60);
    }
    case Shape::runs: {
      const std::size_t longest = pick({5, 40, 600}, random);
      const std::size_t length = 1 + random() % longest;
      return input.resize(input.size() + length, random() % (letters * letters));
    }
    case Shape::short_copies: {
      if (input.empty() || random() % 4 == 0) input.push_back(random() % (4 * letters));
      const std::size_t length = 2 + random() % 5;
      return append_copy(input, length, 1 + random() % 40);
    }
    case Shape::copies: {
      append_noise(input, input.empty() ? 1 : pick({0, 0, 1, 2, 17}, random), random);
      const std::size_t length = pick({2, 6, 15, 30, 270}, random);
      const std::size_t extra = random() % 6;
      const std::size_t offset = pick({1, 1 + random() % 4200, 4092}, random);
      return append_copy(input, length + extra, offset + random() % 6);
    }
  }
}

}  // namespace

Buffer make_input(Shape shape, std::size_t size, Random& random) {
  Buffer input;
  while (input.size() < size) {
    const bool mixed = shape == Shape::patchwork;
    const Shape stretch = mixed ? static_cast<Shape>(random() % shape_count) : shape;
    const std::size_t end = mixed ? input.size() + 1 + random() % (size / 4 + 1) : size;
    const std::size_t letters = 2 + random() % 3;
    while (input.size() < end) append_piece(input, stretch, letters, random);
  }
  input.resize(size);
  return input;
}

Buffer make_input(std::size_t size, Random& random) {
  return make_input(static_cast<Shape>(random() % shape_count), size, random);
}

std::vector<Item> items_of(ConstBytes stream) {
  std::vector<Item> items;
  std::size_t position = 0;
  for (std::size_t next = 0; next < stream.size();) {
    const unsigned control = stream[next++];
    for (unsigned bit = 0; bit < format::items_per_group && next < stream.size(); ++bit) {
      const format::Tag tag =
          (control >> bit & 1U) != 0 ? format::read_tag(&stream[next]) : format::Tag{0, 1, 1};
      items.push_back({position, tag.length, tag.offset});
      position += tag.length;
      next += tag.size;
    }
  }
  return items;
}

void check_exact(ConstBytes stream, ConstBytes input) {
  Buffer output(input.size());
  REQUIRE(reference::decompress(stream, output) == std::ssize(input));
  REQUIRE(same_bytes(output, input));
  const std::vector<Item> items = items_of(stream);
  REQUIRE((items.empty() ? 0 : items.back().position + items.back().length) == input.size());
}

}  // namespace pglz::test
