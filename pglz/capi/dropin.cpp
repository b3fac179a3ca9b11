// PostgreSQL's five pglz symbols, for linking in place of its pg_lzcompress.o. They are in one
// object so that a linker takes all or none. PGLZ_DROPIN_LEVEL names a pglz::Level.
#include <bit>

#include "pglz/encode.hpp"
#include "pglz/export.h"
#include "pglz/libpglz.h"

namespace {

constexpr pglz::Level level = pglz::Level::PGLZ_DROPIN_LEVEL;
constexpr auto default_strategy = std::bit_cast<libpglz_pg_strategy>(pglz::default_strategy);
constexpr auto always_strategy = std::bit_cast<libpglz_pg_strategy>(pglz::always_strategy);

}  // namespace

extern "C" {

LIBPGLZ_API extern const libpglz_pg_strategy* const PGLZ_strategy_default = &default_strategy;
LIBPGLZ_API extern const libpglz_pg_strategy* const PGLZ_strategy_always = &always_strategy;

LIBPGLZ_API int32_t pglz_compress(const char* source, int32_t slen, char* dest,
                                  const libpglz_pg_strategy* strategy) {
  if (level == pglz::Level::postgres || slen <= 0) {
    return libpglz_pg_compress(source, slen, dest, strategy);
  }
  const auto size = static_cast<size_t>(slen);
  const auto rules =
      std::bit_cast<pglz::Strategy>(strategy != nullptr ? *strategy : default_strategy);
  const pglz::Result result =
      pglz::compress({source, size}, {dest, size}, {.level = level, .strategy = rules});
  return result ? static_cast<int32_t>(result.size) : -1;
}

LIBPGLZ_API int32_t pglz_decompress(const char* source, int32_t slen, char* dest, int32_t rawsize,
                                    bool check_complete) {
  return libpglz_pg_decompress(source, slen, dest, rawsize, check_complete);
}

LIBPGLZ_API int32_t pglz_maximum_compressed_size(int32_t rawsize, int32_t total_compressed_size) {
  return libpglz_pg_maximum_compressed_size(rawsize, total_compressed_size);
}

}  // extern "C"
