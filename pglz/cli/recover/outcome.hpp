// What export says of each value, and of all.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "commands.hpp"
#include "io/output_buffer.hpp"

namespace pglz::cli {

enum class Verdict { compressed, raw, doubtful, incomplete };

inline constexpr std::array verdict_names{"compressed", "raw", "doubtful", "incomplete"};

struct Outcome {
  std::string name;
  Verdict verdict = Verdict::raw;
  toast::Method method = toast::Method::none;
  std::uint64_t stored_size = 0;
  std::size_t file_size = 0;
  /// Empty if none was written.
  std::string file_name{};
  /// A file of that name was there already.
  bool blocked = false;
  std::string note{};

  [[nodiscard]] bool is_whole() const { return verdict <= Verdict::raw; }
  [[nodiscard]] const char* verdict_name() const {
    return verdict_names[static_cast<int>(verdict)];
  }
  void add_note(const std::string& more) { note += (note.empty() ? "" : "; ") + more; }
};

/// The table of verdicts on standard output, and its totals.
class OutcomeTable {
 public:
  OutcomeTable();

  [[nodiscard]] bool is_on_terminal() const { return on_terminal_; }
  void add(const Outcome& outcome);
  void finish() { print({}, true); }

  [[nodiscard]] bool all_recovered() const { return all_recovered_; }
  [[nodiscard]] std::string summary() const;

 private:
  void print(const std::string& text, bool flush);

  const File file_ = File::standard_output();
  const bool on_terminal_ = file_.is_terminal();
  OutputBuffer<const File> output_{file_};
  bool is_read_ = true;
  bool all_recovered_ = true;
  std::array<std::uint64_t, verdict_names.size()> verdicts_{};
  std::uint64_t values_ = 0;
  std::uint64_t blocked_ = 0;
};

}  // namespace pglz::cli
