// liblz4 does the decoding, but it doesn't tell where in the input it stopped, and for a match with
// offset 0 it may leave whatever the output held. So a walk over the sequences comes first. It
// finds such a match, and finds the last boundary from which a later call can go on.
#include "toast/lz4_block.hpp"

#include <algorithm>
#include <cstdint>

#include "format/memory.hpp"
#include "toast/lz4_sequences.hpp"

#ifdef PGLZ_WITH_LZ4
#include <lz4.h>
#endif

namespace pglz::toast::lz4 {

#ifdef PGLZ_WITH_LZ4

namespace {

/// liblz4 takes the last bytes of its input for the end of a block, where no length may lie.
constexpr std::size_t input_margin = 16;

/// Finds how much of the output an input surely yields.
struct Measure {
  ConstBytes input;
  std::size_t output_size;
  std::size_t history;
  std::size_t at = 0;
  std::size_t reached = 0;
  std::size_t settled_input = 0;
  std::size_t settled_output = 0;
  bool has_bad_offset = false;

  bool take_byte(unsigned& byte) {
    if (at == input.size()) return false;
    byte = input[at++];
    return true;
  }

  bool take_literals(std::uint64_t literals) {
    const std::size_t room = output_size - reached;
    if (literals >= room || literals + offset_size > input.size() - at) {
      reached += std::min<std::uint64_t>({literals, room, input.size() - at});
      return false;
    }
    at += literals;
    reached += literals;
    return true;
  }

  bool take_offset(std::size_t& offset) {
    offset = format::load<std::uint16_t>(&input[at]);
    if (offset - 1 >= history + reached) {  // 0 wraps around.
      has_bad_offset = true;
      return false;
    }
    at += offset_size;
    return true;
  }

  bool take_match(std::size_t /*offset*/, std::uint64_t length) {
    if (length >= output_size - reached) {
      reached = output_size;
      return false;
    }
    settled_output = reached += length;
    settled_input = at;
    return true;
  }
};

Stretch walk(ConstBytes input, std::size_t output_size, std::size_t history) {
  Measure measure{input, output_size, history};
  walk_sequences(measure);
  const Result result = measure.has_bad_offset
                            ? Result{Status::damaged_lz4, measure.reached, measure.at}
                            : Result{Status::ok, measure.reached};
  return {result, measure.settled_input, measure.settled_output};
}

/// Returns the number of bytes produced, or one less than minus the position of damage.
int call_liblz4(ConstBytes input, MutableBytes output, std::size_t history, bool to_the_end) {
  char nothing = 0;  // liblz4 refuses null pointers, even to no bytes.
  const char* from = input.empty() ? &nothing : reinterpret_cast<const char*>(input.data());
  char* to = output.empty() ? &nothing : reinterpret_cast<char*>(output.data());
  const auto size = static_cast<int>(input.size());
  const auto capacity = static_cast<int>(output.size());
  const auto before = static_cast<int>(output.empty() ? 0 : std::min(history, history_size));
  if (to_the_end) {
    return LZ4_decompress_safe_usingDict(from, to, size, capacity, to - before, before);
  }
#if LZ4_VERSION_NUMBER >= 10904
  return LZ4_decompress_safe_partial_usingDict(from, to, size, capacity, capacity, to - before,
                                               before);
#else
  return LZ4_decompress_safe_partial(from, to, size, capacity, capacity);
#endif
}

}  // namespace

bool is_built_in() {
  return true;
}

Stretch decode(ConstBytes input, MutableBytes output, std::size_t history, Reach reach) {
  const std::size_t margin = reach == Reach::part_of_input ? input_margin : 0;
  const ConstBytes walked = input.first(input.size() - std::min(input.size(), margin));
  Stretch stretch = walk(walked, output.size(), history);
  if (reach == Reach::part_of_input || !stretch.result) output = output.first(stretch.result.size);
  const bool to_the_end = reach == Reach::to_the_end && stretch.result;

  const int produced =
      output.empty() && !to_the_end ? 0 : call_liblz4(input, output, history, to_the_end);
  if (produced != static_cast<int>(output.size())) {
    const std::size_t at = produced < 0 ? static_cast<std::size_t>(-(produced + 1)) : input.size();
    return {{Status::damaged_lz4, 0, std::min(at, input.size())}};
  }
  stretch.result.size = output.size();
  if (to_the_end) return {stretch.result, input.size(), output.size()};
  // An older liblz4 can't stop early and also use history, so each stretch starts at the start.
  if constexpr (LZ4_VERSION_NUMBER < 10904) return {stretch.result};
  return stretch;
}

#else

bool is_built_in() {
  return false;
}

Stretch decode(ConstBytes /*input*/, MutableBytes /*output*/, std::size_t /*history*/,
               Reach /*reach*/) {
  return {{Status::unsupported}};
}

#endif

}  // namespace pglz::toast::lz4
