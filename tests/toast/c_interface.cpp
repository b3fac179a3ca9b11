// The C functions pass on every argument and option.
#include <doctest/doctest.h>

#include "pglz/libpglz_toast.h"
#include "support/files.hpp"
#include "toast/values.hpp"

namespace pglz::test {
namespace {

constexpr std::uint64_t value_id = 7;

bool fetch(void* context, const libpglz_toast_header* pointer, size_t first, size_t count,
           libpglz_toast_chunk_sink* sink) {
  for (size_t number = first; number < first + count; ++number) {
    const Buffer& chunk = static_cast<StoredValue*>(context)->chunks.at(number).bytes;
    if (!libpglz_toast_deliver(sink, number, chunk.data(), chunk.size())) break;
  }
  return pointer->value_id == value_id;
}

TEST_CASE("C: an external value is stored and read") {
  toast::StoreOptions same{toast::StoreOptions().compression, toast::ByteOrder::big, 200, value_id,
                           9};
  same.compression.level = Level::fast;
  same.compression.strategy.reset();
  StoredValue value = stored(words(3000), same, 500);
  const Buffer joined = value.joined_chunks();

  const libpglz_compress_options never_give_up{};
  const libpglz_toast_store_options how{&never_give_up, LIBPGLZ_BIG_ENDIAN, 200, value_id, 9};
  Buffer datum(libpglz_toast_store_bound(3000));
  libpglz_toast_header header{};
  const libpglz_result result = libpglz_toast_store(
      value.plain.data(), 3000, datum.data(), datum.size(), LIBPGLZ_LEVEL_FAST, &header, &how);
  REQUIRE(result.status == LIBPGLZ_OK);
  CHECK(same_bytes(ConstBytes(datum).first(header.datum_size), value.datum));
  CHECK(same_bytes(ConstBytes(datum).first(result.size).subspan(header.datum_size), joined));

  libpglz_toast_options options{LIBPGLZ_BIG_ENDIAN, 0, fetch, &value, 500};
  header = {};
  CHECK(libpglz_toast_inspect(datum.data(), 18, &header, &options).size == 3000);
  CHECK(header.form == LIBPGLZ_FORM_EXTERNAL);
  CHECK(header.method == LIBPGLZ_METHOD_PGLZ);
  CHECK(header.stored_size == joined.size());
  CHECK(header.table_id == 9);

  Buffer output(3000);
  CHECK(libpglz_toast_decompress(datum.data(), 18, output.data(), 3000, &options).size == 3000);
  CHECK(output == value.plain);

  Buffer scratch(libpglz_slice_scratch_size(joined.size()));
  const libpglz_read_options read{0, nullptr, scratch.data(), scratch.size(), {}};
  Buffer part(10);
  CHECK(libpglz_toast_decompress_slice(datum.data(), 18, 1000, part.data(), 10, &options, &read)
            .size == 10);
  CHECK(same_bytes(part, ConstBytes(value.plain).subspan(1000, 10)));
  CHECK(
      libpglz_toast_decompress_suffix(datum.data(), 18, part.data(), 10, &options, nullptr).size ==
      10);
  CHECK(same_bytes(part, ConstBytes(value.plain).last(10)));

  output.assign(3000, 0);
  CHECK(libpglz_toast_inspect_stored(joined.data(), 4, joined.size(), &header, &options).size ==
        3000);
  CHECK(libpglz_toast_decompress_stored(joined.data(), joined.size(), output.data(), 3000, &options)
            .size == 3000);
  CHECK(output == value.plain);

  options.max_size = 2999;
  CHECK(libpglz_toast_inspect(datum.data(), 18, &header, &options).status == LIBPGLZ_TOO_LARGE);
}

TEST_CASE("C: null options are PostgreSQL's usual ones") {
  const StoredValue value = sample("inline_pglz_text");
  Buffer datum(value.datum.size());
  libpglz_toast_header header{};
  CHECK(libpglz_toast_store(value.plain.data(), value.plain.size(), datum.data(), datum.size(),
                            LIBPGLZ_LEVEL_POSTGRES, &header, nullptr)
            .size == datum.size());
  CHECK(datum == value.datum);

  Buffer output(value.plain.size());
  CHECK(libpglz_toast_decompress(datum.data(), datum.size(), output.data(), output.size(), nullptr)
            .status == LIBPGLZ_OK);
  CHECK(output == value.plain);
  CHECK(libpglz_toast_supports(LIBPGLZ_METHOD_PGLZ));
}

TEST_CASE("C: headers are written and pages restored") {
  Buffer header(8);
  CHECK(libpglz_toast_max_stream_size(100) == 89);
  CHECK(libpglz_toast_write_compressed_header(100, 89, header.data(), 8, LIBPGLZ_BIG_ENDIAN).size ==
        8);
  CHECK(libpglz_toast_write_plain_header(1, header.data(), 4, LIBPGLZ_LITTLE_ENDIAN).size == 4);
  CHECK(header == from_hex("1400000000000064"));

  const Buffer image = read_file(corpus_path("samples/wal_fpi_pglz.image"));
  const libpglz_toast_page_image fields{18, 0x07, 268, 5004};
  Buffer page(8192);
  CHECK(libpglz_toast_restore_page(image.data(), image.size(), &fields, page.data(), 8192).size ==
        8192);
  CHECK(page == read_file(corpus_path("samples/wal_fpi_pglz.plain")));
}

}  // namespace
}  // namespace pglz::test
