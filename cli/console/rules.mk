# The console is a separate executable, so that only it loads the HTTP server.
programs: $(BUILD)/libexec/shoal-view
$(BUILD)/libexec/shoal-view: $(call find_objects,cli/console/server) $(CLI_ARCHIVES)
	$(LINK)

# The pages are embedded as single files. A script imports only from those before it in its list, so
# without their import lines they run as one module.
CHART_SCRIPTS := $(addprefix cli/console/page/, \
	common/math.js common/format.js common/dom.js common/theme.js common/canvas.js data/recording.js \
	chart/camera.js chart/base_layers.js chart/symbols.js chart/body_layers.js chart/packet_layer.js \
	chart/legend.js chart/chart.js panels/timeline.js)
CONSOLE_SCRIPTS := $(addprefix cli/console/page/, \
	data/api_client.js panels/depth_view.js panels/link_matrix.js panels/inspector.js \
	panels/event_log.js panels/playback_controls.js console.js)
JOIN_SCRIPTS = sed '/^import /{:more;/;$$/!{N;bmore};d}' $(filter %.js,$^)

$(BUILD)/generated/console.html: $(addprefix cli/console/page/,console.html console.css) $(CHART_SCRIPTS) $(CONSOLE_SCRIPTS)
	@mkdir -p $(@D)
	@{ cat $<; echo '<style>'; cat $(filter %.css,$^); echo '</style><script type="module">'; \
	  $(JOIN_SCRIPTS); echo '</script>'; } > $@
$(BUILD)/generated/run_report.js: $(CHART_SCRIPTS) cli/console/page/report.js
	@mkdir -p $(@D) && $(JOIN_SCRIPTS) > $@

$(BUILD)/obj/cli/console/server/main.o: $(BUILD)/generated/console.html
$(BUILD)/obj/cli/console/run_report.o: $(BUILD)/generated/run_report.js
