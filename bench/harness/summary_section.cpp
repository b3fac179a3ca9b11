// The measurements behind the summary screen: the same six for every codec.
#include "harness/sections.hpp"
#include "support/reads.hpp"

namespace pglz::bench {
namespace {

struct Contender {
  std::string name;
  Codec codec;
  Decoder decoder;
  /// How it reads a slice. Null for this library, which needn't decode the prefix.
  PrefixDecoder prefix = nullptr;
};

/// PostgreSQL comes first, then level postgres, whose streams are PostgreSQL's.
std::vector<Contender> contenders() {
  const auto peer = [](const Codec& codec, PrefixDecoder prefix) {
    return Contender{codec.name, codec, codec.decompress, prefix};
  };
  std::vector<Contender> all = {peer(postgres_codec(), postgres_prefix)};
  for (const Codec& level : our_codecs())
    all.push_back({"pglz " + level.name, level, our_decompress});
  all.push_back(peer(lz4_codec(), lz4_prefix));
  all.push_back(peer(zstd_codec(3), zstd_prefix));
  return all;
}

/// The first column is PostgreSQL's own figure, and the others are ratios to it.
Table summary_table(const std::string& id, const std::string& title, const Unit& own_unit,
                    const Unit& ratio_unit, const std::vector<Contender>& all) {
  Table table{std::string(summary_prefix) + id,
              "Summary: " + title,
              "PostgreSQL's own figure, and the others as multiples of it.",
              {}};
  table.columns.push_back({all[0].name, own_unit.name, own_unit});
  for (std::size_t i = 1; i < all.size(); ++i)
    table.columns.push_back({all[i].name, "x", ratio_unit});
  return table;
}

void summarise_compressing(Trial& trial, const std::vector<Contender>& all) {
  trial.announce("compressing");
  std::vector<Codec> codecs;
  codecs.reserve(all.size());
  for (const Contender& contender : all) codecs.push_back(contender.codec);
  const CompressionRows rows = race_compressors(trial, codecs, trial.values(whole_file));
  trial.add_row(summary_table("size", "size", percent, size_ratio, all), rows.sizes);
  trial.add_row(summary_table("compress", "compressing", megabytes_per_second, speedup, all),
                rows.speeds);
}

using Streams = std::vector<std::shared_ptr<const Packed>>;

void summarise_decoding(Trial& trial, const std::vector<Contender>& all, const Streams& streams) {
  trial.announce("decoding");
  Table table = summary_table("decode", "decoding", megabytes_per_second, speedup, all);
  table.columns.push_back({all[1].name, "x LZ4"});
  if (streams[0]->values().empty()) return trial.add_row(table, {});
  std::vector<Workload> workloads;
  std::size_t lz4 = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    workloads.push_back(
        decoding("decoding the streams of " + all[i].name, all[i].decoder, streams[i]));
    if (all[i].prefix == lz4_prefix) lz4 = i;
  }
  const std::vector<double> times = trial.race(workloads);
  std::vector<double> row = speedups(throughput(total_size(streams[0]->values()), times[0]), times);
  row.push_back(times[lz4] / times[1]);
  trial.add_row(table, row);
}

void summarise_slices(Trial& trial, const std::vector<Contender>& all, const Streams& streams,
                      Part part) {
  // A single prefix is over sooner than the clock can tell.
  constexpr std::size_t fewest_prefixes = 64;
  trial.announce("reading slices");
  const Table table = summary_table(name_of(part), std::string("100 bytes of the ") + name_of(part),
                                    microseconds, speedup, all);
  if (streams[0]->values().empty()) return trial.add_row(table, {});
  std::vector<Reads> reads(all.size());
  std::vector<Workload> workloads;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Reads once = part_of_each(*streams[i], part);
    do {
      reads[i].insert(reads[i].end(), once.begin(), once.end());
    } while (part == Part::prefix && reads[i].size() < fewest_prefixes);
    const Reader reader = all[i].prefix == nullptr
                              ? our_reader(part)
                              : decoding_reader(all[i].name + "'s partial decode", all[i].prefix);
    workloads.push_back(reading(reader, reads[i]));
  }
  const std::vector<double> times = trial.race(workloads);
  trial.add_row(table, speedups(times[0] * 1e6 / static_cast<double>(reads[0].size()), times));
}

}  // namespace

void measure_summary(Trial& trial) {
  const std::vector<Contender> all = contenders();
  summarise_compressing(trial, all);

  Streams streams = {trial.postgres_streams(whole_file)};
  for (std::size_t i = 1; i < all.size(); ++i) {
    streams.push_back(std::make_shared<const Packed>(all[i].codec, streams[0]->values()));
  }
  summarise_decoding(trial, all, streams);
  for (const Part part : {Part::prefix, Part::middle, Part::suffix}) {
    summarise_slices(trial, all, streams, part);
  }
}

}  // namespace pglz::bench
