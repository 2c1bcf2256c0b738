# make demo [MAP=file]                            draw a path on a map
# make test [MAPS=dir]                            every lint and test
# make test-install                               build hosts that depend on this checkout
# make fmt                                        format the Rust and the Erlang
# make compare ORIGINAL=file [MAPS=dir]           check our answers against the original's
# make bench [ORIGINAL=file] [MAPS=dir] [ONLY=topic]
# make golden ORIGINAL=file                       record test/data/golden.terms again

export PATH := $(or $(CARGO_HOME),$(HOME)/.cargo)/bin:$(PATH)

# Tests and tools read these from the environment, and may run in another directory.
absolute = $(if $(1),$(if $(filter /%,$(firstword $(1))),$(1),$(CURDIR)/$(1)))
override MAPS := $(call absolute,$(MAPS))
override ORIGINAL := $(call absolute,$(ORIGINAL))
MAP = maps/keep.txt
export MAP MAPS ORIGINAL ONLY

sources = $(shell find $(wildcard erl_src test test_install bench examples scripts) -name _build -prune -o -type f \( $(1) \) -print)
ERLANG = rebar.config $(call sources,-name '*.[eh]rl' -o -name '*.app.src' -o -name '*.escript' -o -name rebar.config)
EXAMPLES = $(filter examples/%.erl,$(ERLANG))

# efmt reports every file, even those that are fine.
efmt = log=$$(RUST_BACKTRACE=0 efmt $(1) $(ERLANG) 2>&1) || { echo "$$log" | grep -v ' INFO '; exit 1; }

# The library with the tests' and benchmarks' modules beside it.
WITH_TOOLS = ERL_FLAGS="$$ERL_FLAGS -pa $(addprefix _build/test/lib/lib_path/,ebin test test_install bench)"

.PHONY: all demo test lint-rust lint-erlang test-rust test-erlang test-install fmt compare bench golden \
        tools setup-build setup-test
.NOTPARALLEL:

all: setup-build
	rebar3 compile

demo: all
	@ERL_LIBS=_build/default/lib escript scripts/demo.escript "$$MAP"

test: lint-rust lint-erlang test-rust test-erlang

lint-rust: setup-test
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- --deny warnings

lint-erlang: setup-test tools
	@echo efmt --check
	@$(call efmt,--check --check-line-length 120)
	$(if $(EXAMPLES),erlc -Werror +strong_validation $(EXAMPLES))
	@for script in $(filter %.escript,$(ERLANG)); do \
	    warnings=$$(escript -s $$script 2>&1) && [ -z "$$warnings" ] || { echo "$$warnings"; exit 1; }; \
	done
	rebar3 do xref, dialyzer

# A Rustler crate links only inside the VM, so EUnit tests that one.
test-rust: setup-build
	cargo test --workspace --exclude lib_path_nif --locked

test-erlang: setup-build
	rebar3 eunit

test-install: setup-test tools
	@$(WITH_TOOLS) erl -noshell -s install main

fmt: setup-test
	cargo fmt --all
	@$(call efmt,--write)

compare: tools
	@$(WITH_TOOLS) escript scripts/compare.escript

bench: tools
	@$(WITH_TOOLS) erl -noshell -s bench main

golden: tools
	@$(WITH_TOOLS) escript scripts/record_golden.escript test/data/golden.terms

# To standard error, which leaves a benchmark's output as plain Markdown.
tools: setup-build
	@rebar3 as test compile >&2

setup-build setup-test:
	@scripts/setup.sh $(@:setup-%=%)
