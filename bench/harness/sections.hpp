// The parts of a run. Each adds one file's or column's rows to its tables, or throws a Mismatch.
#pragma once

#include "harness/trial.hpp"

namespace pglz::bench {

/// PostgreSQL's throughput and percentage of the raw size, each followed by the others' ratios.
struct CompressionRows {
  std::vector<double> speeds;
  std::vector<double> sizes;
};

/// The first codec is PostgreSQL.
CompressionRows race_compressors(Trial& trial, const std::vector<Codec>& codecs,
                                 const Values& values);

void check_everything(Trial& trial);

/// Fills the tables behind the summary screen.
void measure_summary(Trial& trial);

void measure_kernels(Trial& trial);
void measure_decoding(Trial& trial);
void measure_compression(Trial& trial);

void measure_slices(Trial& trial);
void measure_2019_decoders(Trial& trial);

}  // namespace pglz::bench
