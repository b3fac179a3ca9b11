#include "chunks.hpp"

#include <algorithm>

#include "arguments.hpp"
#include "errors.hpp"

namespace pglz::python {

HeldChunks::HeldChunks(nb::handle given, std::optional<std::size_t> chunk_size) {
  if (chunk_size == 0) throw nb::value_error("chunk_size is 0");
  set.reset(chunk_size.value_or(toast::default_chunk_size));
  if (nb::isinstance<nb::tuple>(given) && nb::len(given) == 0) return;
  if (PyObject_CheckBuffer(given.ptr()) != 0) {
    joined.emplace(given);
    return;
  }
  const nb::object items = nb::hasattr(given, "items") ? given.attr("items")() : nb::borrow(given);
  std::size_t place = 0;
  for (const nb::handle item : items) add(place++, item);
}

void HeldChunks::add(std::size_t place, nb::handle item) {
  if (item.is_none()) return;
  if (PyObject_CheckBuffer(item.ptr()) != 0) return hold(place, item);
  std::int32_t number = 0;
  if (PySequence_Check(item.ptr()) == 0 || nb::len(item) != 2 ||
      PyIndex_Check(nb::object(item[0]).ptr()) == 0 || !nb::try_cast(nb::object(item[0]), number)) {
    throw nb::type_error("a chunk must be bytes, None, or a pair of chunk_seq and bytes");
  }
  const nb::object data = item[1];
  if (!data.is_none()) hold(to_size(number, "chunk_seq"), data);
}

void HeldChunks::hold(std::size_t number, nb::handle data) {
  checked_size(set.add(number, held_.emplace_back(data)));
}

void HeldChunks::cut_joined() {
  ConstBytes rest = joined ? ConstBytes(*joined) : ConstBytes();
  for (std::size_t number = 0; !rest.empty(); ++number) {
    const ConstBytes chunk = rest.first(std::min(rest.size(), set.chunk_size()));
    checked_size(set.add(number, chunk));
    rest = rest.subspan(chunk.size());
  }
}

}  // namespace pglz::python
