# Builds libshoal.so and the Python package that wraps it. Import it with PYTHONPATH=build/python.
PACKAGE := $(BUILD)/python/shoal
programs: $(BUILD)/lib/libshoal.so $(PACKAGE)/wire.bin

$(BUILD)/lib/libshoal.so: $(BUILD)/obj/runner/vector_env.o $(RUNNER_ARCHIVES)
	$(LINK_SHARED)

$(PACKAGE)/wire.bin: $(LAYOUT) $(wildcard agents/python/shoal/*.py)
	@rm -rf $(@D) && mkdir -p $(@D)/native
	@ln -sr -t $(@D) agents/python/shoal/*.py && ln -sr -t $(@D)/native $(BUILD)/bin $(BUILD)/lib
	@cp $(<D)/wire.bin $@
