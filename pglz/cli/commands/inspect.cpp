// pglz inspect and pglz verify, which print the same report.
#include <nlohmann/json.hpp>

#include "commands/open_value.hpp"

namespace pglz::cli {
namespace {

/// What was learnt before a failure stays in it.
struct Report {
  nlohmann::ordered_json fields = nlohmann::ordered_json::object();

  // An object that still has members allocates in its destructor, where a failure is fatal.
  ~Report() { fields.clear(); }
};

void describe_input(const ValueInput& input, Framing framing, nlohmann::ordered_json& report) {
  static constexpr const char* forms[] = {"short", "plain", "compressed", "external"};
  const toast::Header& header = input.header();
  report["input_format"] = input.is_hex() ? "hex" : "binary";
  report["form"] = framing == Framing::datum ? forms[static_cast<int>(header.form)]
                   : framing == Framing::raw ? "stream"
                                             : "chunks";
  report["method"] = method_name(header.method);
  if (framing != Framing::raw) report["byte_order"] = byte_order_name(input.byte_order());
  if (framing == Framing::datum) {
    report["datum_size"] = header.datum_size;
    report["stored_size"] = header.stored_size;
  } else if (const auto size = input.size()) {
    report["stored_size"] = *size - header.header_size;
  }
  if (header.raw_size != unknown_size) report["raw_size"] = header.raw_size;
  if (header.form == toast::Form::external) {
    report["value_id"] = header.value_id;
    report["table_id"] = header.table_id;
  }
}

void examine(const Options& options, bool verify, nlohmann::ordered_json& report) {
  const File file(options.input);
  Progress progress(options);
  progress.begin(verify ? "verifying" : "inspecting", file.size());
  const bool rereads = verify && (!options.index.empty() || options.raw_size != unknown_size);
  ValueInput input(file, options, progress,
                   rereads ? ValueInput::Access::random : ValueInput::Access::forward);
  describe_input(input, options.framing, report);
  if (verify || input.header().raw_size == unknown_size) {
    OpenValue value(input, options);
    if (!options.index.empty()) value.use_index(File(options.index), true);
    const std::size_t raw_size = value.validate();
    report["raw_size"] = raw_size;
  }
  input.finish();
  describe_input(input, options.framing, report);
}

std::string as_lines(const nlohmann::ordered_json& report) {
  constexpr std::size_t label_width = 14;
  std::string lines;
  for (auto field = report.begin(); report.contains("form") && field.key() != "ok"; ++field) {
    std::string label = field.key() + ":";
    std::ranges::replace(label, '_', ' ');
    label.resize(label_width, ' ');
    lines += label + (field->is_string() ? field->get<std::string>() : field->dump()) + "\n";
  }
  return lines;
}

bool run(const Options& options, bool verify) {
  Report owner;
  nlohmann::ordered_json& report = owner.fields;
  report["file"] = options.input;
  std::exception_ptr failure;
  try {
    examine(options, verify, report);
    report["ok"] = true;
  } catch (const Failure& fault) {
    failure = std::current_exception();
    report["ok"] = false;
    report["error"] = fault.what();
    const auto* bad = dynamic_cast<const BadValue*>(&fault);
    if (bad != nullptr && bad->position) report["position"] = *bad->position;
    const auto* damage = dynamic_cast<const Damage*>(&fault);
    if (damage != nullptr && damage->valid_size) report["valid_size"] = *damage->valid_size;
  }

  const File output = File::standard_output();
  if (options.json) {
    // A file's name needn't be UTF-8.
    output.write(report.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
    return !failure;
  }
  if (!verify) output.write(as_lines(report));
  if (failure) std::rethrow_exception(failure);
  if (verify && !options.quiet) {
    output.write(input_name(options.input) + ": ok, " + count_of(report["raw_size"], "byte") +
                 "\n");
  }
  return true;
}

}  // namespace

bool run_inspect(const Options& options) {
  return run(options, false);
}

bool run_verify(const Options& options) {
  return run(options, true);
}

}  // namespace pglz::cli
