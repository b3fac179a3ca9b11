#include "export/table_files.hpp"

#include <utility>

#include "failure.hpp"

namespace pglz::cli {

TableFiles::TableFiles(const std::string& path, const Options& options) : name(input_name(path)) {
  opened =
      check(relation.open(path == "-" ? "/dev/stdin" : path.c_str(),
                          {.xact_folder = options.xact.empty() ? nullptr : options.xact.c_str(),
                           .ignore_checksums = options.ignore_checksums}));
}

Result TableFiles::check(const Result& result) const {
  const int reason = errno;
  if (result.status == Status::out_of_memory) throw std::bad_alloc();
  if (result.status == Status::source_failed)
    throw Failure(with_reason(relation.subject(), reason));
  if (result.status == Status::no_commit_log) {
    throw Failure(std::string(relation.subject()) + ": " + describe(result.status));
  }
  return result;
}

void TableFiles::scan(RowSink& sink, Progress& progress,
                      const std::function<void(const recover::Found&)>& take) {
  sink_ = &sink;
  progress.begin("reading " + name, relation.size());
  for (recover::Found found;;) {
    const Result result = check(relation.next(found));
    if (result && result.size == 0) break;
    if (std::exchange(page_, found.block) != found.block) {
      progress.advance(relation.format().page_size);
    }
    if (result) {
      take(found);
    } else if (result.status == Status::missing_segment) {
      flush_report();
      sink.complain(std::string(relation.subject()) + ": " + describe(result.status));
    } else if (result.status == Status::truncated_value) {
      report("the file ends inside the page");
    } else if (result.status == Status::wrong_checksum) {
      report("the checksum is wrong (--ignore-checksums reads such pages)");
    } else {
      report(describe(result.status));
    }
  }
  // A server adds pages to the end before it needs them.
  if (fault_ == describe(Status::zeroed_page) && last_faulty_ == page_) {
    tell(name + ": all is zeros from page " + std::to_string(first_faulty_) +
         " on, which is either unused or wiped");
    fault_.clear();
  }
  flush_report();
  if (relation.met_timeline_ids()) {
    tell(name + ": some pages have a timeline's id in place of a checksum, as before " +
         "PostgreSQL 9.3, so they are read without one");
  }
}

void TableFiles::report(const std::string& fault) {
  if (fault != fault_ || page_ > last_faulty_ + 1) {
    flush_report();
    fault_ = fault;
    first_faulty_ = page_;
  }
  last_faulty_ = page_;
}

void TableFiles::flush_report() {
  if (fault_.empty()) return;
  const std::string first = std::to_string(first_faulty_);
  const std::string pages = first_faulty_ == last_faulty_
                                ? "page " + first
                                : "pages " + first + " to " + std::to_string(last_faulty_);
  sink_->complain(name + ": " + pages + ": " + std::exchange(fault_, {}));
}

void TableFiles::read_at(std::uint64_t location, MutableBytes buffer) const {
  if (!relation.read_at(location, buffer)) throw Failure(with_reason(name));
}

}  // namespace pglz::cli
