// The speed and size of whole values.
#include <array>

#include "harness/sections.hpp"
#include "support/reads.hpp"

namespace pglz::bench {
namespace {

constexpr std::array decoded_cuts = {whole_file, values_8k, values_2k, tiny_values};

void measure_decoding_of(Trial& trial, const Cut& cut) {
  trial.announce(std::string("decoding ") + cut.title);
  Table table{std::string("decode-") + cut.id,
              std::string("Decoding ") + cut.title,
              "Speed, times PostgreSQL's. Kernels read PostgreSQL's streams; \"own\" columns read "
              "those of that level or codec. The last column is times LZ4's speed. Values that "
              "PostgreSQL can't shrink are left out.",
              {{"PG", "MB/s", megabytes_per_second}}};
  const auto postgres = trial.postgres_streams(cut);
  std::vector<Workload> workloads = {
      decoding("PostgreSQL's decoder", postgres_codec().decompress, postgres)};

  const auto& kernels = trial.settings().kernels;
  for (auto kernel = kernels.rbegin(); kernel != kernels.rend(); ++kernel) {
    table.columns.push_back({kernel == kernels.rbegin() ? "pglz" : "", *kernel});
    workloads.push_back(
        on_kernel(*kernel, decoding("kernel " + *kernel, our_decompress, postgres)));
  }
  const auto add_own_streams = [&](const Codec& codec, const Decoder& decoder) {
    table.columns.push_back({"own", codec.name});
    workloads.push_back(decoding("decoding the streams of " + codec.name, decoder,
                                 std::make_shared<const Packed>(codec, postgres->values())));
  };
  for (const Level level : {Level::fast, Level::balanced}) {
    add_own_streams(our_codec({.level = level}), our_decompress);
  }
  const std::size_t lz4 = workloads.size();
  for (const Codec& peer : {lz4_codec(), zstd_codec(3)}) add_own_streams(peer, peer.decompress);
  table.columns.push_back({"pglz", "x LZ4"});

  if (postgres->values().empty()) return trial.add_row(table, {});
  const std::vector<double> times = trial.race(workloads);
  std::vector<double> row = speedups(throughput(total_size(postgres->values()), times[0]), times);
  row.push_back(times[lz4] / times[1]);
  trial.add_row(table, row);
}

}  // namespace

CompressionRows race_compressors(Trial& trial, const std::vector<Codec>& codecs,
                                 const Values& values) {
  std::vector<std::size_t> sizes(codecs.size());
  std::vector<Workload> workloads;
  workloads.reserve(codecs.size());
  for (std::size_t i = 0; i < codecs.size(); ++i) {
    workloads.push_back(compressing(codecs[i], values, &sizes[i]));
  }
  const std::vector<double> times = trial.race(workloads);

  const auto postgres_size = static_cast<double>(sizes[0]);
  CompressionRows rows{speedups(throughput(total_size(values), times[0]), times),
                       {100 * postgres_size / static_cast<double>(total_size(values))}};
  for (std::size_t i = 1; i < codecs.size(); ++i) {
    rows.sizes.push_back(static_cast<double>(sizes[i]) / postgres_size);
  }
  return rows;
}

void measure_kernels(Trial& trial) {
  trial.announce("comparing kernels");
  const std::string chosen = trial.settings().kernels.back();
  Table table{"kernels",
              "Kernel " + chosen + " against portable",
              "Speed on PostgreSQL's streams, times that of kernel portable.",
              {}};
  table.names_worst_cell = true;
  std::vector<double> row;
  const auto compare = [&](const Column& column, const Packed& streams, const Workload& workload) {
    table.columns.push_back(column);
    if (streams.values().empty()) return row.push_back(not_measured);
    const auto times = trial.race({on_kernel("portable", workload), on_kernel(chosen, workload)});
    row.push_back(times[0] / times[1]);
  };
  for (const Cut& cut : decoded_cuts) {
    const auto streams = trial.postgres_streams(cut);
    compare({"decode", cut.id}, *streams, decoding("decompress", our_decompress, streams));
  }
  const auto whole = trial.postgres_streams(whole_file);
  compare({"validate", "whole"}, *whole, validating(whole));
  for (const Part part : {Part::prefix, Part::middle, Part::suffix}) {
    const auto streams = trial.postgres_streams(part == Part::prefix ? starts : whole_file);
    compare({name_of(part), "100 B"}, *streams,
            reading(our_reader(part), part_of_each(*streams, part)));
  }
  trial.add_row(table, row);
}

void measure_decoding(Trial& trial) {
  for (const Cut& cut : decoded_cuts) measure_decoding_of(trial, cut);
}

void measure_compression(Trial& trial) {
  trial.announce("compressing");
  const std::vector<Codec> codecs = all_codecs();
  Table speed_table{
      "compress-speed-whole",
      "Compressing: speed",
      "Speed, times PostgreSQL's. PostgreSQL decodes every stream of the four levels.",
      {{"PG", "MB/s", megabytes_per_second}}};
  Table size_table{"compress-size-whole",
                   "Compressing: size",
                   "Size, times PostgreSQL's. A value that doesn't shrink counts at its raw size.",
                   {{"PG", "% of raw", percent}}};
  for (std::size_t i = 1; i < codecs.size(); ++i) {
    speed_table.columns.push_back({codecs[i].name, "x"});
    size_table.columns.push_back({codecs[i].name, "x", size_ratio});
  }
  const CompressionRows rows = race_compressors(trial, codecs, trial.values(whole_file));
  trial.add_row(speed_table, rows.speeds);
  trial.add_row(size_table, rows.sizes);
}

}  // namespace pglz::bench
