// The command line, and the exit status.
#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>

#include "commands.hpp"
#include "failure.hpp"
#include "io/file.hpp"
#include "io/progress.hpp"
#include "io/temporary_file.hpp"
#include "pglz/runtime.hpp"

namespace pglz::cli {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

/// A number of bytes, with K, M or G for powers of 1024.
std::size_t parse_size(const std::string& flag, std::string_view text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string unit = CLI::detail::to_lower(std::string(text.substr(end - text.data())));
  int shift = 0;
  for (const std::string prefix : {"", "k", "m", "g"}) {
    if (unit == prefix || unit == prefix + "b" || (shift != 0 && unit == prefix + "ib")) {
      if (error == std::errc() && number <= (SIZE_MAX - 1) >> shift) return number << shift;
    }
    shift += 10;
  }
  throw UsageError(flag + " needs a number of bytes, such as 100, 64K or 2M, and not '" +
                   std::string(text) + "'");
}

/// One subcommand, whose options write to `options`.
class Command {
 public:
  using Run = bool (*)(const Options&);

  Command(CLI::App& app, const char* name, const char* summary, Run run, Options& options,
          Run& chosen)
      : app_(*app.add_subcommand(name, summary)), options_(options) {
    app_.add_option("input", options.input, "A file, or - for standard input (the default)")
        ->type_name("FILE");
    app_.add_flag("-q,--quiet", options.quiet, "Show no progress and no summary");
    app_.add_flag("--progress", options.progress, "Show progress even without a terminal");
    app_.callback([&chosen, run] { chosen = run; });
  }

  CLI::App* operator->() { return &app_; }

  template <class Target, class Choice>
  CLI::Option* add_choice(const std::string& flag, Target& target,
                          std::vector<std::pair<std::string, Choice>> choices, const char* help) {
    std::string names;
    for (const auto& choice : choices) names += (names.empty() ? "" : "|") + choice.first;
    return add_text(flag, names, help, [=, &target](const std::string& text) {
      for (const auto& [name, choice] : choices) {
        if (name != text) continue;
        target = choice;
        return;
      }
      throw UsageError(flag + " needs one of " + names + ", and not '" + text + "'");
    });
  }

  CLI::Option* add_size(const std::string& flag, std::size_t& target, const char* help) {
    return add_text(flag, "N", help,
                    [flag, &target](const std::string& text) { target = parse_size(flag, text); });
  }

  CLI::Option* add_text(const std::string& flag, const std::string& kind, const char* help,
                        const std::function<void(const std::string&)>& take) {
    return app_.add_option_function<std::string>(flag, take, help)->type_name(kind);
  }

  void add_byte_order(const char* help) {
    add_choice<std::optional<toast::ByteOrder>, toast::ByteOrder>(
        "--byte-order", options_.byte_order,
        {{"little", toast::ByteOrder::little}, {"big", toast::ByteOrder::big}}, help);
  }

  CLI::Option* add_framing(const char* flag, Framing framing, const char* help) {
    return app_.add_flag_callback(
        flag, [&options = options_, framing] { options.framing = framing; }, help);
  }

  void add_output() {
    auto* path = app_.add_option("-o,--output", options_.output, "Write to this file");
    path->type_name("PATH");
    app_.add_flag("-c,--stdout")
        ->description("Write to standard output (the default)")
        ->excludes(path);
    app_.add_flag("-f,--force", options_.force, "Overwrite a file; write binary to a terminal");
    app_.add_flag("-k,--keep")->description("Keep the input (it always is)");
  }

  void add_compressed_input() {
    auto* raw = add_framing("--raw", Framing::raw, "The input is a bare pglz stream");
    add_size("--raw-size", options_.raw_size, "With --raw: the size that it must decode to")
        ->needs(raw);
    add_framing("--chunks", Framing::chunks, "The input is a compressed value's joined chunks")
        ->excludes(raw);
    add_choice<InputFormat, InputFormat>(
        "--input-format", options_.input_format,
        {{"binary", InputFormat::binary}, {"hex", InputFormat::hex}}, "Default: recognised");
    add_byte_order("Of the server. Default: recognised");
  }

  void add_json() { app_.add_flag("--json", options_.json, "Print one JSON object"); }

  void add_index(const char* help) {
    app_.add_option("--index", options_.index, help)->type_name("FILE");
  }

 private:
  CLI::App& app_;
  Options& options_;
};

void define_compress(Command command, Options& options) {
  command.add_output();
  auto* level = command.add_choice<Level, Level>("--level", options.level,
                                                 {{"fast", Level::fast},
                                                  {"balanced", Level::balanced},
                                                  {"best", Level::best},
                                                  {"postgres", Level::postgres}},
                                                 "Default: balanced");
  auto* fast = command->add_flag_callback(
      "--fast", [&] { options.level = Level::fast; }, "The same as --level fast");
  auto* best = command->add_flag_callback(
      "--best", [&] { options.level = Level::best; }, "The same as --level best");
  level->excludes(fast, best);
  fast->excludes(best);
  command.add_framing("--raw", Framing::raw, "Write a bare stream, even one that doesn't shrink");
  command.add_byte_order("Of the datum's header. Default: little");
}

void define_slice(Command command, Options& options) {
  command.add_output();
  command.add_text("--offset", "[-]N", "Where to start; negative counts from the end. Default: 0",
                   [&](const std::string& text) {
                     const bool negative = text.starts_with('-');
                     const std::size_t distance = parse_size("--offset", text.substr(negative));
                     options.offset = {distance, negative};
                   });
  command.add_size("--length", options.length, "How many bytes at most. Default: all the rest");
  command.add_index("A seek index that `pglz index` made of this value");
  command.add_compressed_input();
}

void define_export(Command command, Options& options) {
  command->add_option("-o,--output", options.output, "The folder for the values")
      ->type_name("DIR")
      ->required();
  command->add_flag("-f,--force", options.force, "Overwrite files in the folder");
  command.add_choice<CopyFormat, CopyFormat>(
      "--format", options.copy_format,
      {{"text", CopyFormat::text}, {"csv", CopyFormat::csv}, {"binary", CopyFormat::binary}},
      "COPY's format. Default: recognised");
  command.add_choice<ByteaFormat, ByteaFormat>(
      "--bytea", options.bytea_format, {{"hex", ByteaFormat::hex}, {"escape", ByteaFormat::escape}},
      "How chunk_data is spelt. Default: recognised");
  command.add_byte_order("Of the server. Default: recognised");
  command->add_option("-T,--threads", options.threads, "Default: 0, for one per core")
      ->type_name("N");
}

void define_commands(CLI::App& app, Options& options, Command::Run& chosen) {
  const auto add = [&](const char* name, const char* summary, Command::Run run) {
    return Command(app, name, summary, run, options, chosen);
  };
  define_compress(add("compress", "Turn a file into a datum", run_compress), options);

  Command decompress = add("decompress", "Write the value that a datum holds", run_decompress);
  decompress.add_output();
  decompress->add_flag("--salvage", options.salvage, "Keep what comes before any damage");
  decompress.add_compressed_input();

  define_slice(add("slice", "Write part of the value", run_slice), options);

  Command inspect = add("inspect", "Show a datum's form, method and sizes", run_inspect);
  inspect.add_json();
  inspect.add_compressed_input();

  Command verify = add("verify", "Check that a datum decodes", run_verify);
  verify.add_json();
  verify.add_index("Also check that this seek index belongs to the value");
  verify.add_compressed_input();

  Command index = add("index", "Build a seek index, for faster slices", run_index);
  index.add_output();
  index.add_size("--spacing", options.spacing, "Value bytes between checkpoints. Default: 128K");
  index.add_compressed_input();

  define_export(add("export", "Recover every value from a TOAST table's dump", run_export),
                options);
}

void check_usage(const CLI::App& command, const Options& options) {
  if (command.count("input") == 0 && ::isatty(STDIN_FILENO) != 0) {
    throw UsageError("name an input file, or - to read from the terminal");
  }
  if (options.output.empty()) throw UsageError("-o needs a path");
  if (options.output == "-" && command.get_name() == "export") {
    throw UsageError("export writes a file for each value, so -o needs a folder");
  }
  if (options.input == "-" && options.index == "-") {
    throw UsageError("the value and its index can't both come from standard input");
  }
  if (options.spacing < min_index_spacing) {
    throw UsageError("--spacing must be at least " + std::to_string(min_index_spacing));
  }
}

/// Returns null if it has answered --help or --version.
Command::Run parse(int argc, char** argv, Options& options) {
  CLI::App app("Reads and writes values as PostgreSQL stores them.", "pglz");
  app.set_version_flag("-V,--version", std::string("pglz ") + version());
  app.footer("See `pglz SUBCOMMAND --help`, or `man pglz`.");
  app.require_subcommand(0, 1);
  Command::Run chosen = nullptr;
  define_commands(app, options, chosen);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream answer;
    app.exit(request, answer);
    File::standard_output().write(answer.str());
    return nullptr;
  } catch (const CLI::ParseError& error) {
    if (!app.get_subcommands().empty()) throw UsageError(error.what());
  }
  if (app.get_subcommands().empty()) {
    throw UsageError("start with compress, decompress, slice, inspect, verify, index or export");
  }
  check_usage(*app.get_subcommands().front(), options);
  return chosen;
}

// Otherwise an output file could take the place of a closed standard error, and get its messages.
void occupy_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(descriptor, F_GETFD) >= 0) continue;
    ::open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

int run(int argc, char** argv) {
  occupy_standard_descriptors();
  // As failed writes, these unwind the stack and so remove temporary files.
  std::signal(SIGXFSZ, SIG_IGN);
  const auto inherited_sigpipe = std::signal(SIGPIPE, SIG_IGN);

  Options options;
  try {
    const Command::Run command = parse(argc, argv, options);
    if (command == nullptr) return 0;
    remove_temporary_files_on_signals();
    return command(options) ? 0 : exit_failure;
  } catch (const UsageError& error) {
    tell(std::string(error.what()) + "\nTry `pglz --help`.");
    return exit_usage;
  } catch (const ClosedPipe& closed) {
    // Like any filter, end in silence under `| head`.
    std::signal(SIGPIPE, inherited_sigpipe);
    std::raise(SIGPIPE);
    tell(closed.what());
  } catch (const BadValue& bad) {
    tell(input_name(options.input) + ": " + bad.what());
  } catch (const std::bad_alloc&) {
    tell("not enough memory");
  }
  return exit_failure;
}

}  // namespace
}  // namespace pglz::cli

int main(int argc, char** argv) {
  try {
    return pglz::cli::run(argc, argv);
  } catch (const std::exception& failure) {
    pglz::cli::tell(failure.what());
    return pglz::cli::exit_failure;
  }
}
