#include "slice/skip_read.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

#include "format/memory.hpp"
#include "slice/block_walk.hpp"
#include "slice/forward.hpp"
#include "slice/trace.hpp"

namespace pglz::slice {
namespace {

struct TraceWorkspace {
  Tracer tracer;
  std::array<std::uint8_t, format::max_offset> history;
};

/// The caller's scratch memory, or else our own. Either may turn out too small.
class Scratch {
 public:
  Scratch(MutableBytes memory, std::size_t stream_size) {
    if (memory.empty()) {
      allocation_ = std::malloc(skip_scratch_size(stream_size));
      if (allocation_ != nullptr) memory = {allocation_, skip_scratch_size(stream_size)};
    }
    auto* const room = format::carve<TraceWorkspace>(memory);
    if (room == nullptr) return;
    workspace_ = new (room) TraceWorkspace;
    // The workspace's end is aligned well enough for the stack.
    const std::size_t blocks = memory.size() / sizeof(BlockSize);
    stack_ = {format::carve<BlockSize>(memory, blocks), blocks};
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::free(allocation_); }

  [[nodiscard]] TraceWorkspace* workspace() const { return workspace_; }
  [[nodiscard]] std::span<BlockSize> stack() const { return stack_; }

 private:
  void* allocation_ = nullptr;
  TraceWorkspace* workspace_ = nullptr;
  std::span<BlockSize> stack_;
};

bool is_short(MutableBytes output) {
  return output.size() <= Tracer::max_length;
}

/// The last byte that the walk has to reach, counted from the slice's first.
std::size_t last_needed(MutableBytes output) {
  return is_short(output) ? output.size() - 1 : 0;
}

bool read_at(const SkipRead& read, BlockWalk& walk, TraceBudget& budget, TraceWorkspace& workspace,
             std::uint64_t position) {
  if (!walk.find(position + last_needed(read.output))) return false;
  if (is_short(read.output))
    return workspace.tracer.trace(walk, budget, read.decoder, position, read.output);

  // A long slice is decoded from the start of its first block, over a traced history.
  const std::size_t block_input = walk.input_position();
  const std::uint64_t block_output = walk.output_position();
  auto& history = workspace.history;
  if (block_output < history.size() ||
      !workspace.tracer.trace(walk, budget, read.decoder, block_output - history.size(), history)) {
    return false;
  }
  read.decoder.restart({.input_position = block_input}, history);
  const std::size_t size =
      read.decoder.read(static_cast<std::size_t>(position - block_output), read.output);
  read.decoder.restart();
  return size == read.output.size();
}

}  // namespace

std::size_t skip_scratch_size(std::size_t stream_size) {
  return format::room_for<TraceWorkspace>() +
         BlockWalk::stack_size(stream_size) * sizeof(BlockSize);
}

std::uint64_t trace_allowance(std::size_t input_size) {
  // A sixteenth of decoding, or up to an eighth where that is what a trace through text needs.
  constexpr std::uint64_t needed_for_text = 80'000 * cost::decode_input_byte;
  const std::uint64_t decoding = cost::decode_input_byte * input_size;
  return std::clamp(needed_for_text, decoding / 16, decoding / 8);
}

bool SkipRead::from_start(std::size_t offset) const {
  const Scratch memory(scratch, fetcher.size());
  if (memory.workspace() == nullptr) return false;
  TraceBudget budget;
  BlockWalk walk(fetcher, memory.stack(), budget);
  const std::uint64_t end = std::uint64_t{offset} + last_needed(output) + 1;
  if (!walk.start_after(end)) return false;
  budget.grant(trace_allowance(walk.input_position()));
  return read_at(*this, walk, budget, *memory.workspace(), offset);
}

bool SkipRead::from_end(std::size_t distance, std::uint64_t allowance) const {
  if (distance > BlockWalk::end_position / 2) return false;
  const Scratch memory(scratch, fetcher.size());
  if (memory.workspace() == nullptr) return false;
  TraceBudget budget;
  budget.grant(allowance);
  BlockWalk walk(fetcher, memory.stack(), budget);
  walk.start_at_end();
  return read_at(*this, walk, budget, *memory.workspace(), BlockWalk::end_position - distance);
}

}  // namespace pglz::slice
