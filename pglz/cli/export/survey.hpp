// The first pass of export: sorts the rows, and learns about the table as a whole.
#pragma once

#include <map>

#include "export/row_sorter.hpp"

namespace pglz::cli {

/// What holds for all the values of one table.
struct TableFacts {
  std::size_t chunk_size = toast::default_chunk_size;
  /// A client seems to have cut longer chunks to this size. 0 if not.
  std::size_t cut_size = 0;
  std::optional<toast::ByteOrder> byte_order{};
};

class Survey final : public RowSink {
 public:
  explicit Survey(const Folder& folder) : sorter(folder) {}

  void add(const Row& row) override;
  void complain(const std::string& message) override;
  [[nodiscard]] TableFacts facts() const;

  RowSorter sorter;
  /// Stands before each complaint.
  std::string subject;
  std::uint64_t bytes = 0;
  std::uint64_t complaints = 0;

 private:
  std::map<std::size_t, std::uint64_t> rows_of_size_;
  std::uint64_t later_chunks_ = 0;
};

}  // namespace pglz::cli
