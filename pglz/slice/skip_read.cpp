#include "slice/skip_read.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

#include "format/memory.hpp"
#include "slice/block_walk.hpp"
#include "slice/forward.hpp"
#include "slice/trace.hpp"

#ifndef TUNE
#define TUNE(name, value) (value)
#endif

namespace pglz::slice {
namespace {

struct Workspace {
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
    auto* const room = format::carve<Workspace>(memory);
    if (room == nullptr) return;
    workspace_ = new (room) Workspace;
    // The workspace's end is aligned well enough for the stack.
    const std::size_t blocks = memory.size() / sizeof(BlockSize);
    stack_ = {format::carve<BlockSize>(memory, blocks), blocks};
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::free(allocation_); }

  [[nodiscard]] Workspace* workspace() const { return workspace_; }
  [[nodiscard]] std::span<BlockSize> stack() const { return stack_; }

 private:
  void* allocation_ = nullptr;
  Workspace* workspace_ = nullptr;
  std::span<BlockSize> stack_;
};

bool is_short(MutableBytes output) {
  return output.size() <= Tracer::max_length;
}

/// The last byte that the walk has to reach, counted from the slice's first.
std::size_t last_needed(MutableBytes output) {
  return is_short(output) ? output.size() - 1 : 0;
}

/// A long slice is decoded from the start of its first block, over a traced history.
[[gnu::noinline]] bool decode_from_block(Reader& reader, std::size_t input_position,
                                         ConstBytes history, std::size_t offset,
                                         MutableBytes output) {
  ForwardDecoder decoder(reader, {.input_position = input_position}, history);
  return decoder.read(offset, output) == output.size();
}

bool read_at(Reader& reader, BlockWalk& walk, Budget& budget, Workspace& workspace,
             std::uint64_t position, MutableBytes output) {
  if (!walk.seek_back(position + last_needed(output))) return false;
  if (is_short(output)) return workspace.tracer.trace(walk, budget, position, output);

  const std::size_t block_input = walk.input_position();
  const std::uint64_t block_output = walk.output_position();
  auto& history = workspace.history;
  return block_output >= history.size() &&
         workspace.tracer.trace(walk, budget, block_output - history.size(), history) &&
         decode_from_block(reader, block_input, history,
                           static_cast<std::size_t>(position - block_output), output);
}

}  // namespace

std::size_t skip_scratch_size(std::size_t stream_size) {
  return format::room_for<Workspace>() + BlockWalk::stack_size(stream_size) * sizeof(BlockSize);
}

std::uint64_t trace_allowance(std::size_t input_size) {
  // A trace through text costs up to about this much. One that costs more is likely to go all the
  // way to the start, so it gets a smaller share.
  const std::uint64_t usual_trace = TUNE(a, 400'000);
  const std::uint64_t decoding = cost::decode_input_byte * input_size;
  return std::max(std::min(decoding / TUNE(b, 3), usual_trace), decoding / TUNE(c, 6));
}

bool skip_from_start(Reader& reader, std::size_t offset, MutableBytes output,
                     MutableBytes scratch) {
  const Scratch memory(scratch, reader.size());
  if (memory.workspace() == nullptr) return false;
  Budget budget;
  BlockWalk walk(reader, memory.stack(), budget);
  if (!walk.start_after(offset + last_needed(output) + 1)) return false;
  budget.grant(trace_allowance(walk.input_position()));
  return read_at(reader, walk, budget, *memory.workspace(), offset, output);
}

bool skip_from_end(Reader& reader, std::size_t distance, MutableBytes output, MutableBytes scratch,
                   std::uint64_t allowance) {
  if (distance > BlockWalk::end_position / 2) return false;
  const Scratch memory(scratch, reader.size());
  if (memory.workspace() == nullptr) return false;
  Budget budget;
  budget.grant(allowance);
  BlockWalk walk(reader, memory.stack(), budget);
  walk.start_at_end();
  return read_at(reader, walk, budget, *memory.workspace(), BlockWalk::end_position - distance,
                 output);
}

}  // namespace pglz::slice
