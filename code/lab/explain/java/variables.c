#include "variables.h"
#include "lab/explain/strutil.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    MOST_STEPS = 200 /* in one expression, counting the constants that it leads to */
};

struct scopes {
    struct map visible, fields;
    const struct variable *last; /* to be declared */
    bool has_setters;            /* Lombok or Boot's binder may set a private field */
};

/* A name after a type, or a lambda's parameter. */
static bool is_declaration(const struct token *name)
{
    const struct token *before = name - 1, *open = name->enclosing;

    if (token_is(name + 1, "->") ||
        (open && token_is(open, "(") && token_is(open->partner + 1, "->") &&
         strchr(",)", *name[1].text)))
        return true;
    if (name[1].type != TOKEN_SYMBOL || name[1].text[1] ||
        !strchr("=;,):", *name[1].text))
        return false;
    if (before->type == TOKEN_NAME)
        return !is_one_of(before->text,
                          "return else throw case instanceof yield assert do "
                          "throws import package break continue implements");
    return token_is(before, ">") || token_is(before, "]") ||
           (token_is(before, ",") && token_is(name + 1, "=") &&
            (!open || token_is(open, "{")));
}

/* A parameter lasts to the end of the block after its list. */
static struct token *scope_end(struct token *name)
{
    struct token *open = name->enclosing;

    if (!open || !token_is(open, "(") || token_is(name + 1, "->"))
        return open ? open->partner : NULL;

    struct token *after = token_skip(open);
    if (token_is(after, "->") && !token_is(after + 1, "{"))
        return expression_end(after);
    for (size_t i = 0; i < MOST_STEPS &&
                       (after->type == TOKEN_NAME || is_one_of(after->text, ", . ->"));
         i++)
        after++;
    return token_is(after, "{") ? after->partner : after;
}

/* Reads the modifiers and annotations before a name, backwards. */
static void read_modifiers(struct variable *variable, bool *is_private)
{
    struct token *at = variable->name - 1;

    for (size_t i = 0;
         i < MOST_STEPS && at->type != TOKEN_END && !strchr(";{}(,", *at->text);
         i++, at--) {
        variable->is_final |= token_is(at, "final");
        *is_private |= token_is(at, "private");
        if (!token_is(at, ")") || !at->partner)
            continue;
        if (token_is(at->partner - 1, "Value"))
            variable->injected =
                at[-1].string && (at - 2 == at->partner || token_is(at - 2, "="))
                    ? at[-1].string
                    : "#{}";
        at = at->partner;
    }
}

static const char *class_name_before(const struct token *open)
{
    for (size_t i = 0; i < MOST_STEPS && open->type != TOKEN_END; i++, open--)
        if (is_one_of(open->text, "class interface enum record"))
            return open[1].text;
    return "";
}

static void declare(struct scopes *scopes, struct token *name)
{
    struct variable *variable = arena_allocate(&per_file, sizeof *variable);
    const struct token *open = name->enclosing;
    bool is_parameter = token_is(name + 1, "->") ||
                        (open && token_is(open, "(") && !token_is(name + 1, "="));
    bool is_private = false;

    variable->name = name;
    variable->type = name[-1].text;
    variable->scope_end = scope_end(name);
    read_modifiers(variable, &is_private);
    variable->is_field = !is_parameter && (!open || open->opens_class);
    variable->is_set_elsewhere =
        is_parameter || (variable->is_field && !variable->is_final &&
                         (is_private ? scopes->has_setters : open != NULL));
    if (token_is(name - 1, ",") && !is_parameter) /* int a = 1, b = 2; */
        variable->is_set_elsewhere = !scopes->last || scopes->last->is_set_elsewhere;
    scopes->last = variable;
    variable->hidden = map_put(&scopes->visible, name->text, variable);
    name->variable = variable;
    if (variable->is_field) {
        variable->class_name = open ? class_name_before(open) : "";
        variable->is_ambiguous = map_put(&scopes->fields, name->text, variable) != NULL;
    }
}

static struct variable *visible(struct scopes *scopes, const struct token *name)
{
    struct variable *top = map_get(&scopes->visible, name->text), *variable = top;

    while (variable && variable->scope_end && variable->scope_end < name)
        variable = variable->hidden;
    if (variable != top)
        map_put(&scopes->visible, name->text, variable);
    return variable;
}

/* this.name, Class.name, or a field that is declared further down. */
static struct variable *field(const struct scopes *scopes, const struct token *name)
{
    struct variable *variable = map_get(&scopes->fields, name->text);

    if (!variable || variable->is_ambiguous)
        return NULL;
    if (token_is(name - 1, ".") && !token_is(name - 2, "this"))
        return token_is(name - 2, variable->class_name) ? variable : NULL;

    const struct token *class = variable->name->enclosing;
    return !class || (class < name && name < class->partner) ? variable : NULL;
}

/* A pasted fragment may use a variable that it does not declare. Its type is "". */
static void declare_if_missing(struct scopes *scopes, struct token *name)
{
    if (token_is(name - 1, ".") || map_get(&scopes->fields, name->text) ||
        !((token_is(name + 1, "=") && token_is(name + 2, "new")) ||
          (token_is(name + 1, ".") &&
           is_one_of(name[2].text, "setCorePoolSize setMaxPoolSize setQueueCapacity"))))
        return;
    name->variable = arena_allocate(&per_file, sizeof *name->variable);
    *name->variable =
        (struct variable){name, .type = "", .class_name = "", .is_set_elsewhere = true};
    map_put(&scopes->fields, name->text, name->variable);
}

static void count_assignment(struct scopes *scopes, struct token *name)
{
    const char *next = name[1].text;
    bool is_plain = equals(next, "=");

    if (!is_plain && !is_one_of(next, "++ -- += -= *= /= %= &= |= ^=") &&
        !is_one_of(name[-1].text, "++ --"))
        return;

    /* It may be this file's field, reached through some object. */
    struct variable *variable =
        name->variable ? name->variable : map_get(&scopes->fields, name->text);
    if (variable) {
        variable->assignments += is_plain && name->variable ? 1 : 2;
        variable->assigned = name + 2;
    }
}

void bind_variables(struct token *first)
{
    struct scopes scopes = {{.arena = &per_file}, {.arena = &per_file}, NULL, false};
    struct token *token;

    for (token = first; token->type != TOKEN_END; token++)
        if (token_is(token, "@"))
            scopes.has_setters |= is_one_of(
                simple_name(token + 1)->text,
                "Data Setter Builder AllArgsConstructor ConfigurationProperties");
    for (token = first; token->type != TOKEN_END; token++) {
        if (token->type != TOKEN_NAME || token_is(token - 1, ".") ||
            token_is(token + 1, "("))
            continue;
        if (is_declaration(token))
            declare(&scopes, token);
        else
            token->variable = visible(&scopes, token);
    }
    for (token = first; token->type != TOKEN_END; token++) {
        if (token->type != TOKEN_NAME || token_is(token + 1, "("))
            continue;
        if (!token->variable)
            token->variable = field(&scopes, token);
        if (!token->variable)
            declare_if_missing(&scopes, token);
        count_assignment(&scopes, token);
    }
}

/* A field that is first assigned in some method is 0 until that method runs. */
static struct token *only_value(const struct variable *variable)
{
    if (!variable || variable->assignments != 1 || variable->is_set_elsewhere)
        return NULL;
    return variable->assigned;
}

static struct token *last_name(struct token *token)
{
    while (token->type == TOKEN_NAME && token_is(token + 1, "."))
        token += 2;
    return token;
}

struct token *follow_variable(struct token *first)
{
    for (size_t i = 0; i < MOST_STEPS; i++) {
        struct token *name = last_name(first), *value = only_value(name->variable);

        if (!value || expression_end(first) != name + 1)
            break;
        first = value;
    }
    return first;
}

struct evaluation {
    struct environment *environment;
    struct value *value;
    struct token *at;
    size_t steps;
};

static long long give_up(struct evaluation *evaluation)
{
    if (!evaluation->value->unknown)
        evaluation->value->unknown = "it is worked out when the program runs";
    return 0;
}

static long long literal(struct evaluation *evaluation, const char *text)
{
    char *digits = copied(text, strlen(text)), *end = digits;

    for (; *text; text++)
        if (*text != '_')
            *end++ = *text;
    *end = '\0';

    long long number = strtoll(digits, &end, 0);
    return (*end && !is_one_of(end, "l L")) || number > INT32_MAX ? give_up(evaluation)
                                                                  : number;
}

static struct value injected_value(struct environment *environment, struct value value,
                                   const struct variable *variable)
{
    value.text = variable->injected;
    return environment_resolve(environment, value);
}

/* NOLINTBEGIN(misc-no-recursion): MOST_STEPS limits it. */

static long long shift(struct evaluation *evaluation);

static long long whole_expression(struct evaluation *evaluation, struct token *first)
{
    struct token *resume = evaluation->at;

    evaluation->at = first;

    long long number = shift(evaluation);
    if (!strchr(",;)", *evaluation->at->text))
        give_up(evaluation);
    evaluation->at = resume;
    return number;
}

static long long named(struct evaluation *evaluation, struct token *name)
{
    const struct variable *variable = name->variable;
    long number;

    if (token_is(name, "MAX_VALUE") && token_is(name - 2, "Integer"))
        return INT32_MAX;
    if (variable && variable->injected &&
        variable->assignments <= token_is(variable->name + 1, "=")) {
        struct value value =
            injected_value(evaluation->environment, *evaluation->value, variable);

        evaluation->value->unknown = value.unknown;
        return value.text && parse_spring_int(value.text, &number)
                   ? number
                   : give_up(evaluation);
    }
    return only_value(variable) ? whole_expression(evaluation, only_value(variable))
                                : give_up(evaluation);
}

static long long factor(struct evaluation *evaluation)
{
    struct token *token = last_name(evaluation->at);

    if (++evaluation->steps > MOST_STEPS || evaluation->value->unknown)
        return give_up(evaluation);
    evaluation->at = token_skip(token);
    if (token->type == TOKEN_NUMBER)
        return literal(evaluation, token->text);
    if (token_is(token, "-"))
        return -factor(evaluation);
    if (token_is(token, "("))
        return whole_expression(evaluation, token + 1);
    return token->type == TOKEN_NAME ? named(evaluation, token) : give_up(evaluation);
}

/* Java would wrap round, which nobody means. */
static long long checked(struct evaluation *evaluation, long long number)
{
    return llabs(number) > INT32_MAX ? give_up(evaluation) : number;
}

static long long product(struct evaluation *evaluation)
{
    long long left = factor(evaluation);

    while (!evaluation->value->unknown && is_one_of(evaluation->at->text, "* /")) {
        bool divides = token_is(evaluation->at++, "/");
        long long right = factor(evaluation);

        if (divides && right == 0)
            return give_up(evaluation);
        left = checked(evaluation, divides ? left / right : left * right);
    }
    return left;
}

static long long sum(struct evaluation *evaluation)
{
    long long left = product(evaluation);

    while (!evaluation->value->unknown && is_one_of(evaluation->at->text, "+ -")) {
        bool subtracts = token_is(evaluation->at++, "-");
        long long right = product(evaluation);

        left = checked(evaluation, subtracts ? left - right : left + right);
    }
    return left;
}

static long long shift(struct evaluation *evaluation)
{
    long long left = sum(evaluation);

    if (evaluation->value->unknown || !token_is(evaluation->at, "<") ||
        !token_is(evaluation->at + 1, "<"))
        return left;
    evaluation->at += 2;

    long long places = sum(evaluation);
    return places < 0 || places > 30 ? give_up(evaluation)
                                     : checked(evaluation, left * (1LL << places));
}

/* NOLINTEND(misc-no-recursion) */

/* If a property gives all of a @Value, that is the line to change. */
static void point_at_property(struct environment *environment, const char *injected,
                              struct value *value)
{
    if (!starts_with(injected, "${"))
        return;

    const char *key = copied(injected + 2, strcspn(injected + 2, ":}"));
    const struct property *property = environment_find(environment, key);
    if (property)
        *value = (struct value){key, property->place, value->text, .is_indirect = true};
}

struct value evaluate_java(struct environment *environment, const char *path,
                           struct token *first)
{
    struct value value = {"@Value", {path, first->line}, .text = NULL};
    struct evaluation evaluation = {environment, &value, first, 0};
    struct token *only = follow_variable(first), *name = last_name(only);
    bool is_single = expression_end(only) == name + 1;

    if (is_single && name->variable && name->variable->injected &&
        token_is(name->variable->name - 1, "String"))
        return injected_value(environment, value, name->variable);
    if (is_single && (only->string || is_one_of(only->text, "true false"))) {
        value.text = formatted("%s", only->string ? only->string : only->text);
        return value;
    }

    long long number = whole_expression(&evaluation, first);
    value.text = value.unknown ? NULL : formatted("%lld", number);
    if (value.text && is_single && name->variable && name->variable->injected)
        point_at_property(environment, name->variable->injected, &value);
    return value;
}
