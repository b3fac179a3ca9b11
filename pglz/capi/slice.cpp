// The C interface to slices and seek indexes.
#include "pglz/slice.hpp"

#include "capi/convert.hpp"
#include "capi/options.hpp"
#include "pglz/index.hpp"
#include "pglz/libpglz.h"

namespace pglz::capi {
namespace {

std::size_t spacing_or_default(std::size_t spacing) {
  return spacing != 0 ? spacing : default_index_spacing;
}

}  // namespace
}  // namespace pglz::capi

using pglz::capi::from_c;
using pglz::capi::to_c;

libpglz_status libpglz_decompress_slice(const void* src, size_t src_size, size_t offset, void* dst,
                                        size_t length, size_t* written) {
  return to_c(pglz::decompress_slice(pglz::ConstBytes(src, src_size), offset, {dst, length}),
              written);
}

libpglz_status libpglz_decompress_suffix(const void* src, size_t src_size, void* dst, size_t length,
                                         size_t* written) {
  return to_c(pglz::decompress_suffix(pglz::ConstBytes(src, src_size), {dst, length}), written);
}

size_t libpglz_slice_scratch_size(size_t src_size) {
  return pglz::slice_scratch_size(src_size);
}

libpglz_result libpglz_read_slice(const libpglz_source* source, size_t offset, void* dst,
                                  size_t length, const libpglz_read_options* options) {
  pglz::SeekIndex index;
  return to_c(pglz::decompress_slice(from_c(*source), offset, {dst, length},
                                     pglz::capi::read_options(options, index)));
}

libpglz_result libpglz_read_suffix(const libpglz_source* source, void* dst, size_t length,
                                   const libpglz_read_options* options) {
  pglz::SeekIndex index;
  return to_c(pglz::decompress_suffix(from_c(*source), {dst, length},
                                      pglz::capi::read_options(options, index)));
}

libpglz_result libpglz_read_range(const libpglz_source* source, libpglz_place begin,
                                  libpglz_place end, void* dst, size_t capacity,
                                  const libpglz_read_options* options) {
  pglz::SeekIndex index;
  return to_c(pglz::decompress_range(from_c(*source), {begin.distance, begin.counted_from_end},
                                     {end.distance, end.counted_from_end}, {dst, capacity},
                                     pglz::capi::read_options(options, index)));
}

size_t libpglz_index_bound(size_t raw_size, size_t spacing) {
  return pglz::index_bound(raw_size, pglz::capi::spacing_or_default(spacing));
}

libpglz_result libpglz_build_index(const libpglz_source* source, void* dst, size_t capacity,
                                   size_t spacing, const libpglz_cancel* cancel) {
  return to_c(pglz::build_index(from_c(*source), {dst, capacity},
                                pglz::capi::spacing_or_default(spacing), from_c(cancel)));
}

libpglz_result libpglz_index_load(libpglz_index* index, const void* saved, size_t saved_size,
                                  const libpglz_source* source) {
  pglz::SeekIndex view;
  const pglz::Result result = view.load({saved, saved_size}, from_c(*source));
  *index = {view.saved().data(), view.saved().size(), view.raw_size()};
  return to_c(result);
}

libpglz_result libpglz_index_verify(const libpglz_index* index, const libpglz_source* source,
                                    const libpglz_cancel* cancel) {
  return to_c(pglz::capi::IndexAccess::view(*index).verify(from_c(*source), from_c(cancel)));
}
