// The corpus harness: checks the library against PostgreSQL on real files, and times both.
#include <lz4.h>
#include <zstd.h>

#include <CLI/CLI.hpp>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>
#include <map>

#include "harness/sections.hpp"
#include "pglz/runtime.hpp"
#include "support/inputs.hpp"

namespace pglz::bench {
namespace {

constexpr int exit_mismatch = 1;
constexpr int exit_trouble = 2;

/// The shortest report that has a section.
enum class Depth { screen, full, on_request };

struct Section {
  const char* name;
  void (*run)(Trial&);
  Depth depth;
  bool takes_columns;
  const char* help;
};

constexpr std::array<Section, 7> sections = {{
    {"check", check_everything, Depth::screen, true,
     "every byte against PostgreSQL, in both directions"},
    {"summary", measure_summary, Depth::screen, true,
     "size, speed and slices beside PostgreSQL, LZ4 and zstd"},
    {"kernels", measure_kernels, Depth::full, true,
     "the chosen kernel against the portable one, at every size"},
    {"decode", measure_decoding, Depth::full, true,
     "every kernel; whole values, and those of 8 KB, 2 KB and 32-256 bytes"},
    {"compress", measure_compression, Depth::full, true, "every level beside LZ4 and zstd"},
    {"slices", measure_slices, Depth::full, false, "100 bytes of a whole file"},
    {"2019", measure_2019_decoders, Depth::on_request, false,
     "the decoders compared on pgsql-hackers in 2019"},
}};

struct Options {
  std::vector<std::string> paths;
  std::vector<std::string> sections;
  std::string kernel;
  std::string json_path;
  std::size_t limit_in_mb = 0;
  bool full = false;
  Settings settings;
};

void declare_options(CLI::App& app, Options& options) {
  constexpr std::array marks = {"  ", "+ ", "? "};
  std::vector<std::string> section_names = {"all"};
  std::string footer = "Sections (+ with --full or --json, ? only on request):\n";
  for (const Section& section : sections) {
    section_names.emplace_back(section.name);
    footer += marks.at(static_cast<std::size_t>(section.depth)) + fitted(section.name, 14) +
              section.help + "\n";
  }
  app.footer(footer +
             "\nExit status: 0 if all is right, 1 after a mismatch, 2 if a file can't be read or "
             "written\nor the arguments are wrong.");
  options.settings.kernels.assign(kernels().begin(), kernels().end());

  app.add_option("paths", options.paths, "Files, and folders to search")->type_name("FILE|DIR");
  app.add_flag("-c,--columns", options.settings.columns,
               "Treat each folder as a column, with a file for each value");
  app.add_flag("-f,--full", options.full, "Print the detailed tables as well as the summary");
  app.add_option("-s,--sections", options.sections, "The sections to run and print, or all")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(section_names).description(""))
      ->type_name("NAME,...");
  app.add_option("-k,--kernel", options.kernel, "Use only this kernel")
      ->check(CLI::IsMember(options.settings.kernels));
  app.add_option("-r,--rounds", options.settings.rounds, "Keep the best of at least N times (3)")
      ->check(CLI::Range(1, 1000).description(""))
      ->type_name("N");
  app.add_option("-l,--limit", options.limit_in_mb, "Use only the first MB of each file or column")
      ->check(CLI::Range(1, 1023).description(""))
      ->type_name("MB");
  app.add_option("--json", options.json_path, "Write JSON too; - writes it instead of the tables")
      ->type_name("FILE");
  app.add_flag("-q,--quiet", options.settings.quiet, "Show no progress");
}

bool is_chosen(const Section& section, const Options& options) {
  const auto is_named = [&](const char* name) {
    return std::count(options.sections.begin(), options.sections.end(), name) != 0;
  };
  if (options.settings.columns && !section.takes_columns) {
    if (!is_named(section.name)) return false;
    throw std::runtime_error(std::string("section ") + section.name + " can't take --columns");
  }
  if (!options.sections.empty()) return is_named(section.name) || is_named("all");
  // A program that reads the JSON may look for any of the full report's tables.
  const bool full = options.full || !options.json_path.empty();
  return section.depth <= (full ? Depth::full : Depth::screen);
}

/// Virtual machines often hide the model's name, but not its numbers.
std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  std::map<std::string, std::string> fields;
  for (std::string line; std::getline(info, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon != std::string::npos)
      fields[line.substr(0, line.find('\t'))] = line.substr(colon + 2);
  }
  if (!fields.contains("model name")) return "unknown";
  if (!fields.contains("cpu family")) return fields["model name"];
  return fields["model name"] + " (family " + fields["cpu family"] + ", model " + fields["model"] +
         ")";
}

Report empty_report(const Options& options) {
  Report report;
  report.setup = {
      {"pglz", std::string(version()) + ", kernel " + current_kernel() +
                   ", built by " PGLZ_BUILD_DESCRIPTION},
      {"cpu", cpu_name()},
      {"peers", std::string(PGLZ_POSTGRES_VERSION ", LZ4 ") + LZ4_versionString() + ", zstd " +
                    ZSTD_versionString()},
      {"rounds", "best of at least " + std::to_string(options.settings.rounds)},
  };
  if (options.settings.columns) report.row_kind = "column";
  if (options.limit_in_mb != 0) {
    report.setup.emplace_back(
        "limit", std::to_string(options.limit_in_mb) + " MB of each " + report.row_kind);
  }
  return report;
}

/// The files of a subject that have contents, one after another.
struct Loaded {
  Buffer contents;
  std::vector<std::string> paths;
  std::vector<std::size_t> starts;
  bool all_read = true;
};

/// Says at once if a file can't be read, since the report may be minutes away.
Loaded load(const Subject& subject, std::size_t limit, Report& report) {
  Loaded loaded;
  for (const Input& input : subject.files) {
    if (loaded.contents.size() == limit) break;
    try {
      const Buffer file = read_input(input, limit - loaded.contents.size());
      if (file.empty()) {
        report.skipped.push_back({input.path, "empty"});
        continue;
      }
      loaded.paths.push_back(input.path);
      loaded.starts.push_back(loaded.contents.size());
      loaded.contents.insert(loaded.contents.end(), file.begin(), file.end());
    } catch (const std::runtime_error& error) {
      std::fprintf(stderr, "Can't read %s: %s\n", printable(input.path).c_str(), error.what());
      report.skipped.push_back({input.path, error.what()});
      loaded.all_read = false;
    }
  }
  return loaded;
}

Values files_of(const Loaded& loaded) {
  Values files;
  for (std::size_t i = 0; i < loaded.starts.size(); ++i) {
    const std::size_t start = loaded.starts[i];
    const std::size_t end =
        i + 1 < loaded.starts.size() ? loaded.starts[i + 1] : loaded.contents.size();
    files.push_back({start, ConstBytes(loaded.contents).subspan(start, end - start)});
  }
  return files;
}

void note_mismatch(const Mismatch& mismatch, const Loaded& loaded, Report& report) {
  const auto after =
      std::upper_bound(loaded.starts.begin(), loaded.starts.end(), mismatch.file_offset);
  const std::string& path = loaded.paths.at(after - loaded.starts.begin() - 1);
  const std::string reason =
      "at offset " + std::to_string(mismatch.file_offset - after[-1]) + ": " + mismatch.culprit;
  std::fprintf(stderr, "MISMATCH in %s %s\n", printable(path).c_str(), reason.c_str());
  report.mismatches.push_back({path, reason});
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
  std::vector<Section> chosen;
  std::copy_if(sections.begin(), sections.end(), std::back_inserter(chosen),
               [&](const Section& section) { return is_chosen(section, options); });
  const std::vector<Input> inputs = list_inputs(options.paths);
  if (inputs.empty()) throw std::runtime_error("there are no files to run on; see --help");
  const bool json_to_file = !options.json_path.empty() && options.json_path != "-";
  if (json_to_file) check_json_path(options.json_path, inputs);

  const std::vector<Subject> subjects =
      options.settings.columns ? by_folder(inputs) : each_alone(inputs);
  const std::size_t limit = options.limit_in_mb == 0 ? SIZE_MAX : options.limit_in_mb * megabyte;
  Report report = empty_report(options);
  bool all_read = true;
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    const Loaded loaded = load(subjects[i], limit, report);
    all_read &= loaded.all_read;
    if (loaded.contents.empty()) continue;
    const std::string position = std::to_string(i + 1) + "/" + std::to_string(subjects.size());
    try {
      Trial trial(options.settings, report, subjects[i].name, position, loaded.contents,
                  files_of(loaded));
      for (const Section& section : chosen) section.run(trial);
    } catch (const Mismatch& mismatch) {
      note_mismatch(mismatch, loaded, report);
    }
  }

  const bool with_tables = options.full || !options.sections.empty();
  const std::string output =
      options.json_path == "-" ? to_json(report) : to_text(report, with_tables);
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
