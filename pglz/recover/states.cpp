// What the states of tuples mean for a value.
#include <algorithm>
#include <array>

#include "pglz/recover.hpp"

namespace pglz::recover {
namespace {

using heap::State;

struct NamedState {
  State state;
  const char* name;
};

/// From the liveliest.
constexpr std::array<NamedState, 8> states = {{{State::live, "live"},
                                               {State::probably_live, "probably_live"},
                                               {State::probably_deleted, "probably_deleted"},
                                               {State::probably_replaced, "probably_replaced"},
                                               {State::probably_aborted, "probably_aborted"},
                                               {State::deleted, "deleted"},
                                               {State::replaced, "replaced"},
                                               {State::aborted, "aborted"}}};

std::size_t rank_of(State state) {
  return static_cast<std::size_t>(std::ranges::find(states, state, &NamedState::state) -
                                  states.begin());
}

}  // namespace

const char* state_name(State state) noexcept {
  return rank_of(state) < states.size() ? states[rank_of(state)].name : "unknown";
}

bool may_be_live(State state) noexcept {
  return is_livelier(state, State::deleted);
}

bool is_livelier(State state, State other) noexcept {
  return rank_of(state) < rank_of(other);
}

// One transaction writes all of a value's chunks, and one deletes them, so they differ only in how
// much their pages have learnt. Where two that are certain disagree, the value is kept.
void ValueState::add_chunk(State state) noexcept {
  // No chunk is ever updated. It only seems so on a page that is out of its place.
  if (state == State::replaced) state = State::deleted;
  if (state == State::probably_replaced) state = State::probably_deleted;
  if (!chunks_ || state == State::live ||
      (*chunks_ != State::live && is_livelier(*chunks_, state))) {
    chunks_ = state;
  }
}

bool ValueState::add_row(State state) noexcept {
  if (row_ && !is_livelier(state, *row_)) return false;
  row_ = state;
  return true;
}

// A row's page knows more than those of its chunks, since every read of the row updates it. But an
// update leaves a dead row pointing to a value that lives on, and only the chunks show that.
State ValueState::get() const noexcept {
  if (!row_ || !chunks_) return row_.value_or(chunks_.value_or(State::live));
  if (*row_ == State::live || (*row_ == State::aborted && *chunks_ != State::live)) return *row_;
  if (*chunks_ == State::probably_deleted) return *row_;
  return *chunks_ == State::deleted && *row_ == State::replaced ? *row_ : *chunks_;
}

}  // namespace pglz::recover
