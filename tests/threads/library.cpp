// Threads that share all that they may. A race shows as wrong bytes, or under ThreadSanitizer.
#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <cstring>
#include <latch>
#include <thread>

#include "pglz/libpglz.h"
#include "pglz/pglz.hpp"
#include "support/chunks.hpp"
#include "support/compression.hpp"
#include "support/streams.hpp"

namespace pglz::test {
namespace {

constexpr std::size_t thread_count = 4;
constexpr std::size_t round_count = 6;

/// Runs `is_right(thread, round)` on all threads at once. Each also switches the kernel under the
/// others.
template <class Work>
void check_together(const Work& is_right, bool switch_kernels = true) {
  std::atomic<std::size_t> right = 0;
  std::latch start(thread_count);
  std::array<std::thread, thread_count> threads;
  for (std::size_t thread = 0; thread < thread_count; ++thread) {
    threads[thread] = std::thread([&, thread] {
      start.arrive_and_wait();
      for (std::size_t round = 0; round < round_count; ++round) {
        if (switch_kernels && !select_kernel(kernels()[(thread + round) % kernels().size()]))
          return;
        // Relaxed, since any ordering between the threads would hide races from the sanitizer.
        if (is_right(thread, round)) right.fetch_add(1, std::memory_order_relaxed);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK_EQ(right.load(), thread_count * round_count);
}

/// Large enough for reads to skip, and made without the library.
const StreamBuilder value = [] {
  Random random(1);
  StreamBuilder builder;
  extend(builder, 800'000, {.match_percent = 30, .max_length = 20}, random);
  return builder;
}();

bool is_slice(const Result& result, ConstBytes output, std::size_t offset) {
  return result && same_bytes(output, ConstBytes(value.raw).subspan(offset, output.size()));
}

// This runs first, so that the threads also race to detect the CPU.
TEST_CASE("one stream is decoded by many") {
  const auto decode = [](std::size_t /*thread*/, std::size_t /*round*/) {
    Buffer whole(value.raw.size());
    Buffer streamed(value.raw.size());
    StreamDecoder decoder(value.raw.size());
    return decompress(value.stream, whole) && whole == value.raw && validate(value.stream) &&
           decoder.decode(value.stream, streamed).status == Status::ok && streamed == value.raw;
  };
  check_together(decode, false);
  check_together(decode);
}

TEST_CASE("one source and one index are sliced by many") {
  const Source source(
      value.stream.size(),
      [](void* /*context*/, std::size_t offset, void* buffer, std::size_t size) {
        return std::memcpy(buffer, &value.stream[offset], size) != nullptr;
      },
      nullptr);
  Buffer saved(index_bound(value.raw.size()));
  saved.resize(build_index(source, saved).size);
  SeekIndex index;
  REQUIRE(index.load(saved, source));
  const ReadOptions indexed{.index = &index};

  check_together([&](std::size_t thread, std::size_t round) {
    const std::size_t offset = 300'000 + 100'000 * thread + round;
    Buffer part(100);
    Buffer own_index(saved.size());
    return is_slice(decompress_slice(source, offset, part), part, offset) &&
           is_slice(decompress_slice(value.stream, offset + 1, part, indexed), part, offset + 1) &&
           is_slice(decompress_suffix(source, part), part, value.raw.size() - part.size()) &&
           index.verify(source) && build_index(source, own_index) && own_index == saved;
  });
}

TEST_CASE("one input is compressed by many") {
  const auto input_of = [](std::size_t thread) {
    return ConstBytes(value.raw).subspan(1000 * thread, 30'000);
  };
  for (const Level level : all_levels) {
    const CompressOptions options{.level = level};
    std::array<Buffer, thread_count> expected;
    for (std::size_t thread = 0; thread < thread_count; ++thread) {
      expected[thread] = compressed(input_of(thread), options);
    }
    check_together([&](std::size_t thread, std::size_t round) {
      const ConstBytes input = input_of(thread);
      Buffer stream(expected[thread].size());
      const bool fits =
          round % 2 == 0
              ? static_cast<bool>(Compressor(options).compress(input, stream))
              : libpglz_compress(input.data(), input.size(), stream.data(), stream.size(),
                                 static_cast<libpglz_level>(level), nullptr) == LIBPGLZ_OK;
      return fits && stream == expected[thread];
    });
  }
}

TEST_CASE("one external value is read by many") {
  Buffer stored(toast::store_bound(value.raw.size()));
  toast::Header pointer;
  stored.resize(toast::store(value.raw, stored, pointer).size);
  REQUIRE((pointer.form == toast::Form::external && pointer.method == toast::Method::pglz));
  ConstBytes chunks = ConstBytes(stored).last(pointer.stored_size);
  const toast::Options options{.chunks = {fetch_from_joined, &chunks}};

  check_together([&](std::size_t thread, std::size_t /*round*/) {
    Buffer whole(value.raw.size());
    Buffer part(100);
    const std::size_t offset = 200'000 * thread;
    return is_slice(toast::decompress(stored, whole, options), whole, 0) &&
           is_slice(toast::decompress_slice(stored, offset, part, options), part, offset);
  });
}

}  // namespace
}  // namespace pglz::test
