// A file descriptor whose failures are exceptions that name the file.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pglz/bytes.hpp"

namespace pglz::cli {

/// What a Linux pipe holds.
inline constexpr std::size_t pipe_capacity = std::size_t{64} * 1024;

class File {
 public:
  /// Takes over `descriptor`, unless it is one of the three standard ones.
  File(int descriptor, std::string name);
  /// Opens it for reading. "-" is standard input.
  explicit File(const std::string& path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  static File standard_output();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] bool is_terminal() const;
  /// Whether `other` is this very file, and writing there would change what is read here.
  [[nodiscard]] bool is_stored_at(const struct stat& other) const;
  [[nodiscard]] bool is_regular() const { return S_ISREG(status_.st_mode); }
  /// Permissions that show a copy of the contents to no one who could not read them here.
  [[nodiscard]] mode_t mode_for_copy() const;
  /// How much there was to read when it was opened. Known only if read_at() works.
  [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }

  /// Returns 0 only at the end.
  std::size_t read_some(MutableBytes buffer) const;
  /// Fills `buffer`. Offsets count from where the file stood when it was opened.
  void read_at(std::uint64_t offset, MutableBytes buffer) const;
  void write(std::string_view bytes) const;
  void sync() const;
  /// Some file systems report a full disk only here.
  void close();

 private:
  void recover_or_throw(short event) const;

  int descriptor_;
  std::string name_;
  struct stat status_ {};
  std::uint64_t start_ = 0;
  std::optional<std::uint64_t> size_;
};

/// The name of an input in messages.
std::string input_name(const std::string& path);

}  // namespace pglz::cli
