// Only a value's pointer records whether it is compressed. Without it, the first four stored bytes
// are taken for a header if they are plausible, and a complete decode proves them to be one.
#include "export/recovery.hpp"

#include "formats/jsonb_text.hpp"
#include "formats/recognise.hpp"
#include "io/lent_source.hpp"

namespace pglz::cli {
namespace {

using toast::ByteOrder;
using toast::Method;

// Each thread may hold a value of up to this size.
constexpr std::size_t small_value_size = std::size_t{1} << 20;
// Bytes that are no stream fail before they have given this many.
constexpr std::size_t chance_output_size = 1024;

class Recovery {
 public:
  Recovery(JoinedValue& value, Export& shared)
      : value_(value), shared_(shared), stored_(std::bind_front(&JoinedValue::read, &value)) {}

  Outcome run() {
    const Options& options = shared_.options;
    if (!options.deleted && !is_live(outcome_.life)) {
      outcome_.verdict = Verdict::left_out;
      return outcome_;
    }
    if (owner_) {
      judge_with_datum();
    } else if (value_.fault().empty()) {
      judge_without_pointer();
    } else {
      settle(Verdict::incomplete, value_.fault());
    }
    if (value_.had_repeats()) outcome_.add_note("equal copies of a chunk were dropped");
    if (!owner_ && !options.table.empty()) outcome_.add_note("no row points to it");

    const bool salvages = options.salvage && !outcome_.is_whole();
    if (!outcome_.is_whole() && !(salvages && outcome_.verdict == Verdict::incomplete))
      keep_stored();
    if (salvages) save_what_is_left();
    return outcome_;
  }

 private:
  void settle(Verdict verdict, const std::string& note) {
    outcome_.verdict = verdict;
    outcome_.add_note(note);
  }

  void judge_with_datum() {
    Result result = open_datum();
    const toast::Header header = reader_.header();
    outcome_.method = header.method;
    if (header.form == toast::Form::external) value_.expect(header.stored_size);
    outcome_.stored_size =
        header.form == toast::Form::external ? value_.intact_size() : header.stored_size;
    if (!value_.fault().empty()) return settle(Verdict::incomplete, value_.fault());
    if (result) result = write_value();
    if (!result) settle(Verdict::damaged, explain(result));
  }

  // The other byte order needs a complete decode to count: a header alone is too easily plausible.
  void judge_without_pointer() {
    Result result = open_stored(value_.size());
    const toast::Header header = reader_.header();
    if (result && (result = write_value())) return;
    if (!shared_.table.byte_order) {
      reading_.byte_order = ByteOrder::big;
      if (open_stored(value_.size()) && write_value()) return outcome_.add_note("big-endian");
      reading_.byte_order = ByteOrder::little;
    }
    if (header.method == Method::none ||
        (result.size < chance_output_size && is_plain_data(start()))) {
      if (const std::string loss = sign_of_loss(); !loss.empty())
        return settle(Verdict::incomplete, loss);
      if (!open_plain() || !write_value())
        throw Failure(outcome_.name + ": its chunks can't be read");
      return;
    }
    outcome_.method = header.method;
    settle(Verdict::doubtful,
           "its header claims " + count_of(header.raw_size, "byte") + ", but " + explain(result));
  }

  // Nothing in a raw value shows where it ends, so any sign of a loss has to count.
  std::string sign_of_loss() {
    const TableFacts& table = shared_.table;
    if (value_.last_chunk_size() == table.cut_size) {
      return "no chunk is longer than its " + count_of(table.cut_size, "byte") +
             ", so a client seems to have cut the cells";
    }
    if (value_.last_row_may_be_cut()) {
      return "the dump's last line has no line end and may be cut; if it is whole, add one";
    }
    if (value_.last_chunk_size() != table.chunk_size) return {};
    if (starts_like_chunks(start(), reading_.byte_order))
      return "it starts like a compressed value of many more chunks";
    // The server cleans a deleted value away page by page.
    constexpr const char* sign = "it ends with a full chunk, so the next may be lost";
    if (table.rows_lost || !is_live(outcome_.life)) return sign;
    outcome_.add_note(sign);
    return {};
  }

  static std::string explain(const Result& result) {
    if (result.status == Status::unsupported && !toast::supports(Method::lz4))
      return built_without_lz4;
    std::string phrase = describe(result.status);
    if (shows_only_at_end(result.status)) return phrase;
    return phrase + " (byte " + std::to_string(result.position) + ")";
  }

  /// Writes the open value's file, if all of it decodes.
  Result write_value() {
    const toast::Header& header = reader_.header();
    const bool as_jsonb = shared_.options.jsonb && (!owner_ || owner_->is_jsonb);
    // One very long run makes lz4 need memory for all of it.
    if ((as_jsonb || header.method == Method::lz4) && header.raw_size > small_value_size &&
        !large_value_) {
      large_value_.lock();
    }
    ValueFile file(shared_, outcome_);
    Buffer held;
    ConstBytes piece;
    for (std::size_t offset = 0;; offset += piece.size()) {
      const Result result = stored_.check(reader_.stream(offset, piece));
      if (!result) return {result.status, offset, result.position};
      as_jsonb ? held.append(as_text(piece)) : file.write(as_text(piece));
      if (piece.empty()) break;
    }
    outcome_.method = header.method;
    outcome_.verdict = header.method == Method::none ? Verdict::raw : Verdict::compressed;
    const std::string fault =
        as_jsonb ? print_jsonb(held, reading_.byte_order, std::bind_front(&ValueFile::write, &file))
                 : "";
    if (!fault.empty()) {
      settle(Verdict::not_jsonb, fault);
      file.write(held.view());
    }
    file.publish(fault.empty() ? "" : outcome_.verdict_name());
    return {};
  }

  void keep_stored() {
    ValueFile file(shared_, outcome_);
    if (owner_ && reader_.header().form != toast::Form::external) {
      file.write(std::string_view(owner_->datum).substr(toast::plain_header_size));
    }
    Buffer piece;
    for (std::size_t offset = 0; offset < value_.intact_size(); offset += piece.size()) {
      piece.resize(std::min(value_.intact_size() - offset, ByteStream::default_piece_size));
      value_.read(offset, piece);
      file.write(piece.view());
    }
    file.publish(outcome_.verdict_name());
  }

  void save_what_is_left() {
    if (large_value_) large_value_.unlock();
    if (owner_) {
      if (open_datum()) salvage(reader_, stored_, false, shared_, outcome_);
      return;
    }
    if (value_.size() == 0) return;
    // Lost last chunks can make a header implausible. More holes at the end mend that.
    const std::string first = start();
    const bool lost_end = value_.last_chunk_size() == shared_.table.chunk_size;
    Result opened = open_stored(value_.size());
    for (std::size_t size = 2 * value_.size();
         opened.status == Status::bad_header && lost_end && size <= toast::max_value_size &&
         starts_like_chunks(first, reading_.byte_order);
         size *= 2) {
      opened = open_stored(size);
    }
    if (opened.status == Status::unsupported && reader_.header().method == Method::lz4) return;
    if (!opened || (outcome_.verdict != Verdict::doubtful && is_plain_data(first))) {
      if (!open_plain()) return;
      if (lost_end)
        outcome_.add_note("without its pointer, nothing tells if it went on after its last chunk");
    }
    if (first.empty())
      outcome_.add_note(
          "without chunk 0 or its pointer, nothing tells if these stored bytes are compressed");
    salvage(reader_, stored_, first.empty(), shared_, outcome_);
  }

  /// The first stored bytes, as far as they are there.
  std::string start() {
    std::string bytes(std::min(value_.intact_size(), plain_data_sample_size), '\0');
    value_.read(0, bytes);
    return bytes;
  }

  Result open_datum() { return stored_.check(reader_.open(owner_->datum, reading_)); }
  Result open_stored(std::size_t size) {
    return stored_.check(reader_.open_stored(stored_.first(size), reading_));
  }
  Result open_plain() {
    return stored_.check(reader_.open_plain(stored_.first(value_.size()), reading_));
  }

  static bool fetch(void* context, const toast::Header& /*pointer*/, std::size_t first,
                    std::size_t count, toast::ChunkSink& sink) {
    auto& self = *static_cast<Recovery*>(context);
    return self.stored_.run([&] { self.value_.deliver(first, count, sink); });
  }

  JoinedValue& value_;
  Export& shared_;
  const Owner* const owner_ = value_.owner();
  std::unique_lock<std::mutex> large_value_{shared_.large_value, std::defer_lock};
  LentSource stored_;
  toast::Options reading_{.byte_order = shared_.table.byte_order.value_or(ByteOrder::little),
                          .chunks = {fetch, this, shared_.table.chunk_size}};
  toast::Reader reader_;
  Outcome outcome_{.name = owner_ ? value_name(value_.id()) : std::to_string(value_.id()),
                   .stored_size = value_.intact_size(),
                   .life = value_.life(),
                   .origin = owner_ ? owner_->origin : "-\t-\t-"};
};

}  // namespace

Outcome recover(JoinedValue& value, Export& shared) {
  return Recovery(value, shared).run();
}

}  // namespace pglz::cli
