// The two kernels that use no vectors.
#include <algorithm>

#include "decode/item_loop.hpp"
#include "decode/kernels.hpp"
#include "format/format.hpp"

namespace pglz::decode {
namespace {

/// Calls `on_literals(bytes, count)` before each tag and at the end of each group, and
/// `on_tag(tag)`. Returns the end of the last group.
template <class OnLiterals, class OnTag>
const std::uint8_t* walk_groups(const std::uint8_t* in, const std::uint8_t* stop,
                                const OnLiterals& on_literals, const OnTag& on_tag) {
  while (in < stop) {
    format::ControlBits control;
    for (control.start_group(*in++);; control.drop_item()) {
      const auto run = static_cast<std::size_t>(__builtin_ctz(control.bits));
      on_literals(in, run);
      in += run;
      control.bits >>= run;
      if (control.at_group_start()) break;
      const format::Tag tag = format::read_tag(in);
      on_tag(tag);
      in += tag.size;
    }
  }
  return in;
}

Extent measure(const std::uint8_t* in, const std::uint8_t* stop, bool /*many_long_tags*/) {
  Extent extent;
  const std::uint8_t* const end = walk_groups(
      in, stop,
      [&](const std::uint8_t* /*literals*/, std::size_t run) {
        extent.output_size += run;
        extent.literals += run;
      },
      [&](const format::Tag& tag) {
        extent.output_size += tag.length;
        extent.long_tags += tag.size - format::short_tag_size;
        extent.damaged |= tag.offset == 0;
      });
  extent.input_size = static_cast<std::size_t>(end - in);
  return extent;
}

void parse(const std::uint8_t* in, const std::uint8_t* stop, bool /*many_long_tags*/,
           StepBatch& batch) {
  batch.clear();
  const std::uint8_t* const end = walk_groups(
      in, stop,
      [&](const std::uint8_t* literals, std::size_t run) { batch.add_literals(literals, run); },
      [&](const format::Tag& tag) { batch.add_match(tag.offset, tag.length); });
  batch.input_size = static_cast<std::size_t>(end - in);
}

/// It has no branch on the data, because most positions are noise.
void map_sizes(const std::uint8_t* in, std::uint8_t* sizes) {
  std::fill_n(sizes, KernelFunctions::map_size, 1);
  for (unsigned item = 0; item < format::items_per_group; ++item) {
    for (std::size_t at = 0; at < KernelFunctions::map_size; ++at) {
      const std::size_t is_tag = in[at] >> item & 1U;
      sizes[at] +=
          static_cast<std::uint8_t>(1 + is_tag * (format::tag_size(in[at + sizes[at]]) - 1));
    }
  }
}

}  // namespace

extern constinit const KernelFunctions careful_kernel = {[](Cursor& /*cursor*/) {}, measure, parse,
                                                         map_sizes};

extern constinit const KernelFunctions portable_kernel = {
    [](Cursor& cursor) { decode_items<PortableCopy>(cursor, cursor.in_end); }, measure, parse,
    map_sizes};

}  // namespace pglz::decode
