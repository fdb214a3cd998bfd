# `make` builds build/bin/shoal. README.md describes run, test, accept, bench and lint.
# Each target first installs what it lacks, from the groups of tools/packages.txt.
BUILD ?= build
VENV ?= $(BUILD)/venv
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local
MAKEFLAGS += --no-builtin-rules --no-print-directory

SANITIZE_CFLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

# The rules of build.mk ask pkg-config about the packages, so they are read only after NEED.
NEED = VENV='$(VENV)' tools/install
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
COMPILE = $(MAKE) $(JOBS) -f build.mk BUILD='$(BUILD)' CFLAGS='$(CFLAGS)'
RUN_PYTHON = SHOAL_BUILD='$(abspath $(BUILD))' $(VENV)/bin/python
LINT = BUILD='$(BUILD)' VENV='$(VENV)' tools/lint

.PHONY: all run test accept bench docs models lint format sanitize fuzz install deb clean

# Goals share a package manager and a build directory, so only build.mk runs in parallel.
.NOTPARALLEL:

all:
	@$(NEED) build
	+@$(COMPILE) programs

run: all
	$(BUILD)/bin/shoal run configs/mission.yaml --report

test:
	@$(NEED) build unit python
	+@$(COMPILE) test-programs
	$(BUILD)/tests/unit
	@$(RUN_PYTHON) -m pytest tests/process --numprocesses=3 --dist=worksteal $(PYTEST_FLAGS)

accept:
	@$(NEED) build python accept
	+@$(COMPILE) programs bench-programs
	@$(RUN_PYTHON) -m pytest tests/accept $(PYTEST_FLAGS)

BENCH ?= processes physics ocean survey sizes console learning environments
bench:
	@$(NEED) build python bench $(if $(filter physics,$(BENCH)),ns3) \
		$(if $(filter console,$(BENCH)),accept) \
		$(if $(filter learning environments,$(BENCH)),peers)
	+@$(COMPILE) bench-programs
	@for each in $(BENCH); do $(RUN_PYTHON) tests/bench/$$each.py || exit; done

# The key tables generate the end of the scenario reference.
docs: all
	sed -i '/^## Keys$$/q' docs/scenario.md
	$(BUILD)/bin/shoal check --reference >> docs/scenario.md

models: all
	$(MAKE) -f trainer/models.mk BUILD='$(BUILD)'

lint:
	@$(NEED) build unit python lint
	+@$(COMPILE) generated
	@$(LINT)

format:
	@$(NEED) python lint
	@$(LINT) --format

sanitize:
	@tools/sanitized $(BUILD)/sanitize/reports \
		$(MAKE) test BUILD='$(BUILD)/sanitize' VENV='$(VENV)' CFLAGS='$(SANITIZE_CFLAGS)'

# Only gcc's warnings count. The definition, which gcc makes itself, puts guards between the blocks
# of an arena. Clang alone objects to NULL + 0, which is where an empty list ends.
FUZZ_CFLAGS := -fsanitize=fuzzer-no-link -w -D__SANITIZE_ADDRESS__ -fno-sanitize=pointer-overflow
FUZZ ?= scenario model container recording acoustic protocol
FUZZ_S ?= 60
fuzz:
	@$(NEED) build fuzz
	+@$(MAKE) $(JOBS) -f build.mk BUILD='$(BUILD)/fuzz' CC=clang-14 $(BUILD)/fuzz/tests/fuzz \
		$(BUILD)/fuzz/share/shoal/configs \
		CFLAGS='$(SANITIZE_CFLAGS) $(FUZZ_CFLAGS)'
	@tools/fuzz $(BUILD)/fuzz/tests/fuzz $(FUZZ_S) $(FUZZ)

TO = $(DESTDIR)$(PREFIX)
install: all
	install -D -s -t '$(TO)/bin' $(BUILD)/bin/shoal
	install -D -s -t '$(TO)/libexec' $(BUILD)/libexec/shoal-*
	install -D -s -t '$(TO)/lib' $(BUILD)/lib/*.so
	install -D -m 644 -t '$(TO)/lib/pkgconfig' $(BUILD)/lib/pkgconfig/shoal.pc
	install -D -m 644 packaging/completion.bash '$(TO)/share/bash-completion/completions/shoal'
	install -D -m 644 LICENSE '$(TO)/share/doc/shoal/copyright'
	install -d '$(TO)/share/shoal' '$(TO)/share/man/man1' '$(TO)/include'
	packaging/manual $(BUILD)/bin/shoal >'$(TO)/share/man/man1/shoal.1'
	cp -R $(BUILD)/include/shoal '$(TO)/include'
	cp -R configs '$(TO)/share/shoal'
	cp -R README.md CHANGELOG.md CITATION.cff docs examples '$(TO)/share/doc/shoal'
	cd '$(TO)' && chmod -R a+rX include/shoal share/shoal share/doc/shoal share/man/man1/shoal.1

deb:
	@$(NEED) deb
	rm -rf $(BUILD)/deb
	$(MAKE) install PREFIX=/usr DESTDIR='$(abspath $(BUILD))/deb/debian/shoal'
	packaging/deb $(BUILD)/deb

clean:
	rm -rf $(BUILD)
