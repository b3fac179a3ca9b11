// Joining a value's chunks, and noticing what is wrong with them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "export/dump.hpp"
#include "io/buffer.hpp"
#include "io/temporary_file.hpp"

namespace pglz::cli {

/// The folder that the values go to.
struct Destination {
  /// Ends in a slash.
  std::string folder;
  mode_t mode = 0;

  [[nodiscard]] std::unique_ptr<TemporaryFile> create(std::uint64_t id) const {
    return std::make_unique<TemporaryFile>(folder, folder + std::to_string(id), mode);
  }
};

/// The stored bytes of one value, up to its first fault. A large one lies in a temporary file,
/// which can become the result as it is.
class JoinedValue {
 public:
  /// It holds little more than this in memory.
  static constexpr std::size_t memory_limit = std::size_t{1} << 20;

  /// `chunk_size` is the table's, or 0 if that is not known.
  JoinedValue(std::uint64_t id, std::size_t chunk_size, const Destination& destination)
      : id_(id), chunk_size_(chunk_size), destination_(destination) {}

  /// Rows must come in order.
  void add(const Row& row);

  [[nodiscard]] std::uint64_t id() const { return id_; }
  [[nodiscard]] std::uint64_t size() const { return spilled_ + tail_.size(); }
  /// Why chunks are lacking. Empty if none seem to be.
  [[nodiscard]] const std::string& fault() const { return fault_; }
  [[nodiscard]] bool had_repeats() const { return had_repeats_; }
  /// Whether another chunk could follow the last.
  [[nodiscard]] bool ends_with_full_chunk() const {
    return last_size_ == (chunk_size_ != 0 ? chunk_size_ : toast::default_chunk_size);
  }
  [[nodiscard]] bool last_row_may_be_cut() const { return last_row_may_be_cut_; }

  [[nodiscard]] std::unique_ptr<Reader> read();
  /// A file of all the stored bytes. Nothing can be read afterwards.
  [[nodiscard]] std::unique_ptr<TemporaryFile> release_file();

 private:
  void add_repeat(const Row& row);
  void fail(std::uint32_t number, const std::string& reason);
  void spill();

  std::uint64_t id_;
  std::size_t chunk_size_;
  const Destination& destination_;

  std::unique_ptr<TemporaryFile> file_;
  std::uint64_t spilled_ = 0;
  /// What follows the file's bytes. While rows come, it holds at least the last chunk.
  Buffer tail_;

  std::uint32_t next_number_ = 0;
  std::size_t last_size_ = 0;
  std::string fault_;
  bool had_repeats_ = false;
  bool last_row_may_be_cut_ = false;
};

}  // namespace pglz::cli
