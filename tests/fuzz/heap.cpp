// Takes the input for a page, for a tuple, and for a list of types.
#include "pglz/heap.hpp"

#include <array>
#include <vector>

#include "fuzz/targets.hpp"
#include "support/buffers.hpp"

namespace pglz::fuzz {
namespace {

bool lies_in(ConstBytes part, ConstBytes whole) {
  return part.empty() ||
         (part.data() >= whole.data() && part.data() + part.size() <= whole.data() + whole.size());
}

void check_printing(const heap::Field& field, const heap::Type& type, const heap::Format& format) {
  std::array<std::uint8_t, 40> start{};
  const Result cut = heap::print_field(field, type, format, start);
  if (cut.status != Status::output_too_small || cut.size > 4096) return;
  test::Buffer whole(cut.size);
  ENSURE(heap::print_field(field, type, format, whole) == Result{Status::ok, cut.size});
  ENSURE(test::same_bytes(start, ConstBytes(whole).first(start.size())));
}

void check_tuple(const heap::Tuple& tuple, std::span<const heap::Type> types,
                 const heap::Format& format) {
  heap::Chunk chunk;
  if (heap::read_chunk(tuple, format, chunk)) {
    ENSURE(lies_in(chunk.data, tuple.bytes) && chunk.data.size() <= heap::chunk_size(format));
  }
  std::vector<heap::Field> fields(types.size());
  const Result result = heap::read_fields(tuple, types, format, fields);
  ENSURE(result.position <= tuple.bytes.size());
  ConstBytes rest = tuple.bytes;
  for (std::size_t column = 0; column < types.size(); ++column) {
    const heap::Field& field = fields[column];
    if (field.presence != heap::Presence::present) continue;
    ENSURE(!field.bytes.empty() && lies_in(field.bytes, rest));
    rest = rest.subspan(field.bytes.data() + field.bytes.size() - rest.data());
    check_printing(field, types[column], format);
  }
}

void check_items(ConstBytes page, std::span<const heap::Type> types, const heap::Format& format) {
  const Result verdict = heap::check_page(page, format);
  ENSURE(verdict.position <= page.size());
  ENSURE(heap::check_checksum(page, 0, format).size <= page.size());
  std::size_t total = 0;
  for (std::size_t item = 1; item <= std::max<std::size_t>(verdict.size, 4); ++item) {
    heap::Tuple tuple;
    const Result result = heap::read_tuple(page, item, format, tuple);
    if (verdict) ENSURE(static_cast<bool>(result) == (item <= verdict.size));
    ENSURE(lies_in(tuple.bytes, page));
    total += tuple.bytes.size();
    if (total < page.size() && !tuple.bytes.empty()) check_tuple(tuple, types, format);
  }
  if (verdict) ENSURE(total < format.page_size);
}

}  // namespace

void fuzz_heap(Choices choices) {
  constexpr std::size_t kind_count = static_cast<std::size_t>(heap::Kind::access_list) + 1;
  heap::Format format{heap::min_page_size << choices.below(4),
                      static_cast<toast::ByteOrder>(choices.below(2)), choices.flag() ? 4U : 8U};
  std::vector<heap::Type> types(choices.below(12));
  for (heap::Type& type : types) {
    type = {choices.below(18), std::size_t{1} << choices.below(4),
            static_cast<heap::Kind>(choices.below(kind_count))};
  }
  const std::size_t column_count = choices.below(12);

  // A copy of its own size, so that a sanitizer sees where it ends.
  const test::Buffer input(choices.rest().begin(), choices.rest().end());
  check_tuple({.bytes = input, .column_count = column_count}, types, format);
  check_items(input, types, format);
  if (heap::detect_format(input, format)) check_items(input, types, format);

  const Result list = heap::parse_types(choices.text(), types);
  ENSURE(list.size <= types.size() && list.position <= input.size());
}

}  // namespace pglz::fuzz
