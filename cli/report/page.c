#include "cli/report/page.h"

#include "cli/report/markup.h"
#include "core/version.h"

#include <string.h>

extern const char page_style[], page_script[];

// The assembler embeds the style sheet and the script, so they remain ordinary files for editors
// and linters.
__asm__(".pushsection .rodata\n"
        "page_style: .incbin \"cli/report/page.css\"\n.byte 0\n"
        "page_script: .incbin \"cli/report/page.js\"\n.byte 0\n"
        ".popsection");

static const char list_closing_tags[] = "</ul>\n", summary_closing_tags[] = "</dl>\n",
                  plots_closing_tags[] = "</div>\n",
                  table_closing_tags[] = "</tbody></table></div>\n";

static void write_element(const page_t *page, const char *tag, const char *text) {
    fprintf(page->out, "<%s>", tag);
    markup_write_escaped(page->out, text);
    fprintf(page->out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

void page_close_group(page_t *page) {
    if (page->closing_tags)
        fputs(page->closing_tags, page->out);
    page->closing_tags = NULL;
}

// Opens a group unless one of the same kind is open. Returns whether it opened one.
static bool ensure_group_open(page_t *page, const char *opening_tags, const char *closing_tags) {
    if (page->closing_tags == closing_tags)
        return false;
    page_close_group(page);
    fputs(opening_tags, page->out);
    page->closing_tags = closing_tags;
    return true;
}

bool page_open(page_t *page, arena_t *arena, const char *path, const char *kind, const char *title,
               error_info_t *error) {
    *page = (page_t){.arena = arena};
    if (!atomic_file_open(&page->file, arena, path, error))
        return false;
    page->out = page->file.stream;
    fputs("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<link rel=\"icon\" href=\"data:,\">\n",
          page->out);
    write_element(page, "title", arena_printf(arena, "%s · Shoal", title));
    fprintf(page->out, "<style>\n%s</style>\n<main>\n<header>\n", page_style);
    write_element(page, "p", arena_printf(arena, "Shoal · %s", kind));
    write_element(page, "h1", title);
    fputs("</header>\n", page->out);
    return true;
}

bool page_close(page_t *page, error_info_t *error) {
    page_close_group(page);
    fprintf(page->out,
            "<footer>Shoal " SHOAL_VERSION "</footer>\n</main>\n"
            "<script type=\"module\">\n%s</script>\n</html>\n",
            page_script);
    return atomic_file_commit(&page->file, error);
}

void page_add_heading(page_t *page, const char *text) {
    page_close_group(page);
    write_element(page, "h2", text);
}

void page_add_subheading(page_t *page, const char *text) {
    page_close_group(page);
    write_element(page, "h3", text);
}

void page_add_paragraph(page_t *page, const char *text) {
    page_close_group(page);
    write_element(page, "p", text);
}

void page_add_code(page_t *page, const char *text) {
    page_close_group(page);
    write_element(page, "pre", text);
}

void page_add_collapsed_code(page_t *page, const char *title, const char *text) {
    page_close_group(page);
    fputs("<details>", page->out);
    write_element(page, "summary", title);
    write_element(page, "pre", text);
    fputs("</details>\n", page->out);
}

void page_add_list_item(page_t *page, const char *text) {
    ensure_group_open(page, "<ul>\n", list_closing_tags);
    write_element(page, "li", text);
}

void page_add_summary_field(page_t *page, const char *name, const char *value) {
    ensure_group_open(page, "<dl class=\"facts\">\n", summary_closing_tags);
    fputs("<div>", page->out);
    write_element(page, "dt", name);
    write_element(page, "dd", value);
    fputs("</div>", page->out);
}

void page_add_plot(page_t *page, const plot_t *plot, const char *name, const char *caption) {
    ensure_group_open(page, "<div class=\"plots\">\n", plots_closing_tags);
    fputs("<figure>", page->out);
    plot_write_svg(plot, page->out);
    fputs("<figcaption>", page->out);
    markup_write_escaped(page->out, caption);
    fputs(" <button class=\"save\" value=\"", page->out);
    markup_write_escaped(page->out, name);
    fputs(".svg\">Save SVG</button></figcaption></figure>\n", page->out);
}

// Writes a table cell. A confidence interval that follows a number is set in lighter type.
static void write_data_cell(const page_t *page, const char *text) {
    const char *interval = strstr(text, " (");
    if (!interval || strspn(text, "−0123456789.,% ") < (size_t)(interval - text)) {
        write_element(page, strlen(text) > 32 ? "td class=\"long\"" : "td", text);
        return;
    }
    fputs("<td>", page->out);
    markup_write_escaped(page->out,
                         arena_printf(page->arena, "%.*s", (int)(interval - text), text));
    write_element(page, "small", interval);
    fputs("</td>", page->out);
}

void page_add_row(page_t *page, const char *const *cells, size_t cell_count) {
    bool is_header =
        ensure_group_open(page, "<div class=\"table\"><table><thead>\n", table_closing_tags);
    fputs("<tr>", page->out);
    for (size_t i = 0; i < cell_count; i++)
        if (is_header)
            write_element(page, "th", cells[i]);
        else
            write_data_cell(page, cells[i]);
    fputs(is_header ? "</tr></thead><tbody>\n" : "</tr>\n", page->out);
}
