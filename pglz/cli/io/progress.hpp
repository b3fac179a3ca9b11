// What goes to standard error: messages, and a line that shows how far long work has got.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "commands.hpp"
#include "io/byte_stream.hpp"

namespace pglz::cli {

/// Writes "pglz: MESSAGE" on a line of its own. It works without memory too.
void tell(std::string_view message);

/// Shows itself once a second: on a terminal after the first, and anywhere with --progress.
class Progress {
 public:
  explicit Progress(const Options& options);
  ~Progress() { end(); }

  /// Starts a stage of `total` bytes. One that never advances shows the time alone.
  void begin(const std::string& stage, std::optional<std::uint64_t> total = {});
  void advance(std::uint64_t bytes) { done_.fetch_add(bytes, std::memory_order_relaxed); }
  /// Takes the line away for good.
  void end();

  /// The file as a stream that advances the progress.
  ByteStream follow(const File& file);

 private:
  using Clock = std::chrono::steady_clock;

  void show() const;

  const bool at_once_;
  const Clock::time_point start_ = Clock::now();
  std::atomic<std::uint64_t> done_ = 0;
  std::string stage_;
  std::uint64_t total_ = 0;
  bool ended_ = false;
  std::condition_variable wake_;
  std::thread ticker_;
};

}  // namespace pglz::cli
