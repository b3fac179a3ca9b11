// Stored values: their headers, and every way to read them.
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <new>

#include "module.hpp"
#include "pglz/jsonb.hpp"
#include "value.hpp"

namespace pglz::python {
namespace {

using namespace nb::literals;
using toast::Header;

constexpr Words<toast::Form, 4> forms{"form", {"short_plain", "plain", "compressed", "external"}};

/// Any object. stub_patterns.txt names those that HeldChunks takes.
struct GivenChunks : nb::object {
  NB_OBJECT_DEFAULT(GivenChunks, nb::object, "_Chunks", is_anything)
  static bool is_anything(PyObject* /*object*/) { return true; }
};

Header inspect_datum(const Buffer& datum, std::string_view byte_order) {
  Header header;
  checked_size(toast::inspect(datum, header, {byte_orders.parse(byte_order)}));
  return header;
}

nb::bytes detoast(Buffer&& datum, const GivenChunks& chunks, std::string_view byte_order,
                  OptionalSize max_size, OptionalSize chunk_size) {
  const OpenOptions given(byte_order, max_size, chunk_size);
  Header header;
  checked_size(toast::inspect(datum, header, given.options));
  if (header.form == toast::Form::external)
    return Value(std::move(datum), chunks, given).read_all();
  // Most values are small and inline, and setting up a Value would be a fifth of their cost.
  NewBytes output(header.raw_size);
  const auto work = [&] { return toast::decompress(datum, output, given.options); };
  return checked_output(without_gil(output.size(), work), output);
}

nb::str print_jsonb(ConstBytes value, toast::ByteOrder byte_order, const char* encoding) {
  // The text can be thousands of times the value's size. A server stops at 1 GB too.
  struct Text {
    std::string bytes;
    Status stop = Status::too_large;
  } text;
  const auto append = [](void* context, ConstBytes piece) {
    auto& [bytes, stop] = *static_cast<Text*>(context);
    if (piece.size() > toast::max_value_size - bytes.size()) return false;
    try {
      bytes.append(reinterpret_cast<const char*>(piece.data()), piece.size());
    } catch (const std::bad_alloc&) {
      stop = Status::out_of_memory;
    }
    return stop != Status::out_of_memory;
  };
  const auto work = [&] { return jsonb::print(value, {append, &text}, byte_order); };
  const Result result = without_gil(value.size(), work);
  checked_size(result.status == Status::cancelled ? Result{text.stop} : result);
  PyObject* const decoded =
      PyUnicode_Decode(text.bytes.data(), text.bytes.size(), encoding, "strict");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

void add_header(nb::module_& module) {
  nb::class_<Header>(module, "Header", "What the first bytes of a datum say.")
      .def_prop_ro(
          "form", [](const Header& self) { return forms[self.form]; },
          R"("short_plain", "plain", "compressed", or "external" for a pointer to chunks.)")
      .def_prop_ro(
          "method", [](const Header& self) { return methods[self.method]; },
          R"("none", "pglz" or "lz4".)")
      .def_ro("header_size", &Header::header_size, "Where the stream or the plain value starts.")
      .def_ro("datum_size", &Header::datum_size, "The size of the datum with its header.")
      .def_ro("stored_size", &Header::stored_size,
              "The bytes after the header or, for a pointer, in all the chunks.")
      .def_ro("raw_size", &Header::raw_size, "The size of the value.")
      .def_ro("value_id", &Header::value_id, "For a pointer, the chunk_id of its chunks.")
      .def_ro("table_id", &Header::table_id, "For a pointer, the OID of its TOAST table.")
      .def("__repr__", [](nb::handle_t<Header> self) {
        return nb::str(
                   "<pglz.Header {0.form} method={0.method} stored_size={0.stored_size} "
                   "raw_size={0.raw_size} value_id={0.value_id}>")
            .format(self);
      });

  module.def("inspect", inspect_datum, "datum"_a, nb::kw_only(), "byte_order"_a = "little",
             "Read the header of a datum, for which its first 22 bytes suffice.");
}

void add_salvaged(nb::module_& module) {
  nb::class_<Salvaged>(module, "Salvaged", "What a damaged value still holds.")
      .def_ro("data", &Salvaged::data, "The value at its full size, with zeros for unknown bytes.")
      .def_ro("known_size", &Salvaged::known_size, "How many bytes of `data` are not in doubt.")
      .def_ro("doubts", &Salvaged::doubts,
              R"(The offset, size and reason of each range of `data` that can't be relied on.

"unknown" bytes are lost. "suspect" ones come from a stream with damage whose place nothing tells.)")
      .def_ro("unplaced", &Salvaged::unplaced,
              "The stretches between two holes, one after another. Nothing tells their place.")
      .def_ro(
          "unplaced_doubts", &Salvaged::unplaced_doubts,
          R"(As `doubts`, for `unplaced`. Each stretch is a range with the reason "unplaced".)");
}

void add_value(nb::module_& module) {
  nb::class_<Value>(module, "Value", R"(A stored value that is decoded only as far as it is read.

It takes the arguments of detoast(), and copies neither the datum nor the chunks.)")
      .def(
          "__init__",
          [](Value* self, Buffer&& datum, const GivenChunks& chunks, std::string_view byte_order,
             OptionalSize max_size, OptionalSize chunk_size) {
            new (self) Value(std::move(datum), chunks, {byte_order, max_size, chunk_size});
          },
          "datum"_a, "chunks"_a = nb::tuple(), nb::kw_only(), "byte_order"_a = "little",
          "max_size"_a = nb::none(), "chunk_size"_a = nb::none())
      .def_static(
          "from_chunks",
          [](const GivenChunks& chunks, std::optional<bool> compressed, std::string_view byte_order,
             OptionalSize max_size, OptionalSize chunk_size) {
            auto value = std::make_unique<Value>(chunks, compressed,
                                                 OpenOptions(byte_order, max_size, chunk_size));
            value->require_both_ends();
            return value;
          },
          "chunks"_a, nb::kw_only(), "compressed"_a = nb::none(), "byte_order"_a = "little",
          "max_size"_a = nb::none(), "chunk_size"_a = nb::none(),
          R"(Open the chunks of a value whose pointer is lost.

Only the pointer knows whether they are compressed, and how many there are. Unless `compressed` is
given, they are judged as `pglz export` judges them. If the first is lost, or they look plain and the
last is full, so that more may have followed, this raises Error. Pass compressed=False to take them
as they are.)")
      .def_static(
          "_salvage_chunks",
          [](const GivenChunks& chunks, std::string_view byte_order, std::int64_t chunk_size) {
            return Value(chunks, std::nullopt, OpenOptions(byte_order, {}, chunk_size)).salvage();
          })
      .def_prop_ro("header", &Value::header, "The value's Header.")
      .def("read", &Value::read, "offset"_a = 0, "length"_a = nb::none(),
           R"(Return `length` bytes from `offset` on, or all that follow.

A negative offset counts from the end. Reading the whole value refuses what the server refuses.
Reading a part may miss damage elsewhere.)")
      .def("validate", &Value::validate,
           "Raise Error if the value doesn't decode exactly, without keeping its bytes.")
      .def("salvage", &Value::salvage, "Return all that doesn't depend on lost chunks.")
      .def(
          "jsonb_text",
          [](Value& self, const nb::args& path, const char* encoding) -> std::optional<nb::str> {
            const std::optional<nb::bytes> part = self.find_jsonb(path, encoding);
            if (!part) return std::nullopt;
            return print_jsonb({part->data(), part->size()}, self.byte_order(), encoding);
          },
          "path"_a, "encoding"_a = "utf-8",
          nb::sig("def jsonb_text(self, *path: str | int, encoding: str = 'utf-8') -> str | None"),
          R"(Return the text of a jsonb value, or of the part that the keys and indexes lead to.

It is what the server prints for value -> a -> b, and None if there is no such part. Only as much is
decoded as the look-up needs. `encoding` is that of the database.)")
      .def("build_index", &Value::build_index, "spacing"_a = default_index_spacing,
           "Return a seek index of a pglz value, as bytes that may be stored anywhere.")
      .def("use_index", &Value::use_index, "saved"_a,
           "Check what build_index() returned, and use it for every later read of a part.")
      .def("_plain_datum", &Value::plain_datum)
      .def("_read_as_file", [](Value& self, std::size_t offset, const WritableBuffer& output,
                               std::size_t read_from_start) {
        return self.read_as_file(offset, output, read_from_start);
      });
}

}  // namespace

void add_values(nb::module_& module) {
  add_header(module);
  add_salvaged(module);
  add_value(module);

  module.def("detoast", detoast, "datum"_a, "chunks"_a = nb::tuple(), nb::kw_only(),
             "byte_order"_a = "little", "max_size"_a = nb::none(), "chunk_size"_a = nb::none(),
             R"(Return the value that a datum stands for: plain, pglz or lz4, inline or external.

A datum is a column's stored bytes, with their header. If it is a pointer, `chunks` are its rows of
the TOAST table: their chunk_data in order, pairs of chunk_seq and chunk_data in any order, a
mapping of those, or all the data joined. `byte_order` is the server's. A value over `max_size`
bytes is refused before anything is allocated. `chunk_size` is needed only if chunks are lost and
the server doesn't have the usual 1996.)");

  module.def(
      "jsonb_text",
      [](const Buffer& value, std::string_view byte_order, const char* encoding) {
        return print_jsonb(value, byte_orders.parse(byte_order), encoding);
      },
      "value"_a, nb::kw_only(), "byte_order"_a = "little", "encoding"_a = "utf-8",
      "Return the text that the server prints for a jsonb value that detoast() returned.");
}

}  // namespace pglz::python
