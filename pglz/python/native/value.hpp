// A stored value, with the buffers that it is read from.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "chunks.hpp"
#include "index.hpp"
#include "pglz/toast_reader.hpp"

namespace pglz::python {

/// The keyword arguments of all that opens a value.
struct OpenOptions {
  toast::Options options;
  std::optional<std::size_t> chunk_size;

  OpenOptions(std::string_view byte_order, OptionalSize max_size, OptionalSize chunk_bytes = {})
      : options{byte_orders.parse(byte_order),
                to_size(max_size, "max_size", toast::max_value_size)} {
    if (chunk_bytes) chunk_size = to_size(*chunk_bytes, "chunk_size");
  }
};

using Doubts = std::vector<std::tuple<std::size_t, std::size_t, std::string_view>>;

struct Salvaged {
  std::size_t known_size;
  nb::bytes data;
  Doubts doubts;
  nb::bytes unplaced;
  Doubts unplaced_doubts;
};

/// Python's threads may share it. Their calls take turns.
class Value {
 public:
  Value(Buffer&& datum, nb::handle chunks, OpenOptions given);
  /// Without a pointer.
  Value(nb::handle chunks, std::optional<bool> compressed, OpenOptions given);
  /// Raises if the chunks' start is lost, or they look plain and their end may be.
  void require_both_ends();

  [[nodiscard]] const toast::Header& header() const { return reader_.header(); }

  nb::bytes read_all();
  nb::bytes read(std::int64_t offset, OptionalSize length);
  /// Returns the size that was read, and the next `read_from_start`.
  std::tuple<std::size_t, std::size_t> read_as_file(std::size_t offset, MutableBytes output,
                                                    std::size_t read_from_start);
  nb::bytes plain_datum();
  void validate();
  Salvaged salvage();

  nb::bytes build_index(std::int64_t spacing);
  void use_index(const Buffer& saved);

  /// The stored form of the part of a jsonb value that `path` leads to.
  std::optional<nb::bytes> find_jsonb(const nb::args& path, const char* encoding);
  [[nodiscard]] toast::ByteOrder byte_order() const { return reader_.byte_order(); }

 private:
  /// Waits for its turn without the GIL, which the thread whose turn it is may need.
  std::unique_lock<std::mutex> take_turn();

  /// Runs `work`, which returns a Result and handles about `size` bytes.
  template <class Work>
  Result run(std::size_t size, Work work) {
    const std::unique_lock turn = take_turn();
    return without_gil(size, work);
  }

  /// Before a part is read: chunks that were only guessed to be compressed must decode.
  void prove_guess();
  Source stream();
  [[nodiscard]] ReadOptions read_options() const;

  Buffer datum_;
  HeldChunks chunks_;
  std::optional<recover::Judgement> judgement_;
  bool is_proven_ = false;
  std::optional<OwnedIndex> index_;
  std::mutex turn_;
  toast::Reader reader_;
};

}  // namespace pglz::python
