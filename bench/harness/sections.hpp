// The parts of a run. Each adds one file's rows to its tables, or throws a Mismatch.
#pragma once

#include "harness/trial.hpp"

namespace pglz::bench {

void check_everything(Trial& trial);

void measure_decoding(Trial& trial);
void measure_compression(Trial& trial);
void measure_streaming(Trial& trial);

void measure_slices(Trial& trial);
void measure_value_slices(Trial& trial);
void measure_index(Trial& trial);
void measure_index_scale(Trial& trial);
void measure_restart_points(Trial& trial);
void measure_2019_decoders(Trial& trial);

}  // namespace pglz::bench
