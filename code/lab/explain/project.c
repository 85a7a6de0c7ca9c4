#include "project.h"
#include "settings/document.h"
#include "strutil.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    MOST_ENTRIES = 1000000,
    MOST_DEPTH = 100,
};

struct project *project_create(void)
{
    struct project *project = arena_allocate(&lasting, sizeof *project);

    project->report = report_create();
    project->by_root.arena = &lasting;
    return project;
}

enum format format_of(const char *name)
{
    static const char *const endings[] = {
        [YAML] = "yml yaml", [PROPERTIES] = "properties",
        [DOTENV] = "env",    [XML] = "xml",
        [JAVA] = "java",     [OTHER_LANGUAGE] = "kt groovy scala",
    };

    for (enum format format = YAML; format <= OTHER_LANGUAGE; format++)
        if (strchr(name, '.') &&
            is_one_of(relaxed(last_part(name, '.')), endings[format]))
            return format;
    return starts_with(name, ".env.") ? DOTENV : EVIDENCE;
}

static struct input *input_add(struct application *app, struct input input)
{
    struct input *added = arena_allocate(&lasting, sizeof *added);

    *added = input;
    added->next = NULL;
    *(app->last_input ? &app->last_input->next : &app->inputs) = added;
    return app->last_input = added;
}

static struct application *application_at(struct project *project, const char *root)
{
    struct application *app = map_get(&project->by_root, root);

    if (!app) {
        app = arena_allocate(&lasting, sizeof *app);
        app->name = root;
        app->report = project->report;
        *(project->last ? &project->last->next : &project->applications) = app;
        project->last = app;
        map_put(&project->by_root, root, app);
    }
    return app;
}

static bool is_build_file(const char *name)
{
    return is_one_of(name, "pom.xml build.gradle build.gradle.kts");
}

static bool is_boot_file(const char *name)
{
    enum format format = format_of(name);

    return (starts_with(name, "application.") || starts_with(name, "application-")) &&
           (format == YAML || format == PROPERTIES);
}

/* Inside the jar, Boot looks only at the top and in config/. */
static bool is_out_of_boots_sight(const char *path)
{
    const char *inside = strstr(path, "src/main/resources/");

    if (!inside)
        return false;
    inside += strlen("src/main/resources/");
    return strchr(inside + (starts_with(inside, "config/") ? strlen("config/") : 0),
                  '/') != NULL;
}

static void add_found_file(struct project *project, const char *root, const char *path)
{
    const char *name = last_part(path, '/');
    enum format format = is_build_file(name) ? BUILD_FILE : format_of(name);
    bool is_code = format == JAVA || format == OTHER_LANGUAGE;
    bool is_xml = is_one_of(name, "server.xml context.xml") ||
                  (format == XML && starts_with(name, "application"));
    struct stat status;

    if (format == DOTENV || (is_boot_file(name) && is_out_of_boots_sight(path)) ||
        (starts_with(name, "bootstrap.") && !is_code && format != EVIDENCE))
        assume(project->report,
               formatted("%s does not count. If the service is given it, name it too.",
                         path));
    else if ((is_code || is_xml || format == BUILD_FILE || is_boot_file(name)) &&
             stat(path, &status) == 0 && S_ISREG(status.st_mode))
        input_add(application_at(project, root),
                  (struct input){.path = path, .format = format});
}

/* Inside src/main these are only the names of packages. */
static bool is_skipped(const char *folder, const char *name)
{
    if (*name == '.')
        return true;
    if (strstr(formatted("/%s/", folder), "/src/main/"))
        return false;
    if (equals(last_part(folder, '/'), "src") &&
        (strstr(name, "Test") || starts_with(name, "test") || equals(name, "it")))
        return true;
    return is_one_of(name, "target build out bin node_modules test tests");
}

static int compare_names(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* A folder with its own build file, sources or settings is a module, and so another
 * application. Links to folders are not followed.
 * NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH limits it. */
static void walk(struct project *project, const char *folder, const char *root,
                 size_t depth)
{
    struct place place = {folder, 0};
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, compare_names);
    bool is_inside = strstr(formatted("/%s/", folder), "/src/main/") ||
                     is_one_of(last_part(folder, '/'), "config resources");
    bool is_in_config = ends_with(formatted("/%s", folder),
                                  formatted("/config/%s", last_part(folder, '/')));

    if (count < 0)
        refuse(place, "%s", strerror(errno));
    if (depth > MOST_DEPTH || (project->entries += (size_t)count) > MOST_ENTRIES)
        refuse(place, "a project may have %d files, at most %d folders deep",
               MOST_ENTRIES, MOST_DEPTH);
    for (int i = 0; i < count && !is_inside; i++) {
        const char *name = entries[i]->d_name;

        if (is_build_file(name) || equals(name, "src") ||
            (is_boot_file(name) && !is_in_config &&
             !equals(last_part(folder, '/'), "src")))
            root = folder;
    }
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *path = equals(folder, ".") ? formatted("%s", name)
                                               : formatted("%s/%s", folder, name);
        struct stat status;

        if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
            add_found_file(project, root, path);
        else if (!is_skipped(folder, name))
            walk(project, path, root, depth + 1);
        free(entries[i]);
    }
    free((void *)entries);
}

void project_add_path(struct project *project, const char *path,
                      enum format stdin_format)
{
    struct input input = {.path = path, .format = stdin_format, .is_named = true};
    const char *module = strstr(path, "src/main/");
    size_t length = strlen(path);
    struct stat status;

    if (!equals(path, "-")) {
        if (stat(path, &status) != 0)
            refuse((struct place){formatted("%.200s", path), 0}, "%s", strerror(errno));
        if (S_ISDIR(status.st_mode)) {
            while (length > 1 && path[length - 1] == '/')
                length--;
            walk(project, copied(path, length), copied(path, length), 0);
            return;
        }
        input.format = format_of(last_part(path, '/'));
    }
    if (input.format == EVIDENCE)
        input_add(&project->evidence, input);
    else if (module)
        input_add(application_at(
                      project,
                      module > path ? copied(path, (size_t)(module - path - 1)) : "."),
                  input);
    else
        input_add(&project->named, input);
}

struct input *project_add_text(struct project *project, enum format format,
                               const char *text)
{
    return input_add(&project->named,
                     (struct input){NULL, "command line", format, true, text});
}

/* A file that was both found and named counts once, as named. */
static void drop_repeats(struct application *app)
{
    struct map seen = {.arena = &lasting};
    struct input *input = app->inputs;

    app->inputs = app->last_input = NULL;
    for (; input; input = input->next) {
        const char *path = input->path + (starts_with(input->path, "./") ? 2 : 0);
        struct input *first = input->text ? NULL : map_get(&seen, path);

        if (first)
            first->is_named |= input->is_named;
        else
            map_put(&seen, path, input_add(app, *input));
    }
}

static bool has_boot_file(const struct application *app)
{
    for (const struct input *input = app->inputs; input; input = input->next)
        if (is_boot_file(last_part(input->path, '/')))
            return true;
    return false;
}

/* Named settings apply to every application that has settings. Code goes to the first.
 */
void project_finish(struct project *project)
{
    struct application *first = project->applications;

    while (first && !has_boot_file(first))
        first = first->next;
    if (!first)
        first = project->applications ? project->applications
                                      : application_at(project, ".");
    for (struct application *app = project->applications; app; app = app->next) {
        bool takes_settings = has_boot_file(app);

        for (const struct input *input = project->named.inputs; input;
             input = input->next)
            if (app == first || (takes_settings && input->format <= DOTENV))
                input_add(app, *input);
        drop_repeats(app);
    }
}
