// pglz export: sorts the table's rows, then joins each value's chunks and hands it to a thread.
#include <deque>
#include <filesystem>
#include <future>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "failure.hpp"
#include "io/progress.hpp"
#include "recover/recovery.hpp"

namespace pglz::cli {
namespace {

// A thread takes values of about this weight at once, so that starting it costs little.
constexpr std::size_t batch_weight = Spool::default_memory_limit;
// What a value costs besides its bytes.
constexpr std::size_t value_weight = std::size_t{8} * 1024;
// Each holds a few megabytes, and the disk sets the pace long before.
constexpr unsigned max_threads = 32;

using Values = std::deque<JoinedValue>;

Folder prepare_folder(const std::string& path, const File& input) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Failure(path + ": " + error.message());
  Folder folder{std::filesystem::path(path) / "", input.mode_for_copy()};
  // Fails now, and not after gigabytes, if nothing can be written there.
  const TemporaryFile probe(folder);
  return folder;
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

void recover_values(Survey& survey, Export& shared, OutcomeTable& table, Progress& progress) {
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
        outcomes.push_back(recover(own->front(), shared));
        progress.advance(outcomes.back().stored_size);
      }
      return outcomes;
    };
    running.push_back(std::async(policy, job));
    weight = 0;
    collect_all_but(threads > 1 ? threads : 0);
  };
  survey.sorter.drain([&](const Row& row) {
    if (values->empty() || values->back().id() != row.id) {
      if (weight >= batch_weight) submit();
      values->emplace_back(row.id, shared.table.chunk_size, shared.folder);
      weight += value_weight;
    }
    values->back().add(row);
    weight += row.data.size();
  });
  submit();
  collect_all_but(0);
  table.finish();
}

}  // namespace

bool run_export(const Options& options) {
  return_large_blocks_at_once();
  const File input = File::open_input(options.input);
  const Folder folder = prepare_folder(options.output, input);
  Progress progress(options);

  progress.begin("reading the dump", input.size());
  Survey survey(folder, input.name());
  ByteStream bytes = progress.follow(input);
  read_dump(bytes, options, survey);

  OutcomeTable table;
  if (table.is_on_terminal()) progress.end();
  progress.begin("writing values", survey.bytes);
  Export shared{options, folder, {&input}, survey.facts()};
  recover_values(survey, shared, table, progress);
  progress.end();

  const bool ok = table.all_recovered() && survey.complaints == 0;
  std::string summary = table.summary();
  if (survey.complaints != 0)
    summary += "; " + count_of(survey.complaints, "fault") + " in the input";
  // An empty table has an empty dump, but so has a psql that failed.
  if (!ok || !options.quiet || survey.bytes == 0) tell(summary);
  return ok;
}

}  // namespace pglz::cli
