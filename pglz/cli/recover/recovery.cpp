// Only a value's pointer records whether it is compressed. Without it, the first four stored bytes
// are taken for a header if they are plausible, and a complete decode proves them to be one.
#include "recover/recovery.hpp"

#include <unistd.h>

#include "formats/recognise.hpp"
#include "io/lent_source.hpp"
#include "pglz/toast_reader.hpp"

namespace pglz::cli {
namespace {

using toast::ByteOrder;

// Each thread may hold a value of up to this size.
constexpr std::size_t small_value_size = std::size_t{1} << 20;
// Bytes that are no stream fail before they have given this many.
constexpr std::size_t chance_output_size = 1024;

class Recovery {
 public:
  Recovery(JoinedValue& value, Export& shared)
      : value_(value), shared_(shared), stored_(std::bind_front(&JoinedValue::read, &value)) {}

  Outcome run() {
    if (value_.fault().empty()) {
      judge();
    } else {
      settle(Verdict::incomplete, value_.fault());
    }
    if (value_.had_repeats()) outcome_.add_note("equal copies of a chunk were dropped");
    if (outcome_.verdict != Verdict::compressed) copy_stored();
    if (file_) publish(*file_, outcome_.is_whole() ? "" : outcome_.verdict_name());
    return outcome_;
  }

 private:
  void settle(Verdict verdict, const std::string& note) {
    outcome_.verdict = verdict;
    outcome_.add_note(note);
  }

  // The other byte order needs a complete decode to count: a header alone is too easily plausible.
  void judge() {
    const ByteOrder expected = shared_.options.byte_order.value_or(ByteOrder::little);
    Result result = decode(expected);
    const toast::Header header = reader_.header();
    if (!result && !shared_.options.byte_order && decode(ByteOrder::big)) {
      result = {};
      outcome_.add_note("big-endian");
    }
    if (result) {
      outcome_.verdict = Verdict::compressed;
      outcome_.method = reader_.header().method;
      return;
    }

    Buffer start(std::min(value_.size(), plain_data_sample_size));
    value_.read(0, start);
    if (header.method == toast::Method::none ||
        (result.size < chance_output_size && is_plain_data(start.view()))) {
      return judge_raw(start.view(), expected);
    }
    outcome_.method = header.method;
    settle(Verdict::doubtful,
           "its header claims " + count_of(header.raw_size, "byte") + ", but " + explain(result));
  }

  // Nothing in a raw value shows where it ends, so any sign of a loss has to count.
  void judge_raw(std::string_view start, ByteOrder order) {
    const TableFacts& table = shared_.table;
    if (value_.last_chunk_size() == table.cut_size) {
      settle(Verdict::incomplete, "no chunk is longer than its " +
                                      count_of(table.cut_size, "byte") +
                                      ", so a client seems to have cut the cells");
    } else if (value_.last_chunk_size() != table.chunk_size) {
      if (!value_.last_row_may_be_cut()) return;
      settle(Verdict::incomplete,
             "the dump's last line has no line end and may be cut; if it is whole, add one");
    } else if (starts_like_chunks(start, order)) {
      settle(Verdict::incomplete, "it starts like a compressed value of many more chunks");
    } else if (table.rows_lost || value_.last_row_may_be_cut()) {
      settle(Verdict::incomplete, "it ends with a full chunk, and the next may be lost");
    }
  }

  static std::string explain(const Result& result) {
    if (result.status == Status::unsupported) return built_without_lz4;
    const std::string phrase = describe(result.status);
    if (shows_only_at_end(result.status)) return phrase;
    return phrase + " (byte " + std::to_string(result.position) + ")";
  }

  Result decode(ByteOrder order) {
    Result result =
        stored_.check(reader_.open_stored(stored_.first(value_.size()), {.byte_order = order}));
    if (!result) return {result.status};
    // One very long run makes lz4 need memory for all of it.
    if (reader_.header().method == toast::Method::lz4 &&
        reader_.header().raw_size > small_value_size && !large_value_) {
      large_value_.lock();
    }
    restart_file();
    ConstBytes piece;
    while ((result = stored_.check(reader_.stream(outcome_.file_size, piece))) && !piece.empty()) {
      write(as_text(piece));
    }
    result.size = outcome_.file_size;
    return result;
  }

  void copy_stored() {
    restart_file();
    Buffer piece;
    while (outcome_.file_size < value_.intact_size()) {
      piece.resize(std::min<std::size_t>(value_.intact_size() - outcome_.file_size,
                                         ByteStream::default_piece_size));
      value_.read(outcome_.file_size, piece);
      write(piece.view());
    }
  }

  void restart_file() {
    file_.reset();
    outcome_.file_size = 0;
  }

  void write(std::string_view piece) {
    if (!file_) file_.emplace(shared_.folder, shared_.folder.path + outcome_.name);
    file_->file().write(piece);
    outcome_.file_size += piece.size();
  }

  void publish(TemporaryFile& file, const std::string& suffix) {
    const std::string name = outcome_.name + (suffix.empty() ? "" : "." + suffix);
    const std::string path = shared_.folder.path + name;
    // To replace a file in one step, it would have to wait for the disk. That is slow, and the
    // input can give the old file again.
    struct stat there {};
    if (shared_.options.force && ::lstat(path.c_str(), &there) == 0 &&
        std::ranges::none_of(shared_.inputs,
                             [&](const File* input) { return input->is_stored_at(there); })) {
      ::unlink(path.c_str());
    }
    if (file.publish(path, false)) {
      outcome_.file_name = name;
    } else {
      outcome_.blocked = true;
      outcome_.add_note("not written: " + name +
                        (shared_.options.force ? " is a folder or an input" : " already exists"));
    }
  }

  JoinedValue& value_;
  Export& shared_;
  std::unique_lock<std::mutex> large_value_{shared_.large_value, std::defer_lock};
  LentSource stored_;
  toast::Reader reader_;
  std::optional<TemporaryFile> file_;
  Outcome outcome_{.name = std::to_string(value_.id()), .stored_size = value_.intact_size()};
};

}  // namespace

Outcome recover(JoinedValue& value, Export& shared) {
  return Recovery(value, shared).run();
}

}  // namespace pglz::cli
