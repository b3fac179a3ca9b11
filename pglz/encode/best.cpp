// An item costs 9, 17 or 25 bits whatever its offset, so the smallest stream is a shortest path
// through the input: the positions are nodes, and each literal or match is an edge. Every prefix of
// a match is a match too, so the longest one at a position (longest_match.hpp) gives all its edges.
//
// This is Dijkstra's search. No edge costs over 25 bits, so its queue is a ring of 32 costs with a
// bit mask of those in use. The chosen steps link back to form a tree, and the path is written out
// at points that all its branches pass through. The search visits few positions, for this reason.
//
// 1. Let p < q. The rest of the input costs at most one bit more from q than from p: cut the item
//    that spans q, and at worst a 17-bit tag becomes two literals.
// 2. So p is useless if some q >= p is reached at a lower cost.
// 3. If p and q have the same cost, p is better only through a short tag that ends at q + 2. Then
//    q - 1 has such a tag too, of 3 bytes.
// 4. If that p isn't useless, q - 1 has the same cost. The last item to q starts before p, by step
//    2. If it is longer than 3 bytes, cut it. If not, p is q - 1, since q - 2 is a literal away
//    from its start and so cheaper.
//
// Hence each cost needs only its farthest position, and a 3-byte match from the one before.
#include "encode/best.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <span>

#include "encode/longest_match.hpp"
#include "format/format.hpp"
#include "format/memory.hpp"

namespace pglz::encode {
namespace {

constexpr unsigned literal_bits = 9;
constexpr unsigned short_tag_bits = 1 + 8 * format::short_tag_size;
constexpr unsigned long_tag_bits = 1 + 8 * format::long_tag_size;

/// An item on some path. Step 0 is the root: everything before it has been written.
struct PathStep {
  std::uint32_t link;  ///< The step before this one; while a path is written, the one after it.
  std::uint16_t length;
  std::uint16_t offset;
};

/// A step that is on offer, and where it ends.
struct Move {
  std::size_t end = 0;
  PathStep step{};
};

/// The moves that arrive with one total cost. Only one position can offer each kind.
enum MoveKind : std::size_t { long_tag, short_tag, runner_up_tag, literal, move_kinds };

struct Arrivals {
  std::array<Move, move_kinds> moves;
  /// The greatest `end * move_kinds + kind`, which finds the farthest move without a branch.
  std::uint64_t farthest;

  [[nodiscard]] std::size_t end() const { return farthest / move_kinds; }
  [[nodiscard]] PathStep step() const { return moves[farthest % move_kinds].step; }
};

/// A visit adds up to two steps, and the root and the input's end one each.
std::size_t step_capacity(std::size_t input_size, std::size_t max_steps) {
  return std::min(input_size, max_steps) + 4;
}

class PathFinder {
 public:
  PathFinder(ConstBytes input, StreamWriter& writer, LongestMatchFinder& finder,
             std::span<PathStep> steps)
      : input_(input), writer_(writer), finder_(finder), steps_(steps) {}

  bool run() {
    offer_literal(0);
    while (true) {
      const unsigned skipped = std::countr_zero(pending_);
      pending_ = pending_ >> skipped ^ 1U;
      cost_ += skipped;
      const Arrivals& arrivals = arriving_in(0);
      if (arrivals.end() <= position_) continue;

      const bool has_runner_up = arrivals.end() - 1 > position_;
      position_ = arrivals.end();
      std::uint32_t step = add_step(arrivals.step());
      if (position_ == input_.size()) return write_path(step);

      const Match match = finder_.longest_match(position_);
      if (has_runner_up && match.length <= format::min_match) offer_runner_up(arrivals);
      if (step_count_ >= write_interval || step_count_ + 2 > steps_.size()) [[unlikely]] {
        if (cost_ / 8 > room_ || cancelled()) return false;
        // With no move past this position, every shortest path leads through it.
        if (horizon_ <= position_ || step_count_ + 2 > steps_.size()) {
          if (!write_path(step)) return false;
          step = 0;
        }
      }
      offer_literal(step);
      offer_tags(step, match);
    }
  }

 private:
  /// Steps are written once there are this many, if that loses nothing, and so stay in the cache.
  static constexpr std::size_t write_interval = 2048;

  /// The writer polls too, but a path can stay undecided for megabytes.
  bool cancelled() {
    constexpr std::size_t poll_interval = 16384;
    if (position_ - polled_ < poll_interval) return false;
    polled_ = position_;
    return writer_.poll();
  }

  std::uint32_t add_step(PathStep step) {
    assert(step_count_ < steps_.size());
    steps_[step_count_] = step;
    return static_cast<std::uint32_t>(step_count_++);
  }

  Arrivals& arriving_in(unsigned bits) { return arrivals_[(cost_ + bits) % arrivals_.size()]; }

  /// Whether a move is `useful` is too hard to predict for a branch. One that isn't does no harm.
  void offer(unsigned bits, MoveKind kind, std::uint32_t from, std::size_t start, Match match,
             bool useful = true) {
    const std::size_t end = start + match.length;
    Arrivals& arrivals = arriving_in(bits);
    arrivals.moves[kind] = {
        end,
        {from, static_cast<std::uint16_t>(match.length), static_cast<std::uint16_t>(match.offset)}};
    arrivals.farthest = std::max(arrivals.farthest, std::uint64_t{end} * move_kinds + kind);
    pending_ |= std::uint32_t{useful} << bits;
    horizon_ = std::max(horizon_, end);
  }

  void offer_literal(std::uint32_t from) {
    const unsigned soonest = std::countr_zero(pending_ | 1U << literal_bits);
    const bool overtaken = (soonest < literal_bits) & (arriving_in(soonest).end() > position_);
    offer(literal_bits, literal, from, position_, {1, 0}, !overtaken);
  }

  void offer_tags(std::uint32_t from, Match match) {
    if (match.length >= format::min_long_match) {
      offer(long_tag_bits, long_tag, from, position_, match, position_ + match.length > horizon_);
      match.length = format::min_long_match - 1;
    }
    if (match.length < format::min_match) return;
    const std::size_t end = position_ + match.length;
    offer(short_tag_bits, short_tag, from, position_, match, end > short_horizon_);
    short_horizon_ = end;
  }

  /// Offers a 3-byte match from the position before this one, if this cost reaches that too.
  void offer_runner_up(const Arrivals& arrivals) {
    const std::size_t start = position_ - 1;
    for (const Move& move : arrivals.moves) {
      const bool can_be_cut = move.end == position_ && move.step.length > format::min_match;
      if (move.end != start && !can_be_cut) continue;
      if (const std::size_t offset = finder_.shortest_match(start)) {
        PathStep step = move.step;
        step.length -= can_be_cut ? 1 : 0;
        offer(short_tag_bits, runner_up_tag, add_step(step), start, {format::min_match, offset});
      }
      return;
    }
  }

  /// Writes the items that lead to `last`, makes that the root, and forgets every other path.
  bool write_path(std::uint32_t last) {
    std::uint32_t first = 0;
    for (std::uint32_t step = last; step != 0;) {
      const std::uint32_t before = steps_[step].link;
      steps_[step].link = first;
      first = step;
      step = before;
    }
    for (std::uint32_t next = first; next != 0;) {
      StagedItems items = writer_.items();
      for (std::size_t i = 0; next != 0 && i < StreamWriter::max_staged / format::long_tag_size;
           ++i) {
        const PathStep step = steps_[next];
        if (step.length == 1) {
          items.put_literal(input_[written_]);
        } else {
          items.put_match({step.length, step.offset});
        }
        written_ += step.length;
        next = step.link;
      }
      if (!writer_.commit(items)) return false;
    }
    step_count_ = 1;
    arrivals_ = {};
    pending_ = 0;
    horizon_ = short_horizon_ = position_;
    return true;
  }

  ConstBytes input_;
  StreamWriter& writer_;
  LongestMatchFinder& finder_;
  std::span<PathStep> steps_;
  const std::size_t room_ = writer_.room();
  std::size_t step_count_ = 1;
  std::size_t written_ = 0;
  std::size_t polled_ = 0;

  std::uint64_t cost_ = 0;    ///< In bits.
  std::size_t position_ = 0;  ///< The farthest that `cost_` reaches.
  /// By cost. Old moves are left in place: they end at or before `position_`.
  std::array<Arrivals, std::bit_ceil(long_tag_bits + 1)> arrivals_{};
  std::uint32_t pending_ = 0;      ///< Bit n: a move arrives at `cost_ + n`.
  std::size_t horizon_ = 0;        ///< The farthest end of any move so far.
  std::size_t short_horizon_ = 0;  ///< The same for short tags.
};

}  // namespace

std::size_t best_memory_size(std::size_t input_size) {
  return format::room_for<LongestMatchFinderTables>() +
         format::room_for<std::uint16_t>(SortedWindow::memory_words(input_size)) +
         format::room_for<PathStep>(step_capacity(input_size, default_max_steps));
}

bool compress_best(ConstBytes input, StreamWriter& writer, MutableBytes memory,
                   std::size_t max_steps) {
  assert(memory.size() >= best_memory_size(input.size()) && max_steps <= default_max_steps);
  if (input.empty()) return true;
  auto* tables = format::carve<LongestMatchFinderTables>(memory);
  auto* sort_memory =
      format::carve<std::uint16_t>(memory, SortedWindow::memory_words(input.size()));
  const std::size_t capacity = step_capacity(input.size(), max_steps);
  LongestMatchFinder finder(input, *tables, sort_memory);
  return PathFinder(input, writer, finder, {format::carve<PathStep>(memory, capacity), capacity})
      .run();
}

}  // namespace pglz::encode
