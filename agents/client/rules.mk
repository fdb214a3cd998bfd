# The files that a C controller is built against: the headers, libshoal-client and their pkg-config file.
PUBLIC_SCHEMAS := wire guest model
INCLUDE := $(BUILD)/include/shoal

programs: $(BUILD)/lib/libshoal-client.so $(BUILD)/lib/pkgconfig/shoal.pc $(INCLUDE)/shoal.h \
	$(INCLUDE)/proto/layout.h $(PUBLIC_SCHEMAS:%=$(INCLUDE)/proto/%.pb-c.h) \
	$(PUBLIC_SCHEMAS:%=$(INCLUDE)/proto/%.proto)

# A plugin shares the generated structs with Shoal, so its version holds a checksum of the schemas.
generated: $(LAYOUT)
$(LAYOUT): $(PUBLIC_SCHEMAS:%=proto/%.proto)
	@mkdir -p $(@D) && protoc --include_imports --descriptor_set_out=$(@D)/wire.bin proto/wire.proto
	@echo "#define SHOAL_LAYOUT $$(cksum < $(@D)/wire.bin | cut -d ' ' -f 1)U" > $@

$(INCLUDE)/shoal.h: agents/client/shoal.h
	@install -D -m 644 $< $@
$(INCLUDE)/proto/%.h: $(BUILD)/generated/proto/%.h
	@install -D -m 644 $< $@
$(INCLUDE)/proto/%.proto: proto/%.proto
	@install -D -m 644 $< $@

VERSION := $(shell sed -n 's/.*SHOAL_VERSION "\(.*\)"/\1/p' core/version.h)
$(BUILD)/lib/pkgconfig/shoal.pc: agents/client/shoal.pc.in core/version.h
	@mkdir -p $(@D) && sed 's/@VERSION@/$(VERSION)/' $< > $@

# Each shared library links only what its one object needs from the archives, and exports only shoal_*.
LINK_SHARED = @echo "  LD $@" && $(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F) \
	-Wl,--version-script=agents/client/exports.map $^ $(LDLIBS) -o $@

$(BUILD)/lib/libshoal-client.so: $(BUILD)/obj/agents/client/client.o $(AGENT_ARCHIVES)
	$(LINK_SHARED)
