#include "export/outcome.hpp"

#include <algorithm>

#include "failure.hpp"
#include "pglz/recover.hpp"

namespace pglz::cli {

OutcomeTable::OutcomeTable(bool from_files) : from_files_(from_files) {
  print(std::string("chunk_id\tverdict\tmethod\tstored_size\tfile_size\tfile\tnote") +
            (from_files ? "\tstate\tctid\tcolumn\tkey\n" : "\n"),
        on_terminal_);
}

void OutcomeTable::add(const Outcome& outcome) {
  using heap::State;
  if (outcome.life == State::live) committed_ = outcome.writer;
  if (outcome.origin.empty()) {
    ++rowless_;
    if (outcome.life == State::live) ++rowless_live_;
    if (outcome.life == State::probably_live) {
      ++(outcome.writer == committed_ ? rowless_live_ : rowless_probably_live_);
    }
  }
  if (outcome.verdict == Verdict::left_out) {
    ++left_out_;
    return;
  }
  if (recover::is_livelier(State::probably_live, outcome.life) &&
      recover::may_be_live(outcome.life))
    ++maybe_dead_;
  const bool judged = outcome.verdict != Verdict::incomplete;
  std::string line = outcome.name + '\t' + outcome.verdict_name() + '\t' +
                     (judged ? method_name(outcome.method) : "-") + '\t' +
                     std::to_string(outcome.stored_size) + '\t';
  line += outcome.file_name.empty() ? "-\t-"
                                    : std::to_string(outcome.file_size) + '\t' + outcome.file_name;
  line += '\t' + outcome.note;
  if (from_files_) {
    std::string state = recover::state_name(outcome.life);
    std::ranges::replace(state, '_', '-');
    line += '\t' + state + '\t' + (outcome.origin.empty() ? "-\t-\t-" : outcome.origin);
  }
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
  if (maybe_dead_ != 0) {
    text += "; " + count_of(maybe_dead_, "value") +
            " written that may be live, but probably not (the commit log tells: see --xact)";
  }
  return text;
}

// A value that is only probably live may be all that is left of an insertion that was rolled back.
std::uint64_t OutcomeTable::lost_rows(std::uint64_t explained) const {
  return rowless_live_ + (rowless_ - rowless_live_ > explained ? rowless_probably_live_ : 0);
}

}  // namespace pglz::cli
