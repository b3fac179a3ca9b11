#include "io/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "failure.hpp"

namespace pglz::cli {

namespace {

int open_input(const std::string& path) {
  const int descriptor = path == "-" ? STDIN_FILENO : ::open(path.c_str(), O_RDONLY | O_NOCTTY);
  if (descriptor < 0) throw Failure(with_reason(path));
  return descriptor;
}

}  // namespace

File::File(const std::string& path) : File(open_input(path), input_name(path)) {}

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  if (::fstat(descriptor_, &status_) != 0) throw Failure(with_reason(name_));
  // Files in /proc claim to be empty, so an empty one is read like a pipe.
  if (S_ISREG(status_.st_mode) && status_.st_size > 0) {
    start_ = std::clamp<off_t>(::lseek(descriptor_, 0, SEEK_CUR), 0, status_.st_size);
    size_ = status_.st_size - start_;
  }
}

File::~File() {
  if (descriptor_ > STDERR_FILENO) ::close(descriptor_);
}

File File::standard_output() {
  return {STDOUT_FILENO, "standard output"};
}

bool File::is_terminal() const {
  return ::isatty(descriptor_) != 0;
}

bool File::is_stored_at(const struct stat& other) const {
  return (S_ISREG(status_.st_mode) || S_ISBLK(status_.st_mode)) && status_.st_dev == other.st_dev &&
         status_.st_ino == other.st_ino;
}

mode_t File::mode_for_copy() const {
  return S_ISREG(status_.st_mode) ? (status_.st_mode & 0666) | 0600 : 0666;
}

// A parent may hand down a descriptor that doesn't block.
void File::recover_or_throw(short event) const {
  if (errno == EAGAIN) {
    pollfd ready{descriptor_, event, 0};
    ::poll(&ready, 1, -1);
  } else if (errno == EPIPE) {
    throw ClosedPipe(with_reason(name_));
  } else if (errno != EINTR) {
    throw Failure(with_reason(name_));
  }
}

std::size_t File::read_some(MutableBytes buffer) const {
  for (;;) {
    const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
    if (count >= 0) return count;
    recover_or_throw(POLLIN);
  }
}

void File::read_at(std::uint64_t offset, MutableBytes buffer) const {
  for (std::size_t done = 0; done < buffer.size();) {
    const ssize_t count = ::pread(descriptor_, buffer.data() + done, buffer.size() - done,
                                  static_cast<off_t>(start_ + offset + done));
    if (count == 0) throw Failure(name_ + ": the file shrank while it was read");
    if (count < 0) {
      recover_or_throw(POLLIN);
    } else {
      done += count;
    }
  }
}

// Linux locks a pipe's reader out while it copies from the writer, cache misses included. So a long
// write goes one pipeful at a time, and each is fetched while the reader drains the one before.
void File::write(std::string_view bytes) const {
  constexpr std::size_t cache_line_size = 64;
  const bool paced = S_ISFIFO(status_.st_mode) && bytes.size() > pipe_capacity;
  while (!bytes.empty()) {
    const std::string_view part = paced ? bytes.substr(0, pipe_capacity) : bytes;
    for (std::size_t at = 0; paced && at < part.size(); at += cache_line_size) {
      __builtin_prefetch(&part[at], /*for writing*/ 0, /*into the second level*/ 2);
    }
    const ssize_t count = ::write(descriptor_, part.data(), part.size());
    if (count < 0) {
      recover_or_throw(POLLOUT);
    } else {
      bytes.remove_prefix(count);
    }
  }
}

void File::sync() const {
  if (::fsync(descriptor_) != 0 && errno != EINVAL) throw Failure(with_reason(name_));
}

void File::close() {
  if (descriptor_ <= STDERR_FILENO) return;
  if (::close(std::exchange(descriptor_, -1)) != 0) throw Failure(with_reason(name_));
}

std::string input_name(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

}  // namespace pglz::cli
