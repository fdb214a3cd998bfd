# The NetCDF reader is a module, so that only a run with an ocean file loads its libraries.
programs: $(BUILD)/libexec/shoal-netcdf.so

$(BUILD)/libexec/shoal-netcdf.so: $(call find_objects,world/environment/readers/netcdf) $(BUILD)/obj/core.a
	$(LINK) -shared -Wl,-Bsymbolic -lnetcdf -ludunits2
