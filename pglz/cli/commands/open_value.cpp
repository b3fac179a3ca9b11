#include "commands/open_value.hpp"

namespace pglz::cli {

using toast::Method;

OpenValue::OpenValue(ValueInput& input, const Options& options)
    : input_(input),
      options_(options),
      header_(input.header()),
      bytes_([this](std::size_t offset, MutableBytes buffer) {
        return input_.read(origin_ + offset, buffer) == buffer.size();
      }) {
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

  const std::size_t size = input.size().value_or(header_.datum_size);
  const toast::Options reading{.byte_order = input.byte_order()};
  Result opened;
  if (options.framing == Framing::datum) opened = reader_.open(bytes_.first(size), reading);
  if (options.framing == Framing::chunks) opened = reader_.open_stored(bytes_.first(size), reading);
  // Chunks that are too few for their header still have the start of a stream.
  if (options.framing == Framing::raw ||
      (opened.status == Status::bad_header && header_.method == Method::pglz)) {
    origin_ = header_.header_size;
    opened = reader_.open_stream(bytes_.first(size - origin_), header_.raw_size);
  }
  check(opened);
}

std::size_t OpenValue::stream(std::size_t offset, const Take& take) {
  Result result;
  ConstBytes piece;
  while ((result = reader_.stream(offset, piece)) && !piece.empty()) {
    offset += piece.size();
    if (!take(as_text(piece))) return offset;
  }
  if (result) input_.finish();
  return check({result.status, offset, result.position}, origin_);
}

std::size_t OpenValue::validate() {
  const Result result = reader_.validate();
  if (result) input_.finish();
  return check(result, origin_);
}

std::size_t OpenValue::read(std::size_t offset, MutableBytes output) {
  const ReadOptions how{.index = index_.saved().empty() ? nullptr : &index_};
  return check(reader_.read(offset, output, how), origin_);
}

Source OpenValue::pglz_stream() {
  if (header_.method == Method::none)
    throw BadValue("the value is not compressed, so it needs no index");
  if (header_.method == Method::lz4) {
    throw BadValue("the value is compressed with lz4, and only pglz can have an index");
  }
  return reader_.data();
}

const SeekIndex& OpenValue::use_index(const File& file, bool verify) {
  const Source stream = pglz_stream();
  saved_index_ = ByteStream(file).take_all();
  Result result = index_.load(saved_index_, stream);
  if (result && verify) result = index_.verify(stream);
  if (!bytes_.check(result))
    throw BadValue("index " + file.name() + ": " + describe(result.status));
  return index_;
}

std::size_t OpenValue::check(const Result& result, std::size_t origin) {
  if (bytes_.check(result)) return result.size;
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
