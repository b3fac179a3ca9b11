// Counting and searching with vectors. No load leaves the text: the last one overlaps the one
// before it, and a text that is shorter than a vector goes to the plain routine.
#pragma once

#include "text/characters.hpp"
#include "text/routines.hpp"
#include "text/vectors.hpp"

namespace pglz::text {

template <class Isa>
class VectorSearch {
  using V = Vectors<Isa>;
  using Vector = typename V::Vector;
  static constexpr std::size_t width = V::width;

 public:
  static std::size_t ascii_size(ConstBytes text) {
    if (text.size() < width) return plain_routines.ascii_size(text);
    const std::size_t found = find_first(text, is_not_ascii);
    return found != not_found ? found : text.size();
  }

  static std::size_t find_any(ConstBytes text, FourBytes wanted) {
    if (text.size() < width) return plain_routines.find_any(text, wanted);
    return find_first(text, [=](Vector bytes) {
      return V::is(bytes, wanted[0]) | V::is(bytes, wanted[1]) | V::is(bytes, wanted[2]) |
             V::is(bytes, wanted[3]);
    });
  }

  static std::size_t skip_utf8(ConstBytes text, std::size_t& count) {
    Utf8Walk walk{.left = count};
    while (text.size() - walk.at >= width && pass_stride(text, walk)) {
    }
    if (walk.owed != 0) {
      // The last character that was counted has not been seen whole.
      do {
        --walk.at;
      } while (walk.at != 0 && continues(text[walk.at]));
      ++walk.left;
    }
    std::size_t rest = walk.left;
    const std::size_t end = walk.at + plain_routines.skip_utf8(text.subspan(walk.at), rest);
    count -= walk.left - rest;
    return end;
  }

  /// Tests three of the word's bytes at a vector of places at once, and the others only where those
  /// match. The three are the first, the last, and the one that last proved a match false. So a
  /// text that repeats itself, such as all spaces, passes as quickly as any other.
  static std::size_t find(ConstBytes text, ConstBytes word, bool fold_ascii) {
    if (word.empty() || text.size() < word.size() + width) {
      return plain_routines.find(text, word, fold_ascii);
    }
    const Probe first(word, 0, fold_ascii);
    const Probe last(word, word.size() - 1, fold_ascii);
    Probe telling(word, word.size() / 2, fold_ascii);
    const auto matches_from = [&](const std::uint8_t* places) __attribute__((always_inline)) {
      std::uint32_t hits = V::byte_bits(first(places) & last(places) & telling(places));
      if (hits == 0) [[likely]]
        return hits;
      for (std::size_t index = 1; index + 1 < word.size() && hits != 0; ++index) {
        telling = Probe(word, index, fold_ascii);
        hits &= V::byte_bits(telling(places));
      }
      return hits;
    };
    return first_hit(text.data(), 0, text.size() - word.size() + 1, matches_from);
  }

 private:
  /// Compares one byte of the word with the text, for a vector of places where the word may start.
  struct Probe {
    std::size_t index;
    Vector wanted;
    Vector ignored;

    [[gnu::always_inline]] Probe(ConstBytes word, std::size_t at, bool fold_ascii)
        : index(at), wanted(V::each(word[at])), ignored(V::each(case_bit(word[at], fold_ascii))) {}

    [[gnu::always_inline]] Vector operator()(const std::uint8_t* places) const {
      return V::equal_bytes(V::load(places + index) | ignored, wanted);
    }
  };

  /// The first place from `at` to `end` whose bit `hits_from` sets. `end` is at least a vector, and
  /// there is no hit before `at`.
  template <class Hits>
  [[gnu::always_inline]] static std::size_t first_hit(const std::uint8_t* text, std::size_t at,
                                                      std::size_t end, const Hits& hits_from) {
    const std::size_t last = end - width;
    for (; at < last; at += width) {
      if (const std::uint32_t hits = hits_from(text + at)) return at + __builtin_ctz(hits);
    }
    const std::uint32_t hits = hits_from(text + last);
    return hits != 0 ? last + __builtin_ctz(hits) : not_found;
  }

  template <class Test>
  [[gnu::always_inline]] static std::size_t find_first(ConstBytes text, const Test& test) {
    std::size_t at = 0;
    while (at + V::stride <= text.size() && !V::any_in_stride(&text[at], test)) at += V::stride;
    return first_hit(text.data(), at, text.size(),
                     [&](const std::uint8_t* from) { return V::byte_bits(test(V::load(from))); });
  }

  static constexpr auto is_not_ascii = [](Vector bytes) {
    return V::less_signed(bytes, V::each(1));
  };

  struct Utf8Walk {
    std::size_t at = 0;
    /// How many more characters may be passed.
    std::size_t left = 0;
    /// A bit for each byte from `at` on that must continue a character.
    std::uint64_t owed = 0;
  };

  /// Passes a stride, or the whole vectors that are left. False if it stopped short of that.
  [[gnu::always_inline]] static bool pass_stride(ConstBytes text, Utf8Walk& walk) {
    const std::size_t rest = text.size() - walk.at;
    if (rest >= V::stride && walk.left >= V::stride && walk.owed == 0 &&
        !V::any_in_stride(&text[walk.at], is_not_ascii)) {
      walk.at += V::stride;
      walk.left -= V::stride;
      return true;
    }
    for (std::size_t count = (rest < V::stride ? rest : V::stride) / width; count != 0; --count) {
      if (!pass_vector(V::load(&text[walk.at]), walk)) return false;
    }
    return true;
  }

  /// Passes it if the bytes that continue a character are just those that were announced.
  [[gnu::always_inline]] static bool pass_vector(Vector bytes, Utf8Walk& walk) {
    constexpr std::uint64_t all_lanes = (std::uint64_t{1} << width) - 1;
    const auto from = [&](std::uint8_t least) -> std::uint64_t {
      return V::byte_bits(V::at_least(bytes, least));
    };
    const std::uint32_t continuing = V::byte_bits(V::less_signed(bytes, V::each(first_of_2)));
    const std::uint64_t announced =
        walk.owed | from(first_of_2) << 1U | from(first_of_3) << 2U | from(first_of_4) << 3U;
    // Taking 1 away moves zero above the bytes that start nothing.
    const std::uint32_t impossible =
        V::byte_bits(V::at_least(bytes - V::each(1), first_of_none - 1));
    const std::size_t characters = width - __builtin_popcount(continuing);
    if ((((announced & all_lanes) ^ continuing) | impossible) != 0 || characters > walk.left) {
      return false;
    }
    walk = {walk.at + width, walk.left - characters, announced >> width};
    return true;
  }
};

}  // namespace pglz::text
