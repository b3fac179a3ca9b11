// Everything that compresses runs in a thread with a small stack. An overflow crashes the test.
#include <doctest/doctest.h>

#include "inputs.hpp"
#include "pglz/libpglz.h"
#include "pglz/libpglz_toast.h"
#include "pglz/toast.hpp"
#include "structured.hpp"
#include "support/kernels.hpp"
#include "support/small_stack.hpp"

namespace pglz::test {
namespace {

TEST_CASE("every way to compress fits a stack of 64 KB") {
  // These reach the deepest calls: the search of the whole window, and the sort of level best.
  Buffer input = make_structured(Content::fibonacci, Arrangement::repeated, 10'000, 1).bytes;
  Random random(1);
  for (const Shape shape : {Shape::few_letters, Shape::runs, Shape::sparse_records}) {
    const Buffer part = make_input(shape, 10'000, random);
    input.insert(input.end(), part.begin(), part.end());
  }
  Buffer output(toast::store_bound(input.size()) + compress_bound(input.size()));

  for_each_kernel([&] {
    for (const Level level : all_levels) {
      const CompressOptions options{.level = level, .strategy = default_strategy};
      const auto c_level = static_cast<libpglz_level>(level);
      Buffer memory(libpglz_compressor_memory_size(c_level, input.size()));
      CHECK(succeeds_on_small_stack([&] {
        toast::Header header;
        libpglz_toast_header c_header;
        libpglz_compressor* const compressor =
            libpglz_compressor_init(memory.data(), memory.size(), c_level, nullptr);
        return compress(input, output, options) && Compressor(options).compress(input, output) &&
               toast::store(input, output, header, {.compression = options}) &&
               libpglz_compress(input.data(), input.size(), output.data(), output.size(), c_level,
                                nullptr) == LIBPGLZ_OK &&
               libpglz_compressor_compress(compressor, input.data(), input.size(), output.data(),
                                           output.size())
                       .status == LIBPGLZ_OK &&
               libpglz_toast_store(input.data(), input.size(), output.data(), output.size(),
                                   c_level, &c_header, nullptr)
                       .status == LIBPGLZ_OK;
      }));
    }
  });
  CHECK(succeeds_on_small_stack([&] {
    return libpglz_pg_compress(reinterpret_cast<const char*>(input.data()),
                               static_cast<std::int32_t>(input.size()),
                               reinterpret_cast<char*>(output.data()), nullptr) > 0;
  }));
}

}  // namespace
}  // namespace pglz::test
