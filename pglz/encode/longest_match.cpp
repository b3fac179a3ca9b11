#include "encode/longest_match.hpp"

#include <cstring>

#include "encode/hash.hpp"

namespace pglz::encode {
namespace {

/// Fills `gaps` for the positions from `begin` to `end`. A slot that has been idle for 64 KB leads
/// into the chain of another, which only adds candidates once the true chain has ended.
void link(ConstBytes input, std::size_t begin, std::size_t end, std::size_t key_size,
          unsigned shift, std::uint16_t* newest, std::uint16_t* gaps) {
  const auto enter = [=](std::size_t position, const std::uint8_t* key) {
    std::uint16_t& slot = newest[hash_key(key, key_size) >> shift];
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

/// Scanning or comparing this many bytes costs about as much as a step along a chain.
constexpr std::ptrdiff_t bytes_per_step = 16;
/// Starting a comparison costs a mispredicted branch.
constexpr std::ptrdiff_t steps_per_comparison = 4;

/// The key whose last occurrence is farthest back: a guess at the one with the shortest chain.
const std::uint16_t* rarest(const std::uint16_t* first, const std::uint16_t* last) {
  constexpr unsigned index_bits = 9;
  const auto count = static_cast<std::int32_t>(last - first) + 1;
  std::int32_t best = 0;  // A maximum of plain numbers, which compilers vectorise.
  for (std::int32_t i = 0; i < count; ++i) best = std::max(best, first[i] << index_bits | i);
  return first + best % (1 << index_bits);
}

}  // namespace

LongestMatchFinder::LongestMatchFinder(ConstBytes input, LongestMatchFinderTables& tables,
                                       std::uint16_t* sort_memory)
    : input_(input),
      tables_(tables),
      sorted_(input, sort_memory),
      credit_(steps_per_byte * std::min<std::size_t>(input.size(), format::max_offset)) {
  for (HashChains& chains : tables) {
    constexpr auto out_of_reach = static_cast<std::uint16_t>(-format::max_offset);
    hash_shift_ = reset_slots(chains.newest, input.size(), out_of_reach);
  }
}

Match LongestMatchFinder::search_after_preparing(std::size_t position, Match known) {
  if (sorted_.covers(position)) return sorted_.longest_match(position);
  const std::size_t limit = std::min(format::max_match, input_.size() - position);
  if (position + limit > linked_) link_ahead(position);
  ready_end_ = linked_ - std::min(linked_, format::max_match);
  if (was_cut_) {
    const std::uint8_t* rest = input_.data() + position + known.length;
    known.length += match_length(rest, rest - known.offset, limit - known.length);
  }
  return search(position, {std::max(known.length, format::min_match - 1), known.offset}, limit);
}

Match LongestMatchFinder::search_on_credit(std::size_t position, Match match, std::size_t limit) {
  const std::size_t new_bytes = position - std::min(position, credited_);
  const auto earned = static_cast<std::ptrdiff_t>(std::min<std::size_t>(new_bytes, max_credit));
  credit_ = std::min(credit_ + earned * steps_per_byte, max_credit);
  credited_ += new_bytes;

  const std::uint8_t* const here = input_.data() + position;
  const std::size_t reach = std::min(format::max_offset, position);
  std::ptrdiff_t credit = credit_;
  for (bool improved = true; improved && match.length < limit && credit >= 0;) {
    improved = false;
    const Keys keys = keys_of(position, match.length + 1);
    const std::uint16_t* const key = rarest(keys.first, keys.last);
    credit -= (keys.last - keys.first) / bytes_per_step;
    for (std::size_t offset = *key + 1; offset <= reach; offset += *(key - offset) + 1) {
      --credit;
      if (!may_exceed(here, offset, match.length)) continue;
      const std::size_t length = match_length(here, here - offset, limit);
      credit -= steps_per_comparison + static_cast<std::ptrdiff_t>(length) / bytes_per_step;
      if (length > match.length) {
        match = {length, offset};
        improved = true;
        break;
      }
    }
  }
  credit_ = credit;
  if (credit >= 0) return match;

  sorted_.sort_from(position);
  ready_end_ = 0;
  credit_ = credit_after_sort;
  credited_ = sorted_.covered_end();
  return sorted_.longest_match(position);
}

void LongestMatchFinder::link_ahead(std::size_t position) {
  constexpr std::size_t kept = format::max_offset + 1;
  constexpr std::size_t lookahead = 2048;
  const std::size_t window_start = position - std::min(position, kept);
  const std::size_t end = position + std::min(lookahead, input_.size() - position);
  if (linked_ < window_start) first_linked_ = linked_ = window_start;  // After a sorted block.
  if (end - first_linked_ > HashChains::capacity) {
    for (HashChains& chains : tables_) {
      std::uint16_t* gaps = chains.gaps.data();
      std::copy(gaps + (window_start - first_linked_), gaps + (linked_ - first_linked_), gaps);
    }
    first_linked_ = window_start;
  }
  for (std::size_t level = 0; level < key_sizes.size(); ++level) {
    HashChains& chains = tables_[level];
    link(input_, linked_, end, key_sizes[level], hash_shift_, chains.newest.data(),
         &chains.gaps[linked_ - first_linked_]);
  }
  linked_ = end;
}

std::size_t LongestMatchFinder::shortest_match(std::size_t position) {
  if (input_.size() - position < format::min_match) return 0;
  const Match match = sorted_.covers(position + 1)
                          ? sorted_.longest_match(position)
                          : search(position, {format::min_match - 1, 0}, format::min_match);
  return match.length >= format::min_match ? match.offset : 0;
}

}  // namespace pglz::encode
