// The two kernels that use no vectors.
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
      [&](const std::uint8_t* /*literals*/, std::size_t run) { extent.output_size += run; },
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

}  // namespace

extern constinit const KernelFunctions careful_kernel = {[](Cursor& /*cursor*/) {}, measure, parse};

extern constinit const KernelFunctions portable_kernel = {
    [](Cursor& cursor) { decode_items<PortableCopy>(cursor, cursor.in_end); }, measure, parse};

}  // namespace pglz::decode
