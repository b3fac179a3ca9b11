// The C interface to whole-stream and streaming decoding.
#include "pglz/decode.hpp"

#include <algorithm>
#include <new>

#include "capi/convert.hpp"
#include "format/memory.hpp"
#include "pglz/libpglz.h"
#include "pglz/stream.hpp"

using pglz::capi::to_c;

struct libpglz_stream_decoder {
  pglz::StreamDecoder decoder;
};

libpglz_status libpglz_decompress(const void* src, size_t src_size, void* dst, size_t raw_size) {
  return to_c(pglz::decompress({src, src_size}, {dst, raw_size}).status);
}

libpglz_result libpglz_decompress_prefix(const void* src, size_t src_size, void* dst,
                                         size_t capacity) {
  return to_c(pglz::decompress_prefix({src, src_size}, {dst, capacity}));
}

size_t libpglz_prefix_input_bound(size_t prefix_size, size_t src_size) {
  return pglz::prefix_input_bound(prefix_size, src_size);
}

libpglz_result libpglz_validate(const void* src, size_t src_size, size_t raw_size) {
  return to_c(pglz::validate({src, src_size}, raw_size));
}

size_t libpglz_stream_decoder_memory_size() {
  return pglz::format::room_for<libpglz_stream_decoder>() + pglz::StreamDecoder::memory_size();
}

libpglz_stream_decoder* libpglz_stream_decoder_init(void* memory, size_t memory_size,
                                                    size_t raw_size) {
  if (memory == nullptr || memory_size < libpglz_stream_decoder_memory_size()) return nullptr;
  pglz::MutableBytes rest(memory, memory_size);
  auto* room = pglz::format::carve<libpglz_stream_decoder>(rest);
  return new (room) libpglz_stream_decoder{pglz::StreamDecoder(raw_size, rest)};
}

libpglz_status libpglz_stream_decoder_decode(libpglz_stream_decoder* decoder, const void* src,
                                             size_t src_size, void* dst, size_t capacity,
                                             size_t* consumed, size_t* written) {
  const auto step = decoder->decoder.decode({src, src_size}, {dst, capacity});
  if (consumed != nullptr) *consumed = step.consumed;
  if (written != nullptr) *written = step.written;
  return to_c(step.status);
}

libpglz_result libpglz_stream_decoder_finish(const libpglz_stream_decoder* decoder) {
  return to_c(decoder->decoder.finish());
}

void libpglz_stream_decoder_reset(libpglz_stream_decoder* decoder, size_t raw_size) {
  decoder->decoder.reset(raw_size);
}

int32_t libpglz_pg_decompress(const char* source, int32_t slen, char* dest, int32_t rawsize,
                              bool check_complete) {
  if (slen < 0 || rawsize < 0) return check_complete ? -1 : 0;
  const pglz::ConstBytes stream(source, static_cast<size_t>(slen));
  const pglz::MutableBytes output(dest, static_cast<size_t>(rawsize));
  const pglz::Result result =
      check_complete ? pglz::decompress(stream, output) : pglz::decompress_prefix(stream, output);
  return result ? static_cast<int32_t>(result.size) : -1;
}

int32_t libpglz_pg_maximum_compressed_size(int32_t rawsize, int32_t total_compressed_size) {
  // prefix_input_bound() in signed arithmetic, to agree with PostgreSQL on negative sizes too.
  const int64_t literal_bits = int64_t{rawsize} * 9;
  const int64_t bound = (literal_bits + 7) / 8 + 2;
  return static_cast<int32_t>(std::min<int64_t>(bound, total_compressed_size));
}
