/* Spring's <bean>, <task:executor> and <task:scheduler> elements. */
#include "bean.h"
#include "document.h"
#include "lab/explain/strutil.h"
#include "profiles.h"
#include "xml.h"

static const char *name_of(const struct element *element)
{
    const char *id = attribute_of(element, "id").text;
    const char *name = attribute_of(element, "name").text;

    return id ? id : name ? name : "bean";
}

static struct value resolved(struct application *app, struct value value)
{
    return value.text ? environment_resolve(app->environment, value) : value;
}

static void set(struct application *app, struct pool *pool, const char *name,
                struct value value)
{
    if (!is_one_of(relaxed(name),
                   "corepoolsize maxpoolsize maximumpoolsize queuecapacity poolsize "
                   "minimumidle concurrencylimit threadnameprefix poolname "
                   "keepaliveseconds allowcorethreadtimeout connectiontimeout"))
        return;
    value.key = name;
    if (!bean_set(pool, name, resolved(app, value)))
        refuse(value.place, "%s: that is not a value that it takes", name);
}

/* A name without its prefix if that stands for one of Spring's schemas, or else "". A
 * pasted fragment declares no prefixes, so the schema's own name counts too. */
static const char *in_schema(const struct element *element, const char *name,
                             const char *schema)
{
    const char *colon = strchr(name, ':');

    if (!colon)
        return "";

    const char *declaration = formatted("xmlns:%.*s", (int)(colon - name), name);
    const char *uri = NULL;
    for (; element && !uri; element = element->parent)
        uri = attribute_of(element, declaration).text;
    return equals(uri ? last_part(uri, '/') : last_part(declaration, ':'), schema)
               ? colon + 1
               : "";
}

/* p:maxPoolSize, p:max-pool-size or p:maxPoolSize-ref. */
static void set_from_attribute(struct application *app, struct pool *pool,
                               const char *name, struct value value)
{
    if (ends_with(name, "-ref")) {
        name = copied(name, strlen(name) - strlen("-ref"));
        value = (struct value){.place = value.place,
                               .unknown = "it refers to another bean"};
    }
    if (equals(relaxed(name), "rejectedexecutionhandler"))
        bean_set_handler(pool, "");
    set(app, pool, name, value);
}

static void set_properties(struct application *app, struct pool *pool,
                           const struct element *bean)
{
    for (const struct attribute *a = bean->attributes; a; a = a->next)
        set_from_attribute(app, pool, in_schema(bean, a->value.key, "p"), a->value);
    for (const struct element *child = bean->children; child; child = child->sibling) {
        const char *name = attribute_of(child, "name").text;
        struct value value = attribute_of(child, "value");

        if (!value.text && child->last_child &&
            equals(last_part(child->last_child->name, ':'), "value"))
            value.text = child->last_child->text;
        if (!value.text)
            value.unknown = "it refers to another bean";
        if (!name || !equals(last_part(child->name, ':'), "property"))
            continue;
        set(app, pool, name, value);
        if (equals(name, "rejectedExecutionHandler")) {
            const char *class =
                child->children ? attribute_of(child->children, "class").text : NULL;

            bean_set_handler(pool, class ? last_part(last_part(class, '.'), '$') : "");
        }
    }
}

static bool has_constructor_argument(const struct element *bean)
{
    for (const struct element *child = bean->children; child; child = child->sibling)
        if (ends_with(child->name, "constructor-arg"))
            return true;
    return false;
}

static void add_bean(struct application *app, const struct element *bean)
{
    const char *class = attribute_of(bean, "class").text;
    const char *abstract = attribute_of(bean, "abstract").text;
    const char *simple = class ? last_part(class, '.') : "";
    struct pool *pool = bean_create(simple, name_of(bean), bean->place);

    if (is_executor_class(simple))
        app->possible_executor_bean = bean->place;
    if (!pool) {
        if (is_executor_class(simple) ||
            is_one_of(simple, "Executors QueuedThreadPool"))
            finding_add(app->report, NOT_MODELLED, NULL, bean->place,
                        "This pool's class is not one that is read from XML.",
                        "Type its limits, as in core=4 max=8 queue=100.");
        return;
    }
    if (abstract && equals(abstract, "true")) {
        finding_add(
            app->report, NOT_MODELLED, NULL, bean->place,
            "This bean is only a template. What others inherit from it is not read.",
            "Type each one's limits, as in corePoolSize=4 maxPoolSize=8.");
        return;
    }
    set_properties(app, pool, bean);
    if (pool->type == CONNECTIONS && !pool->max.place.file &&
        has_constructor_argument(bean)) {
        if (equals(simple, "HikariDataSource"))
            return; /* its HikariConfig is the pool */
        pool_forget_defaults(pool, bean->place, "it comes from other properties");
    }
    if (attribute_of(bean, "parent").text)
        pool_forget_defaults(pool, bean->place, "the bean has a parent");
    pool_add(app->report, pool);
}

/* A task element's attribute counts as unset if it is blank. */
static struct value task_attribute(struct application *app,
                                   const struct element *element, const char *name)
{
    struct value value = attribute_of(element, name);

    if (value.text && !value.text[strspn(value.text, " ")])
        value.text = NULL;
    return resolved(app, value);
}

static void set_task_policy(struct pool *pool, struct value policy)
{
    static const char *const names[][2] = {{"ABORT", "AbortPolicy"},
                                           {"CALLER_RUNS", "CallerRunsPolicy"},
                                           {"DISCARD", "DiscardPolicy"},
                                           {"DISCARD_OLDEST", "DiscardOldestPolicy"}};

    pool->policy_unknown = policy.text || policy.unknown;
    for (size_t i = 0; policy.text && i < sizeof names / sizeof *names; i++)
        if (equals(policy.text, names[i][0]))
            bean_set_handler(pool, names[i][1]);
}

/* pool-size is "8" or "4-8". With no queue-capacity, "0-8" means 8 that time out. */
static void add_task_element(struct application *app, const struct element *element,
                             bool is_scheduler)
{
    struct pool *pool = pool_create(is_scheduler ? SCHEDULER : SPRING_EXECUTOR,
                                    name_of(element), element->place);
    struct value core = task_attribute(app, element, "pool-size"), max = core;
    struct value queue = task_attribute(app, element, "queue-capacity");
    const char *hyphen = core.text ? strchr(core.text, '-') : NULL;

    if (hyphen) {
        max.text = hyphen + 1;
        core.text = copied(core.text, (size_t)(hyphen - core.text));
        if (!queue.text && !queue.unknown && !equals(core.text, "0"))
            refuse(core.place,
                   "pool-size: Spring refuses a range with no queue-capacity");
        pool->config.core_timeout = !queue.text && !queue.unknown;
        if (pool->config.core_timeout)
            core = max;
    }
    if (!bean_set(pool, "corePoolSize", core) || !bean_set(pool, "maxPoolSize", max) ||
        !bean_set(pool, "queueCapacity", queue) ||
        !bean_set(pool, "keepAliveSeconds", task_attribute(app, element, "keep-alive")))
        refuse(element->place,
               "pool-size, queue-capacity and keep-alive take whole numbers");
    set_task_policy(pool, task_attribute(app, element, "rejection-policy"));
    pool->queue.key = "queue-capacity";
    app->possible_executor_bean = element->place;
    pool_add(app->report, pool);
}

static bool is_active(struct application *app, const struct element *element)
{
    for (; element; element = element->parent) {
        struct value profile = attribute_of(element, "profile");

        if (profile.text && *profile.text &&
            !profiles_match(app->environment, profile.text, profile.place)) {
            assume(
                app->report,
                formatted(
                    "%s does not count, as its profile is not active (see --profile).",
                    place_text(profile.place)));
            return false;
        }
    }
    return true;
}

void read_spring_xml(struct application *app, const struct element *first)
{
    for (const struct element *element = first; element; element = element->next) {
        const char *name = element->name;

        if (is_one_of(name, "bean beans:bean New") && is_active(app, element))
            add_bean(app, element);
        if (is_one_of(in_schema(element, name, "task"), "executor scheduler") &&
            is_active(app, element))
            add_task_element(app, element, ends_with(name, "scheduler"));
    }
}
