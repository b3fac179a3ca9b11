#include "export/recovery.hpp"

#include "formats/jsonb_text.hpp"

namespace pglz::cli {
namespace {

using recover::Guess;
using toast::Method;

// Each thread may hold a value of up to this size.
constexpr std::size_t small_value_size = std::size_t{1} << 20;

class Recovery {
 public:
  Recovery(JoinedValue& value, Export& shared) : value_(value), shared_(shared) {}

  Outcome run() {
    const Options& options = shared_.options;
    if (!options.deleted && !recover::may_be_live(outcome_.life)) {
      outcome_.verdict = Verdict::left_out;
      return outcome_;
    }
    owner_ ? follow_datum() : go_without_pointer();
    if (outcome_.is_whole() && value_.chunks.has_repeats()) {
      outcome_.add_note("equal copies of a chunk were dropped");
    }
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

  void follow_datum() {
    opened_ = value_.check(reader_.open(owner_->datum, reading_));
    const toast::Header header = reader_.header();
    outcome_.method = header.method;
    outcome_.stored_size = header.stored_size;
    if (header.form == toast::Form::external && !has_all_chunks(header.stored_size)) return;
    const Result result = opened_ ? write_value() : opened_;
    if (!result) settle(Verdict::damaged, explain(result));
  }

  void go_without_pointer() {
    const TableFacts& table = shared_.table;
    recover::Judgement judgement;
    opened_ = value_.check(value_.chunks.open_without_pointer(reader_, reading_, judgement,
                                                              table.byte_order.has_value()));
    guess_ = judgement.guess;
    const std::size_t size = value_.chunks.stored_size();
    if (!has_all_chunks(size)) return;
    // Nothing in a plain value shows where it ends, so any sign of a loss has to count.
    if (guess_ == Guess::plain && table.cut_size != 0 &&
        size % table.chunk_size == table.cut_size) {
      return settle(Verdict::incomplete, "no chunk is longer than its " +
                                             count_of(table.cut_size, "byte") +
                                             ", so a client seems to have cut the cells");
    }
    if (guess_ == Guess::plain && value_.last_row_may_be_cut) {
      return settle(Verdict::incomplete,
                    "the dump's last line has no line end and may be cut; if it is whole, add one");
    }
    if (judgement.whole.status == Status::missing_chunk) {
      return settle(Verdict::incomplete,
                    guess_ == Guess::plain
                        ? "it ends with a full chunk, so the next may be lost; only its pointer "
                          "tells (see --table)"
                        : "it starts like a compressed value of many more chunks");
    }
    const Result result = judgement.whole ? write_value() : judgement.whole;
    outcome_.method = reader_.header().method;
    if (!result) {
      settle(Verdict::doubtful, "its header claims " + count_of(reader_.header().raw_size, "byte") +
                                    ", but " + explain(result));
    } else if (reader_.byte_order() != reading_.byte_order) {
      outcome_.add_note("big-endian");
    }
  }

  /// If not, it settles the verdict. The stored size is then that of the bytes before the hole.
  bool has_all_chunks(std::size_t size) {
    const std::size_t chunk_size = shared_.table.chunk_size;
    const Result checked = value_.check(value_.chunks.check(size));
    outcome_.stored_size = size;
    if (checked && !value_.has_unreadable_row) return true;
    settle(Verdict::incomplete, checked ? "one of its rows is unreadable" : word(checked, size));
    if (checked) return false;
    const bool is_cut = checked.status == Status::wrong_chunk_size && checked.size < chunk_size;
    outcome_.stored_size = std::min<std::uint64_t>(
        size, std::uint64_t{checked.position} * chunk_size + (is_cut ? checked.size : 0));
    return false;
  }

  [[nodiscard]] std::string word(const Result& fault, std::size_t size) const {
    const std::size_t chunk_size = shared_.table.chunk_size;
    const std::string chunk = "chunk " + std::to_string(fault.position);
    if (fault.status == Status::missing_chunk) return chunk + " is missing";
    if (fault.status == Status::repeated_chunk) return chunk + " is repeated with other contents";
    if (fault.status == Status::surplus_chunk) {
      return chunk + (owner_ ? " lies beyond the value's end" : " lies far beyond the others");
    }
    if (fault.size == 0) return chunk + " is unreadable";
    const std::size_t due = std::min(chunk_size, size - fault.position * chunk_size);
    return chunk + " has " + count_of(fault.size, "byte") + ", where it should have " +
           std::to_string(due);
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
      const Result result = value_.check(reader_.stream(offset, piece));
      if (!result) return {result.status, offset, result.position};
      as_jsonb ? held.append(as_text(piece)) : file.write(as_text(piece));
      if (piece.empty()) break;
    }
    outcome_.method = header.method;
    outcome_.verdict = header.method == Method::none ? Verdict::raw : Verdict::compressed;
    const std::string fault = as_jsonb ? print_jsonb(held, reader_.byte_order(),
                                                     std::bind_front(&ValueFile::write, &file))
                                       : "";
    // A value of the table that has lost its row may belong to a column of any type.
    const bool is_at_fault = !fault.empty() && (owner_ || shared_.options.table.empty());
    if (is_at_fault) settle(Verdict::not_jsonb, fault);
    if (!fault.empty()) file.write(held.view());
    file.publish(is_at_fault ? outcome_.verdict_name() : "");
    return {};
  }

  std::string_view chunk(std::size_t number) {
    const ConstBytes bytes = value_.chunks.bytes_of(number);
    return as_text(bytes.first(value_.check({Status::ok, bytes.size()}).size));
  }

  void keep_stored() {
    ValueFile file(shared_, outcome_);
    if (owner_ && reader_.header().form != toast::Form::external) {
      file.write(std::string_view(owner_->datum).substr(toast::plain_header_size));
    } else {
      const std::size_t chunk_size = shared_.table.chunk_size;
      for (std::size_t at = 0; at < outcome_.stored_size; at += chunk_size) {
        file.write(chunk(at / chunk_size).substr(0, outcome_.stored_size - at));
      }
    }
    file.publish(outcome_.verdict_name());
  }

  void save_what_is_left() {
    if (large_value_) large_value_.unlock();
    const std::size_t size = owner_ ? reader_.header().stored_size : value_.chunks.stored_size();
    const std::size_t chunk_size = shared_.table.chunk_size;
    ValueFile strays(shared_, outcome_);
    Result stray = value_.chunks.check(size, (size + chunk_size - 1) / chunk_size);
    for (; !stray; stray = value_.chunks.check(size, stray.position + 1)) {
      strays.write(chunk(stray.position));
    }
    strays.publish("stray");
    if (!opened_ || size == 0) return;
    if (guess_ == Guess::unknown) {
      outcome_.add_note(
          "without chunk 0 or its pointer, nothing tells if these stored bytes are compressed");
    } else if (!owner_ && guess_ == Guess::plain && size % chunk_size == 0) {
      outcome_.add_note("without its pointer, nothing tells if it went on after its last chunk");
    }
    salvage(reader_, value_, guess_, shared_, outcome_);
  }

  JoinedValue& value_;
  Export& shared_;
  const Owner* const owner_ = value_.owner ? &*value_.owner : nullptr;
  std::unique_lock<std::mutex> large_value_{shared_.large_value, std::defer_lock};
  const toast::Options reading_{
      .byte_order = shared_.table.byte_order.value_or(toast::ByteOrder::little),
      .chunks = value_.chunks.chunks()};
  toast::Reader reader_;
  Result opened_;
  Guess guess_ = Guess::plain;
  Outcome outcome_{.name = owner_ ? value_name(value_.id) : std::to_string(value_.id),
                   .life = value_.state.get(),
                   .writer = value_.writer,
                   .origin = owner_ ? owner_->origin : ""};
};

}  // namespace

Outcome export_value(JoinedValue& value, Export& shared) {
  return Recovery(value, shared).run();
}

}  // namespace pglz::cli
