// pglz export: sorts the table's rows, then joins each value's chunks and hands it to a thread.
#include <deque>
#include <filesystem>
#include <future>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "export/recovery.hpp"
#include "export/table_files.hpp"
#include "failure.hpp"
#include "formats/text.hpp"

namespace pglz::cli {
namespace {

// A thread takes values of about this weight at once, so that starting it costs little.
constexpr std::size_t batch_weight = Spool::default_memory_limit;
// What a value costs besides its bytes.
constexpr std::size_t value_weight = std::size_t{8} * 1024;
// Each holds up to 12 MB, for a value of 1 GB, and the disk sets the pace long before.
constexpr unsigned max_threads = 16;

using Values = std::deque<JoinedValue>;

Folder prepare_folder(const std::string& path, const File& input) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Failure(path + ": " + error.message());
  // Fails now, and not after gigabytes.
  if (::access(path.c_str(), W_OK) != 0) throw Failure(with_reason(path));
  return {std::filesystem::path(path) / "", input.mode_for_copy()};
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

/// Sets `relation` if the input is a table's own file, and not a dump.
void recognise_pages(const File& input, ByteStream& bytes, const Options& options,
                     std::optional<TableFiles>& relation) {
  const bool is_forced = options.copy_format == CopyFormat::pages;
  if (!is_forced && (options.copy_format != CopyFormat::detect || bytes.starts_with("PGCOPY")))
    return;
  constexpr std::size_t sample_size = std::size_t{1} << 20;
  const std::string_view sample = bytes.peek(sample_size);
  heap::Format format;
  const bool has_pages = static_cast<bool>(heap::detect_format(sample, format));
  if (!input.is_regular()) {
    if (has_pages) throw BadValue("a table's file is read twice, so it can't come through a pipe");
    return;
  }
  if (!is_forced && !has_pages && is_text(sample)) return;
  // Even an empty file may have segments after it.
  const Result found = relation.emplace(options.input, options).opened;
  if (found && relation->relation.size() != 0) return;
  relation.reset();
  if (!sample.empty() && (is_forced || found.status != Status::garbage_page)) {
    throw BadValue(std::string("found no page of a table: ") + describe(found.status));
  }
}

void recover_values(Survey& survey, const ReadAt& pages, Export& shared, OutcomeTable& table,
                    Progress& progress) {
  const unsigned wanted = shared.options.threads;
  const unsigned threads =
      std::min(wanted != 0 ? wanted : std::thread::hardware_concurrency(), max_threads);
  std::deque<std::future<std::vector<Outcome>>> running;
  const auto collect_all_but = [&](std::size_t count) {
    for (; running.size() > count; running.pop_front()) {
      for (const Outcome& outcome : running.front().get()) table.add(outcome);
    }
  };

  auto values = std::make_shared<Values>();
  std::size_t weight = 0;
  const auto submit = [&] {
    // With both policies, the work stays on this thread if no other can be started.
    const auto policy =
        threads > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred;
    // It is const because libstdc++ would move from it once for each policy.
    const auto job = [&, own = std::exchange(values, std::make_shared<Values>())] {
      std::vector<Outcome> outcomes;
      for (; !own->empty(); own->pop_front()) {
        outcomes.push_back(export_value(own->front(), shared));
        progress.advance(outcomes.back().stored_size);
      }
      return outcomes;
    };
    running.push_back(std::async(policy, job));
    weight = 0;
    collect_all_but(threads > 1 ? threads : 0);
  };
  survey.sorter.drain([&](const Row& row) {
    if (values->empty() || values->back().id != row.id) {
      if (weight >= batch_weight) submit();
      values->emplace_back(row.id, shared.table.chunk_size, shared.folder, pages);
      weight += value_weight;
    }
    values->back().add(row);
    weight += std::max<std::size_t>(row.size, row.data.size());
  });
  submit();
  collect_all_but(0);
  table.finish();
}

}  // namespace

bool run_export(const Options& options) {
  return_large_blocks_at_once();
  const File input(options.input);
  const Folder folder = prepare_folder(options.output, input);
  Progress progress(options);

  Survey survey(folder);

  progress.begin("reading the dump", input.size());
  ByteStream bytes = progress.follow(input);
  std::optional<TableFiles> chunks;
  recognise_pages(input, bytes, options, chunks);
  std::optional<TableFiles> owners;
  if (!options.table.empty()) {
    const Result found = owners.emplace(options.table, options).opened;
    if (!found) {
      throw BadValue("its table " + options.table +
                     " has no sound page: " + describe(found.status));
    }
    if (chunks) owners->relation.take_alignment(chunks->relation.format());
  }

  ReadAt pages;
  if (chunks) {
    pages = std::bind_front(&TableFiles::read_at, &*chunks);
    read_chunks(*chunks, survey, progress);
  } else {
    survey.subject = input.name() + ": ";
    read_dump(bytes, options, survey);
    survey.subject.clear();
  }
  std::optional<std::uint64_t> cleaned_away;
  if (owners) cleaned_away = read_owners(*owners, options, survey, progress);

  std::vector<const TableFiles*> files;
  if (chunks) files.push_back(&*chunks);
  if (owners) files.push_back(&*owners);
  const auto is_input = [&](const std::string& path) {
    struct stat there {};
    return ::lstat(path.c_str(), &there) == 0 &&
           (input.is_stored_at(there) || std::ranges::any_of(files, [&](const TableFiles* table) {
              return table->relation.has_file(path.c_str());
            }));
  };
  Export shared{options, folder, is_input, survey.facts()};
  shared.table.byte_order = options.byte_order;
  if (!files.empty()) shared.table.byte_order = files[0]->relation.format().byte_order;
  if (chunks) shared.table.chunk_size = heap::chunk_size(chunks->relation.format());

  OutcomeTable table(!files.empty());
  if (table.is_on_terminal()) progress.end();
  progress.begin("writing values", survey.bytes);
  recover_values(survey, pages, shared, table, progress);
  for (const TableFiles* file : files) {
    if (file->relation.has_changed())
      survey.complain(file->name + " changed while it was read: export a copy");
  }
  if (const std::uint64_t lost = cleaned_away ? table.lost_rows(*cleaned_away) : 0) {
    survey.complain(options.table + ": no row points to " + count_of(lost, "value") +
                    " that may be live, so the file seems to be cut short, old or another table's" +
                    (options.xact.empty() ? " (--xact tells if they were rolled back)" : ""));
  }
  progress.end();

  const bool ok = table.all_recovered() && survey.complaints == 0;
  std::string summary = table.summary();
  if (survey.complaints != 0)
    summary += "; " + count_of(survey.complaints, "fault") + " in the input";
  // An empty table has an empty dump, but so has a psql that failed.
  if (!ok || !options.quiet || survey.bytes == 0 || table.left_any_out()) tell(summary);
  return ok;
}

}  // namespace pglz::cli
