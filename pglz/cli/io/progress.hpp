// What goes to standard error: messages, and a line that shows how far long work has got.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "commands.hpp"

namespace pglz::cli {

/// Writes "pglz: MESSAGE" on a line of its own. It works without memory too.
void tell(std::string_view message);

/// Shows itself once a second: on a terminal after the first, and anywhere with --progress.
class Progress {
 public:
  explicit Progress(const Options& options);
  ~Progress();

  /// Starts a stage of `total` bytes. One that never advances shows the time alone.
  void begin(const std::string& stage, std::optional<std::uint64_t> total = {});
  void advance(std::uint64_t bytes) { done_.fetch_add(bytes, std::memory_order_relaxed); }
  /// Takes the line away for good.
  void end();

 private:
  class Ticker;

  std::atomic<std::uint64_t> done_ = 0;
  std::unique_ptr<Ticker> ticker_;
};

}  // namespace pglz::cli
