#include "io/progress.hpp"

#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <mutex>

namespace pglz::cli {
namespace {

// Guards standard error, and the members of a Progress.
std::mutex console;
bool line_shown = false;

void erase_line() {
  if (line_shown) std::fputs("\r\033[K", stderr);
  line_shown = false;
}

}  // namespace

void tell(std::string_view message) {
  const std::lock_guard lock(console);
  erase_line();
  std::fprintf(stderr, "pglz: %.*s\n", static_cast<int>(message.size()), message.data());
}

Progress::Progress(const Options& options) : at_once_(options.progress) {
  const bool typed_input = options.input == "-" && ::isatty(STDIN_FILENO) != 0;
  const bool watched = ::isatty(STDERR_FILENO) != 0 && !typed_input && !options.quiet;
  if (!at_once_ && !watched) return;
  try {
    ticker_ = std::thread([this] {
      std::unique_lock lock(console);
      while (!wake_.wait_for(lock, std::chrono::seconds(1), [this] { return ended_; })) {
        if (!stage_.empty()) show();
      }
    });
  } catch (const std::system_error&) {
    tell("no thread can be started to show progress");
  }
}

void Progress::begin(const std::string& stage, std::optional<std::uint64_t> total) {
  const std::lock_guard lock(console);
  done_ = 0;
  stage_ = stage;
  total_ = total.value_or(0);
  if (at_once_ && !ended_) show();
}

void Progress::end() {
  {
    const std::lock_guard lock(console);
    ended_ = true;
    erase_line();
  }
  wake_.notify_one();
  if (ticker_.joinable()) ticker_.join();
}

ByteStream Progress::follow(const File& file) {
  return ByteStream([this, &file](char* output, std::size_t room) {
    const std::size_t count = file.read_some({output, room});
    advance(count);
    return count;
  });
}

// Allocates nothing, since the ticker's thread has no one to tell of a failure.
void Progress::show() const {
  constexpr std::uint64_t megabyte = 1'000'000;
  const std::uint64_t done = done_.load(std::memory_order_relaxed);
  char amount[80] = "";
  if (total_ != 0 && done <= total_) {
    std::snprintf(amount, sizeof amount, ", %" PRIu64 " of %" PRIu64 " MB (%" PRIu64 "%%)",
                  done / megabyte, total_ / megabyte, done * 100 / total_);
  } else if (done != 0) {
    std::snprintf(amount, sizeof amount, ", %" PRIu64 " MB", done / megabyte);
  }
  const auto seconds = static_cast<long>((Clock::now() - start_) / std::chrono::seconds(1));
  erase_line();
  line_shown = ::isatty(STDERR_FILENO) != 0;
  std::fprintf(stderr, "pglz: %s%s, %ld s%s", stage_.c_str(), amount, seconds,
               line_shown ? "" : "\n");
}

}  // namespace pglz::cli
