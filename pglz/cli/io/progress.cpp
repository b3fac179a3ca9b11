#include "io/progress.hpp"

#include <unistd.h>

#include <chrono>
#include <cinttypes>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

namespace pglz::cli {
namespace {

// Guards standard error, and a Ticker's members.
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

class Progress::Ticker {
 public:
  Ticker(const std::atomic<std::uint64_t>& done, bool at_once)
      : done_(done), at_once_(at_once), thread_([this] { run(); }) {}

  ~Ticker() {
    {
      const std::lock_guard lock(console);
      stopping_ = true;
      erase_line();
    }
    wake_.notify_one();
    thread_.join();
  }

  void begin(const std::string& stage, std::optional<std::uint64_t> total) {
    const std::lock_guard lock(console);
    stage_ = stage;
    total_ = total.value_or(0);
    if (at_once_) show();
  }

 private:
  using Clock = std::chrono::steady_clock;

  void run() {
    std::unique_lock lock(console);
    while (!wake_.wait_for(lock, std::chrono::seconds(1), [this] { return stopping_; })) {
      if (!stage_.empty()) show();
    }
  }

  /// Allocates nothing, since the ticker's thread has no one to tell of a failure.
  void show() const {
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
    std::fprintf(stderr, "pglz: %s%s, %ld s%s", stage_.c_str(), amount, seconds,
                 terminal_ ? "" : "\n");
    line_shown = terminal_;
  }

  const std::atomic<std::uint64_t>& done_;
  const bool at_once_;
  const bool terminal_ = ::isatty(STDERR_FILENO) != 0;
  const Clock::time_point start_ = Clock::now();
  std::string stage_;
  std::uint64_t total_ = 0;
  bool stopping_ = false;
  std::condition_variable wake_;
  std::thread thread_;
};

Progress::Progress(const Options& options) {
  const bool typed_input = options.input == "-" && ::isatty(STDIN_FILENO) != 0;
  const bool watched = ::isatty(STDERR_FILENO) != 0 && !typed_input;
  if (options.progress || (watched && !options.quiet)) {
    ticker_ = std::make_unique<Ticker>(done_, options.progress);
  }
}

Progress::~Progress() = default;

void Progress::begin(const std::string& stage, std::optional<std::uint64_t> total) {
  done_ = 0;
  if (ticker_) ticker_->begin(stage, total);
}

void Progress::end() {
  ticker_.reset();
}

}  // namespace pglz::cli
