#include "toast/method.hpp"

#include <algorithm>

#include "pglz/decode.hpp"
#include "toast/lz4_block.hpp"

namespace pglz::toast {

bool supports(Method method) noexcept {
#ifdef PGLZ_WITH_ZSTD
  if (method == Method::zstd) return true;
#endif
  return method == Method::none || method == Method::pglz ||
         (method == Method::lz4 && lz4::is_built_in());
}

Result decode_whole(Method method, ConstBytes data, MutableBytes output) {
  if (method == Method::pglz) return pglz::decompress(data, output);
  if (method == Method::lz4) return lz4::decode(data, output, 0, lz4::Reach::to_the_end).result;
  const std::size_t size = std::min(data.size(), output.size());
  std::copy_n(data.begin(), size, output.begin());
  if (size < output.size()) return {Status::truncated_value, size, size};
  if (size < data.size()) return {Status::trailing_input, size, size};
  return {Status::ok, size};
}

}  // namespace pglz::toast
