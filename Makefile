# Builds and installs the PostgreSQL extension, through CMake: make && sudo make install
#
#   PG_CONFIG    the server's pg_config. The default is the one in PATH, except that `make install`
#                and `make uninstall` take the server that `make` last built for.
#   DESTDIR      a folder to install below, for packagers
#   BUILD_DIR, JOBS, CMAKE_FLAGS    the build's folder, parallel jobs and further options

BUILD_DIR ?= build-extension
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

built_for := $(if $(wildcard $(BUILD_DIR)/pglz/postgres/pglz.so),$(shell \
  sed -n 's/^PG_CONFIG:[A-Z]*=//p' '$(BUILD_DIR)/CMakeCache.txt'))
# sudo drops a PG_CONFIG from the environment, which must not send the files to another server.
ifneq ($(filter install uninstall,$(MAKECMDGOALS)),)
  PG_CONFIG ?= $(built_for)
endif
server := $(shell command -v '$(or $(PG_CONFIG),pg_config)')
server := $(if $(filter-out /%,$(firstword $(server))),$(CURDIR)/)$(server)
ask_server = $(if $(server),$(shell '$(server)' --$(1)))

# Debian's names for what the build needs and lacks. CMake would name only the first.
lacks_program = $(if $(shell command -v $(firstword $(1))),,$(2))
lacks_file = $(if $(wildcard $(1)),,$(2))
major = $(shell echo '$(call ask_server,version)' | sed -E 's/^[^0-9]*([0-9]*).*/\1/')
missing = $(strip $(call lacks_program,cmake,cmake) $(call lacks_program,$(CXX),g++) \
  $(call lacks_file,/usr/include/xsimd third_party/xsimd,libxsimd-dev) \
  $(call lacks_file,/usr/include/xxhash.h third_party/xxhash,libxxhash-dev) \
  $(call lacks_file,/usr/include/lz4.h,liblz4-dev) \
  $(call lacks_file,$(call ask_server,includedir-server)/postgres.h,postgresql-server-dev-$(or $(major),all)))

# lz4 is required, since the extension must read every value that a stock server stores.
configure = cmake -S . -B '$(BUILD_DIR)' --no-warn-unused-cli --log-level=WARNING \
  -DPG_CONFIG='$(server)' -DPGLZ_POSTGRES=ON -DPGLZ_WITH_LZ4=ON -DPGLZ_COMMAND=OFF \
  -DPGLZ_SHARED=OFF -DBUILD_TESTING=OFF $(CMAKE_FLAGS)
build = MAKEFLAGS=--no-print-directory cmake --build '$(BUILD_DIR)' --target pglz_extension \
  --parallel $(JOBS)
name_missing = $(if $(missing),echo 'Packages are missing. On Debian or Ubuntu run: sudo apt install $(missing)' >&2;)
require_server = $(if $(server),,echo "There is no $(or $(PG_CONFIG),pg_config). Set PG_CONFIG to the server's." >&2; \
  $(if $(PG_CONFIG),,$(name_missing)) exit 1)

.PHONY: all install uninstall clean
.NOTPARALLEL:

all:
	@$(require_server)
	@$(configure) || { $(name_missing) exit 1; }
	@$(build)
	@echo 'Built pglz for $(call ask_server,version)'

install: $(if $(and $(built_for),$(filter $(server),$(built_for))),,all)
	@$(build)
	@DESTDIR='$(DESTDIR)' cmake --install '$(BUILD_DIR)' --component postgres
	@# After sudo this file would be root's, and would stop a later install into a DESTDIR.
	@rm -f '$(BUILD_DIR)/install_manifest_postgres.txt'

uninstall:
	@$(require_server)
	rm -f '$(DESTDIR)$(call ask_server,pkglibdir)/pglz.so' \
	  '$(DESTDIR)$(call ask_server,sharedir)/extension/'pglz.control \
	  '$(DESTDIR)$(call ask_server,sharedir)/extension/'pglz--*.sql
	@echo 'New connections fail while a *_preload_libraries setting still names pglz.'

clean:
	rm -rf '$(BUILD_DIR)'
