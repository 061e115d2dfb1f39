# make            builds everything under build/, and installs nothing
# make run        installs what is missing, measures the suite `core`, sweeps, and writes a report
# make test       installs what is missing, and runs the tests (ONLY=suite runs one)
# make check      builds, and runs the tests that take under a minute together
# make test-workloads installs what is missing, and checks every workload in every way that we ship
# make test-slurm likewise, for ci/slurm-submit, against a Slurm of its own
# make test-dotnet likewise, for the C# library on today's .NET; make nuget only packs that
# make test-libclang likewise, for the translators on another libclang (LIBCLANG=17 names one)
# make test-parsers likewise, for libFuzzer on each of our parsers (PARSERS=cil, SECONDS_EACH=600)
# make test-gpu   likewise, for the checks of every translator on each GPU present
# make test-ptx   likewise, for compiling the kernels for an NVIDIA card, which need not be there
# make test-bundle likewise, for the bundle in a root file system that has only a compiler
# make sanitize   likewise, for the tests under ASan and UBSan
# make lint       checks format, clang-tidy's rules and the scripts; make format mends the format
# make harness    installs the least that it takes, and builds all but our translators
# make install    copies everything into $(DESTDIR)$(PREFIX); or install-harness, or uninstall
# make bundle     packs everything with its libraries, for a machine that has only a compiler
# make deb        packs everything for Debian or Ubuntu

PREFIX ?= /usr/local
VERSION := 0.1.0
BUILD := build

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow $(WERROR)

# These are expanded when first used, by which time `make run` has installed the packages.
once = $(eval $1 := $$(shell $2))$($1)
PKG_CONFIG := ci/with-packages pkg-config
LLVM = $(call once,LLVM,ci/find-llvm)
PACKAGE_CFLAGS = $(call once,PACKAGE_CFLAGS,$(PKG_CONFIG) --cflags glib-2.0 jansson libpng | sed 's/-I/-isystem /g')
CC_INCLUDE = $(call once,CC_INCLUDE,$(CC) -print-file-name=include)
LOADER_DIR = $(call once,LOADER_DIR,$(PKG_CONFIG) --variable=libdir OpenCL)
LLVM_VERSION = $(notdir $(lastword $(wildcard $(LLVM)/lib/clang/[0-9][0-9])))
CSV_LIBS = $(call once,CSV_LIBS,$(CC) -print-file-name=libcsv.so | sed -n 's|^/.*|-lcsv|p')

# Where ci/install-packages has had to use conda-forge. Its drivers need its newer libstdc++, and
# only the older kind of run path also holds for the libraries that a worker loads.
CONDA := $(wildcard build/conda/lib)
CONDA_LIBS = $(if $(CONDA),-L$(CONDA) -Wl$(comma)--disable-new-dtags$(comma)--allow-shlib-undefined \
    -Xlinker -rpath -Xlinker '$(CURDIR)/$(CONDA)')

OWN_CPPFLAGS = -std=gnu11 -I. -idirafter devices/include -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=300 \
    -DCL_USE_DEPRECATED_OPENCL_1_2_APIS -DBREAKEVEN_VERSION='"$(VERSION)"' \
    -DBREAKEVEN_CC_INCLUDE_DIR='"$(CC_INCLUDE)"' \
    -DBREAKEVEN_LOADER_DIR='"$(LOADER_DIR)"' \
    -DBREAKEVEN_LLVM_VERSION='"$(LLVM_VERSION)"' \
    $(PACKAGE_CFLAGS) -isystem $(LLVM)/include
BASE_LIBS := -lglib-2.0 -lm
CLANG_LIBS = -L$(LLVM)/lib -lclang
OWN_LIBS := -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib:$$ORIGIN'

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $1))
objects_under = $(call objects,$(foreach folder,$1,$(folder)/*.c $(folder)/*/*.c $(folder)/*/*/*.c))
objects_named = $(call objects,$(2:%=$1/%.c))

# Programs take what they use from these archives, so the worker never loads libclang.
COMMON := $(BUILD)/obj/common.a
COMMON_OBJECTS := $(filter-out %/main.o,$(call objects_under,signature results plots \
    $(filter-out %/recipes %/probe,$(wildcard harness/*))))
DEVICES := $(call objects_under,$(filter-out %/benchmark %/calibrate %/meter %/heap %/gl,$(wildcard devices/*)))
FRONT_END := $(call objects_under,translators/access translators/clang translators/frontend)
C_PROGRAMS := $(call objects_under,translators/c)
RUNTIME := $(BUILD)/lib/libbreakeven.so
METER := $(BUILD)/lib/libbreakeven-meter.so
HEAP := $(BUILD)/lib/libbreakeven-heap.so
ONE_THREAD := $(BUILD)/lib/libbreakeven-one-thread.a

CORE := $(BUILD)/lib/libbreakeven-core.so
SHARED := $(addprefix $(BUILD)/share/breakeven/,workloads variants recipes papers)
HARNESS := $(BUILD)/bin/breakeven $(addprefix $(BUILD)/libexec/breakeven-,worker launcher probe calibrate) \
    $(RUNTIME) $(METER) $(HEAP) $(ONE_THREAD) $(SHARED) $(BUILD)/include/breakeven.h \
    $(BUILD)/include/breakeven-image.h $(BUILD)/include/breakeven-steps.h \
    $(BUILD)/lib/pkgconfig/breakeven.pc $(BUILD)/share/man/man1/breakeven.1
JIT := $(BUILD)/lib/libbreakeven-poly.so
TRANSLATORS := $(addprefix $(BUILD)/libexec/breakeven-,omp poly poly-background image) $(CORE) $(JIT) \
    $(BUILD)/lib/libbreakeven-poly-compiler.so $(BUILD)/include/breakeven-poly.h \
    $(BUILD)/lib/pkgconfig/breakeven-poly.pc
CIL := $(BUILD)/lib/libbreakeven-cil.so
ASSEMBLIES := $(addprefix $(BUILD)/lib/Hybrid.,Parallel.dll Runner.exe)
TRANSLATORS += $(CIL) $(BUILD)/libexec/breakeven-cil $(BUILD)/lib/libbreakeven-mono.so \
    $(BUILD)/lib/libbreakeven-dotnet.so $(BUILD)/libexec/breakeven-dotnet \
    $(BUILD)/include/breakeven-managed.h $(if $(shell ci/with-packages sh -c 'command -v mcs'),$(ASSEMBLIES))
TESTS := $(BUILD)/libexec/breakeven-tests

.PHONY: all run figures test check test-workloads test-slurm test-dotnet test-libclang test-parsers test-gpu sanitize nuget dotnet lint lint-packages format clean
.PHONY: harness install install-harness uninstall deb bundle test-bundle test-ptx
.DELETE_ON_ERROR:
.PRECIOUS: $(BUILD)/obj/%.o

all: $(BUILD)/obj/layers

$(BUILD)/obj/layers: layers.txt ci/check-layers $(filter-out $(SHARED),$(HARNESS)) $(TRANSLATORS) | $(SHARED)
	@ci/check-layers $(@D)
	@touch $@

run:
	@ci/install-packages run
	@$(MAKE) --no-print-directory -j$$(nproc) all
	@out=out/$$(date +%Y-%m-%d_%H-%M-%S); \
	    $(BUILD)/bin/breakeven run core --roofline --out "$$out" && \
	    $(BUILD)/bin/breakeven sweep sudoku --variant opencl,omp --from 16 --to 1024 --out "$$out" && \
	    $(BUILD)/bin/breakeven plot "$$out" >/dev/null && \
	    $(BUILD)/bin/breakeven report "$$out" >/dev/null && \
	    printf '%s\n' '' "The report is $$out/report.html. Open it in a browser." '' \
	        'Next, put build/bin on your PATH, and measure a function of your own:' \
	        '  breakeven run mine.c --size 1000' \
	        'docs/guide/function.md goes through that, and docs/README.md lists the other jobs.'

figures: nuget dotnet
	@ci/install-packages halide figures
	ci/figures

test:
	@ci/install-packages run test
	@$(MAKE) --no-print-directory -j$$(nproc) all $(TESTS)
	ci/with-packages $(TESTS) $(ONLY)

check: all $(TESTS)
	ci/with-packages $(TESTS) --quick

test-workloads:
	@ci/install-packages halide libraries
	@$(MAKE) --no-print-directory test ONLY=--long

test-slurm:
	@ci/install-packages run slurm
	@$(MAKE) --no-print-directory -j$$(nproc) all
	tests/slurm/run

PARSERS ?= pragmas sizes cil npy text records
SECONDS_EACH ?= 600
SANITIZERS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

# The tests run what is in $(BUILD), so this builds there, and the next `make` builds it all again.
sanitize:
	@ci/install-packages run test
	@$(MAKE) --no-print-directory -j$$(nproc) CFLAGS='$(SANITIZERS)' all $(TESTS)
	tests/run-sanitized $(ONLY)

test-gpu:
	@ci/install-packages run
	@$(MAKE) --no-print-directory -j$$(nproc) all
	tests/run-on-devices gpu

test-ptx:
	@ci/install-packages run ptx
	@$(MAKE) --no-print-directory -j$$(nproc) all
	tests/gpu/assemble

test-parsers:
	@ci/install-packages run test sanitize
	@$(MAKE) --no-print-directory -j$$(nproc) BUILD=$(BUILD)/parsers CC=$(LLVM)/bin/clang WARNINGS=-w \
	    CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' $(PARSERS:%=$(BUILD)/parsers/libexec/parse-%)
	tests/parsers/run $(BUILD)/parsers $(SECONDS_EACH) $(PARSERS)

test-libclang:
	@ci/install-packages run
	@$(MAKE) --no-print-directory -j$$(nproc) all
	ci/test-libclang $(LIBCLANG)

test-dotnet: nuget dotnet
	tests/dotnet/run

# For the variant cil-dotnet.
dotnet:
	@ci/install-packages run
	@$(MAKE) --no-print-directory -j$$(nproc) all
	@ci/dotnet build translators/cil/runner --configuration Release --verbosity quiet --source $(BUILD) \
	    $(if $(WERROR),-warnaserror) --artifacts-path $(BUILD)/dotnet/runner --output $(BUILD)/lib/dotnet
	@sdks=$$(ci/dotnet --list-sdks | sed -n '$$s/.*\[\(.*\)\]/\1/p'); \
	    ln -sf "$$(printf '%s\n' "$$(realpath "$$sdks/..")"/host/fxr/*/libhostfxr.so | sort -V | tail -n 1)" $(BUILD)/lib/dotnet/hostfxr

# What the oldest SDK builds runs on every later .NET.
nuget:
	@ci/install-packages run
	@$(MAKE) --no-print-directory -j$$(nproc) all
	@DOTNET_SDK=8 ci/dotnet pack translators/cil/library --verbosity quiet --source $(BUILD) $(if $(WERROR),-warnaserror) \
	    --artifacts-path $(BUILD)/dotnet/library --output $(BUILD)/nuget \
	    -p:Version=$(VERSION) "-p:Built=$$PWD/$(BUILD)"

harness:
	@ci/install-packages harness
	@$(MAKE) --no-print-directory -j$$(nproc) $(HARNESS)

# The recipes read these from the environment, where no letter in them means anything.
export DESTDIR PREFIX

install: all
	@ci/package/install all "$$DESTDIR$$PREFIX"

install-harness: $(HARNESS)
	@ci/package/install harness "$$DESTDIR$$PREFIX"

uninstall:
	@ci/package/install remove "$$DESTDIR$$PREFIX"

deb:
	@ci/install-packages run deb
	@$(MAKE) --no-print-directory -j$$(nproc) all
	@ci/package/deb $(VERSION)

bundle:
	@ci/install-packages run bundle
	@$(MAKE) --no-print-directory -j$$(nproc) all
	@ci/package/bundle $(VERSION)

test-bundle: bundle
	tests/bundle/run $(BUILD)/breakeven-$(VERSION).tar.xz

lint-packages:
	@ci/install-packages run test lint

lint: lint-packages
	@ci/lint $(OWN_CPPFLAGS)

format: lint-packages
	@ci/lint --mend

clean:
	rm -rf $(BUILD)

# Objects depend on this record of the flags, which changes only when they do.
$(BUILD)/obj/flags: FORCE
	@test -n '$(LLVM)' && $(PKG_CONFIG) --exists glib-2.0 jansson libpng OpenCL || \
	    { echo "packages are missing; 'ci/install-packages run' installs them" >&2; exit 1; }
	@mkdir -p $(@D)
	@echo '$(CC) $(CFLAGS) $(LDFLAGS) $(WARNINGS) $(LLVM) $(CSV_LIBS) $(VERSION)' >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
FORCE:

$(BUILD)/obj/%.o: %.c $(BUILD)/obj/flags
	@mkdir -p $(@D)
	@echo "  CC   $<"
	@$(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -fPIC -MMD -MP -c $< -o $@

$(BUILD)/obj/plots/report/html.o: plots/report/report.css plots/report/report.js
$(BUILD)/obj/translators/core/shader/library.o: translators/core/shader/library.glsl
$(BUILD)/obj/translators/frontend/lower/library.o: translators/frontend/lower/library.inc

$(COMMON): $(COMMON_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

# $(call link,LIBRARIES)
define link
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) -Wl,--as-needed $1 $(BASE_LIBS) $(CONDA_LIBS)
endef
comma := ,
shared = -shared -Wl,-soname,$(@F) $(if $(findstring -fsanitize,$(CFLAGS)),,-Wl$(comma)-z$(comma)defs) \
    $(addprefix -Wl$(comma)--version-script=,$(filter %.map,$^))

$(BUILD)/bin/breakeven: $(call objects,harness/commands/main.c) $(COMMON)
	$(call link,$(CLANG_LIBS) -ljansson -lpng $(CSV_LIBS))

$(BUILD)/libexec/breakeven-worker: $(call objects,harness/worker/main.c devices/meter/blindness.c devices/meter/resident.c) $(COMMON)
	$(call link,-ldl $(if $(CONDA),-Wl$(comma)--no-as-needed -l:libstdc++.so.6 -Wl$(comma)--as-needed))

$(BUILD)/libexec/breakeven-launcher: $(call objects,harness/launcher/main.c)
	$(call link,-ldl)

$(BUILD)/libexec/breakeven-probe: $(call objects,harness/probe/*.c devices/benchmark/*.c) $(DEVICES) $(COMMON)
	$(call link,-lOpenCL -ljansson -ldl)

$(BUILD)/libexec/breakeven-calibrate: $(call objects,devices/calibrate/*.c devices/benchmark/*.c) $(DEVICES)
	$(call link,-lOpenCL -ldl)

$(BUILD)/libexec/breakeven-omp: $(call objects_under,translators/omp) $(C_PROGRAMS) $(FRONT_END) $(COMMON) $(CORE)
	$(call link,$(OWN_LIBS) -lbreakeven-core $(CLANG_LIBS))

$(BUILD)/libexec/breakeven-poly: $(call objects,translators/poly/*.c translators/poly/translator/*.c) $(C_PROGRAMS) $(FRONT_END) \
    $(call objects,devices/model/calibration.c devices/base/error.c) $(COMMON) $(CORE) $(JIT)
	$(call link,$(OWN_LIBS) -lbreakeven-core -lbreakeven-poly $(CLANG_LIBS))

$(BUILD)/libexec/breakeven-poly-background: $(call objects,translators/poly/background/main.c)
	$(call link,-ldl)

$(BUILD)/libexec/breakeven-image: $(call objects_under,translators/image) $(FRONT_END) $(COMMON) $(CORE)
	$(call link,$(OWN_LIBS) -lbreakeven-core $(CLANG_LIBS))

$(JIT): $(call objects,translators/poly/jit/*.c) \
    $(call objects_named,devices,opencl/binaries base/cache base/contest model/calibration base/error base/facts) \
    translators/poly/exports.map $(RUNTIME)
	$(call link,$(shared) $(OWN_LIBS) -lbreakeven -ldl)

$(BUILD)/lib/libbreakeven-poly-compiler.so: translators/poly/exports.map $(CORE) \
    $(call objects,translators/poly/compiler/*.c translators/poly/settings.c)
	$(call link,$(shared) $(OWN_LIBS) -lbreakeven-core)

$(BUILD)/libexec/breakeven-cil: $(call objects,translators/cil/host/main.c) $(COMMON)
	$(call link,$(CLANG_LIBS))

$(BUILD)/lib/libbreakeven-mono.so $(BUILD)/lib/libbreakeven-dotnet.so: $(BUILD)/lib/libbreakeven-%.so: \
    translators/cil/host/exports.map $(BUILD)/obj/translators/cil/host/%.o \
    $(call objects,translators/cil/host/step.c devices/base/facts.c)
	$(call link,$(shared) -ldl)

$(BUILD)/libexec/breakeven-dotnet: translators/cil/host/breakeven-dotnet
	@install -D $< $@

$(CIL): $(call objects,translators/cil/*.c translators/cil/decompiler/*.c) translators/cil/exports.map \
    $(call objects,translators/access/*.c) $(call objects_named,signature/base,error formula formula_parse scalar) \
    $(CORE) $(RUNTIME) $(JIT)
	$(call link,$(shared) $(OWN_LIBS) -lbreakeven-core -lbreakeven-poly -lbreakeven -ljansson)

$(BUILD)/lib/Hybrid.Parallel.dll: $(wildcard translators/cil/library/*.cs)
$(BUILD)/lib/Hybrid.Runner.exe: $(wildcard translators/cil/runner/*.cs) $(BUILD)/lib/Hybrid.Parallel.dll
$(ASSEMBLIES):
	@mkdir -p $(@D)
	@echo "  MCS  $@"
	@ci/with-packages mcs -unsafe -optimize+ $(if $(WERROR),-warnaserror) -target:$(if $(filter %.exe,$@),exe,library) \
	    -out:$@ $(addprefix -r:,$(filter %.dll,$^)) $(filter %.cs,$^)

# EGL is loaded when it is first used. Without its headers, OpenGL is only ever unavailable.
OPENGL := $(if $(shell $(PKG_CONFIG) --exists egl gl 2>/dev/null && echo yes),devices/gl/egl_*.c,devices/gl/absent.c)
# Its threads may be running when the code that needs it is unloaded, so it stays.
$(RUNTIME): $(DEVICES) $(call objects,devices/gl/frame.c $(OPENGL)) devices/exports.map
	$(call link,$(shared) -z nodelete -lOpenCL -ldl)

$(METER): $(call objects,devices/meter/*.c) devices/meter/exports.map
	$(call link,$(shared) -ldl)

# It stands before malloc(), which the sanitizers' run time calls before it is ready for its checks.
$(BUILD)/obj/devices/heap/%.o: override CFLAGS += -fno-sanitize=all -fno-builtin
$(HEAP): $(call objects,devices/heap/*.c) devices/heap/exports.map
	$(call link,$(shared) -ldl)

# It is linked into measured code, by any compiler.
$(BUILD)/obj/harness/one_thread/%.o: override CFLAGS += -fPIC -fno-sanitize=all -fno-lto
$(ONE_THREAD): $(call objects,harness/one_thread/*.c)
	@mkdir -p $(@D)
	@$(AR) rcs $@ $^

$(CORE): $(call objects_under,translators/core)
	$(call link,$(shared) -lisl)

$(TESTS): $(call objects,tests/*.c tests/*/test_*.c tests/omp/grammar.c tests/cil/program.c tests/cil/body.c tests/image/programs.c) \
    $(call objects_named,devices,split/balance model/calibration base/error model/history model/predict base/ranges) \
    $(COMMON) $(CORE) $(RUNTIME) $(CIL)
	$(call link,$(OWN_LIBS) -lbreakeven-cil -lbreakeven-core -lbreakeven $(CLANG_LIBS) -ljansson -lpng $(CSV_LIBS) -lcunit -ldl)

$(BUILD)/libexec/parse-cil: $(call objects,tests/cil/body.c) $(CIL)
$(BUILD)/libexec/parse-pragmas: $(call objects,translators/clang/directive.c translators/access/wording.c) $(CORE)
$(BUILD)/libexec/parse-%: $(call objects,tests/parsers/target.c) $(BUILD)/obj/tests/parsers/%.o $(COMMON)
	$(call link,$(COMMON) -fsanitize=fuzzer $(OWN_LIBS) $(filter %.so,$^) $(CLANG_LIBS) -ljansson -lpng $(CSV_LIBS))

$(BUILD)/include/breakeven.h: devices/include/breakeven.h
$(BUILD)/include/breakeven-image.h: devices/include/breakeven-image.h
$(BUILD)/include/breakeven-steps.h: devices/include/breakeven-steps.h
$(BUILD)/include/breakeven-poly.h: translators/poly/breakeven-poly.h
$(BUILD)/include/breakeven-managed.h: translators/cil/host/breakeven-managed.h
$(BUILD)/include/%.h:
	@install -D -m 644 $(filter %.h,$^) $@

$(BUILD)/lib/pkgconfig/breakeven.pc: devices/include/breakeven.pc.in
$(BUILD)/lib/pkgconfig/breakeven-poly.pc: translators/poly/breakeven-poly.pc.in
$(BUILD)/lib/pkgconfig/%.pc: Makefile
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/' $(filter %.in,$^) >$@

$(BUILD)/share/man/man1/breakeven.1: $(BUILD)/bin/breakeven ci/package/man-page
	@mkdir -p $(@D)
	@ci/package/man-page $< >$@

# Links, so that a new workload or manifest is found without another `make`.
$(BUILD)/share/breakeven/workloads: | workloads
$(BUILD)/share/breakeven/variants: | translators/manifests
$(BUILD)/share/breakeven/recipes: | harness/recipes
$(BUILD)/share/breakeven/papers: | harness/papers
$(SHARED): FORCE
	@mkdir -p $(@D)
	@ln -sfnr $| $@

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
