// Every byte of a file, through both codecs in both directions. Nothing here is timed.
#include <algorithm>

#include "harness/sections.hpp"
#include "pglz/decode.hpp"
#include "support/reads.hpp"

namespace pglz::bench {
namespace {

struct Tally {
  double streams = 0;
  double slices = 0;
};

/// Offsets all over each value, and lengths from one byte to several windows.
Reads scattered_reads(const Packed& packed, std::size_t reads_per_value) {
  constexpr unsigned longest_length_bits = 15;
  Reads reads;
  for (std::size_t i = 0; i < packed.values().size(); ++i) {
    const Value& value = packed.values()[i];
    for (std::size_t n = 0; n < reads_per_value; ++n) {
      const std::uint64_t random = scramble(reads.size());
      const std::size_t longest = std::size_t{2} << scramble(random) % longest_length_bits;
      reads.push_back(read_at(packed.stream(i), value, random % value.raw.size(),
                              1 + (random >> 32U) % longest));
    }
  }
  return reads;
}

void check_slices(const Packed& packed, const std::string& context, Tally& tally) {
  const auto check = [&](Reader reader, const Reads& reads) {
    reader.name += context;
    run_checked(reading(reader, reads));
    tally.slices += static_cast<double>(reads.size());
  };
  for (const Part part : {Part::prefix, Part::middle, Part::suffix}) {
    check(our_reader(part), part_of_each(packed, part));
  }
  constexpr std::size_t reads_per_file = 8;
  const bool is_one_value = packed.values().size() == 1;
  const Reads reads = scattered_reads(packed, is_one_value ? reads_per_file : 1);
  check(our_reader(Part::middle), reads);
  check(sized_reader(), reads);
  if (is_one_value) check(indexed_reader(packed.stream(0), packed.values()[0]), reads);
}

/// Level postgres never gives up, so it also has streams for the values that PostgreSQL refuses.
void check_same_streams(const Packed& postgres, const Packed& ours) {
  std::size_t our_index = 0;
  for (std::size_t i = 0; i < postgres.values().size(); ++i) {
    const std::size_t offset = postgres.values()[i].file_offset;
    while (ours.values().at(our_index).file_offset != offset) ++our_index;
    const ConstBytes expected = postgres.stream(i);
    const ConstBytes actual = ours.stream(our_index);
    const auto [left, right] =
        std::mismatch(expected.begin(), expected.end(), actual.begin(), actual.end());
    if (left == expected.end() && right == actual.end()) continue;
    throw Mismatch{offset + validate(expected.first(left - expected.begin())).size,
                   "level postgres doesn't write PostgreSQL's bytes"};
  }
}

void check_streams(Trial& trial, const Codec& writer, const Cut& cut,
                   const std::shared_ptr<const Packed>& packed, Tally& tally) {
  const std::string context = " on streams of " + writer.name + " (" + cut.title + ")";
  run_checked(decoding("PostgreSQL's decoder" + context, writer.decompress, packed));
  for (const std::string& kernel : trial.settings().kernels) {
    run_checked(
        on_kernel(kernel, decoding(("kernel " + kernel) += context, our_decompress, packed)));
  }
  run_checked(decoding("the streaming decoder" + context, chunked_decoder(), packed));
  tally.streams += static_cast<double>(packed->values().size());
  check_slices(*packed, context, tally);
}

}  // namespace

void check_everything(Trial& trial) {
  Tally tally;
  double refused = 0;
  std::vector<Cut> cuts = {whole_file};
  if (!trial.settings().columns) cuts.insert(cuts.end(), {values_8k, values_2k});
  for (const Cut& cut : cuts) {
    const Values values = trial.values(cut);
    const std::string activity = std::string("checking ") + cut.title + ", ";
    trial.announce(activity + "PostgreSQL");
    const auto postgres = values.size() == 1 || trial.settings().columns
                              ? trial.postgres_streams(whole_file)
                              : std::make_shared<const Packed>(postgres_codec(), values);
    check_streams(trial, postgres_codec(), cut, postgres, tally);
    refused += static_cast<double>(values.size() - postgres->values().size());

    for (const Codec& level : our_codecs()) {
      trial.announce(activity + level.name);
      const auto ours = std::make_shared<const Packed>(level, values);
      if (level.name == "postgres") check_same_streams(*postgres, *ours);
      check_streams(trial, level, cut, ours, tally);
    }
  }
  const Table table{
      "check",
      "Checked against PostgreSQL",
      "Each file is compressed by PostgreSQL and at every level: whole and, unless it is a value "
      "of a column, cut into 8 KB and 2 KB values. Each stream is decoded by PostgreSQL, by every "
      "kernel and in chunks, and sliced. "
      "PostgreSQL refuses values that it can't shrink.",
      {{"", "bytes", count},
       {"streams", "right", count},
       {"slices", "right", count},
       {"values", "refused", count}}};
  trial.add_row(
      table, {static_cast<double>(trial.contents().size()), tally.streams, tally.slices, refused});
}

}  // namespace pglz::bench
