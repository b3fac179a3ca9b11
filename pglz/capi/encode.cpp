// The compression functions of the C interface.
#include "pglz/encode.hpp"

#include <bit>
#include <new>

#include "capi/convert.hpp"
#include "capi/options.hpp"
#include "encode/give_up.hpp"
#include "format/memory.hpp"
#include "pglz/libpglz.h"

struct libpglz_compressor {
  pglz::Compressor compressor;
};

namespace {

constexpr auto c_default_strategy = std::bit_cast<libpglz_pg_strategy>(pglz::default_strategy);
constexpr auto c_always_strategy = std::bit_cast<libpglz_pg_strategy>(pglz::always_strategy);

}  // namespace

const libpglz_pg_strategy* const libpglz_pg_strategy_default = &c_default_strategy;
const libpglz_pg_strategy* const libpglz_pg_strategy_always = &c_always_strategy;

size_t libpglz_compress_bound(size_t size) {
  return pglz::compress_bound(size);
}

libpglz_status libpglz_compress(const void* src, size_t src_size, void* dst, size_t capacity,
                                libpglz_level level, size_t* written) {
  const pglz::CompressOptions options = pglz::capi::compress_options(level, nullptr);
  return pglz::capi::to_c(pglz::compress({src, src_size}, {dst, capacity}, options), written);
}

size_t libpglz_compressor_memory_size(libpglz_level level, size_t max_input_size) {
  return pglz::format::room_for<libpglz_compressor>() +
         pglz::Compressor::memory_size(pglz::capi::from_c_enum<pglz::Level>(level), max_input_size);
}

libpglz_compressor* libpglz_compressor_init(void* memory, size_t memory_size, libpglz_level level,
                                            const libpglz_compress_options* options) {
  const pglz::CompressOptions converted = pglz::capi::compress_options(level, options);
  pglz::MutableBytes rest(memory, memory != nullptr ? memory_size : 0);
  auto* place = pglz::format::carve<libpglz_compressor>(rest);
  if (place == nullptr || rest.size() < pglz::Compressor::memory_size(converted.level, 0)) {
    return nullptr;
  }
  return new (place) libpglz_compressor{pglz::Compressor(converted, rest)};
}

libpglz_result libpglz_compressor_compress(libpglz_compressor* compressor, const void* src,
                                           size_t src_size, void* dst, size_t capacity) {
  if (compressor == nullptr) return {LIBPGLZ_INVALID_ARGUMENT, 0, 0};
  return pglz::capi::to_c(compressor->compressor.compress({src, src_size}, {dst, capacity}));
}

int32_t libpglz_pg_compress(const char* source, int32_t slen, char* dest,
                            const libpglz_pg_strategy* strategy) {
  const auto rules =
      strategy != nullptr ? std::bit_cast<pglz::Strategy>(*strategy) : pglz::default_strategy;
  if (slen < 0) {
    // PostgreSQL writes an empty stream, and then holds it against its limit.
    const bool refused = pglz::encode::refuses_input(rules, slen);
    return refused || pglz::encode::size_limit(rules, slen) <= 0 ? -1 : 0;
  }
  const auto size = static_cast<size_t>(slen);
  const pglz::Result result = pglz::compress({source, size}, {dest, size},
                                             {.level = pglz::Level::postgres, .strategy = rules});
  return result ? static_cast<int32_t>(result.size) : -1;
}
