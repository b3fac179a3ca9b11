// pglz export: sorts the dump's rows, then joins each value's chunks and hands it to a thread.
#include <sys/stat.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <algorithm>
#include <array>
#include <map>

#include "commands.hpp"
#include "export/ordered_pool.hpp"
#include "export/recovery.hpp"
#include "export/row_sorter.hpp"
#include "failure.hpp"
#include "io/output_buffer.hpp"
#include "io/progress.hpp"

namespace pglz::cli {
namespace {

// Values that wait or are being written hold this much memory, and so at most 64 open files.
constexpr std::size_t queue_memory = 64 * JoinedValue::memory_limit;
// What a queued value costs besides its bytes.
constexpr std::size_t value_overhead = std::size_t{16} * 1024;
// Each has buffers of its own, and the disk sets the pace long before.
constexpr unsigned max_threads = 64;
constexpr std::uint64_t max_complaints_shown = 20;

/// The first pass: sorts the rows, and learns about the dump as a whole.
class Survey final : public RowSink {
 public:
  Survey(const File& dump, const Destination& destination)
      : dump_(dump), sorter_(destination.folder) {}

  void add(const Row& row) override {
    sorter_.add(row);
    bytes_ += row.data.size();
    if (row.state == Row::State::unreadable) return;
    ++rows_of_size_[row.data.size()];
    if (row.number > 0) ++later_chunks_;
  }

  void complain(const std::string& message, bool rows_lost) override {
    if (++complaints_ <= max_complaints_shown) tell(dump_.name() + ": " + message);
    rows_lost_ = rows_lost_ || rows_lost;
  }

  /// Each chunk but a value's first follows a full one. So the table's chunk size is the largest
  /// that about as many rows have. 0 if there is none.
  [[nodiscard]] std::size_t chunk_size() const {
    std::size_t largest = 0;
    for (const auto& [size, rows] : rows_of_size_) {
      if (later_chunks_ != 0 && rows * 2 >= later_chunks_) largest = size;
    }
    return largest;
  }

  [[nodiscard]] RowSorter& sorter() { return sorter_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  [[nodiscard]] std::uint64_t complaints() const { return complaints_; }
  [[nodiscard]] bool rows_lost() const { return rows_lost_; }

 private:
  const File& dump_;
  RowSorter sorter_;
  std::map<std::size_t, std::uint64_t> rows_of_size_;
  std::uint64_t later_chunks_ = 0;
  std::uint64_t bytes_ = 0;
  std::uint64_t complaints_ = 0;
  bool rows_lost_ = false;
};

/// The table of verdicts on standard output, and its totals.
class Table {
 public:
  Table() { output_.write("chunk_id\tverdict\tmethod\tstored_size\tfile_size\tfile\tnote\n"); }

  [[nodiscard]] bool is_on_terminal() const { return on_terminal_; }

  void add(const Outcome& outcome) {
    const auto verdict = static_cast<std::size_t>(outcome.verdict);
    const bool written = !outcome.file_name.empty();
    const bool judged = outcome.verdict != Verdict::incomplete;
    output_.write(
        std::to_string(outcome.id) + '\t' + verdict_names[verdict] + '\t' +
        (judged ? method_name(outcome.method) : "-") + '\t' + std::to_string(outcome.stored_size) +
        '\t' + (written ? std::to_string(outcome.file_size) + '\t' + outcome.file_name : "-\t-") +
        '\t' + outcome.note + '\n');
    if (on_terminal_) output_.flush();
    ++verdicts_[verdict];
    ++values_;
    if (outcome.blocked) ++blocked_;
  }

  void finish() { output_.flush(); }

  [[nodiscard]] bool all_recovered() const {
    return blocked_ == 0 && values_ == verdicts_[static_cast<std::size_t>(Verdict::compressed)] +
                                           verdicts_[static_cast<std::size_t>(Verdict::raw)];
  }

  [[nodiscard]] std::string summary() const {
    std::string text = count_of(values_, "value");
    for (std::size_t verdict = 0; verdict < verdicts_.size(); ++verdict) {
      text += (verdict == 0 ? ": " : ", ") + std::to_string(verdicts_[verdict]) + " " +
              verdict_names[verdict];
    }
    if (blocked_ != 0) {
      text += "; " + count_of(blocked_, "name") + " already taken (-f overwrites files)";
    }
    return text;
  }

 private:
  const File file_ = File::standard_output();
  const bool on_terminal_ = file_.is_terminal();
  OutputBuffer<const File> output_{file_};
  std::array<std::uint64_t, std::size(verdict_names)> verdicts_{};
  std::uint64_t values_ = 0;
  std::uint64_t blocked_ = 0;
};

Destination prepare_folder(const std::string& path, const File& dump) {
  const std::string folder = path.ends_with('/') ? path : path + '/';
  for (std::size_t end = folder.find('/', 1); end != std::string::npos;
       end = folder.find('/', end + 1)) {
    const std::string part = folder.substr(0, end);
    if (::mkdir(part.c_str(), 0777) == 0) continue;
    const int error = errno == EEXIST ? ENOTDIR : errno;
    struct stat there {};
    if (::stat(part.c_str(), &there) != 0 || !S_ISDIR(there.st_mode)) {
      throw Failure(with_reason(part, error));
    }
  }
  Destination destination{folder, dump.mode_for_copy()};
  // Fails now, and not after gigabytes, if nothing can be written there.
  const TemporaryFile probe(folder, folder, destination.mode);
  return destination;
}

void read_dump(Reader& dump, const Options& options, RowSink& sink) {
  constexpr std::string_view binary_start = "PGCOPY";
  if (options.copy_format == CopyFormat::binary ||
      (options.copy_format == CopyFormat::detect &&
       dump.peek(binary_start.size()).starts_with(binary_start))) {
    read_binary_dump(dump, sink);
  } else {
    read_text_dump(dump, options, sink);
  }
}

// Left to itself, glibc raises both limits to fit the blocks that it sees freed, and each thread
// then keeps up to 64 MB that it doesn't use.
void return_large_blocks_at_once() {
#ifdef __GLIBC__
  constexpr int large_block = 1 << 20;
  ::mallopt(M_MMAP_THRESHOLD, large_block);
  ::mallopt(M_TRIM_THRESHOLD, large_block);
#endif
}

unsigned thread_count(const Options& options) {
  const unsigned wanted =
      options.threads != 0 ? options.threads : std::thread::hardware_concurrency();
  return std::clamp(wanted, 1U, max_threads);
}

}  // namespace

bool run_export(const Options& options) {
  return_large_blocks_at_once();
  const File dump = File::open_input(options.input);
  const Destination destination = prepare_folder(options.output, dump);
  Progress progress(options);

  progress.begin("reading the dump", dump.size());
  Survey survey(dump, destination);
  FileReader reader(dump, &progress);
  read_dump(reader, options, survey);

  Table table;
  if (table.is_on_terminal()) progress.end();
  progress.begin("writing values", survey.bytes());
  Recovery recovery(options, dump, destination, survey.rows_lost());
  OrderedPool<Outcome> pool(thread_count(options), queue_memory, [&](const Outcome& outcome) {
    table.add(outcome);
    progress.advance(outcome.stored_size);
  });

  std::unique_ptr<JoinedValue> value;
  const auto submit = [&] {
    if (!value) return;
    const std::size_t weight =
        std::min<std::uint64_t>(value->size(), JoinedValue::memory_limit) + value_overhead;
    auto job = [&recovery, joined = std::move(value)]() mutable {
      // Its memory and its file go as soon as it is done.
      const std::unique_ptr<JoinedValue> own = std::move(joined);
      return recovery.recover(*own);
    };
    pool.submit(std::packaged_task<Outcome()>(std::move(job)), weight);
  };
  const std::size_t chunk_size = survey.chunk_size();
  survey.sorter().drain([&](const Row& row) {
    if (!value || value->id() != row.id) {
      submit();
      value = std::make_unique<JoinedValue>(row.id, chunk_size, destination);
    }
    value->add(row);
  });
  submit();
  pool.finish();
  table.finish();
  progress.end();

  const bool ok = table.all_recovered() && survey.complaints() == 0;
  std::string summary = table.summary();
  if (survey.complaints() != 0) {
    summary += "; " + count_of(survey.complaints(), "fault") + " in the dump";
  }
  // An empty table has an empty dump, but so has a psql that failed.
  if (!ok || !options.quiet || survey.bytes() == 0) tell(summary);
  return ok;
}

}  // namespace pglz::cli
