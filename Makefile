# make            build the library          make install    PREFIX=/usr/local, DESTDIR=
# make run        watch a glider             make test       needs only Rust, C and C++
# make bench      time it (bench-c: C only)  make test-all   see docs/development.md

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
CARGO ?= cargo
PYTHON ?= python3
CFLAGS ?= -O2
CXXFLAGS ?= -O2
# TARGET builds for another Rust target, and RUNNER runs each test program through a tool.
TARGET ?=
RUNNER ?=
BUILD ?= target

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
SONAME := liblife.so.$(firstword $(subst ., ,$(VERSION)))
SYSTEM_LIBS := -lpthread -ldl -lm
CARGO_FLAGS := --target-dir $(BUILD) $(if $(TARGET),--target $(TARGET))
OUT := $(BUILD)/$(if $(TARGET),$(TARGET)/)release
VENV := target/venv

STRICT := -Wall -Wextra -Werror -pedantic -Iinclude
COMPILE_C = $(CC) -std=c99 -D_GNU_SOURCE $(STRICT) $(CFLAGS)
LINK = -L$(OUT) -Wl,-rpath,$(abspath $(OUT)) -Wl,--as-needed -llife $(SYSTEM_LIBS)
SOURCES := Cargo.toml Cargo.lock build.rs cbindgen.toml $(shell find src -name '*.rs')
LIBRARY := $(OUT)/liblife.a

.PHONY: all header run test test-c test-all lint bench bench-c bench-python sweep sanitized fuzz races install uninstall clean
.DELETE_ON_ERROR:

all: $(OUT)/install/liblife.so.$(VERSION)

$(LIBRARY): $(SOURCES)
	$(CARGO) build --release $(CARGO_FLAGS)
	@touch $@

header: $(LIBRARY)
	cp "$$(ls -t $(OUT)/build/liblife-c-*/out/life.h | head -n 1)" include/life.h

$(OUT)/bin/%: examples/%.c include/life.h $(LIBRARY)
	@mkdir -p $(@D)
	$(COMPILE_C) $< -o $@ $(LINK)

run: $(OUT)/bin/glider $(OUT)/bin/play
	@$<

clean:
	rm -rf target

# Tests

# These run anywhere. The others replace parts of libc and set limits, which emulators cannot follow.
PORTABLE_TESTS := abi step errors known_patterns guard_pages wrapper
C_TESTS ?= $(PORTABLE_TESTS) $(if $(RUNNER),,host memory)

$(OUT)/bin/%: c_tests/%.c c_tests/support.h include/life.h $(LIBRARY)
	@mkdir -p $(@D)
	$(COMPILE_C) $< -o $@ $(LINK)

$(OUT)/bin/%: c_tests/%.cpp c_tests/support.h include/life.h include/life.hpp $(LIBRARY)
	@mkdir -p $(@D)
	$(CXX) -std=c++17 $(STRICT) $(CXXFLAGS) $< -o $@ $(LINK)

test-c: $(C_TESTS:%=$(OUT)/bin/%)
	$(CXX) -std=c++11 $(STRICT) -fsyntax-only -x c++ include/life.h
	sed -n 's/^ *EXPORT([^,]*, \([a-z_]*\),.*/\1/p' c_tests/abi.c | sort > $(OUT)/exports.txt
	nm -D --defined-only $(OUT)/liblife.so | awk '{print $$3}' | sort | diff $(OUT)/exports.txt -
	@for test in $^; do echo "$$test"; $(RUNNER) $$test || exit; done
	@echo "C: $(words $^) passed, 0 failed"

test: test-c
	$(CARGO) test $(CARGO_FLAGS)

$(VENV)/ready: python/pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --upgrade 'pip>=25.1'
	$(VENV)/bin/pip install --quiet --group python/pyproject.toml:dev
	@touch $@

$(VENV)/installed: $(VENV)/ready $(SOURCES) $(wildcard python/native/* python/liblife/*.*)
	rm -rf target/wheels
	cd python && ../$(VENV)/bin/maturin build --out ../target/wheels -i ../$(VENV)/bin/python
	$(VENV)/bin/pip install --quiet --force-reinstall --no-deps target/wheels/*.whl
	@touch $@

test-all: test $(VENV)/installed
	$(VENV)/bin/pytest -c python/pyproject.toml python/tests c_tests/system

lint: $(VENV)/ready
	$(CARGO) fmt --check
	PYO3_PYTHON=$(abspath $(VENV))/bin/python $(CARGO) clippy --all-targets --all-features -- -D warnings
	$(VENV)/bin/ruff format --check --config python/pyproject.toml .
	$(VENV)/bin/ruff check --config python/pyproject.toml .
	$(VENV)/bin/mypy --config-file python/pyproject.toml python/liblife bench/*.py examples/*.py

# Fuzzing, with Debian's libfuzzer-14-dev: make fuzz FUZZ=patterns FUZZ_SECONDS=600

FUZZ ?= calls
FUZZ_SECONDS ?= 60
SANITIZER ?= address
LIBFUZZER ?= /usr/lib/llvm-14/lib/libFuzzer.a
HOST = $(shell rustc --print host-tuple)
SANITIZED = target/$(SANITIZER)/$(HOST)/release
COVERAGE := -Cpasses=sancov-module $(addprefix -Cllvm-args=-sanitizer-coverage-,level=3 inline-8bit-counters pc-table)
RUNTIME = -Wl,--whole-archive $$(rustc --print target-libdir)/librustc-*_rt.$(if $(filter thread,$(SANITIZER)),t,a)san.a -Wl,--no-whole-archive

sanitized:
	RUSTC_BOOTSTRAP=1 CARGO_PROFILE_RELEASE_LTO=false CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16 \
	RUSTFLAGS='-Zsanitizer=$(SANITIZER) -Cunsafe-allow-abi-mismatch=sanitizer -Copt-level=1 -Cdebug-assertions $(if $(filter address,$(SANITIZER)),$(COVERAGE))' \
	    $(CARGO) rustc --release --crate-type staticlib --target $(HOST) --target-dir target/$(SANITIZER)

fuzz: sanitized
	$(COMPILE_C) c_tests/fuzz/$(FUZZ).c -o $(SANITIZED)/$(FUZZ) $(SANITIZED)/liblife.a $(LIBFUZZER) $(RUNTIME) -lstdc++ $(SYSTEM_LIBS)
	mkdir -p target/corpus/$(FUZZ)
	$(SANITIZED)/$(FUZZ) target/corpus/$(FUZZ) -dict=c_tests/fuzz/words.txt -artifact_prefix=target/ \
	    -max_total_time=$(FUZZ_SECONDS) -max_len=512 -len_control=0 -timeout=60 -rss_limit_mb=2048 -malloc_limit_mb=1000000

races: SANITIZER := thread
races: sanitized
	$(COMPILE_C) c_tests/races.c -o $(SANITIZED)/races $(SANITIZED)/liblife.a $(RUNTIME) $(SYSTEM_LIBS)
	TSAN_OPTIONS=halt_on_error=1 setarch -R $(SANITIZED)/races

# Benchmarks. SECTIONS chooses among step, run, grid, patterns and sweep.

$(OUT)/bin/bench: $(wildcard bench/*.[ch]) include/life.h $(LIBRARY)
	@mkdir -p $(@D)
	$(COMPILE_C) -O3 -march=native -falign-loops=64 bench/*.c -o $@ $(LINK)

bench-c: $(OUT)/bin/bench
	$< $(SECTIONS)

bench-python: $(VENV)/installed
	$(VENV)/bin/python bench/from_python.py

sweep: $(OUT)/bin/bench $(VENV)/installed
	$< sweep
	$(VENV)/bin/python bench/sweep.py

bench: $(OUT)/bin/bench $(VENV)/installed
	bash -o pipefail -c '($< && $(VENV)/bin/python bench/from_python.py) | tee target/bench.md'
	$(VENV)/bin/python bench/chart.py target/bench.md target/speed.svg

# Installing, on ELF systems

# Only the installed library has a versioned SONAME: with one, programs that are linked against
# target/release would not start. So it is linked here, from the static library.
$(OUT)/install/liblife.so.$(VERSION): $(LIBRARY)
	@mkdir -p $(@D)
	echo '{ global: life_*; local: *; };' > $(@D)/exports.map
	$(CC) -shared $(LDFLAGS) -o $@ -Wl,-soname,$(SONAME),--version-script,$(@D)/exports.map \
	    -Wl,--gc-sections,--strip-debug,-z,defs,-z,relro,-z,now \
	    -Wl,--whole-archive $< -Wl,--no-whole-archive,--as-needed $(SYSTEM_LIBS)

FILL = sed -e 's|@VERSION@|$(VERSION)|; s|@SONAME@|$(SONAME)|; s|@SYSTEM_LIBS@|$(SYSTEM_LIBS)|' \
    -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
    -e "s|@LIBDIR_TO_INCLUDEDIR@|$$(realpath -m --relative-to='$(LIBDIR)' '$(INCLUDEDIR)')|"
TO_LIB = "$(DESTDIR)$(LIBDIR)"
TO_INCLUDE = "$(DESTDIR)$(INCLUDEDIR)"
DESCRIPTIONS := pkgconfig/life.pc cmake/life/life-config.cmake cmake/life/life-config-version.cmake
# The loader finds a new library in a system directory only once root has refreshed its cache.
REFRESH = $(if $(DESTDIR),,if [ "$$(id -u)" = 0 ]; then PATH="$$PATH:/sbin" ldconfig; fi)

install: $(OUT)/install/liblife.so.$(VERSION)
	install -d $(TO_INCLUDE) $(TO_LIB)/pkgconfig $(TO_LIB)/cmake/life
	install -m 644 include/life.h include/life.hpp $(TO_INCLUDE)
	install -m 644 $(LIBRARY) $(TO_LIB)
	install -m 755 $< $(TO_LIB)
	ln -sf $(<F) $(TO_LIB)/$(SONAME)
	ln -sf $(SONAME) $(TO_LIB)/liblife.so
	@for file in $(DESCRIPTIONS); do \
	    $(FILL) "install/$${file##*/}.in" > $(TO_LIB)/$$file && chmod 644 $(TO_LIB)/$$file || exit; \
	done
	$(REFRESH)

uninstall:
	rm -f $(addprefix $(TO_INCLUDE)/,life.h life.hpp)
	rm -f $(addprefix $(TO_LIB)/,liblife.a liblife.so $(SONAME) liblife.so.$(VERSION) $(DESCRIPTIONS))
	[ ! -d $(TO_LIB)/cmake/life ] || rmdir $(TO_LIB)/cmake/life
	$(REFRESH)
