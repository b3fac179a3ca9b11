// Where a command's result goes.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "commands.hpp"
#include "io/file.hpp"
#include "io/output_buffer.hpp"
#include "io/temporary_file.hpp"

namespace pglz::cli {

/// Standard output, a device or FIFO, or a file that appears only with finish().
class Output {
 public:
  enum class Content { binary, maybe_text };

  /// Refuses to replace any of `inputs`, of which some may be null, and takes its permissions from
  /// the first.
  Output(const Options& options, Content content, std::initializer_list<const File*> inputs);

  [[nodiscard]] bool is_terminal() const { return direct_ && direct_->is_terminal(); }

  void write(std::string_view piece);
  void finish();

 private:
  const File& open(std::initializer_list<const File*> inputs);

  const Options& options_;
  std::optional<File> direct_;
  std::optional<TemporaryFile> temporary_;
  OutputBuffer<const File> buffer_;
  bool text_only_ = false;
};

}  // namespace pglz::cli
