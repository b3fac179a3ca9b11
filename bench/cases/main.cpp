// Google Benchmark cases, for profiling one thing at a time. For ratios between codecs trust the
// harness, which runs them in turn.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <initializer_list>
#include <stdexcept>
#include <string_view>

#include "cases/slow_inputs.hpp"
#include "pglz/runtime.hpp"
#include "support/baselines.hpp"
#include "support/inputs.hpp"
#include "support/reads.hpp"

namespace pglz::bench {
namespace {

struct Case {
  Workload workload;
  std::size_t bytes = 0;               ///< Raw bytes that one run handles, or
  std::size_t reads = 0;               ///< slices that it reads.
  std::shared_ptr<const void> data{};  ///< Keeps alive what the workload points into.
};

struct File {
  std::string name;
  Buffer contents;
};

bool saw_mismatch = false;

/// Google Benchmark enters a case several times, and making one can take seconds. Only the latest
/// is kept.
void run_case(benchmark::State& state, const std::string& name, const std::function<Case()>& make) {
  static std::string latest_name;
  static Case latest;
  try {
    if (latest_name != name) {
      latest_name.clear();
      latest = make();
      run_checked(latest.workload);
      latest_name = name;
    }
    if (latest.bytes + latest.reads == 0) return state.SkipWithError("incompressible");
    for ([[maybe_unused]] const auto iteration : state) latest.workload.run();
    latest.workload.verify();
  } catch (const Mismatch& mismatch) {
    saw_mismatch = true;
    const std::string offset = std::to_string(mismatch.file_offset);
    return state.SkipWithError(("MISMATCH at offset " + offset + ": " + mismatch.culprit).c_str());
  }
  const std::int64_t runs = state.iterations();
  if (latest.bytes != 0) state.SetBytesProcessed(runs * static_cast<std::int64_t>(latest.bytes));
  if (latest.reads != 0) state.SetItemsProcessed(runs * static_cast<std::int64_t>(latest.reads));
}

void add_case(std::initializer_list<std::string_view> path, const std::function<Case()>& make) {
  std::string name;
  for (const std::string_view part : path) name.append(name.empty() ? "" : "/").append(part);
  benchmark::RegisterBenchmark(name.c_str(), run_case, name, make)->Unit(benchmark::kMicrosecond);
}

Case decoding_case(const Codec& codec, const Decoder& decoder, const Values& values) {
  const auto packed = std::make_shared<const Packed>(codec, values);
  return {decoding("the decoder", decoder, packed), total_size(packed->values())};
}

Case compressing_case(const Codec& codec, const Values& values) {
  return {compressing(codec, values), total_size(values)};
}

Case reading_case(const Reader& reader, const File& file, Part part) {
  const auto whole =
      std::make_shared<const Packed>(postgres_codec(), cut_file(file.contents, whole_file));
  const Reads reads =
      whole->values().empty() ? Reads() : part_of_large(whole->stream(0), whole->values()[0], part);
  return {reading(reader, reads), 0, reads.size(), whole};
}

Case with_kernel(const char* kernel, Case plain) {
  plain.workload = on_kernel(kernel, plain.workload);
  return plain;
}

void add_codec_cases(const File& file, const Cut& cut) {
  const auto values = [&file, cut] { return sample_file(file.contents, cut); };
  for (const Codec& peer : {postgres_codec(), lz4_codec(), zstd_codec(3)}) {
    add_case({"decode", file.name, cut.id, peer.name},
             [=] { return decoding_case(peer, peer.decompress, values()); });
  }
  for (const char* kernel : kernels()) {
    add_case({"decode", file.name, cut.id, kernel}, [=] {
      return with_kernel(kernel, decoding_case(postgres_codec(), our_decompress, values()));
    });
    add_case({"stream", file.name, cut.id, kernel}, [=] {
      return with_kernel(kernel, decoding_case(postgres_codec(), chunked_decoder(), values()));
    });
  }
  for (const Codec& codec : all_codecs()) {
    add_case({"compress", file.name, cut.id, codec.name},
             [=] { return compressing_case(codec, values()); });
  }
}

void add_slice_cases(const File& file, Part part) {
  add_case({"slice", file.name, name_of(part), "PostgreSQL"},
           [&file, part] { return reading_case(postgres_reader(), file, part); });
  for (const char* kernel : kernels()) {
    add_case({"slice", file.name, name_of(part), kernel}, [&file, part, kernel] {
      return with_kernel(kernel, reading_case(our_reader(part), file, part));
    });
  }
  for (const Reader& baseline : baseline_readers()) {
    add_case({"2019", file.name, name_of(part), baseline.name},
             [&file, part, baseline] { return reading_case(baseline, file, part); });
  }
}

void add_generated_case(const char* group, const InputKind& kind, const Codec& codec,
                        std::size_t megabytes) {
  add_case({group, codec.name, kind.name, std::to_string(megabytes) + "MB"}, [=] {
    const auto input = std::make_shared<const Buffer>(kind.make(megabytes * megabyte));
    Case result = compressing_case(codec, cut_file(*input, whole_file));
    result.data = input;
    return result;
  });
}

void add_generated_cases() {
  for (const InputKind& kind : input_kinds()) add_generated_case("slow", kind, postgres_codec(), 1);
  for (const Codec& level : our_codecs()) {
    for (const InputKind& kind : input_kinds()) {
      add_generated_case("slow", kind, level, 1);
      // Level postgres must repeat PostgreSQL's search, and would take minutes on these.
      if (level.name == "postgres" && kind.name != "text") continue;
      for (const std::size_t size : {10, 100}) add_generated_case("linear", kind, level, size);
    }
  }
}

std::vector<File> read_files(const std::vector<std::string>& paths) {
  std::vector<File> files;
  for (const Input& input : list_inputs(paths)) {
    try {
      files.push_back({input.name, read_input(input, SIZE_MAX)});
    } catch (const std::runtime_error& error) {
      throw std::runtime_error("can't read " + input.path + ": " + error.what());
    }
    if (files.back().contents.empty()) files.pop_back();
  }
  return files;
}

}  // namespace
}  // namespace pglz::bench

int main(int argc, char** argv) {
  using namespace pglz::bench;
  benchmark::Initialize(&argc, argv);
  std::vector<File> files;
  try {
    files = read_files({argv + 1, argv + argc});
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "%s\nUsage: pglz-bench [--benchmark_...] [FILE|DIR...]\n", error.what());
    return 2;
  }
  for (const File& file : files) {
    for (const Cut& cut : {whole_file, values_8k, values_2k, tiny_values}) {
      add_codec_cases(file, cut);
    }
    for (const Part part : {Part::prefix, Part::middle, Part::suffix}) add_slice_cases(file, part);
  }
  add_generated_cases();
  benchmark::RunSpecifiedBenchmarks();
  return saw_mismatch ? 1 : 0;
}
