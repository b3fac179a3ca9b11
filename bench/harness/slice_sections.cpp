// The speed of 100-byte reads.
#include <array>
#include <cmath>

#include "harness/sections.hpp"
#include "support/baselines.hpp"
#include "support/reads.hpp"

namespace pglz::bench {
namespace {

constexpr std::array parts = {Part::prefix, Part::middle, Part::suffix};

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

Reads part_of_file(const Packed& whole, Part part) {
  return part_of_large(whole.stream(0), whole.values()[0], part);
}

double ratio(std::size_t numerator, std::size_t denominator) {
  return static_cast<double>(numerator) / static_cast<double>(denominator);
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
      "at "
      "eight positions: \"mean\" is the geometric mean of their ratios, and \"total\" the ratio of "
      "their total times. Indexed reads are all over the file.",
      {{"prefix", "x"},
       {"middle", "mean"},
       {"middle", "total"},
       {"suffix", "mean"},
       {"suffix", "total"},
       {"suffix", "true end"},
       {"indexed", "x"}}};
  const auto whole = trial.postgres_streams(whole_file);
  if (whole->values().empty()) return trial.add_row(table, {});

  std::vector<double> row;
  add_speedups(trial, {postgres_reader(), our_reader(Part::prefix)},
               part_of_file(*whole, Part::prefix), row);
  for (const Part part : {Part::middle, Part::suffix}) {
    const double last =
        add_speedups_by_position(trial, our_reader(part), part_of_file(*whole, part), row);
    if (part == Part::suffix) row.push_back(last);
  }
  add_speedups(trial, {postgres_reader(), indexed_reader(whole->stream(0), whole->values()[0])},
               anywhere(whole->stream(0), whole->values()[0], indexed_reads), row);
  trial.add_row(table, row);
}

void measure_value_slices(Trial& trial) {
  Table against_postgres{"value-slices",
                         "Reading 100 bytes of smaller values",
                         "Speed on PostgreSQL's streams, times that of its partial decode.",
                         {}};
  Table against_ours{"value-slices-own",
                     "Reading 100 bytes of smaller values, against our own decoder",
                     "Speed, times that of decompress_prefix() up to the slice's end.",
                     {}};
  std::vector<double> postgres_row;
  std::vector<double> our_row;
  bool has_streams = true;
  for (const Cut& cut : trial.cuts({values_2k, values_32k, values_256k})) {
    trial.announce(std::string("slicing ") + cut.title);
    const auto packed = trial.postgres_streams(cut);
    has_streams &= !packed->values().empty();
    for (const Part part : parts) {
      against_postgres.columns.push_back(
          {trial.settings().columns ? "" : std::to_string(cut.max_size / kilobyte) + " KB",
           name_of(part)});
      if (!has_streams) continue;
      const auto times = race_readers(
          trial,
          {postgres_reader(), decoding_reader("decompress_prefix", our_prefix), our_reader(part)},
          part_of_each(*packed, part));
      postgres_row.push_back(times[0] / times[2]);
      our_row.push_back(times[1] / times[2]);
    }
  }
  against_ours.columns = against_postgres.columns;
  trial.add_row(against_postgres, has_streams ? postgres_row : std::vector<double>());
  trial.add_row(against_ours, has_streams ? our_row : std::vector<double>());
}

void measure_index(Trial& trial) {
  trial.announce("building an index");
  const Table table{"index",
                    "Seek index",
                    "For PostgreSQL's stream of the whole file, at the default spacing.",
                    {{"size", "% of raw", percent},
                     {"build", "MB/s", megabytes_per_second},
                     {"build", "x decode"}}};
  const auto whole = trial.postgres_streams(whole_file);
  if (whole->values().empty()) return trial.add_row(table, {});

  const std::size_t raw_size = trial.contents().size();
  const ConstBytes stream = whole->stream(0);
  Buffer saved;
  Result built;
  const Workload building{[&] { saved.assign(index_bound(raw_size), 0); },
                          [&] { built = build_index(stream, saved); },
                          [&] {
                            SeekIndex index;
                            if (!built || !index.load({saved.data(), built.size}, stream) ||
                                !index.verify(stream) || index.raw_size() != raw_size) {
                              throw Mismatch{0, "the index doesn't describe its stream"};
                            }
                          }};
  const auto times = trial.race({decoding("decompress", our_decompress, whole), building});
  trial.add_row(table, {100 * ratio(built.size, raw_size), throughput(raw_size, times[1]),
                        times[0] / times[1]});
}

void measure_index_scale(Trial& trial) {
  constexpr std::size_t read_count = 512;
  trial.announce("compressing 500 MB");
  const Table table{
      "index-scale",
      "Indexed reads of 10 MB and 500 MB",
      "Microseconds for 100 bytes. The file's first 10 MB are repeated to each size "
      "and compressed at level postgres.",
      {{"10 MB", "us", microseconds}, {"500 MB", "us", microseconds}, {"500 MB", "x 10 MB"}}};
  const Buffer large = repeat(repeat(trial.contents(), 10 * megabyte), 500 * megabyte);
  const Packed packed(our_codec({.level = Level::postgres}),
                      {{0, ConstBytes(large).first(10 * megabyte)}, {0, large}});
  std::vector<Workload> workloads;
  workloads.reserve(packed.values().size());
  for (std::size_t i = 0; i < packed.values().size(); ++i) {
    workloads.push_back(reading(indexed_reader(packed.stream(i), packed.values()[i]),
                                anywhere(packed.stream(i), packed.values()[i], read_count)));
  }
  const auto times = trial.race(workloads);
  trial.add_row(table,
                {times[0] / read_count * 1e6, times[1] / read_count * 1e6, times[0] / times[1]});
}

void measure_restart_points(Trial& trial) {
  trial.announce("restart points");
  Table table{"restart",
              "Restart points",
              "Level balanced with a restart point every so many KB: size, and the speed of "
              "100-byte reads without an index, times those of its stream without any.",
              {}};
  constexpr std::array<std::size_t, 4> intervals_in_kb = {0, 16, 64, 256};
  std::vector<Packed> streams;
  for (const std::size_t interval : intervals_in_kb) {
    const Codec codec = our_codec({.restart_interval = interval * kilobyte});
    const auto& packed = streams.emplace_back(codec, cut_file(trial.contents(), whole_file));
    run_checked(decoding("PostgreSQL's decoder on restart points", codec.decompress,
                         std::make_shared<const Packed>(packed)));
  }

  std::vector<double> row;
  const auto add_column = [&](std::size_t i, const char* what, const Unit& unit, double value) {
    table.columns.push_back({what, std::to_string(intervals_in_kb.at(i)) + " KB", unit});
    row.push_back(value);
  };
  for (std::size_t i = 1; i < streams.size(); ++i) {
    add_column(i, "size", size_ratio, ratio(streams[i].stream_bytes(), streams[0].stream_bytes()));
  }
  for (const Part part : {Part::middle, Part::suffix}) {
    std::vector<Workload> workloads;
    workloads.reserve(streams.size());
    for (const Packed& packed : streams) {
      workloads.push_back(reading(our_reader(part), part_of_file(packed, part)));
    }
    const auto times = trial.race(workloads);
    for (std::size_t i = 1; i < times.size(); ++i) {
      add_column(i, name_of(part), speedup, times[0] / times[i]);
    }
  }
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
  const auto whole = trial.postgres_streams(whole_file);
  std::vector<double> row;
  for (const Part part : parts) {
    for (const char* name : {"memcpy", ">16", "pglz"})
      table.columns.push_back({name_of(part), name});
    if (whole->values().empty()) continue;
    std::vector<Reader> readers = baseline_readers();
    readers.push_back(our_reader(part));
    add_speedups(trial, readers, part_of_file(*whole, part), row);
  }
  trial.add_row(table, row);
}

}  // namespace pglz::bench
