// What a Reader is a handle of. The one-call functions of toast.hpp keep one on the stack.
#pragma once

#include <cstddef>

#include "pglz/toast_reader.hpp"
#include "toast/growing_buffer.hpp"
#include "toast/pass.hpp"
#include "toast/stored_data.hpp"

namespace pglz::toast {

/// toast_reader.hpp has the contracts. Reading requires is_open().
class OpenValue {
 public:
  explicit OpenValue(const Allocator& given) : allocator(or_default(given)) {}
  OpenValue(const OpenValue&) = delete;
  OpenValue& operator=(const OpenValue&) = delete;

  /// Without `joined`, an external value's chunks come from the options.
  Result open(const Source& datum, const Source* joined, const Options& options);
  /// Without `stored`, the chunks come from the options.
  Result open_stored(const Source* stored, std::size_t size, const Options& options);
  Result open_plain(const Source* stored, std::size_t size, const Options& options);
  Result open_stream(const Source& stream, std::size_t raw_size);

  [[nodiscard]] bool is_open() const { return is_open_; }
  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] ByteOrder byte_order() const { return byte_order_; }

  [[nodiscard]] Source data() { return data_.source(); }

  Result read(std::size_t offset, MutableBytes output, ReadOptions options);
  Result prefix(std::size_t size, ConstBytes& bytes);
  Result read_all(MutableBytes output, Cancel stop);
  Result detoast(ConstBytes& datum);
  Result stream(std::size_t offset, ConstBytes& piece, std::size_t limit, Cancel stop);
  Result validate();
  Result salvage(const SalvageSink& value, SalvageReport& report, const SalvageSink& unplaced);

  const Allocator allocator;
  Cancel cancel;
  bool refuses_repeats = false;

 private:
  /// Makes all the stored bytes readable through `data_`, but leaves the value closed.
  Result open_without_header(const Source* stored, std::size_t size, const Options& options);
  void open_data(const Source* stored, const Options& options);
  Result finish_opening(const Options& options);
  Result seek(std::size_t offset, MutableBytes output, ReadOptions options);
  Result copy_from_stream(std::size_t offset, MutableBytes output, Cancel stop);
  Result extend_prefix(std::size_t size, Cancel stop);
  Result extend_stream(std::size_t wanted, Cancel stop);
  [[nodiscard]] ConstBytes decoded_prefix() const;
  [[nodiscard]] std::size_t size_from(std::size_t offset, std::size_t limit) const {
    return locate(from_start(offset), from_end(0), header_.raw_size, limit).size;
  }
  void restart_stream();

  bool is_open_ = false;
  /// Whether the data is known to end where the value does.
  bool has_true_end_ = false;
  ByteOrder byte_order_ = ByteOrder::little;
  Header header_;
  StoredData data_;
  std::size_t last_read_end_ = unknown_size;

  /// Holds room for a plain header, and then the prefix.
  GrowingBuffer prefix_{allocator};
  Pass prefix_pass_{header_, data_, allocator};

  /// Holds the value from `window_start_` up to where the streaming pass has got.
  GrowingBuffer window_{allocator};
  std::size_t window_start_ = 0;
  Pass stream_pass_{header_, data_, allocator};
};

}  // namespace pglz::toast
