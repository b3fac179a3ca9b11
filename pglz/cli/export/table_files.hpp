// Reading a table from its own files, and saying what is wrong with them.
#pragma once

#include <functional>

#include "formats/dump.hpp"
#include "io/progress.hpp"
#include "pglz/recover.hpp"

namespace pglz::cli {

class TableFiles {
 public:
  /// Throws if the files can't be read. `opened` says whether they have any page of a table.
  TableFiles(const std::string& path, const Options& options);

  /// Passes on the tuples of each sound page, and complains of the other pages.
  void scan(RowSink& sink, Progress& progress,
            const std::function<void(const recover::Found&)>& take);
  /// Complains of the page that is being scanned. Neighbours with the same fault make one
  /// complaint.
  void report(const std::string& fault);

  void read_at(std::uint64_t location, MutableBytes buffer) const;

  const std::string name;
  recover::Relation relation;
  Result opened;

 private:
  /// Throws unless the result is a verdict on the pages.
  [[nodiscard]] Result check(const Result& result) const;
  void flush_report();

  RowSink* sink_ = nullptr;
  std::uint32_t page_ = 0;
  std::string fault_;
  std::uint32_t first_faulty_ = 0;
  std::uint32_t last_faulty_ = 0;
};

/// Gives `sink` the chunks of a TOAST table.
void read_chunks(TableFiles& toast, RowSink& sink, Progress& progress);

/// Gives `sink` an owner for each pointer and each compressed value in a table's rows. Returns how
/// many values may have lost their row when the server cleaned it away, or nothing if not all
/// the columns were read.
std::optional<std::uint64_t> read_owners(TableFiles& table, const Options& options, RowSink& sink,
                                         Progress& progress);

}  // namespace pglz::cli
