// A table's files.
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cerrno>
#include <map>
#include <tuple>
#include <vector>

#include "arguments.hpp"
#include "errors.hpp"
#include "module.hpp"
#include "pglz/recover.hpp"

namespace pglz::python {
namespace {

using namespace nb::literals;

/// The GIL keeps it to one thread at a time.
class Files {
 public:
  Files(const nb::bytes& path, const std::optional<nb::bytes>& xact, bool checksums) {
    const auto is_interrupted = [](void* /*context*/) { return PyErr_CheckSignals() != 0; };
    const Result opened =
        relation.open(path.c_str(), {xact ? xact->c_str() : nullptr, !checksums, {is_interrupted}});
    checked_size(check(opened));
  }

  /// Passes over each fault after noting it. False at the end.
  bool next(recover::Found& found) {
    for (;;) {
      const Result result = check(relation.next(found));
      if (result) return result.size != 0;
      // The last of the pages that are lost stands for them.
      note(found.block - (result.status == Status::missing_segment ? 1 : 0), result);
    }
  }

  void note(std::uint32_t page, const Result& fault) { faults[nb::int_(page)] = make_error(fault); }

  /// Raises unless the result is a verdict on the pages.
  [[nodiscard]] Result check(const Result& result) const {
    if (result.status == Status::source_failed) {
      PyErr_SetFromErrnoWithFilename(PyExc_OSError, relation.subject());
      throw nb::python_error();
    }
    if (result.status == Status::cancelled || result.status == Status::out_of_memory) fail(result);
    return result;
  }

  recover::Relation relation;
  nb::dict faults;
};

/// Knows where the chunks of a TOAST table lie.
class ChunkFiles : public Files {
 public:
  ChunkFiles(const nb::bytes& path, const std::optional<nb::bytes>& xact, bool checksums)
      : Files(path, xact, checksums) {
    for (recover::Found found; next(found);) {
      heap::Chunk chunk;
      if (const Result read = heap::read_chunk(found.tuple, relation.format(), chunk); !read) {
        note(found.block, read);
        continue;
      }
      Value& value = values_[chunk.value_id];
      value.state.add_chunk(found.tuple.state);
      value.places.push_back({static_cast<std::uint32_t>(chunk.number),
                              static_cast<std::uint32_t>(chunk.data.size()),
                              found.location + (chunk.data.data() - found.tuple.bytes.data())});
    }
  }

  void add_row(std::uint64_t value_id, heap::State state) {
    values_[value_id].state.add_row(state);
  }

  [[nodiscard]] auto states() const {
    std::vector<std::tuple<std::uint64_t, const char*>> all;
    all.reserve(values_.size());
    for (const auto& [id, value] : values_)
      all.emplace_back(id, recover::state_name(value.state.get()));
    return all;
  }

  [[nodiscard]] auto chunks(std::uint64_t value_id) const {
    std::vector<std::tuple<std::size_t, nb::bytes>> all;
    const auto found = values_.find(value_id);
    if (found == values_.end()) return all;
    const std::size_t page_size = relation.format().page_size;
    std::vector<char> page(page_size);
    std::optional<std::uint64_t> start;
    for (const Place& place : found->second.places) {
      const std::size_t offset = place.location % page_size;
      if (start != place.location - offset) {
        checked_size(check(relation.read_at(start.emplace(place.location - offset), page)));
      }
      all.emplace_back(place.number, nb::bytes(&page[offset], place.size));
    }
    return all;
  }

 private:
  struct Place {
    std::uint32_t number;
    std::uint32_t size;
    std::uint64_t location;
  };
  struct Value {
    recover::ValueState state;
    std::vector<Place> places;
  };

  std::map<std::uint64_t, Value> values_;
};

/// Cuts the rows of a table into their fields.
class RowFiles : public Files {
 public:
  using Fields = std::vector<std::optional<nb::bytes>>;
  using Row = std::tuple<std::uint32_t, std::size_t, const char*, Fields>;

  RowFiles(const nb::bytes& path, const std::optional<nb::bytes>& xact, bool checksums,
           std::string_view columns, const ChunkFiles* toast)
      : Files(path, xact, checksums) {
    const Result parsed = heap::parse_types(columns, types_);
    if (!parsed) {
      const std::string rest(columns.substr(std::min(parsed.position, columns.size())));
      throw nb::value_error(("no type is known at '" + rest + "': give attlen:attalign").c_str());
    }
    types_.resize(parsed.size);
    fields_.resize(parsed.size);
    if (toast != nullptr) relation.take_alignment(toast->relation.format());
  }

  std::optional<Row> next_row() {
    recover::Found found;
    if (!next_fields(found)) return {};
    Fields fields;
    for (const heap::Field& field : fields_) {
      if (field.presence == heap::Presence::missing) break;
      fields.emplace_back();
      if (field.presence == heap::Presence::null) continue;
      fields.back().emplace(field.bytes.data(), field.bytes.size());
    }
    return Row{found.block, found.item, recover::state_name(found.tuple.state), std::move(fields)};
  }

  /// Reads all the rows, and tells `toast` of those that point into it.
  void point_into(ChunkFiles& toast) {
    for (recover::Found found; next_fields(found);) {
      for (std::size_t column = 0; column < types_.size(); ++column) {
        toast::Header header;
        if (types_[column].size == 0 &&
            toast::inspect(fields_[column].bytes, header, {relation.format().byte_order}) &&
            header.form == toast::Form::external) {
          toast.add_row(header.value_id, found.tuple.state);
        }
      }
    }
  }

  [[nodiscard]] bool is_datum(std::size_t column) const { return types_.at(column).size == 0; }

  [[nodiscard]] nb::bytes print(std::size_t column, const Buffer& bytes) const {
    const heap::Field field{heap::Presence::present, bytes};
    NewBytes text(heap::print_field(field, types_.at(column), relation.format(), {}).size);
    return checked_output(heap::print_field(field, types_[column], relation.format(), text), text);
  }

 private:
  bool next_fields(recover::Found& found) {
    while (next(found)) {
      const Result read = heap::read_fields(found.tuple, types_, relation.format(), fields_);
      if (read) return true;
      note(found.block, read);
    }
    return false;
  }

  std::vector<heap::Type> types_ = std::vector<heap::Type>(heap::max_columns);
  std::vector<heap::Field> fields_;
};

}  // namespace

void add_files(nb::module_& module) {
  using Xact = const std::optional<nb::bytes>&;
  nb::class_<Files>(module, "_Files")
      .def_prop_ro("faults",
                   [](const Files& self) { return nb::typed<nb::dict, int, nb::any>(self.faults); })
      .def_prop_ro("byte_order",
                   [](const Files& self) { return byte_orders[self.relation.format().byte_order]; })
      .def_prop_ro("chunk_size",
                   [](const Files& self) { return heap::chunk_size(self.relation.format()); });
  nb::class_<ChunkFiles, Files>(module, "_ChunkFiles")
      .def(nb::init<const nb::bytes&, Xact, bool>(), "path"_a, "xact"_a.none(), "checksums"_a)
      .def("states", &ChunkFiles::states)
      .def("chunks", &ChunkFiles::chunks);
  nb::class_<RowFiles, Files>(module, "_RowFiles")
      .def(nb::init<const nb::bytes&, Xact, bool, std::string_view, const ChunkFiles*>(), "path"_a,
           "xact"_a.none(), "checksums"_a, "columns"_a, "toast"_a.none())
      .def("next_row", &RowFiles::next_row)
      .def("point_into", &RowFiles::point_into)
      .def("is_datum", &RowFiles::is_datum)
      .def("print", &RowFiles::print);
}

}  // namespace pglz::python
