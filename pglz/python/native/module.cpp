#include "module.hpp"

#include "pglz/runtime.hpp"

NB_MODULE(_native, module) {
  module.attr("version") = pglz::version();
  pglz::python::add_streams(module);
  pglz::python::add_values(module);
  pglz::python::add_pages(module);
  pglz::python::add_files(module);
}
