// Deciding what a value's stored bytes are, and writing its file.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>

#include "commands.hpp"
#include "export/joined_value.hpp"

namespace pglz::cli {

enum class Verdict { compressed, raw, doubtful, incomplete };

inline constexpr const char* verdict_names[] = {"compressed", "raw", "doubtful", "incomplete"};

struct Outcome {
  std::uint64_t id = 0;
  Verdict verdict = Verdict::raw;
  toast::Method method = toast::Method::none;
  std::uint64_t stored_size = 0;
  std::uint64_t file_size = 0;
  /// Empty if none was written.
  std::string file_name{};
  /// A file of that name was there already.
  bool blocked = false;
  std::string note{};
};

/// Any number of threads may share one.
class Recovery {
 public:
  /// `rows_lost` says that the dump has lost rows whose chunk_id is not known.
  Recovery(const Options& options, const File& dump, const Destination& destination, bool rows_lost)
      : options_(options), dump_(dump), destination_(destination), rows_lost_(rows_lost) {}

  Outcome recover(JoinedValue& value);

 private:
  class Reservation;

  std::unique_ptr<TemporaryFile> judge(JoinedValue& value, Outcome& outcome);
  std::unique_ptr<TemporaryFile> decode(JoinedValue& value, const toast::Header& header,
                                        std::string& problem);
  void publish(TemporaryFile& file, Outcome& outcome) const;

  const Options& options_;
  const File& dump_;
  const Destination& destination_;
  const bool rows_lost_;

  // The memory that lz4 values hold.
  std::mutex mutex_;
  std::condition_variable released_;
  std::size_t reserved_ = 0;
};

}  // namespace pglz::cli
