// Conversions of the options of the C interface.
#pragma once

#include <bit>

#include "capi/convert.hpp"
#include "pglz/encode.hpp"
#include "pglz/index.hpp"
#include "pglz/libpglz.h"
#include "pglz/slice.hpp"

namespace pglz::capi {

inline CompressOptions compress_options(const libpglz_level& level,
                                        const libpglz_compress_options* options) {
  CompressOptions converted{.level = from_c_enum<Level>(level)};
  if (options == nullptr) return converted;
  if (options->strategy != nullptr)
    converted.strategy = std::bit_cast<Strategy>(*options->strategy);
  converted.restart_interval = options->restart_interval;
  converted.char_sign = from_c_enum<CharSign>(options->char_sign);
  converted.cancel = from_c(&options->cancel);
  return converted;
}

struct IndexAccess {
  /// libpglz_index_load() has checked these bytes already.
  static SeekIndex view(const libpglz_index& loaded) {
    SeekIndex index;
    index.saved_ = {loaded.saved, loaded.saved_size};
    return index;
  }
};

/// The result may point to `index`.
inline ReadOptions read_options(const libpglz_read_options* options, SeekIndex& index) {
  if (options == nullptr) return {};
  if (options->index != nullptr) index = IndexAccess::view(*options->index);
  return {.raw_size = options->raw_size != 0 ? options->raw_size : unknown_size,
          .index = options->index != nullptr ? &index : nullptr,
          .scratch = {options->scratch, options->scratch_size},
          .cancel = from_c(&options->cancel)};
}

}  // namespace pglz::capi
