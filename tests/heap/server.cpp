// Reads a live server's files, and compares with what it says of them.
#include "support/server.hpp"

#include <cstring>
#include <map>

#include "pglz/heap.hpp"
#include "support/printing.hpp"

namespace pglz::test {
namespace {

using heap::State;

std::string text_of(ConstBytes bytes) {
  return {bytes.begin(), bytes.end()};
}

std::string toast_table_of(const std::string& table) {
  return ask("SELECT reltoastrelid::regclass FROM pg_class WHERE relname = '" + table + "'");
}

/// A table's file, and its tuples by ctid.
struct TableFile {
  explicit TableFile(const std::string& table) {
    query("CHECKPOINT");
    bytes = query("SELECT pg_read_binary_file(pg_relation_filepath('" + table + "'))")[0][0];
    if (bytes.empty()) return;
    REQUIRE(heap::detect_format(bytes, format));
    for (std::size_t number = 0; number < bytes.size() / format.page_size; ++number) {
      const ConstBytes page = ConstBytes(bytes).subspan(number * format.page_size);
      const Result items = heap::check_page(page, format);
      REQUIRE(items.status == Status::ok);
      REQUIRE(heap::check_checksum(page, number, format));
      for (std::size_t item = 1; item <= items.size; ++item) {
        heap::Tuple tuple;
        REQUIRE(heap::read_tuple(page, item, format, tuple));
        if (tuple.bytes.empty()) continue;
        tuples["(" + std::to_string(number) + "," + std::to_string(item) + ")"] = tuple;
      }
    }
  }

  Buffer bytes;
  heap::Format format;
  std::map<std::string, heap::Tuple> tuples;
};

std::vector<heap::Type> types_of(const std::string& table) {
  const std::string list =
      ask("SELECT string_agg(CASE WHEN attisdropped OR atttypid >= 10000"
          " THEN attlen || ':' || attalign::text ELSE format_type(atttypid, atttypmod) END,"
          " ', ' ORDER BY attnum) FROM pg_attribute WHERE attnum > 0 AND attrelid = '" +
          table + "'::regclass");
  std::vector<heap::Type> types(heap::max_columns);
  const Result result = heap::parse_types(list, types);
  REQUIRE_MESSAGE(result, list);
  types.resize(result.size);
  return types;
}

TEST_CASE("the built-in types have the catalog's sizes and alignments, under both their names") {
  const Rows rows = query(
      "SELECT typname::text, format_type(oid, NULL), typlen || ':' || typalign::text FROM pg_type t"
      " WHERE oid < 10000 AND typname !~ '^_?(char|aclitem|record)$'"
      " AND (typtype <> 'p' OR typname = 'anyarray')");
  CHECK(rows.size() > 130);
  for (const auto& row : rows) {
    const std::string list = text_of(row[0]) + "," + text_of(row[1]) + "," + text_of(row[2]);
    CAPTURE(list);
    heap::Type types[3];
    REQUIRE(heap::parse_types(list, types) == Result{Status::ok, 3});
    CHECK(types[0] == types[1]);
    CHECK(types[0].size == types[2].size);
    CHECK(types[0].alignment == types[2].alignment);
  }
}

TEST_CASE("fields are where the server finds them, and keys print as it prints them") {
  query("CREATE EXTENSION IF NOT EXISTS pageinspect");
  query("SET timezone = 'UTC'");
  query("SET datestyle = 'ISO'");
  query("SELECT setseed(0.25)");
  query("CREATE TYPE mood AS ENUM ('sad')");
  const std::vector<std::pair<std::string, std::string>> columns = {
      {"bool", "i % 2 = 0"},
      {"bigint", "CASE i WHEN 9 THEN -9223372036854775808 ELSE (random() - 0.5) * 1e19 END"},
      {"text", "repeat('é', i * i / 9)"},
      {"smallint", "i * 163 - 32768"},
      {"timestamptz", "'2000-01-01'::timestamp + (random() - 0.3) ^ 5 * interval '290000 years'"},
      {"varchar(999)", "repeat('v', i)"},
      {"float8[]", "array_fill(i, ARRAY[i % 20])"},
      {"uuid", "md5(i::text)"},
      {"mood", "'sad'"},
      {"numeric", "round(((random() - 0.5) * 10 ^ (i % 60 - 30))::numeric, i % 90)"},
      {"\"char\"", "'c'"},
      {"date", "'2000-01-01'::date + ((random() - 0.2) ^ 5 * 2e9)::int"},
      {"name", "i"},
      {"timetz", "'12:00+01'"},
      {"oid", "i * 10000000::bigint"},
      {"bytea", "(SELECT string_agg(sha256(int4send(j)), '') FROM generate_series(0, i / 3) j)"},
      {"timestamp", "'0001-01-01'::timestamp + (i - 200) * interval '9.25 seconds'"},
      {"integer", "-i"}};
  query("CREATE TABLE every_kind (gone macaddr)");
  std::string values = "'08:00:2b:01:02:03'";
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const auto& [type, value] = columns[column];
    query("ALTER TABLE every_kind ADD c" + std::to_string(column) + " " + type);
    values.append(", CASE WHEN random() < 0.9 THEN (").append(value).append(")::" + type + " END");
  }
  query("INSERT INTO every_kind SELECT " + values + " FROM generate_series(0, 400) i");
  query(
      "INSERT INTO every_kind (c4, c9, c11) VALUES ('infinity', 'NaN', '-infinity'),"
      " ('-infinity', '-Infinity', 'infinity'), ('4713-01-01 BC', 'Infinity', '0001-12-31 BC')");
  query("ALTER TABLE every_kind DROP gone, ADD late int DEFAULT 7");

  const std::vector<heap::Type> types = types_of("every_kind");
  std::string printed;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const std::string number = std::to_string(column);
    printed.append(", format('%s', c").append(number).append("), t_attrs[").append(number);
    printed += " + 2]";
  }
  const Rows rows = query("SELECT t.ctid::text" + printed +
                          " FROM generate_series(0, pg_relation_size('every_kind') / 8192 - 1) p,"
                          " heap_page_item_attrs(get_raw_page('every_kind', p), 'every_kind')"
                          " JOIN every_kind t ON t_ctid = t.ctid");
  const TableFile file("every_kind");
  REQUIRE(rows.size() == 404);
  std::vector<heap::Field> fields(types.size());
  std::size_t compared = 0;
  for (const auto& row : rows) {
    const heap::Tuple& tuple = file.tuples.at(text_of(row[0]));
    REQUIRE(heap::read_fields(tuple, types, file.format, fields));
    CHECK(fields.back().presence == heap::Presence::missing);
    for (std::size_t column = 1; column <= columns.size(); ++column) {
      CAPTURE(column);
      CHECK(same_bytes(fields[column].bytes, row[2 * column]));
      CHECK((fields[column].presence == heap::Presence::null) == row[2 * column].empty());
      Buffer text(4000);
      const Result result = heap::print_field(fields[column], types[column], file.format, text);
      if (!result || types[column].kind == heap::Kind::other) continue;
      CHECK(text_of(ConstBytes(text).first(result.size)) == text_of(row[2 * column - 1]));
      ++compared;
    }
  }
  CHECK(compared > 4000);
}

TEST_CASE("a TOAST table's file holds the chunks that the server reads from it") {
  query("CREATE TABLE large (v bytea)");
  query(
      "INSERT INTO large SELECT (SELECT string_agg(sha256(int4send(j)), '')"
      " FROM generate_series(0, i * 7) j) FROM generate_series(9, 60) i");
  query("DELETE FROM large WHERE length(v) % 5 = 0");
  query("VACUUM large");
  const TableFile file(toast_table_of("large"));
  CHECK(file.format == heap::Format{8192, toast::native_byte_order, 8});
  const Rows rows = query("SELECT ctid::text, chunk_id || ' ' || chunk_seq, chunk_data FROM " +
                          toast_table_of("large"));
  REQUIRE(rows.size() == file.tuples.size());
  for (const auto& row : rows) {
    heap::Chunk chunk;
    REQUIRE(heap::read_chunk(file.tuples.at(text_of(row[0])), file.format, chunk));
    CHECK(std::to_string(chunk.value_id) + " " + std::to_string(chunk.number) == text_of(row[1]));
    CHECK(same_bytes(chunk.data, row[2]));
  }

  Buffer page(file.bytes.begin(), file.bytes.begin() + 8192);
  query("CREATE EXTENSION IF NOT EXISTS pageinspect");
  for (const std::uint32_t number : {0U, 1U, 131072U, 4000000000U}) {
    const auto checksum = static_cast<std::uint16_t>(std::stoi(text_of(
        query("SELECT page_checksum($1, " + std::to_string(number) + ")::text", &page)[0][0])));
    std::memcpy(&page[8], &checksum, sizeof checksum);
    CHECK(heap::check_checksum(page, number, file.format) == Result{Status::ok, 8192});
    CHECK(heap::check_checksum(page, number + 1, file.format).status == Status::wrong_checksum);
  }

  const Buffer index = query("SELECT pg_read_binary_file(pg_relation_filepath('" +
                             toast_table_of("large") + "_index'))")[0][0];
  heap::Format format;
  CHECK(heap::detect_format(index, format).status == Status::foreign_page);
}

TEST_CASE("a tuple's state is as certain as its page allows") {
  const auto states = [] {
    std::vector<State> all;
    for (const auto& entry : TableFile("fates").tuples) all.push_back(entry.second.state);
    return all;
  };
  for (const char* statement :
       {"CREATE TABLE fates (id int PRIMARY KEY)", "SET enable_seqscan = off",
        "INSERT INTO fates VALUES (1), (2), (3), (4)", "BEGIN", "INSERT INTO fates VALUES (5)",
        "DELETE FROM fates WHERE id = 2", "ROLLBACK", "DELETE FROM fates WHERE id = 3",
        "SELECT FROM fates WHERE id = 4 FOR UPDATE", "BEGIN", "INSERT INTO fates VALUES (6)",
        "DELETE FROM fates WHERE id = 6", "COMMIT", "RESET enable_seqscan"}) {
    query(statement);
  }
  using enum State;
  CHECK(states() == std::vector{probably_live, probably_deleted, probably_deleted, live,
                                probably_live, deleted});
  query("SELECT * FROM fates");
  CHECK(states() == std::vector{live, live, deleted, live, aborted, deleted});
  query("VACUUM FREEZE fates");
  CHECK(states() == std::vector{live, live, live});
}

TEST_CASE("every page of the catalog is sound") {
  for (const auto& row : query("SELECT oid::regclass::text FROM pg_class"
                               " WHERE relkind IN ('r', 't') AND oid < 10000")) {
    const TableFile file(text_of(row[0]));
    if (row[0].size() < 8 || text_of(ConstBytes(row[0]).first(8)) != "pg_toast") continue;
    for (const auto& entry : file.tuples) {
      heap::Chunk chunk;
      CHECK(heap::read_chunk(entry.second, file.format, chunk));
    }
  }
}

}  // namespace
}  // namespace pglz::test
