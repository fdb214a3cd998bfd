# How the programs are compiled and linked. The Makefile calls this once the packages are there.
BUILD ?= build
ifeq ($(origin CC),default)
CC = gcc
endif

LIBRARIES := libczmq libzmq libuv libprotobuf-c yaml-0.1 sleef libxxhash libzstd jansson libsodium \
	libmicrohttpd
LDLIBS := -Wl,--as-needed $(shell pkg-config --libs $(LIBRARIES)) -lm -pthread

# Contraction would fuse multiplications and additions on some CPUs and not on others. -mfma stays
# off everywhere, since gcc 12 can fuse under it regardless. CI sets WERROR; a user's newer compiler
# must not fail the build with a new warning.
FLAGS := -std=gnu11 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd \
	-fPIC -fno-semantic-interposition -Wall -Wextra -Wshadow $(if $(WERROR),-Werror) -I. -I$(BUILD)/generated $(CFLAGS)

ifneq ($(findstring x86_64,$(shell $(CC) -dumpmachine)),)
WIDTHS := 1 2 4 8
else
WIDTHS := 1
endif
LANE_FLAGS_4 := -mavx2
LANE_FLAGS_8 := -mavx512f

SCHEMAS := $(wildcard proto/*.proto)
GENERATED := $(SCHEMAS:%.proto=$(BUILD)/generated/%.pb-c.c) $(BUILD)/generated/descriptors.c
LAYOUT := $(BUILD)/generated/proto/layout.h
SOURCES := $(sort $(shell find core proto world agents coordinator runner trainer cli tests \
	-name '*.c' -not -path 'tests/fixtures/*' -not -path 'agents/python/*' 2>/dev/null))
MODEL_SOURCES := $(filter world/dynamics/models/%,$(SOURCES))

# The objects of every source below the directories $1.
find_objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(filter $(addsuffix /%,$1),$(SOURCES)))

# The same without entry points, loadable modules, and the models, which have an object for each width.
find_library_objects = $(filter-out %main.o $(call find_objects,world/dynamics/models world/environment/readers \
	cli/console/server),$(call find_objects,$1))

# Writes the text $2 to the file $1 unless it holds that text, so that its time is that of the last change.
update_file = $(if $(and $(findstring $2,$(file <$1)),$(findstring $(file <$1),$2)),,\
	$(shell mkdir -p $(dir $1))$(file >$1,$2))

# Every object depends on FLAGS_STAMP, and every archive on SOURCES_STAMP.
FLAGS_STAMP := $(BUILD)/flags.txt
SOURCES_STAMP := $(BUILD)/sources.txt
$(call update_file,$(FLAGS_STAMP),$(strip $(CC) $(FLAGS) $(LDFLAGS)))
$(call update_file,$(SOURCES_STAMP),$(SOURCES))

PROGRAMS := $(BUILD)/bin/shoal $(addprefix $(BUILD)/libexec/shoal-,world coordinator agent trainer worker)
BENCHES := $(patsubst tests/bench/%.c,$(BUILD)/bench/%,$(wildcard tests/bench/*.c))

.PHONY: programs test-programs bench-programs generated
.DELETE_ON_ERROR:
.SECONDARY:
programs: $(PROGRAMS) $(BUILD)/share/shoal/configs $(BUILD)/compile_commands.json
	@:
test-programs: programs $(BUILD)/tests/unit
	@:
bench-programs: programs $(BENCHES)
	@:
generated: $(GENERATED) $(BUILD)/compile_commands.json
	@:

$(BUILD)/share/shoal/configs:
	@mkdir -p $(@D) && ln -sfr configs $@

$(BUILD)/generated/%.pb-c.c $(BUILD)/generated/%.pb-c.h: %.proto $(SCHEMAS)
	@mkdir -p $(BUILD)/generated
	@protoc-c --c_out=$(BUILD)/generated $<

# A recording embeds its schemas.
$(BUILD)/generated/descriptors.c: $(SCHEMAS)
	@mkdir -p $(@D)
	@protoc --include_imports --descriptor_set_out=$@.bin proto/recording.proto
	@{ echo '#include <stddef.h>'; echo 'const unsigned char recording_descriptors[] = {'; \
	  od -An -v -tu1 $@.bin | sed 's/[0-9]\+/&,/g'; echo '};'; \
	  echo 'const size_t recording_descriptors_size = sizeof recording_descriptors;'; } > $@

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c build.mk $(FLAGS_STAMP) | $(GENERATED) $(LAYOUT)
	@$(CC) $(FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.o: %.c build.mk $(FLAGS_STAMP) | $(GENERATED) $(LAYOUT)
	@mkdir -p $(@D) && echo "  CC $<"
	@$(CC) $(FLAGS) -MMD -MP -c $< -o $@

define LANE_RULE
$(BUILD)/obj/%.x$1.o: %.c build.mk $(FLAGS_STAMP) | $(GENERATED) $(LAYOUT)
	@mkdir -p $$(@D) && echo "  CC $$< ($1 wide)"
	@$(CC) $(FLAGS) -DLANES=$1 $(LANE_FLAGS_$1) -MMD -MP -c $$< -o $$@
endef
$(foreach width,$(WIDTHS),$(eval $(call LANE_RULE,$(width))))

# Editors and clang-tidy read this. A model is listed once, at the width that every CPU has.
escape_json = $(subst ",\",$(subst \,\\,$1))
format_command = {"directory": "$(call escape_json,$(CURDIR))", "file": "$1", "command": \
	"$(call escape_json,$(CC) $(FLAGS) -DLANES=1 -c $1)"}
COMMA := ,
LISTED_SOURCES := $(SOURCES) $(wildcard examples/parts/*.c)
$(BUILD)/compile_commands.json: build.mk $(FLAGS_STAMP) $(SOURCES_STAMP)
	$(file >$@,[$(call format_command,$(firstword $(LISTED_SOURCES))))
	$(foreach source,$(wordlist 2,$(words $(LISTED_SOURCES)),$(LISTED_SOURCES)),\
		$(file >>$@,$(COMMA)$(call format_command,$(source))))
	$(file >>$@,])

# Each layer is an archive, and a program links only its own layer and those below it.
LAYERS := core proto world agents coordinator runner trainer cli
$(foreach layer,$(LAYERS),$(eval $(BUILD)/obj/$(layer).a: $(call find_library_objects,$(layer))))
$(BUILD)/obj/proto.a: $(GENERATED:.c=.o)
$(BUILD)/obj/world.a: $(foreach width,$(WIDTHS),$(MODEL_SOURCES:%.c=$(BUILD)/obj/%.x$(width).o))
$(LAYERS:%=$(BUILD)/obj/%.a): $(SOURCES_STAMP)
	@rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

PROTO_ARCHIVES := $(BUILD)/obj/proto.a $(BUILD)/obj/core.a
AGENT_ARCHIVES := $(BUILD)/obj/agents.a $(PROTO_ARCHIVES)
COORDINATOR_ARCHIVES := $(BUILD)/obj/coordinator.a $(AGENT_ARCHIVES)
RUNNER_ARCHIVES := $(BUILD)/obj/runner.a $(BUILD)/obj/world.a $(COORDINATOR_ARCHIVES)
TRAINER_ARCHIVES := $(BUILD)/obj/trainer.a $(RUNNER_ARCHIVES)
CLI_ARCHIVES := $(BUILD)/obj/cli.a $(TRAINER_ARCHIVES)

# With --as-needed, only the programs that train load oneDNN.
LDLIBS += -ldnnl -lgomp

LINK = @mkdir -p $(@D) && echo "  LD $@" && $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

$(BUILD)/bin/shoal: $(BUILD)/obj/cli/main.o $(CLI_ARCHIVES)
	$(LINK) -lcsv
$(BUILD)/libexec/shoal-agent: $(BUILD)/obj/agents/main.o $(AGENT_ARCHIVES)
	$(LINK)
$(BUILD)/libexec/shoal-coordinator: $(BUILD)/obj/coordinator/main.o $(COORDINATOR_ARCHIVES)
	$(LINK)
$(BUILD)/libexec/shoal-world: $(BUILD)/obj/runner/world_main.o $(RUNNER_ARCHIVES)
	$(LINK)
$(BUILD)/libexec/shoal-trainer: $(BUILD)/obj/trainer/main.o $(TRAINER_ARCHIVES)
	$(LINK)
$(BUILD)/libexec/shoal-worker: $(BUILD)/obj/trainer/worker/main.o $(TRAINER_ARCHIVES)
	$(LINK)
$(BUILD)/tests/unit: $(call find_objects,tests/unit tests/support) \
		$(call find_library_objects,tests/fuzz) $(CLI_ARCHIVES)
	$(LINK) -lcsv -lcriterion
$(BUILD)/tests/fuzz: $(call find_objects,tests/fuzz) $(CLI_ARCHIVES)
	$(LINK) -lcsv -fsanitize=fuzzer
$(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(TRAINER_ARCHIVES)
	$(LINK)

# A directory may add products of its own.
include $(sort $(shell find $(LAYERS) -name rules.mk))

-include $(shell find $(BUILD)/obj $(BUILD)/generated -name '*.d' 2>/dev/null)
