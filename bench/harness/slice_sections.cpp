// The speed of 100-byte reads.
#include <cmath>

#include "harness/sections.hpp"
#include "support/baselines.hpp"
#include "support/reads.hpp"

namespace pglz::bench {
namespace {

std::vector<double> race_readers(Trial& trial, const std::vector<Reader>& readers,
                                 const Reads& reads) {
  std::vector<Workload> workloads;
  workloads.reserve(readers.size());
  for (const Reader& reader : readers) workloads.push_back(reading(reader, reads));
  return trial.race(workloads);
}

/// Appends the speed of each later reader, times that of the first.
void add_speedups(Trial& trial, const std::vector<Reader>& readers, const Reads& reads,
                  std::vector<double>& row) {
  const std::vector<double> times = race_readers(trial, readers, reads);
  for (std::size_t i = 1; i < times.size(); ++i) row.push_back(times[0] / times[i]);
}

/// Times each read alone. Appends our speed times PostgreSQL's as the geometric mean over the
/// reads, and for their total time, which the slowest of them decides. Returns it for the last
/// read.
double add_speedups_by_position(Trial& trial, const Reader& ours, const Reads& reads,
                                std::vector<double>& row) {
  double last = 0;
  double log_sum = 0;
  double postgres_total = 0;
  double our_total = 0;
  for (const Read& read : reads) {
    const std::vector<double> times = race_readers(trial, {postgres_reader(), ours}, {read});
    last = times[0] / times[1];
    log_sum += std::log(last);
    postgres_total += times[0];
    our_total += times[1];
  }
  row.push_back(std::exp(log_sum / static_cast<double>(reads.size())));
  row.push_back(postgres_total / our_total);
  return last;
}

/// A file has only one start, so prefixes are those of many values that are cut from it.
Reads part_of_file(Trial& trial, Part part) {
  if (part == Part::prefix) return part_of_each(*trial.postgres_streams(starts), part);
  const auto whole = trial.postgres_streams(whole_file);
  return part_of_large(whole->stream(0), whole->values()[0], part);
}

bool is_compressible(Trial& trial) {
  return !trial.postgres_streams(whole_file)->values().empty() &&
         !trial.postgres_streams(starts)->values().empty();
}

}  // namespace

void measure_slices(Trial& trial) {
  // Each of them costs PostgreSQL half a file.
  constexpr std::size_t indexed_reads = 16;
  trial.announce("reading slices");
  const Table table{
      "slices",
      "Reading 100 bytes of a whole file",
      "Speed on PostgreSQL's stream, times that of its partial decode. Middle and suffix are read "
      "at eight positions: \"mean\" is the geometric mean of their ratios, and \"total\" the ratio "
      "of "
      "their total times. Indexed reads are all over the file.",
      {{"prefix", "x"},
       {"middle", "mean"},
       {"middle", "total"},
       {"suffix", "mean"},
       {"suffix", "total"},
       {"suffix", "true end"},
       {"indexed", "x"}}};
  const auto whole = trial.postgres_streams(whole_file);
  if (!is_compressible(trial)) return trial.add_row(table, {});

  std::vector<double> row;
  add_speedups(trial, {postgres_reader(), our_reader(Part::prefix)},
               part_of_file(trial, Part::prefix), row);
  for (const Part part : {Part::middle, Part::suffix}) {
    const double last =
        add_speedups_by_position(trial, our_reader(part), part_of_file(trial, part), row);
    if (part == Part::suffix) row.push_back(last);
  }
  add_speedups(trial, {postgres_reader(), indexed_reader(whole->stream(0), whole->values()[0])},
               anywhere(whole->stream(0), whole->values()[0], indexed_reads), row);
  trial.add_row(table, row);
}

void measure_2019_decoders(Trial& trial) {
  trial.announce("the decoders of 2019");
  Table table{
      "2019",
      "The comparison of 2019",
      "Speed of 100-byte reads of a whole file, times that of a decoder that copies byte by "
      "byte. The others use memcpy for every match, or for those over 16 bytes.",
      {}};
  std::vector<double> row;
  for (const Part part : {Part::prefix, Part::middle, Part::suffix}) {
    for (const char* name : {"memcpy", ">16", "pglz"})
      table.columns.push_back({name_of(part), name});
    if (!is_compressible(trial)) continue;
    std::vector<Reader> readers = baseline_readers();
    readers.push_back(our_reader(part));
    add_speedups(trial, readers, part_of_file(trial, part), row);
  }
  trial.add_row(table, row);
}

}  // namespace pglz::bench
