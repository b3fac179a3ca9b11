#include "support/baselines.hpp"

#include <algorithm>
#include <cstring>

namespace pglz::bench {
namespace {

/// Copies matches of more than `longest_bytewise` bytes with memcpy. It trusts its input, as the
/// decoders of 2019 did: it only sees streams that PostgreSQL has just written.
template <std::size_t longest_bytewise>
bool decode_prefix(ConstBytes stream, MutableBytes output) {
  const std::uint8_t* in = stream.data();
  const std::uint8_t* const in_end = in + stream.size();
  std::uint8_t* out = output.data();
  std::uint8_t* const out_end = out + output.size();

  while (in < in_end && out < out_end) {
    unsigned control = *in++;
    for (int item = 0; item < 8 && in < in_end && out < out_end; ++item, control >>= 1U) {
      if ((control & 1U) == 0) {
        *out++ = *in++;
        continue;
      }
      std::size_t length = (in[0] & 15U) + 3;
      const std::uint8_t* const from = out - ((in[0] >> 4U << 8U) | in[1]);
      in += 2;
      if (length == 18) length += *in++;
      length = std::min<std::size_t>(length, out_end - out);

      if (length <= longest_bytewise) {
        // Volatile, or today's compilers vectorise the loop that this stands for.
        const volatile std::uint8_t* next = from;
        while (length-- > 0) *out++ = *next++;
        continue;
      }
      // Where the match overlaps its output, each copy doubles the distance to `from`.
      while (length > 0) {
        const std::size_t step = std::min<std::size_t>(length, out - from);
        std::memcpy(out, from, step);
        out += step;
        length -= step;
      }
    }
  }
  return out == out_end;
}

}  // namespace

std::vector<Reader> baseline_readers() {
  return {decoding_reader("bytewise", decode_prefix<SIZE_MAX>),
          decoding_reader("memcpy", decode_prefix<0>),
          decoding_reader("memcpy>16", decode_prefix<16>)};
}

}  // namespace pglz::bench
