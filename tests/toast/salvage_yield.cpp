// Measures how much salvage saves. Each argument is a file, or a folder of values. The first 900 KB
// of each are compressed as a server would, and lose a page of four chunks, or one chunk if they
// have under 16, at each of up to 16 places in turn.
#include <cstdio>
#include <filesystem>

#include "pglz/encode.hpp"
#include "support/files.hpp"
#include "support/salvage.hpp"

namespace {

using namespace pglz;

struct Totals {
  double raw = 0;
  double independent = 0;
  double known = 0;
  double worst = 1;
};

/// Returns false if a byte is wrongly called known.
bool measure(const std::string& path, Totals& totals) {
  test::Buffer raw = test::read_file(path);
  raw.resize(std::min<std::size_t>(raw.size(), 900000));
  test::Buffer stream(compress_bound(raw.size()));
  stream.resize(compress(raw, stream, {Level::postgres, default_strategy}).size);
  test::LossyValue value(stream, raw.size());
  const std::size_t count = value.chunk_count();
  if (count < 2) return true;
  toast::Reader reader;
  for (std::size_t first = 0; first < count; first += (count + 15) / 16) {
    value.lost = {first};
    if (count >= 16) value.lost.insert({first + 1, first + 2, first + 3});
    if (!value.open(reader)) return false;
    const test::Salvaged salvaged(reader);
    if (!salvaged.agrees_with(raw)) return false;
    const auto independent = static_cast<double>(value.independent_size());
    totals.raw += raw.size();
    totals.independent += independent;
    totals.known += salvaged.report.known_size;
    totals.worst = std::min(totals.worst, (salvaged.report.known_size + 1) / (independent + 1));
  }
  return true;
}

}  // namespace

int main(int count, char** arguments) try {
  std::printf("%-18s %12s %8s %10s %8s\n", "", "independent", "saved", "of those", "worst");
  for (const std::filesystem::path path : std::span(arguments + 1, count - 1)) {
    Totals totals;
    bool right = std::filesystem::is_directory(path) || measure(path, totals);
    std::error_code not_a_folder;
    for (const auto& entry : std::filesystem::directory_iterator(path, not_a_folder)) {
      right &= measure(entry.path(), totals);
    }
    if (!right) throw std::runtime_error("wrong bytes for " + path.string());
    if (totals.raw == 0) continue;
    std::printf("%-18s %11.1f%% %7.1f%% %9.1f%% %7.1f%%\n", path.filename().c_str(),
                100 * totals.independent / totals.raw, 100 * totals.known / totals.raw,
                100 * totals.known / totals.independent, 100 * totals.worst);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
