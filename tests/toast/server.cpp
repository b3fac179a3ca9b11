// Compares with a live server. Run it through scripts/with-postgres.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>

#include "pglz/toast.hpp"
#include "support/files.hpp"
#include "support/server.hpp"
#include "toast/values.hpp"

namespace pglz::test {
namespace {

std::vector<Chunk> copy_chunks(const toast::Header& pointer) {
  query("COPY (SELECT chunk_seq, encode(chunk_data, 'hex') FROM " +
        ask(std::to_string(pointer.table_id) + "::regclass") +
        " WHERE chunk_id = " + std::to_string(pointer.value_id) + " ORDER BY 1) TO STDOUT");
  std::vector<Chunk> chunks;
  char* line = nullptr;
  for (int size = 0; (size = PQgetCopyData(connection(), &line, 0)) > 0; PQfreemem(line)) {
    const std::string row(line, size - 1);
    chunks.push_back({std::stoul(row), from_hex(row.substr(row.find('\t') + 1))});
  }
  while (Reply(PQgetResult(connection()), PQclear)) {
  }
  return chunks;
}

/// Sizes on both sides of every threshold, and runs of sizes over which a compressed datum outgrows
/// its row, and a stream starts to save enough.
std::vector<Buffer> inputs(bool printable) {
  std::vector<Buffer> all;
  const auto random = [&](std::size_t size) {
    Buffer bytes = noise(size);
    for (std::uint8_t& byte : bytes) byte = printable ? '0' + byte % 64 : byte;
    return bytes;
  };
  for (const std::size_t size :
       {0, 1, 117, 118, 119, 126, 127, 1996, 1997, 2004, 2005, 3992, 3993, 9000, 300000}) {
    all.insert(all.end(), {words(size), random(size), Buffer(size, 'x')});
  }
  const auto add_mixed = [&](std::size_t run_size, std::size_t random_size) {
    Buffer& mixed = all.emplace_back(random(random_size));
    mixed.insert(mixed.begin(), run_size, 'x');
  };
  for (std::size_t step = 0; step < 30; ++step) {
    add_mixed(1300, 1745 + step);
    add_mixed(1600, 1745 + step);
    add_mixed(750 + step, 1500);
  }
  return all;
}

/// Has the server store the inputs, and takes their bytes from its pages.
std::vector<StoredValue> stored_by_server(const std::string& type, const std::string& method) {
  query("CREATE EXTENSION IF NOT EXISTS pageinspect");
  query("BEGIN");
  query("CREATE TABLE t (v " + type + " COMPRESSION " + method + ")");
  if (type != "bytea") query("CREATE CAST (" + type + " AS bytea) WITHOUT FUNCTION");
  for (const Buffer& input : inputs(type != "bytea")) {
    query(
        type == "jsonb" ? "INSERT INTO t VALUES (to_jsonb($1::text))" : "INSERT INTO t VALUES ($1)",
        &input);
  }
  std::vector<StoredValue> values;
  for (const auto& row : query("SELECT v::bytea, t_data FROM t,"
                               " heap_page_items(get_raw_page('t', (t.ctid::text::point)[0]::int))"
                               " WHERE t_ctid = t.ctid")) {
    StoredValue& value = values.emplace_back();
    value.plain = row[0];
    value.datum = row[1];
    value.byte_order = toast::native_byte_order;
    toast::Header header;
    REQUIRE(toast::inspect(value.datum, header, value.options()));
    if (header.form == toast::Form::external) value.chunks = copy_chunks(header);
  }
  query("ROLLBACK");
  return values;
}

TEST_CASE("we read what the server stores, and at level postgres store the same") {
  for (const std::string method : {"pglz", "lz4"}) {
    if (method == "lz4" && !toast::supports(toast::Method::lz4)) continue;
    if (!server_offers("default_toast_compression", method)) continue;
    for (const std::string type : {"text", "bytea", "jsonb"}) {
      std::set<std::pair<toast::Form, toast::Method>> kinds;
      for (StoredValue& value : stored_by_server(type, method)) {
        INFO(type, " of ", value.plain.size(), " bytes, ", method);
        check_reads(value);
        toast::Header header;
        REQUIRE(toast::inspect(value.datum, header, value.options()));
        kinds.emplace(header.form, header.method);
        if (method == "lz4") continue;

        const StoredValue ours = stored(value.plain, {{Level::postgres, default_strategy},
                                                      toast::native_byte_order,
                                                      toast::default_threshold,
                                                      header.value_id,
                                                      header.table_id});
        CHECK(ours.datum == value.datum);
        CHECK(ours.chunks == value.chunks);
      }
      CHECK(kinds.size() == 5);  // Short, plain, compressed, and external of both kinds.
    }
  }
}

template <class Integer>
Integer field(const Buffer& bytes, std::size_t at) {
  REQUIRE(at + sizeof(Integer) <= bytes.size());
  Integer value;
  std::memcpy(&value, &bytes[at], sizeof value);
  return value;
}

/// Runs the statement, and returns the start of a WAL segment that holds nothing older, without
/// the headers of its pages.
Buffer wal_of(const std::string& statement) {
  constexpr std::size_t page_size = 8192;
  constexpr std::size_t first_header_size = 40;
  constexpr std::size_t header_size = 24;
  query("CHECKPOINT");
  query("SELECT pg_switch_wal()");
  query(statement);
  const Buffer pages = query(
      "SELECT pg_read_binary_file('pg_wal/' || pg_walfile_name(pg_current_wal_lsn()), 0, 65536)")
      [0][0];
  Buffer records;
  for (std::size_t at = 0; at < pages.size(); at += page_size) {
    records.insert(records.end(), pages.data() + at + (at == 0 ? first_header_size : header_size),
                   pages.data() + at + page_size);
  }
  return records;
}

/// Restores the image in the first heap record, which must refer to one block only.
Result restore_heap_page(const Buffer& records, toast::Method method, MutableBytes page) {
  constexpr std::size_t manager_at = 17;
  constexpr std::uint8_t heap_manager = 10;
  constexpr std::size_t image_header_at = 28;
  constexpr std::size_t insert_data_size = 3;
  std::size_t at = 0;
  while (field<std::uint8_t>(records, at + manager_at) != heap_manager) {
    REQUIRE(field<std::uint32_t>(records, at) != 0);
    at += (field<std::uint32_t>(records, at) + std::size_t{7}) / 8 * 8;
  }
  const std::size_t image_end = at + field<std::uint32_t>(records, at) - insert_data_size;
  toast::ImageHeader header;
  const Result read =
      toast::read_image_header(ConstBytes(records).subspan(at + image_header_at),
                               PQserverVersion(connection()), header, toast::native_byte_order);
  REQUIRE(read);
  CHECK(header.method == method);
  CHECK(header.apply);
  // The file's identity and the block's number follow, and then two bytes on the record's own data.
  constexpr std::size_t later_headers_size = 12 + 4 + 2;
  const std::size_t image_at = at + image_header_at + read.size + later_headers_size;
  CHECK(image_at + header.image_size == image_end);
  return toast::restore_page(ConstBytes(records).subspan(image_at, header.image_size),
                             header.fields, page);
}

TEST_CASE("the images in the server's WAL give its pages") {
  constexpr std::size_t lsn_size = 8;  // Set after the image is taken.
  query("CREATE EXTENSION IF NOT EXISTS pageinspect");
  query(
      "CREATE TABLE w WITH (autovacuum_enabled = off) AS"
      " SELECT 'row number ' || i AS v FROM generate_series(1, 90) i");
  using enum toast::Method;
  const bool names_methods = server_offers("wal_compression", "pglz");
  for (const toast::Method method : {none, pglz, lz4, zstd}) {
    const std::string name =
        std::array{"off", names_methods ? "pglz" : "on", "lz4", "zstd"}[static_cast<int>(method)];
    CAPTURE(name);
    if (method > pglz && !server_offers("wal_compression", name)) continue;
    query("SET wal_compression = " + name);
    Buffer page(8192, 0xee);
    const Result result =
        restore_heap_page(wal_of("INSERT INTO w VALUES ('one more')"), method, page);
    if (!toast::supports(method)) {
      CHECK(result.status == Status::unsupported);
      continue;
    }
    REQUIRE(result == Result{Status::ok, page.size()});
    const Buffer live = query("SELECT get_raw_page('w', 0)")[0][0];
    CHECK(same_bytes(ConstBytes(page).subspan(lsn_size), ConstBytes(live).subspan(lsn_size)));
  }
}

}  // namespace
}  // namespace pglz::test
