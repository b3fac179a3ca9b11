// pglz inspect and pglz verify
#include "commands.hpp"
#include "io/progress.hpp"
#include "io/report.hpp"
#include "payload.hpp"
#include "pglz/decode.hpp"

namespace pglz::cli {
namespace {

using toast::Form;
using toast::Method;

const char* form_name(const StoredValue& value) {
  if (value.framing() == Framing::raw) return "stream";
  if (value.framing() == Framing::chunks) return "chunks";
  switch (value.header().form) {
    case Form::short_plain:
      return "short";
    case Form::plain:
      return "plain";
    case Form::compressed:
      return "compressed";
    case Form::external:
      break;
  }
  return "external";
}

void describe_header(const StoredValue& value, Report& report) {
  const toast::Header& header = value.header();
  report.set("input_format", value.is_hex() ? "hex" : "binary");
  report.set("form", form_name(value));
  report.set("method", method_name(header.method));
  if (value.framing() != Framing::raw)
    report.set("byte_order", byte_order_name(value.byte_order()));
  if (value.framing() == Framing::datum) {
    report.set("datum_size", header.datum_size);
    report.set("stored_size", header.stored_size);
  }
  if (header.raw_size != unknown_size) report.set("raw_size", header.raw_size);
  if (header.form == Form::external) {
    report.set("value_id", header.value_id);
    report.set("table_id", std::uint64_t{header.table_id});
  }
}

void finish_reading(StoredValue& value, Report& report) {
  value.finish();
  // The end of a pipe may have settled the byte order.
  describe_header(value, report);
  if (value.framing() != Framing::datum) report.set("stored_size", value.payload_size());
}

// Only validate() notices a last match that overshoots, and it needs the stream in one piece.
void check_stream(StoredValue& value, const Options& options, Report& report) {
  const Buffer stored = value.load();
  finish_reading(value, report);
  const std::string_view stream = stored.view().substr(value.header().header_size);
  const Result result = validate(stream, value.header().raw_size);
  if (!result) {
    report.set("valid_size", result.size);
    throw value.damage(result);
  }
  report.set("raw_size", result.size);
  if (!options.index.empty()) IndexFile(File::open_input(options.index), stream).verify(stream);
}

void inspect(StoredValue& value, const Options& options, Report& report) {
  if (value.header().raw_size == unknown_size) return check_stream(value, options, report);
  finish_reading(value, report);
}

void verify(StoredValue& value, const Options& options, Report& report) {
  value.require_readable();
  value.check_size();
  if (!options.index.empty()) require_indexable(value);
  if (value.header().method == Method::pglz) return check_stream(value, options, report);
  decode_value(value, [](std::string_view) { return true; });
  finish_reading(value, report);
}

using Examine = void (*)(StoredValue&, const Options&, Report&);

/// What was learnt before a failure stays in the report.
Report make_report(const Options& options, const char* stage, Examine examine) {
  Report report;
  report.set("file", options.input);
  const auto fail = [&](const std::string& error) {
    report.set("ok", false);
    report.set("error", error);
  };
  try {
    const File input = File::open_input(options.input);
    Progress progress(options);
    progress.begin(stage, input.size());
    StoredValue value(input, options, progress);
    describe_header(value, report);
    examine(value, options, report);
    report.set("ok", true);
  } catch (const BadValue& bad) {
    fail(bad.what());
    if (bad.position) report.set("position", *bad.position);
  } catch (const Failure& failure) {
    if (!options.json) throw;
    fail(failure.what());
  }
  return report;
}

bool print(const Report& report, const Options& options, const std::string& as_text) {
  File::standard_output().write(options.json ? report.as_json() : as_text);
  const bool ok = std::get<bool>(*report.find("ok"));
  if (!ok && !options.json) throw BadValue(std::get<std::string>(*report.find("error")));
  return ok;
}

}  // namespace

bool run_inspect(const Options& options) {
  const Report report = make_report(options, "inspecting", inspect);
  return print(report, options, report.find("form") != nullptr ? report.as_lines("ok") : "");
}

bool run_verify(const Options& options) {
  const Report report = make_report(options, "verifying", verify);
  std::string line;
  if (std::get<bool>(*report.find("ok")) && !options.quiet) {
    line = input_name(options.input) + ": ok, " +
           count_of(std::get<std::uint64_t>(*report.find("raw_size")), "byte") + "\n";
  }
  return print(report, options, line);
}

}  // namespace pglz::cli
