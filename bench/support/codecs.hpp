// This library and its peers behind one interface.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "pglz/encode.hpp"
#include "support/values.hpp"

namespace pglz::bench {

struct Codec {
  std::string name;
  /// Returns the stream's size, or 0 if it refuses. The output holds room_for() bytes.
  std::function<std::size_t(ConstBytes raw, MutableBytes stream)> compress;
  /// For our levels this is PostgreSQL's decoder, so that it judges every stream that we write.
  bool (*decompress)(ConstBytes stream, MutableBytes raw);
};

/// Fills `output` with the start of the value, or returns false.
using PrefixDecoder = bool (*)(ConstBytes stream, MutableBytes output);
bool lz4_prefix(ConstBytes stream, MutableBytes output);
bool zstd_prefix(ConstBytes stream, MutableBytes output);

/// Enough for every codec.
constexpr std::size_t room_for(std::size_t raw_size) {
  return raw_size + raw_size / 8 + 128;
}

/// libpgcommon.a with its give-up rules off. It still refuses input that it can't shrink.
Codec postgres_codec();
Codec our_codec(const CompressOptions& options);
Codec lz4_codec();
Codec lz4_hc_codec();
Codec zstd_codec(int level);

/// Our four levels.
std::vector<Codec> our_codecs();
/// PostgreSQL first, then our levels, then the other formats.
std::vector<Codec> all_codecs();

bool our_decompress(ConstBytes stream, MutableBytes raw);

/// Calls the codec, and places a Mismatch that it throws in the file.
std::size_t compress_value(const Codec& codec, const Value& value, MutableBytes stream);

/// Values and their streams, which lie one after another in memory.
class Packed {
 public:
  /// Leaves out the values that the codec refuses.
  Packed(const Codec& codec, const Values& values);

  [[nodiscard]] const Values& values() const { return values_; }
  [[nodiscard]] ConstBytes stream(std::size_t i) const {
    return {bytes_.data() + starts_[i], starts_[i + 1] - starts_[i]};
  }

 private:
  Values values_;
  Buffer bytes_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace pglz::bench
