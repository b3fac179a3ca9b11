#include "decode/scan.hpp"

#include <algorithm>

#include "format/items.hpp"

namespace pglz::decode {
namespace {

bool is_last_block(ConstBytes input) {
  return input.size() <= StepBatch::read_margin;
}

const std::uint8_t* block_stop(ConstBytes input, std::size_t limit) {
  return input.data() +
         std::min({limit, StepBatch::max_input, input.size() - StepBatch::read_margin});
}

}  // namespace

Extent BlockScanner::measure(ConstBytes input, std::size_t limit) {
  if (!is_last_block(input)) {
    const Extent extent =
        kernel_.measure(input.data(), block_stop(input, limit), long_tags_.many());
    long_tags_.learn(extent.long_tags, extent.input_size);
    return extent;
  }
  Extent extent{.input_size = std::min(limit, input.size())};
  format::ItemReader items(input.first(extent.input_size));
  for (format::Item item; items.next(item);) {
    extent.output_size += item.length;
    extent.literals += item.is_match ? 0 : 1;
    extent.damaged |= item.is_match && item.offset == 0;
  }
  extent.damaged |= !items.at_end();
  return extent;
}

void BlockScanner::parse(ConstBytes input, std::size_t limit, StepBatch& batch) {
  if (!is_last_block(input)) {
    kernel_.parse(input.data(), block_stop(input, limit), long_tags_.many(), batch);
    long_tags_.learn(batch.long_tags(), batch.input_size);
    return;
  }
  batch.clear();
  format::ItemReader items(input.first(std::min(limit, input.size())));
  for (format::Item item; items.next(item);) {
    if (item.is_match) {
      batch.add_match(item.offset, item.length);
    } else {
      batch.add_literals(item.bytes, 1);
    }
  }
}

}  // namespace pglz::decode
