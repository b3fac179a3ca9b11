// Datums, pointers and their chunks, chunks without a pointer, and WAL page images.
#include "pglz/toast.hpp"

#include "fuzz/stream_recipe.hpp"
#include "fuzz/targets.hpp"
#include "pglz/decode.hpp"
#include "pglz/toast_reader.hpp"
#include "support/ranges.hpp"

namespace pglz::fuzz {
namespace {

using test::Buffer;

constexpr std::size_t max_datum_size = std::size_t{1} << 18;

/// Runs `read` on buffers with different old contents, and returns its result and valid bytes.
template <class Read>
std::pair<Result, Buffer> read_twice(std::size_t size, const Read& read) {
  const auto once = [&](std::uint8_t fill) {
    Buffer output(size, fill);
    const Result result = read(output);
    ENSURE(result.size <= size);
    output.resize(result.size);
    return std::pair(result, output);
  };
  auto outcome = once(fills[0]);
  ENSURE(outcome == once(fills[1]));
  return outcome;
}

/// A TOAST table with one value, and at most one bad chunk.
struct Table {
  enum Fault { none, missing, repeated, shorter, longer, renumbered, unreachable, fault_count };

  explicit Table(Choices& choices)
      : chunk_size(choices.flag() ? choices.size(16) : toast::default_chunk_size),
        fault(choices.below(fault_count)),
        faulty_chunk(choices.size(8)),
        backwards(choices.flag()) {}

  static bool fetch(void* context, const toast::Header& /*pointer*/, std::size_t first,
                    std::size_t count, toast::ChunkSink& sink) {
    const auto& self = *static_cast<const Table*>(context);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t number = first + (self.backwards ? count - 1 - i : i);
      if (number * self.chunk_size >= self.stored.size()) continue;
      const ConstBytes rest = self.stored.subspan(number * self.chunk_size);
      const std::size_t fault = number == self.faulty_chunk ? self.fault : std::size_t{none};
      if (fault == unreachable) return false;
      const std::size_t size = std::min(rest.size(), self.chunk_size);
      Buffer chunk(size + (fault == longer ? 1 : 0) - (fault == shorter ? 1 : 0));
      std::copy_n(rest.begin(), std::min(size, chunk.size()), chunk.begin());
      if (fault != missing) sink.deliver(fault == renumbered ? number + 1 : number, chunk);
      if (fault == repeated) sink.deliver(number, chunk);
    }
    return true;
  }

  std::size_t chunk_size;
  std::size_t fault;
  std::size_t faulty_chunk;
  bool backwards;
  ConstBytes stored;
};

/// Reading in steps comes to what reading in one call did.
void check_reader(ConstBytes datum, const toast::Options& options, std::size_t offset,
                  std::size_t length, const Result& whole, const Buffer& value) {
  toast::Reader reader;
  if (!reader.open(datum, options)) return ENSURE(!whole);
  const auto agrees = [&](std::size_t at, ConstBytes bytes) {
    return !whole || test::same_bytes(bytes, ConstBytes(value).subspan(at, bytes.size()));
  };
  ConstBytes bytes;
  for (const std::size_t size : {length, offset}) {
    const Result result = reader.prefix(size, bytes);
    ENSURE((result || !whole) && agrees(0, bytes));
  }
  const Result detoasted = reader.detoast(bytes);
  // Only a reader minds a chunk beyond the last.
  if (detoasted.status == Status::surplus_chunk) return;
  ENSURE(!detoasted == !whole && (!whole || agrees(0, bytes.subspan(toast::plain_header_size))));

  Result streamed;
  for (std::size_t at = 0; (streamed = reader.stream(at, bytes, length + 64)) && !bytes.empty();
       at += bytes.size()) {
    ENSURE(agrees(at, bytes));
  }
  ENSURE(!streamed == !whole);
}

void check_datum(ConstBytes datum, const toast::Options& options, std::size_t offset,
                 std::size_t length) {
  toast::Header header;
  const Result inspected = toast::inspect(datum, header, options);
  toast::Header early;
  const ConstBytes start = datum.first(std::min(datum.size(), toast::max_header_size));
  ENSURE(toast::inspect(start, early, options) == inspected && early == header);

  const auto [whole, value] = read_twice(
      inspected.size, [&](Buffer& output) { return toast::decompress(datum, output, options); });
  const auto [sliced, slice] = read_twice(length, [&](Buffer& output) {
    return toast::decompress_slice(datum, offset, output, options);
  });
  const auto [ended, suffix] = read_twice(
      length, [&](Buffer& output) { return toast::decompress_suffix(datum, output, options); });
  if (!inspected) return ENSURE(whole == inspected && sliced == inspected && ended == inspected);
  check_reader(datum, options, offset, length, whole, value);
  if (!whole) return;

  ENSURE(value.size() == header.raw_size);
  // Only an exact stream promises slices from its end.
  if (header.method == toast::Method::pglz) {
    const auto* table = static_cast<const Table*>(options.chunks.context);
    const ConstBytes stream = header.form == toast::Form::external
                                  ? table->stored.first(header.stored_size).subspan(4)
                                  : datum.subspan(header.header_size, header.stored_size);
    ENSURE(value == valid_prefix(stream, header.raw_size));
    if (!validate(stream, header.raw_size)) return;
  }
  ENSURE(sliced &&
         test::same_bytes(slice, test::cut_range(value, from_start(offset), from_end(0), length)));
  ENSURE(ended &&
         test::same_bytes(suffix, test::cut_range(value, from_end(length), from_end(0), length)));
}

void append_word(Buffer& bytes, std::size_t word, toast::ByteOrder order) {
  for (std::size_t i = 0; i < 4; ++i) {
    bytes.push_back(word >> (8 * (order == toast::ByteOrder::big ? 3 - i : i)));
  }
}

void check_page_image(Choices& choices) {
  const toast::PageImage header{.server_version = static_cast<int>(choices.below(20)),
                                .flags = choices.byte(),
                                .hole_offset = choices.size(14),
                                .hole_length = choices.size(14)};
  const std::size_t page_size = choices.size(14);
  const Buffer image(choices.rest().begin(), choices.rest().end());
  const auto [result, page] = read_twice(
      page_size, [&](Buffer& output) { return toast::restore_page(image, header, output); });
  ENSURE(page.size() == (result ? page_size : 0));
  toast::ImageHeader parsed;
  ENSURE(toast::read_image_header(image, header.server_version, parsed).size <= image.size());
}

}  // namespace

void fuzz_toast(Choices choices) {
  // A fuzzer seldom makes the sizes of a header agree, so some ways compute them.
  enum { any_datum, compressed, external, joined_chunks, page_image, way_count };
  const std::size_t way = choices.below(way_count);
  choices.select_any_kernel();
  if (way == page_image) return check_page_image(choices);

  const StreamRecipe recipe(choices, 10);
  Table table(choices);
  const auto order = choices.flag() ? toast::ByteOrder::big : toast::ByteOrder::little;
  const toast::Options options{order, max_datum_size, {Table::fetch, &table, table.chunk_size}};
  const std::size_t offset = choices.size(18);
  const std::size_t length = choices.size(16);
  const std::size_t method_code = choices.below(4);
  const bool size_is_right = !choices.flag();
  const std::size_t any_size = choices.size(18);
  const Buffer data = recipe.around(choices.rest());

  const std::size_t raw_size = size_is_right && method_code == 0 ? validate(data).size : any_size;
  Buffer stored;
  append_word(stored, raw_size | method_code << 30U, order);
  stored.insert(stored.end(), data.begin(), data.end());
  stored.shrink_to_fit();
  table.stored = stored;

  if (way == joined_chunks) {
    toast::Header header;
    const Result found = toast::inspect_stored(stored, stored.size(), header, options);
    const auto [result, value] = read_twice(found.size, [&](Buffer& output) {
      return toast::decompress_stored(stored, output, options);
    });
    return ENSURE(result ? found && value.size() == raw_size : found || result == found);
  }

  const bool big = order == toast::ByteOrder::big;
  Buffer datum;
  if (way == any_datum) {
    datum.assign(choices.rest().begin(), choices.rest().end());
  } else if (way == compressed) {
    const std::size_t size = 4 + stored.size();
    append_word(datum, big ? size | 1U << 30U : size << 2U | 2U, order);
    datum.insert(datum.end(), stored.begin(), stored.end());
  } else {
    constexpr std::uint8_t on_disk_tag = 18;
    datum = {static_cast<std::uint8_t>(big ? 0x80 : 0x01), on_disk_tag};
    append_word(datum, raw_size + 4, order);
    append_word(datum, stored.size() | method_code << 30U, order);
    datum.resize(on_disk_tag);
  }
  datum.shrink_to_fit();
  check_datum(datum, options, offset, length);
}

}  // namespace pglz::fuzz
