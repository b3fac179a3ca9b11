// Each of these adds one part of the interface to the module.
#pragma once

#include <nanobind/nanobind.h>

namespace pglz::python {

void add_streams(nanobind::module_& module);
void add_values(nanobind::module_& module);
void add_pages(nanobind::module_& module);
void add_files(nanobind::module_& module);

}  // namespace pglz::python
