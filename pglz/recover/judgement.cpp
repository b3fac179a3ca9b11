// Only a value's pointer records whether it is compressed. Without it, the first four stored bytes
// are taken for a header if they are plausible. But many files start with four such bytes, gzip's
// and PDF's among them. So the start must decode too, and where it doesn't, the value is plain if
// it looks like something that people store.
#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "pglz/decode.hpp"
#include "pglz/recover.hpp"
#include "toast/growing_buffer.hpp"

namespace pglz::recover {
namespace {

using namespace std::string_view_literals;
using toast::ByteOrder;

/// Bytes that are no stream fail before they have given this many.
constexpr std::size_t chance_output_size = 1024;
/// Fewer bytes than this may look like a stream by chance.
constexpr std::size_t least_stream_sample = 16;
constexpr std::size_t stream_sample_size = 4096;
constexpr std::size_t plain_sample_size = 16384;

constexpr std::pair<std::string_view, const char*> archives[] = {{"\x1f\x8b\x08", "gzip"},
                                                                 {"\x28\xb5\x2f\xfd", "zstd"},
                                                                 {"\xfd\x37zX", "xz"},
                                                                 {"\x04\x22\x4d\x18", "lz4"},
                                                                 {"BZh9", "bzip2"}};

/// Only those whose first four bytes can pass for the header of a compressed value.
constexpr std::string_view file_starts[] = {
    "%PDF",    "\x89PNG", "PK\3\4", "GIF8", "RIFF",       "OggS",    "fLaC",          "ID3",
    "\177ELF", "PAR1",    "SQLi",   "Rar!", "7z\xbc\xaf", "II*\0"sv, "MM\0*"sv,       "MZ\x90\0"sv,
    "PGDMP",   "\0asm"sv, "wOFF",   "wOF2", "\x89HDF",    "\x93NUM", "\xac\xed\0\5"sv};

bool has_at(ConstBytes bytes, std::size_t at, std::string_view text) {
  return bytes.size() >= at + text.size() &&
         std::string_view(reinterpret_cast<const char*>(&bytes[at]), text.size()) == text;
}

ConstBytes stream_sample(ConstBytes bytes) {
  return bytes.first(std::min(bytes.size(), stream_sample_size));
}

/// In a stream, control bytes and short matches make some bytes far commoner than others.
bool is_even(ConstBytes bytes) {
  std::array<std::uint32_t, 256> counts{};
  for (const std::uint8_t byte : bytes) ++counts[byte];
  const std::size_t mean = bytes.size() / counts.size();
  // That is nine standard deviations above the mean of noise, or more.
  return bytes.size() >= plain_sample_size / 4 && std::ranges::max(counts) < mean + mean / 2 + 40;
}

bool is_printable(unsigned character) {
  return (character >= ' ' && character != 0x7f) || character == '\t' || character == '\n' ||
         character == '\r';
}

/// UTF-16 starts with a byte order mark or with ASCII, in which every other byte is 0.
bool reads_as_text(ConstBytes bytes) {
  if (bytes.size() < toast::plain_header_size) return false;
  const bool little = has_at(bytes, 0, "\xff\xfe") || (bytes[1] == 0 && bytes[3] == 0);
  const bool big = has_at(bytes, 0, "\xfe\xff") || (bytes[0] == 0 && bytes[2] == 0);
  if (!little && !big) return std::ranges::all_of(bytes, is_printable);
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    if (bytes[at + (little ? 1 : 0)] == 0 && !is_printable(bytes[at + (little ? 0 : 1)])) {
      return false;
    }
  }
  return true;
}

/// A well-known kind of file, text, or as even as encrypted data.
bool is_plain_data(ConstBytes start) {
  const auto starts_so = [&](std::string_view magic) { return has_at(start, 0, magic); };
  const bool is_video = has_at(start, 4, "ftyp");
  return is_video || archive_tool(start) != nullptr || reads_as_text(start) || is_even(start) ||
         std::ranges::any_of(file_starts, starts_so);
}

/// Whether it says nothing of the bytes.
bool is_mishap(const Result& result) {
  return result.status == Status::source_failed || result.status == Status::out_of_memory ||
         result.status == Status::cancelled;
}

}  // namespace

const char* archive_tool(ConstBytes start) noexcept {
  for (const auto& [magic, tool] : archives) {
    if (has_at(start, 0, magic)) return tool;
  }
  return nullptr;
}

bool starts_like_stream(ConstBytes start) noexcept {
  const Result result = validate(stream_sample(start));
  return start.size() >= least_stream_sample && (result || result.status == Status::truncated_tag);
}

Result inspect_first_chunks(ConstBytes start, ByteOrder order, toast::Header& header) noexcept {
  Result result{Status::bad_header};
  for (std::size_t size = toast::plain_header_size + 1;
       size <= toast::max_value_size && result.status == Status::bad_header; size *= 2) {
    result = toast::inspect_stored(start, size, header, {.byte_order = order});
  }
  return result;
}

bool starts_like_chunks(ConstBytes start, ByteOrder order) noexcept {
  toast::Header header;
  if (!inspect_first_chunks(start, order, header) || header.method != toast::Method::pglz) {
    return false;
  }
  // Zeros are a valid stream too, but one without matches.
  const ConstBytes stream = stream_sample(start.subspan(header.header_size));
  return starts_like_stream(stream) && validate(stream).size > stream.size() * 8 / 9 + 1;
}

Result ChunkSet::open_without_pointer(toast::Reader& reader, toast::Options options,
                                      Judgement& judgement, bool byte_order_is_known) noexcept {
  const std::size_t size = stored_size();
  judgement = {Guess::unknown, size == 0 ? Result{Status::missing_chunk} : check(size)};
  if (is_mishap(judgement.whole)) return judgement.whole;
  options.chunks = chunks();
  // A header that only seems to be one must not count against the caller's limit.
  toast::Options trial{.byte_order = options.byte_order, .chunks = options.chunks};
  const auto finish = [&](Guess guess, std::size_t stored, const Result& fault = {}) {
    judgement.guess = guess;
    if (judgement.whole) judgement.whole = fault;
    if (guess == Guess::plain || guess == Guess::unknown) return reader.open_plain(stored, options);
    return reader.open_stored(stored, options);
  };
  if (!judgement.whole && judgement.whole.position == 0) return finish(Guess::unknown, size);

  // The stream is the same in both orders, so only the whole of it tells which raw size is right.
  if (!byte_order_is_known) {
    trial.byte_order = options.byte_order == ByteOrder::big ? ByteOrder::little : ByteOrder::big;
    if (reader.open_stored(size, trial) && reader.validate()) {
      options.byte_order = trial.byte_order;
      return finish(Guess::compressed, size);
    }
    trial.byte_order = options.byte_order;
  }

  Result decoded = reader.open_stored(size, trial);
  const bool has_header = reader.header().method != toast::Method::none;
  ConstBytes piece;
  if (decoded) decoded = reader.stream(chance_output_size - 1, piece, 1);
  if (decoded) return finish(Guess::compressed, size);
  if (is_mishap(decoded)) return decoded;

  toast::GrowingBuffer room(allocator_);
  if (!room.reserve(plain_sample_size)) return {Status::out_of_memory};
  const std::size_t intact = judgement.whole ? size : judgement.whole.position * chunk_size_;
  const MutableBytes start(room.data(), std::min({intact, size, plain_sample_size}));
  Result read = reader.open_plain(size, trial);
  if (read) read = reader.read(0, start);
  if (is_mishap(read)) return read;
  // Only a surplus chunk, which is a fault already, can fail this read, and only once it is done.
  if (has_header && !is_plain_data(start)) return finish(Guess::doubtful, size, decoded);
  if (size % chunk_size_ != 0) return finish(Guess::plain, size);

  // Lost last chunks can make a header implausible. More holes at the end mend that.
  const Result lost_end{Status::missing_chunk, 0, size / chunk_size_};
  if (!has_header && starts_like_chunks(start, options.byte_order)) {
    for (std::size_t longer = 2 * size; longer <= toast::max_value_size; longer *= 2) {
      if (reader.open_stored(longer, trial)) return finish(Guess::compressed, longer, lost_end);
    }
  }
  return finish(Guess::plain, size, lost_end);
}

Result salvage(toast::Reader& reader, Guess guess, const toast::SalvageSink& value,
               toast::SalvageReport& report, const toast::SalvageSink& unplaced) noexcept {
  const Result result = reader.salvage(value, report, unplaced);
  if (!result || guess != Guess::unknown) return result;
  report.suspect_size += std::exchange(report.known_size, 0);
  const std::size_t size = reader.header().raw_size;
  const bool goes_on = size == 0 || value.doubt == nullptr ||
                       value.doubt(value.context, 0, size, toast::Doubt::suspect);
  return {goes_on ? Status::ok : Status::cancelled};
}

}  // namespace pglz::recover
