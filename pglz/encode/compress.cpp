// The entry points: checks, give-up rules, working memory, and the choice of level.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "encode/give_up.hpp"
#include "encode/postgres.hpp"
#include "encode/tag_writer.hpp"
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

Result compress_in(MutableBytes memory, ConstBytes input, MutableBytes output,
                   const CompressOptions& options) {
  if (!is_valid(options)) return {Status::invalid_argument};
  auto* tables = format::carve<PostgresTables>(memory);
  if (tables == nullptr) return {Status::out_of_memory};

  Status overflow = Status::output_too_small;
  if (options.strategy) {
    const Strategy& strategy = *options.strategy;
    const auto size = static_cast<std::int32_t>(input.size());
    if (input.size() > INT32_MAX || refuses_input(strategy, size)) return {Status::gave_up};
    const auto limit = static_cast<std::size_t>(size_limit(strategy, size));
    if (limit == 0) return {Status::gave_up};
    const std::size_t range = first_match_range(strategy);
    if (range < input.size() && !postgres_matches_within(range, input, options, *tables)) {
      return {Status::gave_up};
    }
    if (limit - 1 <= output.size()) {
      output = output.first(limit - 1);
      overflow = Status::gave_up;
    }
  }

  TagWriter writer(output);
  const std::size_t step = options.restart_interval != 0 ? options.restart_interval : input.size();
  for (ConstBytes rest = input; !rest.empty();) {
    const std::size_t size = std::min(step, rest.size());
    if (!compress_postgres(rest.first(size), writer, options, *tables)) return {overflow};
    rest = rest.subspan(size);
  }
  return {Status::ok, writer.size()};
}

}  // namespace
}  // namespace encode

std::size_t compress_bound(std::size_t input_size) noexcept {
  const std::size_t control_bytes =
      input_size / format::items_per_group + (input_size % format::items_per_group != 0 ? 1 : 0);
  return input_size + std::min(control_bytes, SIZE_MAX - input_size);
}

Result compress(ConstBytes input, MutableBytes output, const CompressOptions& options) noexcept {
  encode::PostgresTables tables;
  return encode::compress_in({&tables, sizeof tables}, input, output, options);
}

std::size_t Compressor::memory_size(Level /*level*/, std::size_t /*max_input_size*/) noexcept {
  return format::room_for<encode::PostgresTables>();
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
