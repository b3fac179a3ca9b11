// An open value is read in three ways. The prefix is a pass that keeps all it decodes. The stream
// is a pass that keeps only what matches can reach. A seek goes to the slice reader, which decodes
// as little as it can and keeps nothing.
#include "toast/open_value.hpp"

#include <algorithm>
#include <array>

#include "toast/layout.hpp"
#include "toast/salvage.hpp"
#include "toast/source_start.hpp"

namespace pglz::toast {
namespace {

/// A piece of the stream is still in the second-level cache when its user gets to it.
constexpr std::size_t max_piece = std::size_t{256} * 1024;
/// The prefix of a value up to this size gets room for all of it, and so never has to move.
constexpr std::size_t small_value = std::size_t{1} << 20U;

/// Whether it would fail in the same way again. Other failures are reported at once.
bool is_damage(Status status) {
  return status != Status::cancelled && status != Status::out_of_memory &&
         status != Status::source_failed;
}

}  // namespace

Result OpenValue::open(const Source& datum, const Source* joined, const Options& options) {
  is_open_ = false;
  has_true_end_ = true;
  header_ = {};
  std::array<std::uint8_t, max_header_size> room;
  ConstBytes start;
  if (!read_start(datum, room, start)) return {Status::source_failed};
  if (const Result found = inspect(start, header_, options); !found) return found;

  const bool external = header_.form == Form::external;
  if (!supports(header_.method)) {
    return {Status::unsupported, 0, external ? pointer_stored_size_at : word_size};
  }
  if (!external) {
    data_.open_inline(header_, datum, options);
  } else if (options.chunks.chunk_size == 0 ||
             (joined == nullptr && options.chunks.fetch == nullptr)) {
    return {Status::invalid_argument};
  } else if (joined == nullptr) {
    data_.open_chunks(header_, options, refuses_repeats);
  } else if (const Result agrees = data_.open_joined(header_, *joined, options); !agrees) {
    return agrees;
  }
  return finish_opening(options);
}

Result OpenValue::open_stored(const Source* stored, std::size_t size, const Options& options) {
  Result result = open_without_header(stored, size, options);
  Header found;
  // Asking without any bytes refuses an impossible size before anything is read.
  if (result) result = inspect_stored({}, size, found, options);
  if (result.status == Status::truncated_value) {
    std::array<std::uint8_t, word_size> word;
    result = data_.read(0, word);
    if (result) result = inspect_stored(word, size, found, options);
  }
  header_ = found;
  if (!result) return {result.status, 0, result.position};
  if (!supports(header_.method)) return {Status::unsupported};
  open_data(stored, options);
  return finish_opening(options);
}

Result OpenValue::open_plain(const Source* stored, std::size_t size, const Options& options) {
  const Result result = open_without_header(stored, size, options);
  if (size > std::min(options.max_size, max_value_size)) return {Status::too_large};
  return result ? finish_opening(options) : result;
}

Result OpenValue::open_without_header(const Source* stored, std::size_t size,
                                      const Options& options) {
  is_open_ = false;
  has_true_end_ = false;
  header_ = {.datum_size = size, .stored_size = size, .raw_size = size};
  if (stored == nullptr && (options.chunks.chunk_size == 0 || options.chunks.fetch == nullptr)) {
    return {Status::invalid_argument};
  }
  open_data(stored, options);
  return {};
}

void OpenValue::open_data(const Source* stored, const Options& options) {
  stored != nullptr ? data_.open_inline(header_, *stored, options)
                    : data_.open_chunks(header_, options, refuses_repeats);
}

Result OpenValue::open_stream(const Source& stream, std::size_t raw_size) {
  has_true_end_ = false;
  header_ = {Form::compressed, Method::pglz, 0, stream.size(), stream.size(), raw_size};
  data_.open_inline(header_, stream, {});
  return finish_opening({});
}

Result OpenValue::finish_opening(const Options& options) {
  is_open_ = true;
  byte_order_ = options.byte_order;
  last_read_end_ = unknown_size;
  prefix_pass_.restart();
  restart_stream();
  return {Status::ok, header_.raw_size};
}

void OpenValue::restart_stream() {
  stream_pass_.restart();
  window_start_ = 0;
}

Result OpenValue::read(std::size_t offset, MutableBytes output, ReadOptions options) {
  if (header_.form != Form::external && !data_.has_all()) return data_.has_all();
  output = output.first(size_from(offset, output.size()));
  if (output.empty()) return {};
  if (options.cancel.requested == nullptr) options.cancel = cancel;
  const bool goes_on = offset == last_read_end_ && options.index == nullptr;
  last_read_end_ = offset + output.size();

  Result result{Status::ok, output.size()};
  if (output.size() == header_.raw_size) {
    result = read_all(output, options.cancel);
  } else if (const ConstBytes decoded = decoded_prefix(); last_read_end_ <= decoded.size()) {
    std::copy_n(decoded.data() + offset, output.size(), output.begin());
  } else if (header_.method == Method::none) {
    result = data_.read(offset, output);
  } else if (header_.method == Method::lz4 || goes_on || !data_.has_all()) {
    result = copy_from_stream(offset, output, options.cancel);
  } else {
    result = seek(offset, output, options);
  }
  if (!result) result.size = 0;
  return result;
}

Result OpenValue::seek(std::size_t offset, MutableBytes output, ReadOptions options) {
  options.raw_size = has_true_end_ ? header_.raw_size : unknown_size;
  Result result = pglz::decompress_slice(data_.source(), offset, output, options);
  if (result.status == Status::source_failed) return data_.last_read();
  if (result && result.size < output.size() && header_.raw_size != unknown_size) {
    result = {Status::truncated_stream, 0, data_.size()};
  }
  if (!result && result.status != Status::invalid_argument) result.position += data_.start();
  return result;
}

Result OpenValue::copy_from_stream(std::size_t offset, MutableBytes output, Cancel stop) {
  std::size_t filled = 0;
  while (filled < output.size()) {
    ConstBytes piece;
    const Result result = stream(offset + filled, piece, output.size() - filled, stop);
    if (!result) return result;
    if (piece.empty()) break;
    std::copy(piece.begin(), piece.end(), output.data() + filled);
    filled += piece.size();
  }
  return {Status::ok, filled};
}

ConstBytes OpenValue::decoded_prefix() const {
  if (header_.method == Method::none && data_.in_memory()) return data_.resident();
  if (prefix_pass_.produced() == 0) return {};
  return {prefix_.data() + plain_header_size, prefix_pass_.produced()};
}

Result OpenValue::extend_prefix(std::size_t size, Cancel stop) {
  if (header_.raw_size > max_value_size) return {Status::too_large};
  const std::size_t decoded = prefix_pass_.produced();
  const std::size_t end = prefix_pass_.next_stop(size);
  const std::size_t room = header_.raw_size <= small_value ? header_.raw_size : end;
  const ConstBytes kept(prefix_.data(), decoded == 0 ? 0 : plain_header_size + decoded);
  if (!prefix_.reserve(plain_header_size + room, kept)) return {Status::out_of_memory, decoded};
  return prefix_pass_.advance({prefix_.data() + plain_header_size, end}, 0, stop);
}

Result OpenValue::prefix(std::size_t size, ConstBytes& bytes) {
  size = std::min(size, header_.raw_size);
  Result result;
  if (decoded_prefix().size() < size) result = extend_prefix(size, cancel);
  bytes = decoded_prefix();
  if (bytes.size() >= size && is_damage(result.status)) result = {};
  result.size = bytes.size();
  return result;
}

Result OpenValue::detoast(ConstBytes& datum) {
  datum = {};
  const Result result = extend_prefix(header_.raw_size, cancel);
  if (!result) return result;
  const std::size_t datum_size = plain_header_size + header_.raw_size;
  store_word(prefix_.data(), size_word(datum_size, byte_order_), byte_order_);
  datum = {prefix_.data(), datum_size};
  return result;
}

Result OpenValue::read_all(MutableBytes output, Cancel stop) {
  if (output.size() < header_.raw_size) return {Status::output_too_small};
  if (prefix_pass_.produced() != 0) {
    const Result result = extend_prefix(header_.raw_size, stop);
    std::copy_n(prefix_.data() + plain_header_size, result.size, output.begin());
    return result;
  }
  // The pass is only borrowed: its output is not kept.
  const Result result = prefix_pass_.advance(output.first(header_.raw_size), 0, stop);
  prefix_pass_.restart();
  return result;
}

Result OpenValue::extend_stream(std::size_t wanted, Cancel stop) {
  const std::size_t produced = stream_pass_.produced();
  // Pieces double, so that a short read stays cheap and many short ones don't each slide the
  // window.
  const std::size_t size = std::min(std::max(wanted - produced, produced), max_piece);
  const std::size_t end = stream_pass_.next_stop(produced + size);
  const std::size_t start = std::max(window_start_, stream_pass_.history_start());
  const ConstBytes kept(window_.data() + (start - window_start_), produced - start);
  if (!window_.reserve(end - start, kept)) return {Status::out_of_memory, produced};
  window_start_ = start;
  const Result result = stream_pass_.advance({window_.data(), end - start}, start, stop);
  if (result.status != Status::truncated_stream || header_.raw_size != unknown_size) return result;
  header_.raw_size = result.size;
  return {Status::ok, result.size};
}

Result OpenValue::stream(std::size_t offset, ConstBytes& piece, std::size_t limit, Cancel stop) {
  piece = {};
  if (limit == 0) return {Status::invalid_argument};
  offset = std::min(offset, header_.raw_size);
  limit = size_from(offset, limit);
  if (offset < window_start_) restart_stream();

  while (stream_pass_.produced() <= offset) {
    const Result result = extend_stream(offset + limit, stop);
    const bool has_piece = stream_pass_.produced() > offset;
    // Damage that lies beyond the piece will be met again.
    if (!result && !(has_piece && is_damage(result.status))) return result;
    if (!has_piece && stream_pass_.produced() == header_.raw_size) return result;
  }
  piece = {window_.data() + (offset - window_start_),
           std::min(limit, stream_pass_.produced() - offset)};
  return {Status::ok, piece.size()};
}

Result OpenValue::validate() {
  const bool has_all = prefix_pass_.produced() == header_.raw_size;
  ConstBytes none;
  const Result result = has_all ? extend_prefix(header_.raw_size, cancel)
                                : stream(header_.raw_size, none, unknown_size, cancel);
  if (!result || !(has_all ? prefix_pass_ : stream_pass_).overshot()) return result;
  return {Status::overshoot, result.size, data_.start() + data_.size()};
}

Result OpenValue::salvage(const SalvageSink& value, SalvageReport& report,
                          const SalvageSink& unplaced) {
  if (header_.raw_size > max_value_size) return {Status::too_large};
  const bool is_bare = header_.method == Method::pglz && header_.header_size == 0;
  const bool has_true_end = has_true_end_ || (!is_bare && data_.ends_in_short_chunk());
  return toast::salvage({header_, data_, has_true_end, allocator, cancel}, value, report, unplaced);
}

}  // namespace pglz::toast
