// The few calls of the operating system that recovery needs. After a failure errno has the reason.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <string_view>

#include "pglz/bytes.hpp"

namespace pglz::recover {

using Path = std::array<char, PATH_MAX>;

/// Takes the arguments of printf, and returns false if the path is too long.
template <class... Arguments>
bool print_path(Path& path, const char* pattern, Arguments... arguments) {
  const auto size = std::snprintf(path.data(), path.size(), pattern, arguments...);
  if (size >= 0 && static_cast<std::size_t>(size) < path.size()) return true;
  errno = ENAMETOOLONG;
  return false;
}

/// Returns how many bytes it read, which is fewer only at the file's end, or -1. The file is opened
/// for each read, so that a caller who abandons an object loses no descriptor.
inline ssize_t read_file(const char* path, std::uint64_t offset, MutableBytes output) {
  // Opening a FIFO would otherwise wait for a writer.
  const int descriptor = ::open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
  if (descriptor < 0) return -1;
  std::size_t done = 0;
  ssize_t count = 1;
  while (done < output.size() && (count > 0 || (count < 0 && errno == EINTR))) {
    count =
        ::pread(descriptor, &output[done], output.size() - done, static_cast<off_t>(offset + done));
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  const int reason = errno;
  ::close(descriptor);
  errno = reason;
  return count < 0 ? -1 : static_cast<ssize_t>(done);
}

/// Calls `take` with each name in the folder.
template <class Take>
bool list_folder(const char* path, Take take) {
  DIR* const folder = ::opendir(path);
  if (folder == nullptr) return false;
  while (const dirent* entry = ::readdir(folder)) take(std::string_view(entry->d_name));
  ::closedir(folder);
  return true;
}

}  // namespace pglz::recover
