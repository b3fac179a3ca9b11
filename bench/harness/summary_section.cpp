// The measurements behind the summary screen: the same six for every codec, and some ratios.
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

/// Places among the contenders. The streams of level postgres are PostgreSQL's.
constexpr std::size_t level_postgres = 1;
constexpr std::size_t level_fast = 2;
constexpr std::size_t lz4 = 5;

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

/// Returns the speed of level fast, times LZ4's.
double summarise_compressing(Trial& trial, const std::vector<Contender>& all) {
  trial.announce("compressing");
  std::vector<Codec> codecs;
  codecs.reserve(all.size());
  for (const Contender& contender : all) codecs.push_back(contender.codec);
  const CompressionRows rows = race_compressors(trial, codecs, trial.values(whole_file));
  trial.add_row(summary_table("size", "size", percent, size_ratio, all), rows.sizes);
  trial.add_row(summary_table("compress", "compressing", megabytes_per_second, speedup, all),
                rows.speeds);
  return rows.speeds[level_fast] / rows.speeds[lz4];
}

using Streams = std::vector<std::shared_ptr<const Packed>>;

/// Each contender's streams of those values that PostgreSQL can shrink.
Streams streams_of(Trial& trial, const std::vector<Contender>& all, const Cut& cut) {
  Streams streams = {trial.postgres_streams(cut)};
  for (std::size_t i = 1; i < all.size(); ++i) {
    streams.push_back(std::make_shared<const Packed>(all[i].codec, streams[0]->values()));
  }
  return streams;
}

/// Adds the row of a race between the contenders, or an empty one if there were no times. Returns
/// our speed on PostgreSQL's streams, times LZ4's.
double add_race(Trial& trial, const Table& table, const std::vector<double>& times,
                const std::function<double(double seconds)>& postgres_figure) {
  trial.add_row(table, times.empty() ? times : speedups(postgres_figure(times[0]), times));
  return times.empty() ? not_measured : times[lz4] / times[level_postgres];
}

double summarise_decoding(Trial& trial, const std::vector<Contender>& all, const Streams& streams) {
  trial.announce("decoding");
  const Values& values = streams[0]->values();
  std::vector<Workload> workloads;
  for (std::size_t i = 0; !values.empty() && i < all.size(); ++i) {
    workloads.push_back(
        decoding("decoding the streams of " + all[i].name, all[i].decoder, streams[i]));
  }
  return add_race(trial, summary_table("decode", "decoding", megabytes_per_second, speedup, all),
                  trial.race(workloads),
                  [&](double seconds) { return throughput(total_size(values), seconds); });
}

double summarise_slices(Trial& trial, const std::vector<Contender>& all, const Streams& streams,
                        Part part) {
  trial.announce("reading slices");
  const Table table = summary_table(name_of(part), std::string("100 bytes of the ") + name_of(part),
                                    microseconds, speedup, all);
  const std::size_t reads = streams[0]->values().size();
  std::vector<Workload> workloads;
  for (std::size_t i = 0; reads != 0 && i < all.size(); ++i) {
    const Reader reader = all[i].prefix == nullptr
                              ? our_reader(part)
                              : decoding_reader(all[i].name + "'s partial decode", all[i].prefix);
    workloads.push_back(reading(reader, part_of_each(*streams[i], part)));
  }
  return add_race(trial, table, trial.race(workloads),
                  [&](double seconds) { return seconds * 1e6 / static_cast<double>(reads); });
}

double decoding_times_lz4(Trial& trial, const Cut& cut) {
  const auto postgres = trial.postgres_streams(cut);
  if (postgres->values().empty()) return not_measured;
  const Codec peer = lz4_codec();
  const auto own = std::make_shared<const Packed>(peer, postgres->values());
  const auto times = trial.race(
      {decoding("LZ4", peer.decompress, own), decoding("decompress", our_decompress, postgres)});
  return times[0] / times[1];
}

double validating_times_decoding(Trial& trial) {
  const auto postgres = trial.postgres_streams(whole_file);
  if (postgres->values().empty()) return not_measured;
  const auto times =
      trial.race({decoding("decompress", our_decompress, postgres), validating(postgres)});
  return times[0] / times[1];
}

}  // namespace

void measure_summary(Trial& trial) {
  Table ratios{ratios_id, "Summary: ratios", "Our speed, times that which the column names.", {}};
  std::vector<double> row;
  const auto add_ratio = [&](const char* work, const char* baseline, double ratio) {
    ratios.columns.push_back({work, baseline});
    row.push_back(ratio);
  };
  const std::vector<Contender> all = contenders();
  add_ratio("Compressing at level fast", "LZ4", summarise_compressing(trial, all));

  const Streams whole = streams_of(trial, all, whole_file);
  add_ratio("Decoding PostgreSQL's streams", "LZ4", summarise_decoding(trial, all, whole));
  add_ratio("The same for values of 2 KB", "LZ4", decoding_times_lz4(trial, values_2k));
  add_ratio("The same for values of 32 to 256 bytes", "LZ4",
            decoding_times_lz4(trial, tiny_values));
  add_ratio("Reading the first 100 bytes", "LZ4",
            summarise_slices(trial, all, streams_of(trial, all, starts), Part::prefix));
  add_ratio("Validating", "our own decoding", validating_times_decoding(trial));
  trial.add_row(ratios, row);
  for (const Part part : {Part::middle, Part::suffix}) summarise_slices(trial, all, whole, part);
}

}  // namespace pglz::bench
