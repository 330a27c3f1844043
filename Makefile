# make            build the library          make install    PREFIX=/usr/local, DESTDIR=
# make run        watch a glider             make test       needs only Rust, C and C++
# make bench      time it (bench-c: C only)  make test-all   see docs/development.md

prefix ?= /usr/local
PREFIX ?= $(prefix)
libdir ?= $(PREFIX)/lib
LIBDIR ?= $(libdir)
includedir ?= $(PREFIX)/include
INCLUDEDIR ?= $(includedir)
OBJCOPY ?= objcopy
CARGO ?= cargo
PYTHON ?= python3
CFLAGS ?= -O2
CXXFLAGS ?= -O2
# TARGET builds for another Rust target, and RUNNER runs each test program through a tool.
TARGET ?=
RUNNER ?=
BUILD ?= target
MARCH ?= native
# AVX2=1 holds a newer CPU to that level, in the library and in the benchmark's baselines and peers.
ifdef AVX2
export RUSTFLAGS += --cfg disable_dispatch_avx512
BUILD := target/avx2
MARCH := znver3
endif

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

.PHONY: all header run test test-c test-all lint bench bench-c bench-python bench-peers sanitized fuzz races install uninstall clean
.DELETE_ON_ERROR:

all: $(OUT)/install/liblife.so.$(VERSION) $(OUT)/install/liblife.a

$(LIBRARY): $(SOURCES)
	$(CARGO) build --release $(CARGO_FLAGS)
	@touch $@

header: $(LIBRARY)
	cp "$$(ls -t $(OUT)/build/liblife-c/*/out/life.h | head -n 1)" include/life.h

$(OUT)/bin/%: examples/%.c include/life.h $(LIBRARY)
	@mkdir -p $(@D)
	$(COMPILE_C) $< -o $@ $(LINK)

run: $(OUT)/bin/glider $(OUT)/bin/play
	@$<

clean:
	rm -rf target

# Tests

# These run anywhere. The others replace parts of libc and set limits, which emulators cannot follow.
PORTABLE_TESTS := abi step errors known_patterns soups guard_pages wrapper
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
	$(CARGO) test --release $(CARGO_FLAGS)

$(VENV)/ready: python/pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --upgrade 'pip>=25.1'
	$(VENV)/bin/pip install --quiet --group python/pyproject.toml:dev
	@touch $@

# The mark is removed by any other build's wheel.
WHEEL := $(VENV)/installed-$(notdir $(BUILD))
$(WHEEL): $(VENV)/ready $(SOURCES) $(wildcard python/native/* python/liblife/*.*)
	rm -rf target/wheels $(VENV)/installed-*
	cd python && ../$(VENV)/bin/maturin build --target-dir $(abspath $(BUILD)) --out ../target/wheels -i ../$(VENV)/bin/python
	$(VENV)/bin/pip install --quiet --force-reinstall --no-deps target/wheels/*.whl
	@touch $@

# The Rust tests run a second time with overflow checks.
test-all: test $(WHEEL)
	$(CARGO) test --lib $(CARGO_FLAGS)
	$(VENV)/bin/pytest -c python/pyproject.toml -n 2 --dist loadfile python/tests c_tests/system

lint: $(VENV)/ready
	$(CARGO) fmt --check
	PYO3_PYTHON=$(abspath $(VENV))/bin/python $(CARGO) clippy --all-targets --all-features -- -D warnings
	$(VENV)/bin/ruff format --check --config python/pyproject.toml .
	$(VENV)/bin/ruff check --config python/pyproject.toml .
	$(VENV)/bin/mypy --config-file python/pyproject.toml python/liblife bench/*.py examples/*.py

# Fuzzing, with Debian's libfuzzer-14-dev: make fuzz FUZZ=grids FUZZ_SECONDS=600

FUZZ ?= calls
FUZZ_SECONDS ?= 60
SANITIZER ?= address
LIBFUZZER ?= /usr/lib/llvm-14/lib/libFuzzer.a
HOST = $(shell rustc --print host-tuple)
SANITIZED = target/$(SANITIZER)/$(HOST)/release
COVERAGE := -Cpasses=sancov-module $(addprefix -Cllvm-args=-sanitizer-coverage-,level=3 inline-8bit-counters pc-table)
RUNTIME = -Wl,--whole-archive $$(rustc --print target-libdir)/librustc-*_rt.$(if $(filter thread,$(SANITIZER)),t,a)san.a -Wl,--no-whole-archive

sanitized:
	RUSTC_BOOTSTRAP=1 \
	RUSTFLAGS='-Zsanitizer=$(SANITIZER) -Cunsafe-allow-abi-mismatch=sanitizer -Copt-level=1 -Cdebug-assertions $(if $(filter address,$(SANITIZER)),$(COVERAGE))' \
	    $(CARGO) rustc --release --crate-type staticlib --target $(HOST) --target-dir target/$(SANITIZER)

fuzz: sanitized
	$(COMPILE_C) c_tests/fuzz/$(FUZZ).c -o $(SANITIZED)/$(FUZZ) $(SANITIZED)/liblife.a $(LIBFUZZER) $(RUNTIME) -lstdc++ $(SYSTEM_LIBS)
	mkdir -p target/corpus/$(FUZZ)
	$(SANITIZED)/$(FUZZ) target/corpus/$(FUZZ) -dict=c_tests/fuzz/words.txt -artifact_prefix=target/ \
	    -max_total_time=$(FUZZ_SECONDS) -max_len=512 -len_control=0 -timeout=60 -rss_limit_mb=2048 -malloc_limit_mb=1000000

races: SANITIZER := thread
races: sanitized
	$(COMPILE_C) c_tests/races.c -Wl,--wrap=pthread_create -o $(SANITIZED)/races $(SANITIZED)/liblife.a $(RUNTIME) $(SYSTEM_LIBS)
	TSAN_OPTIONS=halt_on_error=1 setarch -R $(SANITIZED)/races

# Benchmarks. SECTIONS chooses among those of bench/main.c, or of bench/against_peers.py.

$(OUT)/bin/bench: $(wildcard bench/*.[ch]) include/life.h $(LIBRARY)
	@mkdir -p $(@D)
	$(COMPILE_C) -O3 -march=$(MARCH) -falign-loops=64 bench/*.c -o $@ $(LINK)

bench-c: $(OUT)/bin/bench
	@$< $(SECTIONS)

bench-python: $(WHEEL)
	@$(VENV)/bin/python bench/from_python.py

bench-peers: $(OUT)/bin/play $(WHEEL)
	@MARCH=$(MARCH) $(VENV)/bin/python bench/against_peers.py $< $(SECTIONS)

bench: $(OUT)/bin/bench $(OUT)/bin/play $(WHEEL)
	bash -o pipefail -c '$(MAKE) -s -j1 bench-c bench-python bench-peers | tee target/bench.md'
	$(VENV)/bin/python bench/chart.py target/bench.md target/speed.svg

# Installing, on ELF systems

# One object, in which only our own symbols are global. So it links beside any other Rust code,
# whatever that was built with.
$(OUT)/install/life.o: $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) -r -nostdlib -o $@ -Wl,--force-group-allocation,--gc-sections,--strip-debug \
	    $$(sed -n 's/^[a-z].*\b\(life_[a-z_]*\)(.*/-Wl,-u,\1/p' include/life.h) $<
	$(OBJCOPY) --wildcard --keep-global-symbol='life_*' -R .llvmbc -R .llvmcmd $@

$(OUT)/install/liblife.a: $(OUT)/install/life.o
	$(AR) rcs $@ $<

# Only the installed library has a versioned SONAME: with one, programs that are linked against
# target/release would not start.
$(OUT)/install/liblife.so.$(VERSION): $(OUT)/install/life.o
	$(CC) -shared $(LDFLAGS) -o $@ $< -Wl,-soname,$(SONAME) \
	    -Wl,--gc-sections,--strip-all,-z,defs,-z,relro,-z,now,--as-needed $(SYSTEM_LIBS)

# A directory for life.pc, as sed must be given it: from $${prefix} if it lies there, with spaces escaped.
FOR_PC = $$(realpath -ms $(2) "$(1)" | sed 's|^[^/]|$${prefix}/&|; s/[ \#]/\\&/g; s/[\\&|]/\\&/g')
FILL = sed -e 's|@VERSION@|$(VERSION)|; s|@SONAME@|$(SONAME)|; s|@SYSTEM_LIBS@|$(SYSTEM_LIBS)|' \
    -e "s|@PREFIX@|$(call FOR_PC,$(PREFIX))|" \
    -e "s|@LIBDIR@|$(call FOR_PC,$(LIBDIR),--relative-base="$(PREFIX)")|" \
    -e "s|@INCLUDEDIR@|$(call FOR_PC,$(INCLUDEDIR),--relative-base="$(PREFIX)")|" \
    -e "s|@LIBDIR_TO_INCLUDEDIR@|$$(realpath -m --relative-to="$(LIBDIR)" "$(INCLUDEDIR)")|"
TO_LIB = "$(DESTDIR)$(LIBDIR)"
TO_INCLUDE = "$(DESTDIR)$(INCLUDEDIR)"
DESCRIPTIONS := pkgconfig/life.pc cmake/life/life-config.cmake cmake/life/life-config-version.cmake
# The loader finds a new library in a system directory only once root has refreshed its cache.
REFRESH = $(if $(DESTDIR),,if [ "$$(id -u)" = 0 ]; then PATH="$$PATH:/sbin" ldconfig; fi)

install: $(OUT)/install/liblife.so.$(VERSION) $(OUT)/install/liblife.a
	install -d $(TO_INCLUDE) $(TO_LIB)/pkgconfig $(TO_LIB)/cmake/life
	install -m 644 include/life.h include/life.hpp $(TO_INCLUDE)
	install -m 644 $(OUT)/install/liblife.a $(TO_LIB)
	install -m 755 $< $(TO_LIB)
	ln -sf $(<F) $(TO_LIB)/$(SONAME)
	ln -sf $(SONAME) $(TO_LIB)/liblife.so
	@for file in $(DESCRIPTIONS); do \
	    $(FILL) "install/$${file##*/}.in" > $(TO_LIB)/$$file && chmod 644 $(TO_LIB)/$$file || exit; \
	done
	$(REFRESH)

uninstall:
	rm -f $(TO_INCLUDE)/life.h $(TO_INCLUDE)/life.hpp
	for file in liblife.a liblife.so $(SONAME) liblife.so.$(VERSION) $(DESCRIPTIONS); do rm -f $(TO_LIB)/$$file; done
	[ ! -d $(TO_LIB)/cmake/life ] || rmdir $(TO_LIB)/cmake/life
	$(REFRESH)
