// What the command reads: one value in binary or hex, and COPY's dumps of a TOAST table.
#include <string>

#include "cli/trickle.hpp"
#include "cli/workspace.hpp"
#include "commands.hpp"
#include "failure.hpp"
#include "formats/dump.hpp"
#include "formats/hex_value.hpp"
#include "fuzz/targets.hpp"
#include "support/buffers.hpp"
#include "support/ranges.hpp"

namespace pglz::fuzz {
namespace {

using namespace cli;

/// Returns whether it succeeded. No input may cause any failure but BadValue.
bool run(Workspace& workspace, Command command, const Options& options, std::string_view input,
         bool through_pipe) {
  const Options placed = workspace.prepare(options, input, through_pipe);
  try {
    return workspace.run(command, placed);
  } catch (const BadValue&) {
    return false;
  }
}

std::optional<toast::ByteOrder> draw_byte_order(Choices& choices) {
  const std::optional<toast::ByteOrder> orders[] = {std::nullopt, toast::ByteOrder::little,
                                                    toast::ByteOrder::big};
  return orders[choices.below(3)];
}

/// The bytes and the fault.
std::pair<std::string, std::string> read_hex(std::string_view spelt, std::size_t step) {
  ByteStream pipe = trickle(spelt, step);
  ByteStream hex = open_hex_value(pipe);
  std::string bytes(hex.take_all().view());
  return {bytes, hex.fault()};
}

class Transcript final : public RowSink {
 public:
  void add(const Row& row) override {
    ENSURE(row.data.size() <= max_chunk_size);
    text += std::to_string(row.id) + ' ' + std::to_string(row.number) + ' ' +
            std::to_string(static_cast<int>(row.state)) + ' ' + std::string(row.data) + '\n';
  }
  void complain(const std::string& message) override { text += message + '\n'; }

  std::string text;
};

std::string read_rows(std::string_view dump, const Options& options, std::size_t step) {
  ByteStream pipe = trickle(dump, step);
  Transcript transcript;
  try {
    read_dump(pipe, options, transcript);
  } catch (const BadValue& bad) {
    transcript.text += bad.what();
  }
  return transcript.text;
}

}  // namespace

void fuzz_value_input(Choices choices) {
  Options options;
  options.quiet = true;
  options.framing = static_cast<Framing>(choices.below(3));
  options.input_format = static_cast<InputFormat>(choices.below(3));
  options.byte_order = draw_byte_order(choices);
  const std::size_t raw_size = choices.size(16);
  if (choices.flag() && options.framing == Framing::raw) options.raw_size = raw_size;
  options.offset = {choices.size(16), choices.flag()};
  options.length = choices.size(16);
  options.salvage = choices.flag();
  options.json = choices.flag();
  const bool through_pipe = choices.flag();
  const std::size_t step = 1 + choices.size(8);
  const std::string_view input = choices.text();

  ENSURE(read_hex(input, step) == read_hex(input, SIZE_MAX));

  static Workspace workspace;
  run(workspace, run_inspect, options, input, through_pipe);
  run(workspace, run_index, options, input, through_pipe);
  const bool verified = run(workspace, run_verify, options, input, through_pipe);
  const bool decoded = run(workspace, run_decompress, options, input, through_pipe);
  const std::string value = workspace.files()["output"];
  const bool sliced = run(workspace, run_slice, options, input, through_pipe);
  if (!verified) return;

  ENSURE(decoded && sliced);
  ENSURE(test::same_bytes(workspace.files()["output"],
                          test::cut_range(value, options.offset, from_end(0), options.length)));
}

void fuzz_copy_input(Choices choices) {
  Options options;
  options.quiet = true;
  options.copy_format = static_cast<CopyFormat>(choices.below(4));
  options.bytea_format = static_cast<ByteaFormat>(choices.below(3));
  options.byte_order = draw_byte_order(choices);
  options.threads = 1;
  const std::size_t step = 1 + choices.size(8);
  const std::string_view dump = choices.text();

  ENSURE(read_rows(dump, options, step) == read_rows(dump, options, SIZE_MAX));
  static Workspace workspace;
  run(workspace, run_export, options, dump, false);

  // As a table's file, with itself as the table that owns it.
  options.copy_format = CopyFormat::pages;
  options.deleted = options.ignore_checksums = options.jsonb = true;
  options.column_types = {{1, 1}, {8, 8}, {0, 4, heap::Kind::jsonb}, {0, 4}};
  options.table = workspace.prepare(options, dump).input;
  run(workspace, run_export, options, dump, false);
}

}  // namespace pglz::fuzz
