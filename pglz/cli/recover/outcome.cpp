#include "recover/outcome.hpp"

#include "failure.hpp"

namespace pglz::cli {

OutcomeTable::OutcomeTable() {
  print("chunk_id\tverdict\tmethod\tstored_size\tfile_size\tfile\tnote\n", on_terminal_);
}

void OutcomeTable::add(const Outcome& outcome) {
  const bool judged = outcome.verdict != Verdict::incomplete;
  print(outcome.name + '\t' + outcome.verdict_name() + '\t' +
            (judged ? method_name(outcome.method) : "-") + '\t' +
            std::to_string(outcome.stored_size) + '\t' +
            (outcome.file_name.empty()
                 ? "-\t-"
                 : std::to_string(outcome.file_size) + '\t' + outcome.file_name) +
            '\t' + outcome.note + '\n',
        on_terminal_);
  ++verdicts_[static_cast<int>(outcome.verdict)];
  ++values_;
  if (outcome.blocked) ++blocked_;
  all_recovered_ = all_recovered_ && outcome.is_whole() && !outcome.blocked;
}

// The files are the result, so the work goes on when a reader such as `head` has seen enough.
void OutcomeTable::print(const std::string& text, bool flush) {
  try {
    if (is_read_) output_.write(text);
    if (is_read_ && flush) output_.flush();
  } catch (const ClosedPipe&) {
    is_read_ = false;
  }
}

std::string OutcomeTable::summary() const {
  std::string text = count_of(values_, "value");
  for (std::size_t verdict = 0; verdict < verdicts_.size(); ++verdict) {
    text += (verdict == 0 ? ": " : ", ") + std::to_string(verdicts_[verdict]) + " " +
            verdict_names[verdict];
  }
  if (blocked_ != 0)
    text += "; " + count_of(blocked_, "name") + " already taken (-f overwrites files)";
  return text;
}

}  // namespace pglz::cli
