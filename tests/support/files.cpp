#include "support/files.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <stdexcept>

namespace pglz::test {
namespace {

constexpr std::size_t max_real_data_size = std::size_t{1} << 20U;

Buffer concatenate_folder(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> sorted_files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) sorted_files.insert(entry.path());
  }
  Buffer all;
  for (const auto& path : sorted_files) {
    const Buffer file = read_file(path);
    all.insert(all.end(), file.begin(), file.end());
  }
  return all;
}

}  // namespace

Buffer read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("can't read " + path);
  Buffer contents(std::filesystem::file_size(path));
  file.read(reinterpret_cast<char*>(contents.data()), std::ssize(contents));
  return contents;
}

std::string corpus_path(std::string_view name) {
  return PGLZ_SOURCE_DIR "/corpus/" + std::string(name);
}

const std::vector<Buffer>& real_data() {
  static const std::vector<Buffer> data = [] {
    std::vector<Buffer> files = {
        read_file(PGLZ_SOURCE_DIR "/LICENSE"),
        concatenate_folder(PGLZ_SOURCE_DIR "/pglz"),
        concatenate_folder(corpus_path("samples")),
        read_file(corpus_path("samples/inline_pglz_jsonb.plain")),
        read_file(corpus_path("samples/wal_fpi_pglz.plain")),
        read_file("/bin/sh"),
    };
    for (Buffer& file : files) file.resize(std::min(file.size(), max_real_data_size));
    return files;
  }();
  return data;
}

Buffer from_hex(std::string_view hex) {
  Buffer bytes;
  for (std::size_t i = 0; i + 1 < hex.size(); i += 2) {
    bytes.push_back(std::stoi(std::string(hex.substr(i, 2)), nullptr, 16));
  }
  return bytes;
}

}  // namespace pglz::test
