#include "support/codecs.hpp"

#include <lz4.h>
#include <lz4hc.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "pglz/decode.hpp"
#include "support/reference.hpp"

namespace pglz::bench {
namespace {

const char* chars(ConstBytes bytes) {
  return reinterpret_cast<const char*>(bytes.data());
}

char* chars(MutableBytes bytes) {
  return reinterpret_cast<char*>(bytes.data());
}

int length(ConstBytes bytes) {
  return static_cast<int>(bytes.size());
}

bool postgres_decompress(ConstBytes stream, MutableBytes raw) {
  return reference::decompress(stream, raw) == length(raw);
}

bool lz4_decompress(ConstBytes stream, MutableBytes raw) {
  return LZ4_decompress_safe(chars(stream), chars(raw), length(stream), length(raw)) == length(raw);
}

ZSTD_DCtx* zstd_context() {
  static const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  return context.get();
}

bool zstd_decompress(ConstBytes stream, MutableBytes raw) {
  return ZSTD_decompressDCtx(zstd_context(), raw.data(), raw.size(), stream.data(),
                             stream.size()) == raw.size();
}

}  // namespace

bool lz4_prefix(ConstBytes stream, MutableBytes output) {
  return LZ4_decompress_safe_partial(chars(stream), chars(output), length(stream), length(output),
                                     length(output)) == length(output);
}

bool zstd_prefix(ConstBytes stream, MutableBytes output) {
  ZSTD_DCtx_reset(zstd_context(), ZSTD_reset_session_only);
  ZSTD_inBuffer from{stream.data(), stream.size(), 0};
  ZSTD_outBuffer to{output.data(), output.size(), 0};
  return ZSTD_isError(ZSTD_decompressStream(zstd_context(), &to, &from)) == 0 && to.pos == to.size;
}

Codec postgres_codec() {
  const auto compress = [](ConstBytes raw, MutableBytes stream) {
    return std::max(
        0, pglz_compress(raw.data(), length(raw), stream.data(), &reference::persistent_strategy));
  };
  return {"PostgreSQL", compress, postgres_decompress};
}

Codec our_codec(const CompressOptions& options) {
  constexpr std::array level_names = {"fast", "balanced", "best", "postgres"};
  const std::string name = level_names.at(static_cast<std::size_t>(options.level));
  const auto compressor = std::make_shared<Compressor>(options);
  const auto compress = [name, compressor](ConstBytes raw, MutableBytes stream) {
    const Result result = compressor->compress(raw, stream);
    if (!result) throw Mismatch{0, "level " + name + " failed: " + describe(result.status)};
    return result.size;
  };
  return {name, compress, postgres_decompress};
}

Codec lz4_codec() {
  const auto compress = [](ConstBytes raw, MutableBytes stream) {
    return LZ4_compress_default(chars(raw), chars(stream), length(raw), length(stream));
  };
  return {"LZ4", compress, lz4_decompress};
}

Codec lz4_hc_codec() {
  const std::shared_ptr<LZ4_streamHC_t> state(LZ4_createStreamHC(), LZ4_freeStreamHC);
  const auto compress = [state](ConstBytes raw, MutableBytes stream) {
    LZ4_resetStreamHC_fast(state.get(), LZ4HC_CLEVEL_DEFAULT);
    return LZ4_compress_HC_continue(state.get(), chars(raw), chars(stream), length(raw),
                                    length(stream));
  };
  return {"LZ4 HC", compress, lz4_decompress};
}

Codec zstd_codec(int level) {
  const std::shared_ptr<ZSTD_CCtx> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  const auto compress = [context, level](ConstBytes raw, MutableBytes stream) {
    const std::size_t size = ZSTD_compressCCtx(context.get(), stream.data(), stream.size(),
                                               raw.data(), raw.size(), level);
    return ZSTD_isError(size) != 0 ? 0 : size;
  };
  return {"zstd " + std::to_string(level), compress, zstd_decompress};
}

std::vector<Codec> our_codecs() {
  return {our_codec({.level = Level::postgres}), our_codec({.level = Level::fast}),
          our_codec({.level = Level::balanced}), our_codec({.level = Level::best})};
}

std::vector<Codec> all_codecs() {
  std::vector<Codec> codecs = our_codecs();
  codecs.insert(codecs.begin(), postgres_codec());
  codecs.insert(codecs.end(), {lz4_codec(), lz4_hc_codec(), zstd_codec(1), zstd_codec(3)});
  return codecs;
}

bool our_decompress(ConstBytes stream, MutableBytes raw) {
  const Result result = decompress(stream, raw);
  return result && result.size == raw.size();
}

Packed::Packed(const Codec& codec, const Values& values) {
  Buffer room;
  for (const Value& value : values) {
    room.resize(room_for(value.raw.size()));
    const std::size_t size = compress_value(codec, value, room);
    if (size == 0) continue;
    values_.push_back(value);
    bytes_.insert(bytes_.end(), room.data(), room.data() + size);
    starts_.push_back(bytes_.size());
  }
}

std::size_t compress_value(const Codec& codec, const Value& value, MutableBytes stream) {
  try {
    return codec.compress(value.raw, stream);
  } catch (Mismatch& mismatch) {
    mismatch.file_offset += value.file_offset;
    throw;
  }
}

}  // namespace pglz::bench
