#include "lines.h"
#include "must.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

void die_at(struct position where, const char *format, ...)
{
    char cause[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    die(EXIT_BAD_INPUT, "%s:%zu: %s", where.path, where.line, cause);
}

static _Noreturn void die_unreadable(const char *path)
{
    die(EXIT_BAD_INPUT, "%s: %s", path, strerror(errno));
}

void source_open(struct source *source, const char *path)
{
    *source = (struct source){.file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r"),
                              .where.path = path};
    if (!source->file)
        die_unreadable(path);
}

/* Gives CRLF, and CR alone, as one '\n'. */
static int next_byte(struct source *source)
{
    int byte = getc(source->file);

    if (byte == '\r') {
        byte = getc(source->file);
        if (byte == '\n')
            source->bytes_read++;
        else if (byte != EOF)
            ungetc(byte, source->file);
        byte = '\n';
    }
    if (ferror(source->file))
        die_unreadable(source->where.path);
    source->bytes_read += byte != EOF;
    return byte;
}

static char *without_mark_and_comment(char *line)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";

    if (strncmp(line, byte_order_mark, strlen(byte_order_mark)) == 0)
        line += strlen(byte_order_mark);
    line[strcspn(line, "#")] = '\0';
    return line;
}

char *source_next_line(struct source *source)
{
    size_t length = 0;
    int byte = next_byte(source);

    if (byte == EOF)
        return NULL;
    source->where.line++;
    for (; byte != '\n' && byte != EOF; byte = next_byte(source)) {
        if (byte == '\0')
            die_at(source->where, "a NUL byte; save the file as UTF-8 text");
        if (length == MOST_LINE_BYTES)
            die_at(source->where, "the line is longer than %d bytes", MOST_LINE_BYTES);
        source->text[length++] = (char)byte;
    }
    source->text[length] = '\0';
    if (source->bytes_read > MOST_FILE_BYTES)
        die_at(source->where, "the file is longer than %d bytes", MOST_FILE_BYTES);

    char *line = without_mark_and_comment(source->text);
    for (size_t i = 0; line[i]; i++)
        if (line[i] != '\t' && (line[i] < ' ' || line[i] > '~'))
            die_at(source->where,
                   "column %zu is not plain ASCII (byte 0x%02X); retype it", i + 1,
                   (unsigned)(unsigned char)line[i]);
    return line;
}

void source_close(struct source *source)
{
    if (source->file != stdin)
        fclose(source->file);
}
