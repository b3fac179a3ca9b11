// The entry points: checks, give-up rules, working memory, and the choice of level.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "encode/best.hpp"
#include "encode/give_up.hpp"
#include "encode/greedy.hpp"
#include "encode/postgres.hpp"
#include "encode/stream_writer.hpp"
#include "format/memory.hpp"
#include "pglz/encode.hpp"

namespace pglz {
namespace encode {
namespace {

bool is_valid(const CompressOptions& options) {
  if (options.level < Level::fast || options.level > Level::postgres) return false;
  if (options.char_sign < CharSign::platform || options.char_sign > CharSign::unsigned_char) {
    return false;
  }
  return options.level != Level::postgres || options.restart_interval == 0;
}

/// Every level's memory also serves the search for PostgreSQL's first match.
template <class Tables>
constexpr std::size_t table_memory = std::max(format::room_for<Tables>(),
                                              format::room_for<PostgresTables>());

/// Compresses input that no match may reach out of. Returns false if the stream doesn't fit.
bool compress_segment(MutableBytes memory, ConstBytes input, StreamWriter& writer,
                      const CompressOptions& options) {
  switch (options.level) {
    case Level::fast:
      return active_greedy_kernel().fast(input, writer, *format::carve<FastTables>(memory));
    case Level::balanced:
      return active_greedy_kernel().balanced(input, writer, *format::carve<BalancedTables>(memory));
    case Level::best:
      return compress_best(input, writer, memory);
    case Level::postgres:
      break;
  }
  return compress_postgres(input, writer, options, *format::carve<PostgresTables>(memory));
}

bool matches_in_time(MutableBytes memory, ConstBytes input, const CompressOptions& options) {
  const std::size_t range = first_match_range(*options.strategy);
  return range >= input.size() ||
         postgres_matches_within(range, input, options, *format::carve<PostgresTables>(memory));
}

Result compress_in(MutableBytes memory, ConstBytes input, MutableBytes output,
                   const CompressOptions& options) {
  if (!is_valid(options)) return {Status::invalid_argument};
  if (memory.size() < Compressor::memory_size(options.level, input.size())) {
    return {Status::out_of_memory};
  }

  Status overflow = Status::output_too_small;
  if (options.strategy) {
    const Strategy& strategy = *options.strategy;
    const auto size = static_cast<std::int32_t>(input.size());
    if (input.size() > INT32_MAX || refuses_input(strategy, size)) return {Status::gave_up};
    const auto limit = static_cast<std::size_t>(size_limit(strategy, size));
    if (limit == 0 || !matches_in_time(memory, input, options)) return {Status::gave_up};
    if (limit - 1 <= output.size()) {
      output = output.first(limit - 1);
      overflow = Status::gave_up;
    }
  }

  StreamWriter writer(output, options.cancel);
  const std::size_t step = options.restart_interval != 0 ? options.restart_interval : input.size();
  for (ConstBytes rest = input; !rest.empty();) {
    const std::size_t size = std::min(step, rest.size());
    if (!compress_segment(memory, rest.first(size), writer, options)) {
      return {writer.cancelled() ? Status::cancelled : overflow};
    }
    rest = rest.subspan(size);
  }
  if (!writer.finish()) return {overflow};
  return {Status::ok, writer.size()};
}

/// Not inlined, so that each level takes only the stack that it needs.
template <class Tables>
[[gnu::noinline]] Result compress_on_stack(ConstBytes input, MutableBytes output,
                                           const CompressOptions& options) {
  alignas(64) std::array<std::uint8_t, table_memory<Tables>> memory;
  return compress_in(memory, input, output, options);
}

}  // namespace
}  // namespace encode

std::size_t compress_bound(std::size_t input_size) noexcept {
  const std::size_t control_bytes =
      input_size / format::items_per_group + (input_size % format::items_per_group != 0 ? 1 : 0);
  return input_size + std::min(control_bytes, SIZE_MAX - input_size);
}

Result compress(ConstBytes input, MutableBytes output, const CompressOptions& options) noexcept {
  switch (options.level) {
    case Level::fast:
      return encode::compress_on_stack<encode::FastTables>(input, output, options);
    case Level::balanced:
      return encode::compress_on_stack<encode::BalancedTables>(input, output, options);
    case Level::best:
      return Compressor(options).compress(input, output);
    case Level::postgres:
      break;
  }
  return encode::compress_on_stack<encode::PostgresTables>(input, output, options);
}

std::size_t Compressor::memory_size(Level level, std::size_t max_input_size) noexcept {
  switch (level) {
    case Level::fast:
      return encode::table_memory<encode::FastTables>;
    case Level::balanced:
      return encode::table_memory<encode::BalancedTables>;
    case Level::best:
      return std::max(encode::best_memory_size(max_input_size),
                      encode::table_memory<encode::PostgresTables>);
    case Level::postgres:
      break;
  }
  return encode::table_memory<encode::PostgresTables>;
}

Compressor::Compressor(const CompressOptions& options, MutableBytes memory) noexcept
    : options_(options), memory_(memory), owns_memory_(memory.empty()) {}

Compressor::Compressor(Compressor&& other) noexcept
    : options_(other.options_),
      memory_(std::exchange(other.memory_, {})),
      owns_memory_(std::exchange(other.owns_memory_, true)) {}

Compressor& Compressor::operator=(Compressor&& other) noexcept {
  std::swap(options_, other.options_);
  std::swap(memory_, other.memory_);
  std::swap(owns_memory_, other.owns_memory_);
  return *this;
}

Compressor::~Compressor() {
  if (owns_memory_) std::free(memory_.data());
}

Result Compressor::compress(ConstBytes input, MutableBytes output) noexcept {
  const std::size_t needed = memory_size(options_.level, input.size());
  if (owns_memory_ && memory_.size() < needed) {
    std::free(memory_.data());
    void* memory = std::malloc(needed);
    memory_ = {memory, memory != nullptr ? needed : 0};
  }
  return encode::compress_in(memory_, input, output, options_);
}

}  // namespace pglz
