// Builds the greedy levels for one way of comparing bytes.
#pragma once

#include "encode/balanced.hpp"
#include "encode/fast.hpp"
#include "encode/greedy.hpp"
#include "encode/stretch.hpp"

namespace pglz::encode {

template <class Parser, class Tables>
bool compress_greedily(ConstBytes input, StreamWriter& writer, Tables& tables) {
  Parser parser(tables, input.size());
  return parse_in_stretches(input, parser, writer, tables.tail);
}

template <class Compare>
inline constexpr GreedyKernel greedy_kernel{
    compress_greedily<FastParser<Compare>, FastTables>,
    compress_greedily<BalancedParser<Compare>, BalancedTables>};

extern const GreedyKernel avx2_greedy_kernel;

}  // namespace pglz::encode
