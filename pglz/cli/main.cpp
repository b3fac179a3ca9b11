// The command line, and the exit status. scripts/describe-command makes the man page's list of
// flags from the help texts here.
#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>

#include "failure.hpp"
#include "io/progress.hpp"
#include "io/temporary_file.hpp"
#include "pglz/runtime.hpp"

namespace pglz::cli {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

using Run = bool (*)(const Options&);

/// The command line is at fault.
struct UsageError : Failure {
  using Failure::Failure;
};

/// `names` are those of the values from `first` on.
template <class Enum, class Target>
CLI::Option* add_choice(CLI::App& command, const char* flag, Target& target, Enum first,
                        const std::vector<std::string>& names, const char* help) {
  const auto choose = [=, &target](const std::string& name) {
    target = static_cast<Enum>(static_cast<int>(first) +
                               (std::ranges::find(names, name) - names.begin()));
  };
  return command.add_option_function<std::string>(flag, choose, help)
      ->check(CLI::IsMember(names).description(""))
      ->type_name(CLI::detail::join(names, "|"));
}

/// A number of bytes, with K, M or G for powers of 1024.
CLI::Option* add_size(CLI::App& command, const char* flag, std::size_t& target, const char* help,
                      bool* is_negative = nullptr) {
  const auto parse = [=, &target](std::string text) {
    if (is_negative != nullptr && (*is_negative = text.starts_with('-'))) text.erase(0, 1);
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const std::string unit = CLI::detail::to_lower(text.substr(digits));
    const std::size_t shift = unit.empty() ? 0 : 10 * (std::string_view("kmg").find(unit[0]) + 1);
    const std::string rest = unit.substr(shift == 0 ? 0 : 1);
    if (std::from_chars(text.data(), text.data() + digits, target).ec != std::errc() ||
        target > (SIZE_MAX - 1) >> shift ||
        !(rest.empty() || rest == "b" || (shift != 0 && rest == "ib"))) {
      throw UsageError(std::string(flag) +
                       " needs a number of bytes, such as 100, 64K or 2M, and not '" + text + "'");
    }
    target <<= shift;
  };
  return command.add_option_function<std::string>(flag, parse, help)->type_name("N");
}

template <class Value>
CLI::Option* add_switch(CLI::App& command, const char* flag, Value& target, Value value,
                        const char* help) {
  return command.add_flag_callback(
      flag, [&target, value] { target = value; }, help);
}

void add_byte_order(CLI::App& command, Options& options, const char* help) {
  add_choice(command, "--byte-order", options.byte_order, toast::ByteOrder::little,
             {"little", "big"}, help);
}

CLI::Option* add_type(CLI::App& command, Options& options) {
  return add_choice(command, "--type", options.jsonb, true, {"jsonb"},
                    "Write the text that a server prints for this type.");
}

std::vector<heap::Type> parse_columns(const std::string& list) {
  std::vector<heap::Type> types(heap::max_columns);
  const Result parsed = heap::parse_types(list, types);
  if (!parsed) {
    throw UsageError("--columns knows no type at '" +
                     list.substr(std::min(parsed.position, list.size())) +
                     "': give its attlen:attalign, such as 4:i");
  }
  types.resize(parsed.size);
  return types;
}

void add_output(CLI::App& command, Options& options) {
  auto* path =
      command.add_option("-o,--output", options.output, "Write to this file.")->type_name("PATH");
  command.add_flag("-c,--stdout")
      ->description("Write to standard output, as by default.")
      ->excludes(path);
  command.add_flag("-f,--force", options.force, "Overwrite a file, or write binary to a terminal.");
  command.add_flag("-k,--keep")->description("Keep the input, as it always does.");
}

void add_value_input(CLI::App& command, Options& options) {
  auto* raw = add_switch(command, "--raw", options.framing, Framing::raw,
                         "The input is a bare pglz stream.");
  add_size(command, "--raw-size", options.raw_size, "The bare stream must decode to this size.")
      ->needs(raw);
  add_switch(command, "--chunks", options.framing, Framing::chunks,
             "The input is a compressed value's joined chunks.")
      ->excludes(raw);
  add_choice(command, "--input-format", options.input_format, InputFormat::binary,
             {"binary", "hex"}, "Don't recognise how the input is spelt.");
  add_byte_order(command, options, "Don't recognise the server's byte order.");
}

void define_compress(CLI::App& command, Options& options) {
  add_output(command, options);
  auto* level = add_choice(command, "--level", options.level, Level::fast,
                           {"fast", "balanced", "best", "postgres"}, "The default is balanced.");
  auto* fast =
      add_switch(command, "--fast", options.level, Level::fast, "Use level fast.")->excludes(level);
  add_switch(command, "--best", options.level, Level::best, "Use level best.")
      ->excludes(level, fast);
  add_switch(command, "--raw", options.framing, Framing::raw,
             "Write a bare stream, of any size, even if it doesn't shrink.");
  add_byte_order(command, options, "Write the header in this order. The default is little.");
}

void define_export(CLI::App& command, Options& options) {
  command.add_option("-o,--output", options.output, "Write the values to this folder.")
      ->type_name("DIR")
      ->required();
  command.add_flag("-f,--force", options.force, "Overwrite files in the folder.");
  add_choice(command, "--format", options.copy_format, CopyFormat::text,
             {"text", "csv", "binary", "pages"}, "Don't recognise the format of the input.");
  add_choice(command, "--bytea", options.bytea_format, ByteaFormat::hex, {"hex", "escape"},
             "Don't recognise how chunk_data is spelt.");
  add_byte_order(command, options, "Don't recognise the byte order of the server that was dumped.");
  command
      .add_option(
          "-T,--threads", options.threads,
          "Write this many values at once. The default is one for each core, and the most is 16.")
      ->type_name("N");
  command
      .add_option("--xact", options.xact,
                  "Settle which values are live from this copy of the folder pg_xact.")
      ->type_name("DIR");
  command.add_flag("--deleted", options.deleted,
                   "Also write the deleted and aborted values that are still on their pages.");
  command.add_flag("--salvage", options.salvage,
                   "Write all that is left of each value that isn't whole.");
  add_type(command, options);
  command.add_flag("--ignore-checksums", options.ignore_checksums,
                   "Read pages whose checksum is wrong.");
  auto* table = command
                    .add_option("--table", options.table,
                                "Read the rows and their pointers from this file of the table.")
                    ->type_name("FILE");
  const auto set_columns = [&](const std::string& list) {
    options.column_types = parse_columns(list);
  };
  table->needs(command
                   .add_option_function<std::string>(
                       "--columns", set_columns,
                       "The table's columns have these types, such as int,text,jsonb.")
                   ->type_name("TYPES")
                   ->needs(table));
  command
      .add_option("--key", options.key_columns,
                  "Report these columns as each row's key. The default is 1, the first.")
      ->type_name("N,N")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->needs(table);
}

std::string describe_flags(const CLI::App* command, const std::string& name, CLI::AppFormatMode) {
  std::string help = "Usage: " + name + " [OPTION...] [FILE]\n" + command->get_description() +
                     " Without a FILE, or with -, it reads standard input.\n\n";
  for (const CLI::Option* flag : command->get_options()) {
    if (flag->get_positional()) continue;
    const std::string value =
        flag->get_items_expected_max() == 0 ? "" : ' ' + flag->get_type_name();
    help +=
        "  " + flag->get_name(false, true) + value + "\n      " + flag->get_description() + '\n';
  }
  return help;
}

void define_commands(CLI::App& app, Options& options, Run& chosen) {
  const auto add = [&](const char* name, Run run, const char* summary) -> CLI::App& {
    CLI::App& command =
        *app.add_subcommand(name, summary)->callback([&chosen, run] { chosen = run; });
    command.formatter_fn(describe_flags)->add_option("input", options.input);
    command.add_flag("-q,--quiet", options.quiet, "Show no progress and no summary.");
    command.add_flag("--progress", options.progress, "Show progress even without a terminal.");
    if (run == run_inspect || run == run_verify) {
      command.add_flag("--json", options.json, "Print one JSON object, after a failure too.");
    } else if (run != run_export && run != run_compress) {
      add_output(command, options);
    }
    if (run != run_export && run != run_compress) add_value_input(command, options);
    return command;
  };
  define_compress(add("compress", run_compress, "Turn a file into a datum."), options);

  CLI::App& decompress = add("decompress", run_decompress, "Write the value that a datum holds.");
  decompress.add_flag("--salvage", options.salvage, "Keep what decodes before any damage shows.")
      ->excludes(add_type(decompress, options));

  CLI::App& slice = add("slice", run_slice, "Write part of the value.");
  add_size(slice, "--offset", options.offset.distance,
           "Start here. A negative offset counts from the end.", &options.offset.counted_from_end);
  add_size(slice, "--length", options.length,
           "Write at most this much. The default is all the rest.");
  slice.add_option("--index", options.index, "Use this seek index of the value.")
      ->type_name("FILE");

  add("inspect", run_inspect, "Show a datum's form, method and sizes.");
  add("verify", run_verify, "Check that a datum decodes.")
      .add_option("--index", options.index, "Also check that this seek index belongs to the value.")
      ->type_name("FILE");
  add_size(add("index", run_index, "Build a seek index, for faster slices."), "--spacing",
           options.spacing,
           "Leave this much of the value between checkpoints. The default is 128K.");
  define_export(add("export", run_export, "Recover every value of a TOAST table."), options);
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
  for (const std::size_t key : options.key_columns) {
    if (!options.table.empty() && (key == 0 || key > options.column_types.size())) {
      throw UsageError("--key needs the numbers of columns in --columns, from 1");
    }
  }
  if (options.spacing < min_index_spacing) {
    throw UsageError("--spacing must be at least " + std::to_string(min_index_spacing));
  }
}

/// Returns null if it has answered --help or --version.
Run parse(int argc, char** argv, Options& options) {
  CLI::App app("Reads and writes values as PostgreSQL stores them.", "pglz");
  app.set_version_flag("-V,--version", std::string("pglz ") + version());
  app.set_help_flag("-h,--help", "Show this help.");
  app.footer("See `pglz SUBCOMMAND --help`, or `man pglz`.");
  app.require_subcommand(0, 1);
  Run chosen = nullptr;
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
    const Run command = parse(argc, argv, options);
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
