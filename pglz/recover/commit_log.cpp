// The log has two bits for each transaction, from the low end of each byte. It is cut into files of
// 32 pages, whose names are their numbers in four hex digits. The server removes the oldest files
// once no tuple needs them, and writes the newest page only at a checkpoint.
#include "recover/commit_log.hpp"

#include <algorithm>

namespace pglz::recover {

Result CommitLog::open(const char* folder) {
  constexpr std::size_t name_size = 4;
  bool has_file = false;
  const auto note = [&](std::string_view name) {
    has_file |= name.size() == name_size && name.find_first_not_of("0123456789ABCDEF") == name.npos;
  };
  if (!list_folder(folder, note)) return {Status::source_failed};
  if (!has_file) return {Status::no_commit_log};
  return {print_path(folder_, "%s", folder) ? Status::ok : Status::source_failed};
}

heap::Fate CommitLog::look_up(std::uint32_t transaction, std::size_t page_size) {
  constexpr std::size_t pages_per_file = 32;
  constexpr unsigned bits_each = 2;
  constexpr unsigned per_byte = CHAR_BIT / bits_each;
  // The last marks a subtransaction whose parent was about to commit.
  constexpr heap::Fate fates[] = {heap::Fate::unfinished, heap::Fate::committed,
                                  heap::Fate::aborted, heap::Fate::unknown};
  if (folder_[0] == '\0') return heap::Fate::unknown;

  const std::size_t byte = transaction / per_byte;
  const auto number = static_cast<std::uint32_t>(byte / piece_size);
  Piece& piece = pieces_[number % pieces_.size()];
  auto& bytes = bytes_[number % pieces_.size()];
  if (piece.number != number) {
    const std::size_t file_size = pages_per_file * page_size;
    const ssize_t size = print_path(file, "%s/%04zX", folder_.data(), byte / file_size)
                             ? read_file(file.data(), number * piece_size % file_size, bytes)
                             : -1;
    if (size < 0 && errno != ENOENT) error = errno;
    piece = {number, static_cast<std::uint32_t>(std::max<ssize_t>(size, 0))};
  }
  if (byte % piece_size >= piece.size) return heap::Fate::unknown;
  return fates[(bytes[byte % piece_size] >> transaction % per_byte * bits_each) % std::size(fates)];
}

}  // namespace pglz::recover
