// Values as large as PostgreSQL allows, and sizes beyond each limit.
#include <doctest/doctest.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cstring>

#include "pglz/pglz.hpp"
#include "support/chunks.hpp"
#include "support/compression.hpp"
#include "support/files.hpp"
#include "support/printing.hpp"
#include "support/reference.hpp"

namespace pglz::test {
namespace {

constexpr std::size_t megabyte = std::size_t{1} << 20;

/// Zeros that take no memory until they are written.
class Mapping : public MutableBytes {
 public:
  explicit Mapping(std::size_t size, int protection = PROT_READ | PROT_WRITE)
      : MutableBytes(
            mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
            size) {
    REQUIRE(static_cast<void*>(data()) != MAP_FAILED);
#ifdef MADV_HUGEPAGE
    madvise(data(), size, MADV_HUGEPAGE);
#endif
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    munmap(data(), size());
  }
};

/// Puts real data at both ends, and across every multiple of 128 MB, where a counter would wrap.
void scatter_text(MutableBytes value) {
  const Buffer& text = real_data()[1];
  std::copy(text.begin(), text.end(), value.begin());
  for (std::size_t at = 128 * megabyte; at + text.size() < value.size(); at += 128 * megabyte) {
    std::copy(text.begin(), text.end(), value.begin() + (at - text.size() / 2));
  }
  std::copy_backward(text.begin(), text.end(), value.end());
}

void check_slices(ConstBytes stream, ConstBytes value) {
  Buffer saved(index_bound(value.size(), megabyte));
  saved.resize(build_index(stream, saved, megabyte).size);
  SeekIndex index;
  REQUIRE(index.load(saved, stream));
  Buffer part(1000);
  const std::size_t offset = (value.size() - 1) / (128 * megabyte) * (128 * megabyte) - 500;
  for (const ReadOptions& options :
       {ReadOptions{}, {.raw_size = value.size()}, {.index = &index}}) {
    CHECK_EQ(decompress_slice(stream, offset, part, options), Result{.size = part.size()});
    CHECK(same_bytes(part, value.subspan(offset, part.size())));
    CHECK_EQ(decompress_suffix(stream, part, options), Result{.size = part.size()});
    CHECK(same_bytes(part, value.last(part.size())));
  }
}

void check_streaming(ConstBytes stream, ConstBytes value) {
  StreamDecoder decoder(value.size());
  Buffer piece(megabyte);
  for (ConstBytes rest = value; !rest.empty();) {
    const StreamDecoder::Step step = decoder.decode(stream, piece);
    REQUIRE((step.written != 0 && step.written <= rest.size()));
    REQUIRE(same_bytes({piece.data(), step.written}, rest.first(step.written)));
    stream = stream.subspan(step.consumed);
    rest = rest.subspan(step.written);
  }
  CHECK_EQ(decoder.finish(), Result{.size = value.size()});
}

TEST_CASE("the largest value is stored and read at every level") {
  const Mapping value(toast::max_value_size);
  scatter_text(value);
  const Mapping stored(toast::store_bound(value.size()));
  const Mapping copy(value.size());
  for (const Level level : all_levels) {
    CAPTURE(static_cast<int>(level));
    toast::Header pointer;
    REQUIRE(toast::store(value, stored, pointer, {.compression = {level, default_strategy}}));
    REQUIRE(pointer.method == toast::Method::pglz);
    ConstBytes chunks = stored.subspan(pointer.datum_size, pointer.stored_size);
    std::memset(copy.data(), 1, copy.size());
    CHECK_EQ(toast::decompress(stored, copy, {.chunks = {fetch_from_joined, &chunks}}),
             Result{.size = value.size()});
    CHECK(same_bytes(copy, value));
    if (level != Level::postgres) continue;

    const ConstBytes stream =
        chunks.subspan(toast::compressed_header_size - toast::plain_header_size);
    const std::int32_t size =
        pglz_compress(value.data(), toast::max_value_size, copy.data(), &default_strategy);
    CHECK(same_bytes(stream, copy.first(std::max(size, 0))));
    CHECK_EQ(validate(stream, value.size()), Result{.size = value.size()});
    check_streaming(stream, value);
    check_slices(stream, value);
  }
}

TEST_CASE("a bare stream may stand for more than 4 GB") {
  const Mapping value(4200 * megabyte);
  scatter_text(value);
  const Mapping room(128 * megabyte);
  const Result result = compress(value, room, {.level = Level::fast});
  REQUIRE(result);
  CHECK_EQ(validate(room.first(result.size)), Result{.size = value.size()});
  check_streaming(room.first(result.size), value);
  check_slices(room.first(result.size), value);
}

/// While it lives, the process can get no more than a few megabytes of writable memory.
class MemoryCap {
 public:
  MemoryCap() {
    getrlimit(RLIMIT_DATA, &before_);
    const rlimit cap{64 * megabyte, before_.rlim_max};
    REQUIRE_EQ(setrlimit(RLIMIT_DATA, &cap), 0);
  }
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap() { setrlimit(RLIMIT_DATA, &before_); }

 private:
  rlimit before_{};
};

TEST_CASE("a size past a limit is refused before anything is touched, fetched or allocated") {
  const MemoryCap cap;
  const Mapping untouchable(std::size_t{INT32_MAX} + 1, PROT_NONE);
  const MutableBytes too_large = untouchable.first(toast::max_value_size + 1);
  toast::Header header;
  CHECK_EQ(toast::store(too_large, untouchable, header).status, Status::too_large);
  CHECK_EQ(toast::write_plain_header(too_large.size(), untouchable).status, Status::too_large);
  CHECK_EQ(toast::write_compressed_header(too_large.size(), 100, untouchable).status,
           Status::too_large);
  CHECK_EQ(toast::restore_page(too_large, {.server_version = 15}, too_large).status,
           Status::too_large);
  CHECK_EQ(toast::decompress_stored(too_large, untouchable).status, Status::bad_header);
  for (const Level level : all_levels) {
    CHECK_EQ(compress(untouchable, untouchable, {level, always_strategy}).status, Status::gave_up);
  }

  const auto never_fetch = [](void*, const toast::Header&, std::size_t, std::size_t,
                              toast::ChunkSink&) {
    FAIL_CHECK("chunks were fetched");
    return false;
  };
  const auto read = [&](const char* datum, std::size_t max_size = toast::max_value_size) {
    const toast::Options options{.max_size = max_size, .chunks = {never_fetch}};
    return toast::decompress(from_hex(datum), untouchable, options).status;
  };
  // Pointers: tag, raw size + 4, stored size, and the two ids.
  const char* const largest =
      "0112"
      "ffffff3f"
      "00000020"
      "0100000001000000";
  const char* const one_more =
      "0112"
      "00000040"
      "00000020"
      "0100000001000000";
  const char* const from_few_bytes =
      "0112"
      "ffffff3f"
      "00100000"
      "0100000001000000";
  CHECK_EQ(read(largest, toast::max_value_size - 1), Status::too_large);
  CHECK_EQ(read(one_more), Status::bad_header);
  CHECK_EQ(read(from_few_bytes), Status::bad_header);
  // This one is within every limit but the cap, which shows that the cap holds.
  const auto pointer = from_hex(largest);
  toast::Reader reader;
  REQUIRE(reader.open(pointer, {.chunks = {never_fetch}}));
  ConstBytes datum;
  CHECK_EQ(reader.detoast(datum).status, Status::out_of_memory);
}

}  // namespace
}  // namespace pglz::test
