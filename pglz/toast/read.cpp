// The functions that open a value and read it in one call.
#include "pglz/toast.hpp"
#include "toast/open_value.hpp"

namespace pglz::toast {
namespace {

Result read_all(OpenValue& value, MutableBytes output) {
  Result result = value.read_all(output, {});
  // liblz4 doesn't tell damage that shows only at the end from any other.
  if (result.status == Status::damaged_lz4) result.size = 0;
  return result;
}

}  // namespace

Result decompress(ConstBytes datum, MutableBytes output, const Options& options) noexcept {
  OpenValue value({});
  const Result opened = value.open(datum, nullptr, options);
  return opened ? read_all(value, output) : opened;
}

Result decompress_stored(ConstBytes stored, MutableBytes output, const Options& options) noexcept {
  OpenValue value({});
  const Source source(stored);
  const Result opened = value.open_stored(&source, stored.size(), options);
  return opened ? read_all(value, output) : opened;
}

Result decompress_slice(ConstBytes datum, std::size_t offset, MutableBytes output,
                        const Options& options, const ReadOptions& read) noexcept {
  OpenValue value({});
  const Result opened = value.open(datum, nullptr, options);
  return opened ? value.read(offset, output, read) : opened;
}

Result decompress_suffix(ConstBytes datum, MutableBytes output, const Options& options,
                         const ReadOptions& read) noexcept {
  OpenValue value({});
  const Result opened = value.open(datum, nullptr, options);
  if (!opened) return opened;
  return value.read(locate(from_end(output.size()), from_end(0), opened.size).offset, output, read);
}

}  // namespace pglz::toast
