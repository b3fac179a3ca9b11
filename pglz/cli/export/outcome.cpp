#include "export/outcome.hpp"

#include "failure.hpp"

namespace pglz::cli {

OutcomeTable::OutcomeTable(bool from_files) : from_files_(from_files) {
  print(std::string("chunk_id\tverdict\tmethod\tstored_size\tfile_size\tfile\tnote") +
            (from_files ? "\tstate\tctid\tcolumn\tkey\n" : "\n"),
        on_terminal_);
}

void OutcomeTable::add(const Outcome& outcome) {
  if (outcome.verdict == Verdict::left_out) {
    ++left_out_;
    if (outcome.life == heap::State::probably_deleted) ++maybe_live_;
    return;
  }
  static constexpr const char* states[] = {"live", "deleted", "aborted", "probably-live",
                                           "probably-deleted"};
  const bool judged = outcome.verdict != Verdict::incomplete;
  std::string line = outcome.name + '\t' + outcome.verdict_name() + '\t' +
                     (judged ? method_name(outcome.method) : "-") + '\t' +
                     std::to_string(outcome.stored_size) + '\t';
  line += outcome.file_name.empty() ? "-\t-"
                                    : std::to_string(outcome.file_size) + '\t' + outcome.file_name;
  line += '\t' + outcome.note;
  if (from_files_)
    line += std::string("\t") + states[static_cast<int>(outcome.life)] + '\t' + outcome.origin;
  print(line + '\n', on_terminal_);
  ++verdicts_[static_cast<int>(outcome.verdict)];
  ++values_;
  if (outcome.blocked) ++blocked_;
  all_recovered_ = all_recovered_ && outcome.verdict <= Verdict::raw && !outcome.blocked;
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
    const bool is_rare =
        Verdict(verdict) == Verdict::not_jsonb || Verdict(verdict) == Verdict::damaged;
    if (is_rare && verdicts_[verdict] == 0) continue;
    text += (verdict == 0 ? ": " : ", ") + std::to_string(verdicts_[verdict]) + " " +
            verdict_names[verdict];
  }
  if (blocked_ != 0)
    text += "; " + count_of(blocked_, "name") + " already taken (-f overwrites files)";
  if (left_out_ != 0)
    text += "; " + count_of(left_out_, "deleted or aborted value") +
            " left out (--deleted writes them)";
  if (maybe_live_ != 0)
    text += ", of which " + std::to_string(maybe_live_) +
            " may be live if the deletion was rolled back";
  return text;
}

}  // namespace pglz::cli
