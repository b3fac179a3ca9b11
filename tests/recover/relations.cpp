// A table's files and the commit log, through the C interface.
#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "pglz/libpglz_recover.h"
#include "pglz/recover.hpp"
#include "support/pages.hpp"
#include "support/printing.hpp"

namespace pglz::test {
namespace {

namespace fs = std::filesystem;

constexpr heap::Format usual;

/// Of a page from toast_page().
std::size_t tuple_at(std::size_t item) {
  return usual.page_size - item * (heap::chunk_size(usual) + 36);
}

/// Its tuples link to their own places.
Buffer page_at(std::size_t block) {
  Buffer page = toast_page(usual);
  for (std::size_t item = 1; item <= 4; ++item) {
    put(page, tuple_at(item) + 12, 2, block >> 16U, usual);
    put(page, tuple_at(item) + 14, 2, block, usual);
    put(page, tuple_at(item) + 16, 2, item, usual);
  }
  return page;
}

struct Cluster {
  fs::path folder = fs::temp_directory_path() / ("pglz-recover." + std::to_string(::getpid()));
  libpglz_relation* relation = nullptr;

  Cluster() {
    fs::create_directories(folder / "xact");
    REQUIRE(libpglz_relation_create(nullptr, nullptr, nullptr, &relation).status == LIBPGLZ_OK);
  }
  ~Cluster() {
    libpglz_relation_destroy(relation);
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  void write(const std::string& name, const std::vector<Buffer>& pages) const {
    std::ofstream file(folder / name, std::ios::binary);
    for (const Buffer& page : pages) {
      file.write(reinterpret_cast<const char*>(page.data()), std::ssize(page));
    }
  }

  [[nodiscard]] libpglz_status open(bool with_log = false,
                                    const libpglz_cancel* cancel = {}) const {
    return libpglz_relation_open(relation, (folder / "7").c_str(),
                                 with_log ? (folder / "xact").c_str() : nullptr, false, cancel)
        .status;
  }

  /// The blocks that have tuples, and the faults as BLOCK:STATUS.
  [[nodiscard]] std::string scan() const {
    REQUIRE(open() == LIBPGLZ_OK);
    std::string seen;
    for (;;) {
      std::uint32_t block = 0;
      std::size_t item = 0;
      libpglz_heap_tuple tuple;
      const libpglz_result result = libpglz_relation_next(relation, &block, &item, &tuple);
      if (result.status != LIBPGLZ_OK) {
        seen += std::to_string(block) + ":" + std::to_string(result.status) + " ";
        continue;
      }
      if (result.size == 0) return seen;
      if (item == 1) seen += std::to_string(block) + " ";
      libpglz_heap_tuple again;
      REQUIRE(libpglz_relation_read(relation, block, item, &again).size == tuple.size);
      CHECK(same_bytes({again.data, again.size}, {tuple.data, tuple.size}));
    }
  }
};

TEST_CASE("a tuple's state follows from its hints, the commit log and its link") {
  // In the log's second file. One more lies in a file that is missing.
  constexpr std::uint32_t running = (1U << 20U) + 5000;
  constexpr std::uint32_t committed = running + 1;
  constexpr std::uint32_t aborted = running + 2;
  constexpr std::uint32_t unlogged = 700;
  constexpr std::uint32_t beyond = running + 40000;
  constexpr unsigned frozen = 0x0300;
  constexpr unsigned lock_only = 0x0080;
  constexpr unsigned group = 0x1000;
  struct Case {
    std::uint32_t xmin;
    std::uint32_t xmax;
    unsigned flags;
    bool is_updated;
    std::string without_log;
    std::string with_log;
  };
  Cluster cluster;
  Buffer log(usual.page_size);
  log[5000 / 4] = 1U << 2U | 2U << 4U;
  cluster.write("xact/0001", {log});
  for (const Case& given :
       std::vector<Case>{{committed, 0, 0, false, "probably_live", "live"},
                         {aborted, 0, 0, false, "probably_live", "aborted"},
                         {running, 0, 0, false, "probably_live", "probably_aborted"},
                         {unlogged, 0, 0, false, "probably_live", "probably_live"},
                         {beyond, 0, 0, false, "probably_live", "probably_live"},
                         {aborted, 0, frozen, false, "live", "live"},
                         {aborted, aborted, 0, true, "replaced", "aborted"},
                         {committed, committed, 0, false, "deleted", "deleted"},
                         {2, committed, 0, false, "probably_deleted", "deleted"},
                         {2, committed, 0, true, "probably_replaced", "replaced"},
                         {2, aborted, 0, true, "probably_replaced", "live"},
                         {2, running, 0, false, "probably_deleted", "probably_live"},
                         {2, unlogged, 0, false, "probably_deleted", "probably_deleted"},
                         {2, committed, lock_only, false, "live", "live"},
                         {2, committed, lock_only | group, false, "live", "live"},
                         {2, aborted, group, true, "probably_replaced", "probably_replaced"}}) {
    Buffer page = page_at(0);
    put(page, tuple_at(1), 4, given.xmin, usual);
    put(page, tuple_at(1) + 4, 4, given.xmax, usual);
    put(page, tuple_at(1) + 16, 2, given.is_updated ? 2 : 1, usual);
    put(page, tuple_at(1) + 20, 2, given.flags, usual);
    cluster.write("7", {page});
    for (const bool with_log : {false, true}) {
      INFO(given.xmin, " ", given.xmax, " ", given.flags, " ", with_log);
      REQUIRE(cluster.open(with_log) == LIBPGLZ_OK);
      libpglz_heap_tuple tuple;
      REQUIRE(libpglz_relation_read(cluster.relation, 0, 1, &tuple).size != 0);
      CHECK(libpglz_state_name(tuple.state) == (with_log ? given.with_log : given.without_log));
    }
  }
}

TEST_CASE("a scan numbers the blocks of segments, and goes on after each fault") {
  Cluster cluster;
  cluster.write("7", {page_at(0), Buffer(usual.page_size), page_at(2)});
  cluster.write("7.1", {page_at(3)});
  cluster.write("7.2", {});
  cluster.write("7.01", {page_at(9)});
  CHECK(cluster.scan() == "0 1:80 2 3 ");
  cluster.write("7.1", {page_at(131072), Buffer(100, 1)});
  cluster.write("7.3", {page_at(393216)});
  CHECK(cluster.scan() == "0 1:80 2 131072:96 131072 131073:48 393216:96 393216 ");
  libpglz_heap_tuple tuple;
  CHECK(libpglz_relation_read(cluster.relation, 1, 1, &tuple).status == LIBPGLZ_ZEROED_PAGE);
  CHECK(libpglz_relation_read(cluster.relation, 3, 1, &tuple).status == LIBPGLZ_INVALID_ARGUMENT);
  CHECK(libpglz_relation_read(cluster.relation, 0, 5, &tuple).status == LIBPGLZ_INVALID_ARGUMENT);
  CHECK_FALSE(libpglz_relation_has_changed(cluster.relation));
  cluster.write("7.3", {});
  CHECK(libpglz_relation_has_changed(cluster.relation));
  CHECK(libpglz_relation_read(cluster.relation, 393216, 1, &tuple).status == LIBPGLZ_SOURCE_FAILED);
}

TEST_CASE("a timeline's id is no wrong checksum, unless other pages have checksums") {
  Cluster cluster;
  Buffer old = page_at(1);
  put(old, 8, 2, 1, usual);
  Buffer first = page_at(0);
  cluster.write("7", {first, old});
  CHECK(cluster.scan() == "0 1 ");
  put(first, 8, 2, 256, usual);
  cluster.write("7", {first, old});
  CHECK(cluster.scan() == "0:84 1 ");
  for (std::size_t sum = 1; !heap::check_checksum(first, 0, usual); ++sum) {
    put(first, 8, 2, sum, usual);
  }
  cluster.write("7", {first, old});
  CHECK(cluster.scan() == "0 1:84 ");
}

TEST_CASE("opening names what is wrong") {
  Cluster cluster;
  CHECK(cluster.open() == LIBPGLZ_SOURCE_FAILED);
  CHECK(libpglz_relation_subject(cluster.relation) == (cluster.folder / "7").string());
  cluster.write("7", {});
  CHECK(cluster.scan().empty());
  CHECK(cluster.open(true) == LIBPGLZ_NO_COMMIT_LOG);
  cluster.write("7", {Buffer(usual.page_size, 1)});
  CHECK(cluster.open() == LIBPGLZ_GARBAGE_PAGE);
  const libpglz_cancel cancel{[](void*) { return true; }, nullptr};
  CHECK(cluster.open(false, &cancel) == LIBPGLZ_CANCELLED);
  recover::Relation starved(
      {[](void*, std::size_t) -> void* { return nullptr; }, [](void*, void*) {}});
  CHECK(starved.open("7").status == Status::out_of_memory);
}

}  // namespace
}  // namespace pglz::test
