#include "export/recovery.hpp"

#ifdef PGLZ_WITH_LZ4
#include <lz4.h>
#endif

#include <algorithm>

#include "failure.hpp"
#include "io/output_buffer.hpp"
#include "stream_decoding.hpp"

namespace pglz::cli {
namespace {

using toast::ByteOrder;

// lz4 values that decode at the same time share this. A larger one decodes alone.
constexpr std::size_t lz4_memory = std::size_t{64} << 20;

void add_note(Outcome& outcome, const std::string& note) {
  outcome.note += (outcome.note.empty() ? "" : "; ") + note;
}

Result decode_pglz(Reader& stream, std::size_t raw_size, const File& file) {
  OutputBuffer output(file);
  const Result result = decode_stream(stream, raw_size, [&](std::string_view piece) {
    output.write(piece);
    return true;
  });
  if (result) output.flush();
  return result;
}

#ifdef PGLZ_WITH_LZ4
// A block can't be decoded in pieces, and the library's call needs both it and the value in memory.
// liblz4 can decode in place, from the end of the value's buffer, if the output never catches up
// with the input. The input that is left exceeds the output that is left by a 255th at most.
Result decode_lz4(Reader& block, const toast::Header& header, const File& file) {
  constexpr std::size_t wide_copy_margin = 64;
  Buffer space(header.raw_size + header.stored_size / 128 + wide_copy_margin);
  char* const input = space.data() + space.size() - header.stored_size;
  // liblz4 doesn't promise to overwrite the bytes of a match with offset 0.
  std::fill(space.data(), input, 0);
  std::size_t size = 0;
  for (auto piece = block.peek(); !piece.empty(); piece = block.peek()) {
    size += piece.copy(input + size, header.stored_size - size);
    block.skip(piece.size());
  }
  const int raw_size = static_cast<int>(header.raw_size);
  if (LZ4_decompress_safe(input, space.data(), static_cast<int>(size), raw_size) != raw_size) {
    return {Status::damaged_lz4};
  }
  file.write(space.view().substr(0, header.raw_size));
  return {Status::ok, header.raw_size};
}
#else
Result decode_lz4(Reader& /*block*/, const toast::Header& /*header*/, const File& /*file*/) {
  return {Status::unsupported};
}
#endif

}  // namespace

class Recovery::Reservation {
 public:
  Reservation(Recovery& owner, std::size_t size) : owner_(owner), size_(size) {
    std::unique_lock lock(owner.mutex_);
    owner.released_.wait(
        lock, [&] { return owner.reserved_ == 0 || owner.reserved_ + size <= lz4_memory; });
    owner.reserved_ += size;
  }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  ~Reservation() {
    const std::lock_guard lock(owner_.mutex_);
    owner_.reserved_ -= size_;
    owner_.released_.notify_all();
  }

 private:
  Recovery& owner_;
  std::size_t size_;
};

Outcome Recovery::recover(JoinedValue& value) {
  Outcome outcome{.id = value.id(), .stored_size = value.size(), .file_size = value.size()};
  std::unique_ptr<TemporaryFile> file;
  if (value.fault().empty()) {
    file = judge(value, outcome);
  } else {
    outcome.verdict = Verdict::incomplete;
    outcome.note = value.fault();
  }

  // Nothing in a raw value shows where it ends, so a sign that the dump is faulty has to count.
  if (outcome.verdict == Verdict::raw && !value.ends_with_full_chunk()) {
    if (value.last_row_may_be_cut()) {
      outcome.verdict = Verdict::incomplete;
      outcome.note = "the dump's last line has no line end and may be cut; if it is whole, add one";
    }
  } else if (outcome.verdict == Verdict::raw && (rows_lost_ || value.last_row_may_be_cut())) {
    outcome.verdict = Verdict::incomplete;
    outcome.note = "it ends with a full chunk, and the dump may have lost the next";
  }
  if (value.had_repeats()) add_note(outcome, "equal copies of a chunk were dropped");

  if (!file && value.size() != 0) file = value.release_file();
  if (file) publish(*file, outcome);
  return outcome;
}

// The other byte order needs a complete decode to count: a header alone is too easily plausible.
std::unique_ptr<TemporaryFile> Recovery::judge(JoinedValue& value, Outcome& outcome) {
  const std::string start(value.read()->peek(toast::max_header_size));
  const ByteOrder expected = options_.byte_order.value_or(ByteOrder::little);
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    if (options_.byte_order && order != expected) continue;
    toast::Header header;
    if (!toast::inspect_stored(start, value.size(), header, {.byte_order = order})) continue;

    std::string problem;
    if (auto file = decode(value, header, problem)) {
      outcome.verdict = Verdict::compressed;
      outcome.method = header.method;
      outcome.file_size = header.raw_size;
      outcome.note = order == expected ? "" : "big-endian";
      return file;
    }
    if (order == expected) {
      outcome.verdict = Verdict::doubtful;
      outcome.method = header.method;
      outcome.note = "its header claims " + count_of(header.raw_size, "byte") + ", but " + problem;
    }
  }
  return nullptr;
}

std::unique_ptr<TemporaryFile> Recovery::decode(JoinedValue& value, const toast::Header& header,
                                                std::string& problem) {
  const std::unique_ptr<Reader> stream = value.read();
  stream->peek(header.header_size);
  stream->skip(header.header_size);
  auto file = destination_.create(value.id());

  Result result;
  if (header.method == toast::Method::pglz) {
    result = decode_pglz(*stream, header.raw_size, file->file());
    problem = std::string(describe(result.status)) + " (byte " +
              std::to_string(header.header_size + result.position) + ")";
  } else {
    const Reservation memory(*this, header.raw_size);
    result = decode_lz4(*stream, header, file->file());
    problem = result.status == Status::unsupported ? "this pglz was built without lz4"
                                                   : describe(result.status);
  }
  return result ? std::move(file) : nullptr;
}

void Recovery::publish(TemporaryFile& file, Outcome& outcome) const {
  std::string name = std::to_string(outcome.id);
  if (outcome.verdict == Verdict::doubtful || outcome.verdict == Verdict::incomplete) {
    name += std::string(".") + verdict_names[static_cast<int>(outcome.verdict)];
  }
  const std::string path = destination_.folder + name;
  struct stat there {};
  const bool replaceable =
      options_.force && (::lstat(path.c_str(), &there) != 0 ||
                         !(dump_.is_stored_at(there) || S_ISDIR(there.st_mode)));
  if (file.publish(path, replaceable)) {
    outcome.file_name = name;
  } else {
    outcome.blocked = true;
    add_note(outcome, "not written: " + name +
                          (options_.force ? " is a folder or the dump" : " already exists"));
  }
}

}  // namespace pglz::cli
