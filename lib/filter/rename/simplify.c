#include "filter/rename/simplify.h"

#include <ctype.h>

#define V8_KIND "^(?:JS|LazyCompile|Function|InterpretedFunction):(?!:)"
#define V8_TIER "(?:[~^+*]'?)?"
/* Python's nameless functions, which only their line tells apart. */
#define NAMELESS "<(?:lambda|genexpr|(?:list|set|dict)comp)>"

const struct prof_simplification prof_tier_simplifications[] = {
	/* The JVM, V8's WebAssembly and .NET, then V8's JavaScript. */
	{ "_\\[[ij01]\\]$|(?<=\\d)-(?:liftoff|turbofan)$|"
	  "(?<=\\))\\[(?:PreJIT|(?:Quick|MinOpt)Jitted|(?:Optimized|InstrumentedTier)\\w*)\\]$",
	  "" },
	{ V8_KIND V8_TIER " (.+)", "(anonymous $1)" },
	{ V8_KIND V8_TIER "|^(?:Script|Eval):\\K[~^+*]", "" },
	{ 0 },
};

const struct prof_simplification prof_simplifications[] = {
	/* Copies that a compiler made, and versions of a symbol. */
	{ " \\[clone [^]]*\\]", "" },
	{ "(?<=.)(?:\\.(?:cold|localalias|abi0)(?:\\.\\d+)?|"
	  "\\.(?:isra|constprop|part|lto_priv|llvm|__uniq|__part|specialized)\\.\\d+|"
	  "@@?[A-Z][A-Z0-9]*_[\\w.]+)++(?=$|_\\[k\\]$| )",
	  "" },
	{ "::[\\w{}]++\\K\\.\\d+$", "" },
	/* Rust's hashes of symbols and crates. */
	{ "::h[0-9a-f]{16}(?=$| )|(?<=\\w)\\[[0-9a-f]{12,16}\\](?=::)", "" },
	/* Classes that a JVM makes while it runs. */
	{ "\\$\\$Lambda\\K(?:\\$\\d+)?(?:[/.+_](?:0x[0-9a-f]+|\\d+))?|"
	  "LambdaForm\\$\\w++\\K[/.+](?:0x[0-9a-f]+|\\d+)|(?<=\\w)[/.+]0x0000[0-9a-f]{12}(?=[.:;])|"
	  "(?:\\$Proxy|Generated\\w+?Accessor)\\K\\d+|CGLIB\\K\\$\\$[0-9a-f]+(?=[.:;])",
	  "" },
	/* Lambdas and closures: GCC and Rust, Clang twice, Java, Go. */
	{ "(\\{(?:lambda|closure|unnamed type|shim:\\w+))#\\d+\\}", "$1}" },
	{ "'(lambda|unnamed)\\d+'", "'$1'" },
	{ "(?<=^|::)\\$_\\d+(?=::|$)", "$$_" },
	{ "(\\blambda\\$\\w+)\\$\\d+", "$1" },
	{ "(\\.(?:func|gowrap|deferwrap))\\d+(?:\\.\\d+)*(?=\\.|$)", "$1" },
	/* Go's type arguments. */
	{ "(?<=\\w)(\\[(?=go\\.shape|\\.\\.\\.)(?<inside>(?:[^][]++|\\[(?&inside)\\])*+)\\])", "" },
	/* The line that was running: py-spy, Austin, rbspy. */
	{ "^(?!" NAMELESS ")[^(]+ \\(.*(?:\\.\\w+|>)\\K:\\d+(?=\\)$)", "" },
	{ "(?:\\.py|>):(?!" NAMELESS ")[\\w.<>]+\\K:\\d+$", "" },
	{ " - .+\\.rb\\K:\\d+$", "" },
	{ 0 },
};

struct stripper {
	struct prof_buf *to;
	struct prof_text rest;
	size_t start;	  /* of this name in `to` */
	size_t word;	  /* where in `to` the last word began: a return type lies before it */
	size_t open;	  /* brackets that were kept and are not yet closed */
	bool in_name;	  /* a bracket here would follow a name, not start one */
	bool is_template; /* template arguments were the last thing dropped */
	bool is_operator;
	bool unbalanced; /* it is no signature, so nothing more is dropped */
};

static bool is_name_byte(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

static void skip(struct stripper *s, size_t len)
{
	s->rest.data += len;
	s->rest.len -= len;
}

static void keep(struct stripper *s, size_t len)
{
	prof_buf_put(s->to, s->rest.data, len);
	skip(s, len);
	s->is_template = false;
}

/* The length of "operator<<" or the like at the start of text, or 0. */
static size_t operator_length(struct prof_text text)
{
	static const char *const signs[] = { "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=",
					     ">=",  "->",  "()",  "[]",	 "<",  ">" };
	struct prof_text rest = text;
	if (!prof_text_skip(&rest, "operator") || !rest.len || is_name_byte(*rest.data))
		return 0;
	for (size_t i = 0; i < PROF_COUNT_OF(signs); i++)
		if (prof_text_skip(&rest, signs[i]))
			return text.len - rest.len;
	while (rest.len && *rest.data && strchr("+-*/%^&|~!=,", *rest.data))
		rest = (struct prof_text){ rest.data + 1, rest.len - 1 };
	return text.len - rest.len;
}

/* The length of the bracketed text at the start, or 0 if it never closes. Inside parentheses,
 * < and > may be comparisons. */
static size_t group_length(struct prof_text text)
{
	size_t round = 0, angle = 0;
	for (size_t i = 0; i < text.len; i++) {
		char c = text.data[i];
		size_t sign =
			c == 'o'
				? operator_length((struct prof_text){ text.data + i, text.len - i })
				: 0;
		if (sign)
			i += sign - 1;
		else if (c == '(')
			round++;
		else if (c == ')' && round)
			round--;
		else if (c == '<' && !round)
			angle++;
		else if (c == '>' && !round && text.data[i - 1] != '-')
			angle--;
		if (!round && !angle)
			return i + 1;
	}
	return 0;
}

/* The length of the return type that follows the parameters in a JVM's descriptor, or 0. Folded
 * stacks have "|" or ":" in place of a class's ";". */
static size_t jvm_type_length(struct prof_text text)
{
	size_t len = 0;
	while (len < text.len && text.data[len] == '[')
		len++;
	bool is_class = len < text.len && text.data[len] == 'L';
	for (; len < text.len && text.data[len]; len++) {
		if (strchr(is_class ? ";|:" : "BCDFIJSVZ", text.data[len]))
			return len + 1;
		if (!is_class || text.data[len] == '(')
			break;
	}
	return 0;
}

static void drop_parameters(struct stripper *s, size_t len)
{
	static const char *const qualifiers[] = { " const", " volatile", " &&", " &", " noexcept" };
	skip(s, len);
	skip(s, jvm_type_length(s->rest));
	for (size_t i = 0; i < PROF_COUNT_OF(qualifiers); i++)
		prof_text_skip(&s->rest, qualifiers[i]);
	/* Only a template's name holds its return type. */
	if (s->is_template && !s->open && s->word > s->start && s->word < s->to->len) {
		memmove(s->to->data + s->start, s->to->data + s->word, s->to->len - s->word);
		s->to->len -= s->word - s->start;
		s->word = s->start;
	}
	s->is_template = false;
}

/* Drops the ABI tag, arguments or parameters that start here, if any do. */
static bool drop_group(struct stripper *s)
{
	struct prof_text rest = s->rest;
	if (prof_text_starts(rest, "[abi:")) {
		prof_text_cut(&s->rest, ']');
		return true;
	}
	/* Rust's f::<T>, and the space in "operator< <T>". */
	if (!prof_text_starts(rest, "::<impl ") &&
	    (prof_text_starts(rest, "::<") || (s->is_operator && prof_text_starts(rest, " <"))))
		(void)(prof_text_skip(&rest, "::") || prof_text_skip(&rest, " "));
	if (!s->in_name || s->unbalanced || (*rest.data != '<' && *rest.data != '('))
		return false;
	size_t len = group_length(rest);
	if (!len) {
		s->unbalanced = true;
		return false;
	}
	s->rest = rest;
	if (*rest.data == '(') {
		drop_parameters(s, len);
	} else {
		skip(s, len);
		s->is_template = true;
	}
	return true;
}

static void keep_next(struct stripper *s)
{
	size_t sign = s->in_name ? 0 : operator_length(s->rest);
	if (sign) {
		keep(s, sign);
		s->in_name = s->is_operator = true;
		return;
	}
	char c = *s->rest.data;
	keep(s, 1);
	s->in_name = is_name_byte(c) || c == '\'' || (s->is_operator && strchr("]*&", c));
	if (c == '(' || c == '<' || c == '{')
		s->open++;
	else if ((c == ')' || c == '>' || c == '}') && s->open)
		s->open--;
	else if (c == ' ' && !s->open && !s->is_operator)
		s->word = s->to->len;
}

void prof_strip_signature(struct prof_buf *to, struct prof_text name)
{
	struct stripper s = { .to = to, .rest = name, .start = to->len };
	while (s.rest.len)
		if (!drop_group(&s))
			keep_next(&s);
}
