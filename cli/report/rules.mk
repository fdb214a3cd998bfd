$(BUILD)/obj/cli/report/page.o: cli/report/page.css cli/report/page.js
