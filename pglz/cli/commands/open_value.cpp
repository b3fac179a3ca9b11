#include "commands/open_value.hpp"

#include "pglz/stream.hpp"

namespace pglz::cli {
namespace {

using toast::Method;

LentSource::Read read_from(ValueInput& input, std::size_t origin) {
  return [&input, origin](std::size_t offset, MutableBytes buffer) {
    return input.read(origin + offset, buffer) == buffer.size();
  };
}

}  // namespace

OpenValue::OpenValue(ValueInput& input, const Options& options)
    : input_(input),
      options_(options),
      header_(input.header()),
      whole_(read_from(input, 0)),
      payload_(read_from(input, header_.header_size)),
      is_bare_(options.framing == Framing::raw) {
  if (header_.form == toast::Form::external || !options.salvage) input.check_end();
  if (header_.form == toast::Form::external) {
    const std::string value = std::to_string(header_.value_id);
    const std::string table = std::to_string(header_.table_id);
    throw BadValue("this is only a pointer: the value's " + count_of(header_.raw_size, "byte") +
                   " lie in the TOAST table with OID " + table + ", under chunk_id " + value +
                   ". `SELECT " + table +
                   "::regclass` names it. Give `pglz export` the output of " +
                   "`COPY (SELECT * FROM that_table WHERE chunk_id = " + value + ") TO STDOUT`");
  }
  if (!toast::supports(header_.method)) throw BadValue(built_without_lz4);
  if (is_bare_) return;

  const Source bytes = whole_.first(input.size().value_or(header_.datum_size));
  const toast::Options reading{.byte_order = input.byte_order()};
  const Result opened = options.framing == Framing::chunks ? reader_.open_stored(bytes, reading)
                                                           : reader_.open(bytes, reading);
  // The Reader refuses chunks that are too few for their header, but their stream still has a
  // start.
  is_bare_ = opened.status == Status::bad_header && header_.method == Method::pglz;
  if (!is_bare_) check(opened);
}

std::size_t OpenValue::stream(std::size_t offset, const Take& take) {
  Result result;
  if (is_bare_) {
    result = stream_bare(header_.raw_size, offset, take);
  } else {
    ConstBytes piece;
    while ((result = reader_.stream(offset, piece)) && !piece.empty()) {
      offset += piece.size();
      if (!take(as_text(piece))) return offset;
    }
    result.size = offset;
  }
  if (result.status == Status::cancelled) return result.size;
  if (result) input_.finish();
  return check(result, is_bare_ ? header_.header_size : 0);
}

Result OpenValue::stream_bare(std::size_t raw_size, std::size_t offset, const Take& take) {
  // Both stay in the second-level cache.
  Buffer stored(ByteStream::default_piece_size);
  Buffer piece(ByteStream::default_piece_size);
  StreamDecoder decoder(raw_size);
  std::string_view rest;
  for (std::size_t next = header_.header_size, produced = 0;;) {
    if (rest.empty()) {
      rest = stored.view().substr(0, input_.read(next, stored));
      next += rest.size();
    }
    const StreamDecoder::Step step = decoder.decode(rest, piece);
    const std::size_t skipped = std::min(step.written, offset - std::min(offset, produced));
    produced += step.written;
    if (skipped < step.written && !take(piece.view().substr(skipped, step.written - skipped))) {
      return {Status::cancelled, produced};
    }
    if (step.status != Status::ok || (rest.empty() && step.written < piece.size())) break;
    rest.remove_prefix(step.consumed);
  }
  return decoder.finish();
}

std::size_t OpenValue::validate() {
  Result result = is_bare_ ? stream_bare(header_.raw_size, unknown_size, {}) : reader_.validate();
  // Only with no raw size does the decoder count the bytes by which a last match overshoots.
  if (result && is_bare_ && header_.raw_size != unknown_size &&
      stream_bare(unknown_size, unknown_size, {}).size != header_.raw_size) {
    result.status = Status::overshoot;
  }
  if (result) input_.finish();
  return check(result, is_bare_ ? header_.header_size : 0);
}

std::size_t OpenValue::read(std::size_t offset, MutableBytes output) {
  const ReadOptions how{.index = index_.saved().empty() ? nullptr : &index_};
  if (!is_bare_) return check(reader_.read(offset, output, how));
  // A raw size would let the read count back from the stream's end, which may have been cut off.
  const Source stream = pglz_stream();
  Result result = decompress_slice(stream, offset, output, how);
  if (result && result.size < output.size() && header_.raw_size != unknown_size) {
    result = {Status::truncated_stream, 0, stream.size()};
  }
  return check(result, header_.header_size);
}

Source OpenValue::pglz_stream() {
  if (header_.method == Method::none)
    throw BadValue("the value is not compressed, so it needs no index");
  if (header_.method == Method::lz4) {
    throw BadValue("the value is compressed with lz4, and only pglz can have an index");
  }
  return payload_.first(input_.size().value_or(0) - header_.header_size);
}

const SeekIndex& OpenValue::use_index(const File& file, bool verify) {
  const Source stream = pglz_stream();
  saved_index_ = ByteStream(file).take_all();
  Result result = index_.load(saved_index_, stream);
  if (result && verify) result = index_.verify(stream);
  if (!payload_.check(result))
    throw BadValue("index " + file.name() + ": " + describe(result.status));
  return index_;
}

std::size_t OpenValue::check(const Result& result, std::size_t origin) {
  if (whole_.check(payload_.check(result))) return result.size;
  // An input that is cut short is the cause of a stream that is, and the better message.
  const Status status = result.status;
  if (status == Status::truncated_value || status == Status::source_failed ||
      status == Status::truncated_stream || status == Status::truncated_tag) {
    input_.finish();
  }
  std::string message = describe(status);
  if (status == Status::overshoot) message += ", which PostgreSQL reads but never writes";
  const std::string advice = options_.framing == Framing::raw && input_.is_datum()
                                 ? "; it looks like a whole datum: leave out --raw"
                                 : "";
  if (shows_only_at_end(status)) {
    throw Damage(message + ", so the place of the damage is unknown" + advice, {}, {});
  }
  const std::uint64_t position = origin + result.position;
  throw Damage("damage at byte " + std::to_string(position) + ": " + message + advice, position,
               result.size);
}

}  // namespace pglz::cli
