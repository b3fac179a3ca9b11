// What export says of each value, and of all.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "commands.hpp"
#include "io/output_buffer.hpp"

namespace pglz::cli {

enum class Verdict { compressed, raw, not_jsonb, doubtful, incomplete, damaged, left_out };

inline constexpr std::array verdict_names{"compressed", "raw",        "not-jsonb",
                                          "doubtful",   "incomplete", "damaged"};

struct Outcome {
  std::string name;
  Verdict verdict = Verdict::raw;
  toast::Method method = toast::Method::none;
  std::uint64_t stored_size = 0;
  std::uint64_t file_size = 0;
  /// Empty if none was written.
  std::string file_name{};
  /// A file of that name was there already.
  bool blocked = false;
  std::string note{};
  heap::State life = heap::State::live;
  /// The transaction that wrote its chunks, or 0.
  std::uint32_t writer = 0;
  /// The ctid, column and key of its row. Empty if it has none.
  std::string origin{};

  /// Whether all of it decoded.
  [[nodiscard]] bool is_whole() const { return verdict <= Verdict::not_jsonb; }
  [[nodiscard]] const char* verdict_name() const {
    return verdict_names[static_cast<int>(verdict)];
  }
  void add_note(const std::string& more) { note += (note.empty() ? "" : "; ") + more; }
};

/// The table of verdicts on standard output, and its totals.
class OutcomeTable {
 public:
  /// Only a table's own files tell a value's state and its row.
  explicit OutcomeTable(bool from_files);

  [[nodiscard]] bool is_on_terminal() const { return on_terminal_; }
  void add(const Outcome& outcome);
  void finish() { print({}, true); }

  [[nodiscard]] bool all_recovered() const { return all_recovered_; }
  [[nodiscard]] bool left_any_out() const { return left_out_ != 0; }
  [[nodiscard]] std::string summary() const;
  /// How many values seem to be live and to have lost their row, given that cleaning rows away can
  /// have left `explained` values without one.
  [[nodiscard]] std::uint64_t lost_rows(std::uint64_t explained) const;

 private:
  void print(const std::string& text, bool flush);

  const File file_ = File::standard_output();
  const bool on_terminal_ = file_.is_terminal();
  OutputBuffer<const File> output_{file_};
  const bool from_files_;
  bool is_read_ = true;
  bool all_recovered_ = true;
  std::array<std::uint64_t, verdict_names.size()> verdicts_{};
  std::uint64_t values_ = 0;
  std::uint64_t blocked_ = 0;
  std::uint64_t left_out_ = 0;
  std::uint64_t maybe_dead_ = 0;
  // Of the values that have no row.
  std::uint64_t rowless_ = 0;
  std::uint64_t rowless_live_ = 0;
  std::uint64_t rowless_probably_live_ = 0;
  /// The last transaction that is known to have committed.
  std::uint32_t committed_ = 0;
};

}  // namespace pglz::cli
