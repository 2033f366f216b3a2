# make example   generate bindings, write a file and read it back
# make test      set up the peers under .tools, lint, and run every test; without conda, run those that need no peer
# make bench     time this project against PyNWB, h5py and zarr-python
# make dist      build archives of the command in dist/
# make fuzz      run each fuzz target for FUZZTIME
# make portable  test HDF5 as a Windows program and as js/wasm

FUZZTIME ?= 2m

PEERS := "$(CURDIR)/.tools/peers/bin"
# Only runtime/libhdf5 needs C. Each of these runs the command after it with a libhdf5,
# which it installs if need be.
WITH_HDF5 := sh "$(CURDIR)/.ci/with-hdf5"
WITH_HDF5_1_14 := $(WITH_HDF5) --conda-forge

# These modules use NWB's bindings, which are generated and never committed.
NWB_MODULES := examples/nwb internal/nwb
# This one is apart so that the main module needs no cloud SDK.
BUCKET_MODULE := runtime/zarr/bucket
SUITES := test-main test-nwb test-bucket test-race test-libhdf5
# The packages whose tests run goroutines side by side. The rest of the runtime runs under them.
CONCURRENT := $(addprefix ./runtime/,hdf5 hdmf internal/chunk internal/remote internal/web libhdf5 memory table zarr)
# These are long, and have one goroutine of their own.
SEQUENTIAL := TestEditsMatchA|TestNoMistakeLosesARow|TestStoppingA|TestOneOf2000Series|TestATableHoldsJust
SOURCES = $(shell find cmd examples gen internal runtime spec testdata docs -name '$(1)' 2>/dev/null)
PYTHON = $(call SOURCES,*.py)
PYTHON_PROGRAMS = $(shell printf '%s\n' $(PYTHON) | grep -Ev '(^|/)(testdata/|test_)')

.PHONY: example test bench dist fuzz portable lint nwb peers compile $(SUITES)

example:
	@go generate ./examples/lab/...
	@go run ./examples/lab

ifeq ($(CI)$(wildcard .tools/peers)$(shell command -v micromamba || command -v mamba || command -v conda),)
test:
	CGO_ENABLED=0 go test -timeout 20m ./...
	CGO_ENABLED=0 go -C $(BUCKET_MODULE) test ./...
	@echo "There is no micromamba, mamba or conda on PATH, so these were skipped: the linters, the race detector,"
	@echo "runtime/libhdf5, NWB's bindings, and each test against PyNWB, h5py, zarr-python or an S3 server."
else
test:
	@$(MAKE) --no-print-directory -j2 peers compile
	@$(MAKE) --no-print-directory lint
	@$(MAKE) --no-print-directory -j2 $(SUITES)
endif

# Two run at once, so that one's waits leave no core idle. golangci-lint has run vet already.
test-main:
	$(WITH_HDF5) go test -vet=off -timeout 20m ./...
test-nwb:
	go -C internal/nwb test -vet=off -timeout 20m ./...
test-bucket:
	go -C $(BUCKET_MODULE) test -vet=off ./...
test-race:
	GOEXPERIMENT=cgocheck2 $(WITH_HDF5) go test -short -race -vet=off -skip '$(SEQUENTIAL)' $(CONCURRENT)
test-libhdf5:
	$(WITH_HDF5_1_14) go test -short -vet=off ./runtime/libhdf5

compile:
	$(WITH_HDF5) go build -tags libhdf5 ./...
	CGO_ENABLED=0 go build ./...

# The linter's cache is keyed by content but holds absolute paths, so one that checkouts share
# replays findings for another's files, whose nolint comments it may no longer be able to read.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache
lint: nwb
	@unformatted=$$(gofmt -l $(call SOURCES,*.go)); \
	if [ -n "$$unformatted" ]; then echo "run gofmt on:" $$unformatted; exit 1; fi
	@for module in . $(NWB_MODULES) $(BUCKET_MODULE); do \
		echo "golangci-lint run in $$module"; \
		(cd $$module && $(WITH_HDF5) $(PEERS)/golangci-lint run --timeout 10m ./...) || exit 1; \
	done
	$(if $(PYTHON),$(PEERS)/ruff check --quiet $(PYTHON))
	@for program in $(PYTHON_PROGRAMS); do \
		echo "mypy --strict $$program"; \
		$(PEERS)/mypy --strict --ignore-missing-imports --follow-imports=silent "$$program" || exit 1; \
	done

nwb: peers
	@PYNWB=$$($(PEERS)/python -c 'import importlib.util as u; print(u.find_spec("pynwb").submodule_search_locations[0])') && \
	for module in $(NWB_MODULES); do \
		PYNWB="$$PYNWB" go -C $$module generate || exit 1; \
	done

# One after another, because they share the package cache.
peers:
	@sh .ci/conda-env peers python=3.12 pynwb=3.1.3 hdmf=4.3.1 h5py fsspec aiohttp zarr event-model ruff mypy golangci-lint
	@sh .ci/conda-env zarr2 python=3.12 zarr=2.18
	@sh .ci/conda-env seaweedfs seaweedfs
	@sh .ci/conda-env nvim nvim
	@sh .ci/conda-env helix helix
	@sh .ci/conda-env actionlint actionlint
	@sh .ci/conda-env hdf5 hdf5=1.14
	@sh .ci/conda-env plugins python=3.12 h5py hdf5plugin

bench: nwb
	go -C internal/nwb run ./bench $(BENCHFLAGS)

dist:
	@sh .ci/dist

portable: peers
	@sh .ci/portable

# By default Go spends up to a minute shrinking each new input, which leaves whole files no time to be fuzzed.
fuzz:
	@grep -o '^func Fuzz[A-Za-z0-9_]*' /dev/null $(call SOURCES,*_test.go) | while IFS=': ' read -r file _ target; do \
		echo "$$target in $${file%/*}"; \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x "./$${file%/*}" </dev/null || exit 1; \
	done
