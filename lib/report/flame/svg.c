#include "report/flame/svg.h"

#include <inttypes.h>
#include <math.h>

#include "base/hash.h"
#include "base/quote.h"
#include "report/amount.h"
#include "report/colour.h"
#include "report/label.h"

/* In pixels. The script learns those that it needs from attributes of the page. */
enum {
	MARGIN = 16,
	HEADER = 64,
	FOOTER = 36,
	ROW = 18,
	STRIP_GAP = 10,
	PADDING = 4
};
#define COLUMN 6.65 /* of the 11px monospaced font in flame.css */
#define MIN_COLUMNS 3
/* Beyond so many rows, one is shown only if its frames fill that share of the width. */
#define SURE_ROWS 30
#define LEAST_FILL 0.03

static const unsigned char style[] = {
#include "report/flame/flame.css.inc"
};
static const unsigned char script[] = {
#include "report/flame/flame.js.inc"
};

struct page {
	const struct prof_flame_layout *layout;
	const struct prof_flame_options *options;
	const struct prof_metric *metric;
	bool hides_rows;
	bool is_signed; /* one profile with negative costs */
	struct prof_buf *svg;
	struct prof_buf name, parts, text;
};

/* The layout has checked that every sum fits. */
static struct prof_num narrow(prof_wide billionths)
{
	struct prof_num amount = { 0 };
	prof_num_from_wide(billionths, &amount);
	return amount;
}

static void describe_cost(struct page *page, struct prof_flame_cost cost)
{
	struct prof_buf *to = &page->text;
	if (page->options->differential) {
		prof_put_comparison(to, narrow(cost.base), narrow(cost.now), page->metric);
	} else if (page->is_signed) {
		prof_put_change(to, narrow(cost.now - cost.base), page->metric);
		if (!cost.base || !cost.now)
			return;
		prof_buf_puts(to, " (");
		prof_put_change(to, narrow(cost.now), page->metric);
		prof_buf_puts(to, ", ");
		prof_put_change(to, narrow(-cost.base), page->metric);
		prof_buf_putc(to, ')');
	} else {
		prof_put_amount(to, narrow(cost.now), page->metric);
		prof_buf_printf(to, " (%.2f%%)",
				100 * (double)cost.now / (double)page->layout->weight);
	}
}

/* Writes page->text as XML and empties it. */
static void put_text(struct page *page)
{
	prof_quote_xml(page->svg, prof_buf_text(&page->text));
	page->text.len = 0;
}

static uint32_t colour_of(const struct page *page, const struct prof_flame_box *box,
			  struct prof_text family)
{
	static const uint32_t warm[] = { 0xf58a5e, 0xf9c74f, 0xf08a8a, 0xf8a34c, 0xe9d26a, 0xf4796b,
					 0xf7b267, 0xeb9fb4, 0xe5a46f, 0xfbb83f, 0xf79d84 };
	const struct prof_flame_cost *all = &page->layout->total;
	if (page->options->differential || page->is_signed)
		return prof_colour_of_costs(
			(double)box->total.base, (double)box->total.now,
			(double)PROF_MAX(prof_wide_abs(all->base), prof_wide_abs(all->now)));
	struct prof_text name = box->name->text;
	if (!box->level || prof_frame_is_unresolved(&box->name->bare))
		return PROF_COLOUR_NEUTRAL;
	uint32_t hue = warm[prof_hash(family.data, family.len) % PROF_COUNT_OF(warm)];
	if (prof_text_ends(name, "_[k]"))
		hue = 0x8fbfd9;
	hue = box->name == page->layout->mixed
		      ? 0xcdbfa8
		      : prof_colour_between(hue, 0xfff6e5,
					    (double)(prof_hash(name.data, name.len) % 8) / 22);
	return prof_colour_between(0xf8f3ea, hue, prof_flame_cover(box));
}

/* The longest form of the name that fits, as the script chooses it after a zoom. */
static void put_label(struct page *page, struct prof_text name, const struct prof_label *label,
		      size_t columns)
{
	const struct prof_text forms[] = { name, label->qualified, label->brief };
	for (size_t i = 0; i < PROF_COUNT_OF(forms); i++) {
		if (prof_label_fit(forms[i], columns).len == forms[i].len) {
			prof_quote_xml(page->svg, forms[i]);
			return;
		}
	}
	prof_quote_xml(page->svg, prof_label_fit(label->brief, columns - 1));
	prof_buf_puts(page->svg, "…");
}

static void put_attribute(struct page *page, const char *name, struct prof_text value)
{
	prof_buf_printf(page->svg, " %s=\"", name);
	prof_quote_xml(page->svg, value);
	prof_buf_putc(page->svg, '"');
}

static void put_tooltip(struct page *page, const struct prof_flame_box *box, struct prof_text name)
{
	prof_buf_puts(page->svg, "<title>");
	prof_quote_xml(page->svg, name);
	prof_buf_putc(page->svg, '\n');
	if (box->joined)
		prof_buf_printf(&page->text, "%" PRIu64 " in a row: ", box->joined + 1);
	describe_cost(page, box->total);
	if (box->self.base || box->self.now) {
		prof_buf_puts(&page->text, page->options->reverse ? ", outermost " : ", self ");
		describe_cost(page, box->self);
	}
	if (page->options->chart) {
		prof_buf_puts(&page->text, ", from ");
		prof_put_amount(&page->text, narrow(box->x), page->metric);
	}
	put_text(page);
	prof_buf_puts(page->svg, "</title>");
}

static void put_box(struct page *page, const struct prof_flame_box *box, size_t y, bool is_shown)
{
	struct prof_buf *svg = page->svg;
	struct prof_text name = prof_label_printable(prof_name_label(box->name), &page->name);
	struct prof_label label = box->level ? prof_label_of(name, &page->parts)
					     : (struct prof_label){ name, name, name };
	double start = (double)box->x / (double)page->layout->extent;
	double share = (double)box->width / (double)page->layout->extent;
	double room = (double)page->options->width - 2 * MARGIN;
	double x = MARGIN + start * room, width = share * room;

	prof_buf_printf(svg, "<g data-x=\"%.9g\" data-w=\"%.7g\" data-l=\"%u\"", start, share,
			box->level);
	if (!page->options->chart && (box->self.base || box->self.now))
		prof_buf_printf(
			svg, " data-s=\"%.7g\"",
			(double)(prof_wide_abs(box->self.base) + prof_wide_abs(box->self.now)) /
				(double)page->layout->extent);
	prof_buf_puts(svg, is_shown ? "" : " display=\"none\"");
	if (label.qualified.len < name.len)
		put_attribute(page, "data-qualified", label.qualified);
	if (label.brief.len < label.qualified.len)
		put_attribute(page, "data-brief", label.brief);
	prof_buf_putc(svg, '>');
	put_tooltip(page, box, name);
	prof_buf_printf(svg,
			"<rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\" rx=\"2\" "
			"fill=\"#%06" PRIx32 "\"/>",
			x, y, width - fmin(1, width / 6), ROW - 1,
			colour_of(page, box, label.family));
	double columns = (width - 2 * PADDING) / COLUMN;
	if (columns >= MIN_COLUMNS) {
		prof_buf_printf(svg, "<text x=\"%.2f\" y=\"%zu\" dy=\"12.5\">", x + PADDING, y);
		put_label(page, name, &label, (size_t)columns);
		prof_buf_puts(svg, "</text>");
	}
	prof_buf_puts(svg, "</g>\n");
}

struct strip {
	size_t end;	    /* the index after its last box */
	size_t rows, depth; /* those that are shown, and all */
};

/* The script does the same after a zoom. */
static struct strip strip_at(const struct prof_flame_layout *layout, size_t first)
{
	struct strip strip = { first, 0, 0 };
	while (strip.end < layout->count &&
	       layout->boxes[strip.end].strip == layout->boxes[first].strip) {
		strip.depth = PROF_MAX(strip.depth, (size_t)layout->boxes[strip.end].level + 1);
		strip.end++;
	}
	double *fills = prof_alloc(strip.depth, sizeof *fills);
	for (size_t i = first; fills && i < strip.end; i++)
		fills[layout->boxes[i].level] +=
			(double)layout->boxes[i].width / (double)layout->extent;
	for (strip.rows = strip.depth;
	     fills && strip.rows > SURE_ROWS && fills[strip.rows - 1] < LEAST_FILL;)
		strip.rows--;
	free(fills);
	return strip;
}

static size_t page_height(const struct prof_flame_layout *layout)
{
	size_t height = HEADER + FOOTER;
	for (size_t first = 0; first < layout->count;) {
		struct strip strip = strip_at(layout, first);
		height += strip.rows * ROW + (first ? STRIP_GAP : 0);
		first = strip.end;
	}
	return height;
}

static int put_strips(struct page *page, struct prof_output *out, struct prof_error *err)
{
	const struct prof_flame_layout *layout = page->layout;
	for (size_t i = 0, top = HEADER; i < layout->count;) {
		struct strip strip = strip_at(layout, i);
		prof_buf_puts(page->svg, "<g class=\"lane\">\n");
		for (; i < strip.end; i++) {
			size_t level = layout->boxes[i].level;
			size_t row = level >= strip.rows       ? 0
				     : page->options->inverted ? level
							       : strip.rows - 1 - level;
			put_box(page, &layout->boxes[i], top + row * ROW, level < strip.rows);
			if (prof_output_drain(out, err))
				return -1;
		}
		prof_buf_puts(page->svg, "</g>\n");
		top += strip.rows * ROW + STRIP_GAP;
		page->hides_rows |= strip.rows < strip.depth;
	}
	return 0;
}

static void put_summary(struct page *page)
{
	const struct prof_flame_options *options = page->options;
	struct prof_buf *text = &page->text;
	prof_put_metric_prefix(text, page->metric);
	if (!page->layout->weight)
		prof_buf_puts(text, "no cost to show");
	else if (options->differential || page->is_signed)
		describe_cost(page, page->layout->total);
	else
		prof_put_amount(text, narrow(page->layout->total.now), page->metric);
	if (options->chart && page->layout->extent != page->layout->weight) {
		prof_buf_puts(text, " in all lanes, which are ");
		prof_put_amount(text, narrow(page->layout->extent), page->metric);
		prof_buf_puts(text, " wide");
	}
	if (options->normalize)
		prof_buf_puts(text, " · normalized");
	if (options->reverse)
		prof_buf_puts(text, " · from callee to caller");
	if (page->hides_rows)
		prof_buf_puts(text, " · thin towers go on when zoomed to");
	if (page->layout->is_estimated)
		prof_buf_puts(text, " · stacks estimated from a call graph");
	put_text(page);
	if (options->differential || page->is_signed)
		prof_buf_puts(page->svg, " · <tspan class=\"more\">■</tspan> more "
					 "<tspan class=\"less\">■</tspan> less");
}

static const char *title_of(const struct prof_flame_options *options)
{
	if (options->title)
		return options->title;
	if (options->differential)
		return "Differential flame graph";
	return options->chart ? "Flame chart" : "Flame graph";
}

static void put_opening(struct page *page)
{
	const struct prof_flame_layout *layout = page->layout;
	uint64_t width = page->options->width;
	size_t height = page_height(layout);
	prof_buf_printf(page->svg,
			"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
			"<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"flame\" width=\"%" PRIu64
			"\" height=\"%zu\" viewBox=\"0 0 %" PRIu64 " %zu\" data-margin=\"%d\" "
			"data-padding=\"%d\" data-column=\"%g\" data-min-columns=\"%d\" "
			"data-weight=\"%.9g\" data-left-out=\"%d\" data-inverted=\"%d\" "
			"data-header=\"%d\" data-footer=\"%d\" data-row=\"%d\" data-gap=\"%d\" "
			"data-sure-rows=\"%d\" data-least-fill=\"%g\" data-summed=\"%d\" "
			"data-changes=\"%d\">\n",
			width, height, width, height, MARGIN, PADDING, COLUMN, MIN_COLUMNS,
			layout->extent ? (double)layout->weight / (double)layout->extent : 1,
			layout->left_out, page->options->inverted, HEADER, FOOTER, ROW, STRIP_GAP,
			SURE_ROWS, LEAST_FILL, !page->options->chart,
			page->options->differential || page->is_signed);
	prof_buf_puts(page->svg, "<style>\n");
	prof_buf_put(page->svg, style, sizeof style);
	prof_buf_puts(page->svg,
		      "</style>\n<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n");
}

/* The bars come last, so that they lie on top when the script holds them in view. */
static void put_closing(struct page *page)
{
	struct prof_buf *svg = page->svg;
	prof_buf_printf(svg,
			"<g class=\"header\"><rect class=\"paper\" width=\"100%%\" height=\"%d\"/>"
			"<text class=\"title\" x=\"%d\" y=\"28\">",
			HEADER - 6, MARGIN);
	prof_quote_xml(svg, prof_text_of(title_of(page->options)));
	prof_buf_printf(svg, "</text><text class=\"summary\" x=\"%d\" y=\"47\">", MARGIN);
	put_summary(page);
	prof_buf_printf(svg,
			"</text></g>\n<g class=\"footer\"><rect class=\"paper\" y=\"%zu\" "
			"width=\"100%%\" height=\"%d\"/><text x=\"%d\" y=\"%zu\"/></g>\n",
			page_height(page->layout) - FOOTER + 4, FOOTER - 4, MARGIN,
			page_height(page->layout) - 12);
	prof_buf_puts(svg, "<script><![CDATA[\n");
	prof_buf_put(svg, script, sizeof script);
	prof_buf_puts(svg, "]]></script>\n</svg>\n");
}

struct prof_flame_layout prof_flame_layout_for(const struct prof_flame_options *options)
{
	double room = (double)options->width - 2 * MARGIN;
	return (struct prof_flame_layout){ .min_share = fmin(options->min_width / room, 1),
					   .is_chart = options->chart };
}

int prof_flame_write_svg(struct prof_flame_layout *layout, const struct prof_flame_options *options,
			 const struct prof_metric *metric, struct prof_output *out,
			 struct prof_error *err)
{
	prof_flame_layout_finish(layout);
	struct page page = {
		.layout = layout,
		.options = options,
		.metric = metric,
		.is_signed = !options->differential && layout->total.base,
		.svg = &out->buf,
	};
	put_opening(&page);
	int result = put_strips(&page, out, err);
	put_closing(&page);
	prof_buf_free(&page.name);
	prof_buf_free(&page.parts);
	prof_buf_free(&page.text);
	return result;
}
