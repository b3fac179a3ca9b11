#include "encode/longest_match.hpp"

#include <bit>

#include "format/memory.hpp"

namespace pglz::encode {
namespace {

/// Fills `gaps` for the positions from `begin` to `end`. A slot that has been idle for 64 KB leads
/// into the chain of another, which only adds candidates once the true chain has ended.
template <std::size_t KeySize>
void link(ConstBytes input, std::size_t begin, std::size_t end, unsigned shift,
          std::uint16_t* newest, std::uint16_t* gaps) {
  const auto enter = [=](std::size_t position, const std::uint8_t* key) {
    constexpr std::uint64_t multiplier = hash_multiplier << 8 * (sizeof(std::uint64_t) - KeySize);
    std::uint16_t& slot = newest[format::load<std::uint64_t>(key) * multiplier >> shift];
    gaps[position - begin] = static_cast<std::uint16_t>(position - slot);
    slot = static_cast<std::uint16_t>(position + 1);
  };
  const std::size_t whole_words = input.size() - std::min(input.size(), sizeof(std::uint64_t));
  const std::size_t middle = std::clamp(whole_words, begin, end);
#pragma GCC unroll 4
  for (std::size_t position = begin; position < middle; ++position) {
    enter(position, input.data() + position);
  }
  for (std::size_t position = middle; position < end; ++position) {
    std::array<std::uint8_t, sizeof(std::uint64_t)> padded{};
    std::memcpy(padded.data(), input.data() + position, input.size() - position);
    enter(position, padded.data());
  }
}

}  // namespace

MatchFinder::MatchFinder(ConstBytes input, MatchFinderTables& tables, std::uint16_t* sort_memory)
    : input_(input),
      tables_(tables),
      sorted_(input, sort_memory),
      credit_(steps_per_byte * std::min<std::size_t>(input.size(), format::max_offset)) {
  const std::size_t slots =
      4 * std::bit_floor(std::min(input.size() | 16U, tables.short_chains.newest.size() / 4));
  hash_shift_ = 64 - std::countr_zero(slots);
  for (HashChains* chains : {&tables.short_chains, &tables.long_chains}) {
    std::fill_n(chains->newest.data(), slots, static_cast<std::uint16_t>(-format::max_offset));
  }
}

void MatchFinder::link_ahead() {
  constexpr std::size_t kept = format::max_offset + 1;
  constexpr std::size_t lookahead = 2048;
  const std::size_t window_start = position_ - std::min(position_, kept);
  const std::size_t end = position_ + std::min(lookahead, input_.size() - position_);
  if (linked_ < window_start) first_linked_ = linked_ = window_start;  // After a sorted block.
  if (end - first_linked_ > HashChains::capacity) {
    for (HashChains* chains : {&tables_.short_chains, &tables_.long_chains}) {
      std::uint16_t* gaps = chains->gaps.data();
      std::copy(gaps + (window_start - first_linked_), gaps + (linked_ - first_linked_), gaps);
    }
    first_linked_ = window_start;
  }
  const std::size_t index = linked_ - first_linked_;
  link<short_key>(input_, linked_, end, hash_shift_, tables_.short_chains.newest.data(),
                  &tables_.short_chains.gaps[index]);
  link<long_key>(input_, linked_, end, hash_shift_, tables_.long_chains.newest.data(),
                 &tables_.long_chains.gaps[index]);
  linked_ = end;
}

std::size_t MatchFinder::shortest_match_before() {
  const std::size_t position = position_ - 1;
  if (input_.size() - position < format::min_match) return 0;
  if (sorted_.covers(position_)) {
    const Match match = sorted_.longest_match(position);
    return match.length >= format::min_match ? match.offset : 0;
  }
  const std::uint8_t* here = input_.data() + position;
  const std::uint16_t* key = &tables_.short_chains.gaps[position - first_linked_];
  const std::size_t reach = std::min(format::max_offset, position);
  for (std::size_t offset = *key + 1; offset <= reach; offset += *(key - offset) + 1) {
    if (std::memcmp(here, here - offset, format::min_match) == 0) return offset;
    --credit_;
  }
  return 0;
}

}  // namespace pglz::encode
