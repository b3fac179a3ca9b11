// The corpus harness: checks the library against PostgreSQL on real files, and times both.
#include <lz4.h>
#include <zstd.h>

#include <CLI/CLI.hpp>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>

#include "harness/sections.hpp"
#include "pglz/runtime.hpp"
#include "support/inputs.hpp"

namespace pglz::bench {
namespace {

constexpr int exit_mismatch = 1;
constexpr int exit_trouble = 2;

struct Section {
  const char* name;
  void (*run)(Trial&);
  bool by_default;
  const char* help;
};

constexpr std::array<Section, 10> sections = {{
    {"check", check_everything, true, "every byte against PostgreSQL, in both directions"},
    {"decode", measure_decoding, true, "whole files, and values of 8 KB, 2 KB and 32-256 bytes"},
    {"compress", measure_compression, true, "every level beside LZ4 and zstd"},
    {"slices", measure_slices, true, "100 bytes of a whole file"},
    {"value-slices", measure_value_slices, true, "100 bytes of 2, 32 and 256 KB values"},
    {"index", measure_index, true, "the seek index's size and build speed"},
    {"streaming", measure_streaming, true, "the streaming decoder against one call"},
    {"restart", measure_restart_points, true, "what restart points cost and gain"},
    {"index-scale", measure_index_scale, false, "indexed reads of 10 MB and 500 MB"},
    {"2019", measure_2019_decoders, false, "the decoders compared on pgsql-hackers in 2019"},
}};

struct Options {
  std::vector<std::string> paths;
  std::vector<std::string> sections;
  std::string kernel;
  std::string json_path;
  std::size_t limit_in_mb = 0;
  Settings settings;
};

void declare_options(CLI::App& app, Options& options) {
  std::vector<std::string> section_names = {"all"};
  std::string footer = "Sections (+ only on request):\n";
  for (const Section& section : sections) {
    section_names.emplace_back(section.name);
    footer += (section.by_default ? "  " : "+ ") + fitted(section.name, 14) + section.help + "\n";
  }
  app.footer(footer +
             "\nExit status: 0 if all is right, 1 after a mismatch, 2 if a file can't be read or "
             "written\nor the arguments are wrong.");
  options.settings.kernels.assign(kernels().begin(), kernels().end());

  app.add_option("paths", options.paths, "Files, and folders to search")->type_name("FILE|DIR");
  app.add_option("-s,--sections", options.sections, "The sections to run, or all")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(section_names).description(""))
      ->type_name("NAME,...");
  app.add_option("-k,--kernel", options.kernel, "Use only this kernel")
      ->check(CLI::IsMember(options.settings.kernels));
  app.add_option("-r,--rounds", options.settings.rounds, "Keep the best of at least N times (3)")
      ->check(CLI::Range(1, 1000).description(""))
      ->type_name("N");
  app.add_option("-l,--limit", options.limit_in_mb, "Use only the first MB of each file")
      ->check(CLI::Range(1, 1023).description(""))
      ->type_name("MB");
  app.add_option("--json", options.json_path, "Write JSON too; - writes it instead of the tables")
      ->type_name("FILE");
  app.add_flag("-q,--quiet", options.settings.quiet, "Show no progress");
}

bool is_chosen(const Section& section, const std::vector<std::string>& names) {
  if (names.empty()) return section.by_default;
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    return name == section.name || name == "all";
  });
}

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown";
}

Report empty_report(const Options& options) {
  Report report;
  report.setup = {
      {"pglz", std::string(version()) + ", kernel " + current_kernel()},
      {"build", PGLZ_BUILD_DESCRIPTION},
      {"cpu", cpu_name()},
      {"peers", std::string(PGLZ_POSTGRES_VERSION ", LZ4 ") + LZ4_versionString() + ", zstd " +
                    ZSTD_versionString()},
      {"rounds", "best of at least " + std::to_string(options.settings.rounds)},
  };
  if (options.limit_in_mb != 0) {
    report.setup.emplace_back("limit", std::to_string(options.limit_in_mb) + " MB of each file");
  }
  return report;
}

/// Returns false if the file can't be read. Says so at once, since the report may be minutes away.
bool run_file(const Options& options, const Input& input, const std::string& position,
              Report& report) {
  const std::string path = printable(input.path);
  Buffer contents;
  try {
    const std::size_t limit = options.limit_in_mb == 0 ? SIZE_MAX : options.limit_in_mb * megabyte;
    contents = read_input(input, limit);
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "Can't read %s: %s\n", path.c_str(), error.what());
    report.skipped.push_back({input.path, error.what()});
    return false;
  }
  if (contents.empty()) {
    report.skipped.push_back({input.path, "empty"});
    return true;
  }
  try {
    Trial trial(options.settings, report, input.name, position, std::move(contents));
    for (const Section& section : sections) {
      if (is_chosen(section, options.sections)) section.run(trial);
    }
  } catch (const Mismatch& mismatch) {
    const std::string reason =
        "at offset " + std::to_string(mismatch.file_offset) + ": " + mismatch.culprit;
    std::fprintf(stderr, "MISMATCH in %s %s\n", path.c_str(), reason.c_str());
    report.mismatches.push_back({input.path, reason});
  }
  return true;
}

void fail_to_write(const std::string& path) {
  throw std::runtime_error("can't write " + printable(path) + ": " + std::strerror(errno));
}

/// Fails before the run rather than after it, and leaves the file's contents alone.
void check_json_path(const std::string& path, const std::vector<Input>& inputs) {
  if (same_file_as_any(path, inputs)) {
    throw std::runtime_error("--json would overwrite the input " + printable(path));
  }
  if (!std::ofstream(path, std::ios::app)) fail_to_write(path);
}

int run(Options& options) {
  if (!options.kernel.empty() && select_kernel(options.kernel)) {
    options.settings.kernels = {options.kernel};
  }
  const std::vector<Input> inputs = list_inputs(options.paths);
  if (inputs.empty()) throw std::runtime_error("there are no files to run on; see --help");
  const bool json_to_file = !options.json_path.empty() && options.json_path != "-";
  if (json_to_file) check_json_path(options.json_path, inputs);

  Report report = empty_report(options);
  bool all_read = true;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::string position = std::to_string(i + 1) + "/" + std::to_string(inputs.size());
    all_read &= run_file(options, inputs[i], position, report);
  }

  const std::string output = options.json_path == "-" ? to_json(report) : to_text(report);
  if (!(std::cout << output << std::flush)) fail_to_write("the output");
  if (json_to_file && !(std::ofstream(options.json_path) << to_json(report) << std::flush)) {
    fail_to_write(options.json_path);
  }
  if (!report.mismatches.empty()) return exit_mismatch;
  return all_read ? 0 : exit_trouble;
}

}  // namespace
}  // namespace pglz::bench

int main(int argc, char** argv) {
  using namespace pglz::bench;
  CLI::App app("Checks pglz against PostgreSQL's own codec on real files, and times both.",
               "pglz-harness");
  Options options;
  try {
    declare_options(app, options);
    app.parse(argc, argv);
    return run(options);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_trouble;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "pglz-harness: %s\n", error.what());
    return exit_trouble;
  }
}
