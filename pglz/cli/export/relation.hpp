// Reading a table from its own files, with no server.
#pragma once

#include <deque>
#include <functional>

#include "formats/dump.hpp"
#include "io/progress.hpp"

namespace pglz::cli {

/// A table's file and the segments that follow it: NAME.1, NAME.2 and so on.
class Relation {
 public:
  using TakeTuple =
      std::function<void(const heap::Tuple& tuple, std::uint32_t page, std::size_t item)>;

  /// `first`, which was opened at `path`, must outlive it.
  Relation(const File& first, const std::string& path);

  /// Looks for pages, as far as it must. Its status is that of heap::detect_format().
  Result detect_format();
  [[nodiscard]] std::vector<const File*> files() const;

  /// Passes on the tuples of each sound page, and complains of the other pages.
  void scan(const Options& options, RowSink& sink, Progress& progress, const TakeTuple& take);
  /// Complains of the page that is being scanned. Neighbours with the same fault make one
  /// complaint.
  void report(const std::string& fault);

  /// Where bytes of the tuple that was just passed on lie, for read_at().
  [[nodiscard]] std::uint64_t locate(ConstBytes bytes) const;
  void read_at(std::uint64_t location, MutableBytes buffer) const;

  heap::Format format;

 private:
  struct Segment {
    std::uint32_t number;
    const File* file;
  };

  [[nodiscard]] std::uint32_t find_first_page(const Segment& segment, std::uint32_t pages_before);
  void scan_page(ConstBytes page, const Options& options, const TakeTuple& take);
  void flush_report();

  std::deque<File> later_files_;
  std::vector<Segment> segments_;

  // Where the scan is.
  RowSink* sink_ = nullptr;
  std::size_t segment_ = 0;
  std::uint64_t offset_ = 0;
  Buffer pages_;
  std::uint32_t page_ = 0;
  std::string fault_;
  std::uint32_t first_faulty_ = 0;
  std::uint32_t last_faulty_ = 0;
};

/// Gives `sink` the chunks of a TOAST table.
void read_chunks(Relation& toast, const Options& options, RowSink& sink, Progress& progress);

/// Gives `sink` an owner for each pointer and each compressed value in a table's rows.
void read_owners(Relation& table, const Options& options, RowSink& sink, Progress& progress);

}  // namespace pglz::cli
