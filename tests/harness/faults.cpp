// Codecs that go wrong in the way that $FAULT names, to show that the harness notices. The linker
// sends calls of NAME to __wrap_NAME, and those of __real_NAME to the original.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "pglz/decode.hpp"
#include "pglz/runtime.hpp"
#include "pglz/slice.hpp"

#define DECOMPRESS "_ZN4pglz10decompressENS_8ByteSpanIKhEENS0_IhEE"
#define SUFFIX "_ZN4pglz17decompress_suffixERKNS_6SourceENS_8ByteSpanIhEERKNS_11ReadOptionsE"

using namespace pglz;
using std::int32_t;
using std::uint8_t;

int32_t real_pg_compress(const void*, int32_t, uint8_t*, const void*) asm("__real_pglz_compress");
int32_t pg_compress(const void*, int32_t, uint8_t*, const void*) asm("__wrap_pglz_compress");
int32_t real_pg_decompress(const void*, int32_t, uint8_t*, int32_t,
                           bool) asm("__real_pglz_decompress");
int32_t pg_decompress(const void*, int32_t, uint8_t*, int32_t, bool) asm("__wrap_pglz_decompress");
Result real_decode(ConstBytes, MutableBytes) asm("__real_" DECOMPRESS);
Result decode(ConstBytes, MutableBytes) asm("__wrap_" DECOMPRESS);
Result real_suffix(const Source&, MutableBytes, const ReadOptions&) asm("__real_" SUFFIX);
Result suffix(const Source&, MutableBytes, const ReadOptions&) asm("__wrap_" SUFFIX);

namespace {

constexpr std::size_t wrong_byte = 1234;

bool fault_is(std::string_view name) {
  const char* fault = std::getenv("FAULT");
  return fault != nullptr && name == fault;
}

}  // namespace

int32_t pg_compress(const void* raw, int32_t size, uint8_t* stream, const void* strategy) {
  const int32_t shallow_search[] = {0, INT32_MAX, 0, INT32_MAX, 17, 100};
  return real_pg_compress(raw, size, stream, fault_is("other-stream") ? shallow_search : strategy);
}

int32_t pg_decompress(const void* stream, int32_t size, uint8_t* raw, int32_t raw_size, bool all) {
  const int32_t result = real_pg_decompress(stream, size, raw, raw_size, all);
  if (fault_is("postgres-byte") && result > int32_t{wrong_byte}) raw[wrong_byte] ^= 1U;
  if (fault_is("list-prefixes") && raw_size == 100) {
    const std::string_view bytes(static_cast<const char*>(stream), size);
    std::fprintf(stderr, "prefix of %zx\n", std::hash<std::string_view>()(bytes));
  }
  return result;
}

Result decode(ConstBytes stream, MutableBytes raw) {
  if (fault_is("no-output")) return {.size = raw.size()};
  Result result = real_decode(stream, raw);
  if (fault_is("false-error")) result.status = Status::trailing_input;
  const bool is_portable = std::string_view(current_kernel()) == "portable";
  if ((fault_is("kernel-byte") && is_portable) || (fault_is("last-value") && raw.size() == 1500)) {
    raw[wrong_byte] ^= 1U;
  }
  return result;
}

Result suffix(const Source& stream, MutableBytes output, const ReadOptions& options) {
  const Result result = real_suffix(stream, output, options);
  if (fault_is("suffix-byte")) output.back() ^= 1U;
  return result;
}
