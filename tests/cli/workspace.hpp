// Running a subcommand inside the test's own process.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "commands.hpp"
#include "io/file.hpp"

namespace pglz::cli {

using Command = bool (*)(const Options&);

/// A temporary folder for a subcommand's input and output.
class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  /// Clears the last run away, and returns options that read `input` and write to "output". Only a
  /// short input goes through a pipe.
  Options prepare(Options options, std::string_view input, bool through_pipe = false);

  /// Sends standard output to the file "stdout" meanwhile. It allocates nothing itself.
  bool run(Command command, const Options& options) const;

  /// The contents of every file that the run has left, by its path in the folder.
  [[nodiscard]] std::map<std::string, std::string> files() const;

 private:
  std::filesystem::path folder_;
  std::filesystem::path results_;
  std::optional<File> pipe_;
  std::optional<File> standard_output_;
  int standard_output_descriptor_ = -1;
};

}  // namespace pglz::cli
