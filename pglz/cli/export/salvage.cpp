#include "export/recovery.hpp"

namespace pglz::cli {
namespace {

constexpr std::size_t max_ranges_in_note = 4;

/// Writes one of the salvage's two outputs, and lists its ranges.
struct Sink : Callbacks {
  const char* suffix;
  ValueFile bytes;
  ValueFile& ranges;
  std::size_t count = 0;
  std::string first_ranges{};

  void list(std::size_t offset, std::size_t size, toast::Doubt doubt) {
    static constexpr const char* names[] = {"unknown", "suspect", "unplaced"};
    const std::string name = names[static_cast<int>(doubt)];
    ranges.write(std::to_string(offset) + '\t' + std::to_string(size) + '\t' + name + '\t' +
                 suffix + '\n');
    if (++count > max_ranges_in_note) return;
    first_ranges +=
        ", " + name + ' ' + std::to_string(offset) + '-' + std::to_string(offset + size - 1);
  }

  toast::SalvageSink lend() {
    return {[](void* context, ConstBytes piece) {
              auto& self = *static_cast<Sink*>(context);
              return self.run([&] { self.bytes.write(as_text(piece)); });
            },
            [](void* context, std::size_t offset, std::size_t size, toast::Doubt doubt) {
              auto& self = *static_cast<Sink*>(context);
              return self.run([&] { self.list(offset, size, doubt); });
            },
            this};
  }
};

}  // namespace

void salvage(toast::Reader& reader, const Callbacks& reading, recover::Guess guess,
             const Export& shared, Outcome& outcome) {
  ValueFile ranges(shared, outcome);
  ranges.write("offset\tsize\tdoubt\tfile\n");
  Sink value{{}, "salvaged", {shared, outcome}, ranges};
  Sink unplaced{{}, "unplaced", {shared, outcome}, ranges};
  toast::SalvageReport report;
  const Result result = recover::salvage(reader, guess, value.lend(), report, unplaced.lend());
  if (!reading.check(value.check(unplaced.check(result)))) {
    return outcome.add_note(std::string("nothing can be salvaged: ") + describe(result.status));
  }
  const std::size_t raw_size = reader.header().raw_size;
  std::string note = std::to_string(report.known_size) + " of " + count_of(raw_size, "byte") +
                     " known" + value.first_ranges;
  if (value.count > max_ranges_in_note)
    note += ", and " + count_of(value.count - max_ranges_in_note, "more range");
  outcome.add_note(note);
  if (report.unplaced_size != 0) {
    outcome.add_note(count_of(report.unplaced_size, "byte") + " decode, but have no known place");
  }
  unplaced.bytes.publish(unplaced.suffix);
  ranges.publish("ranges");
  value.bytes.publish(value.suffix);
}

}  // namespace pglz::cli
