/* Where the library has a quick way and a general one, both must give glibc's results. */
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned sum, comparisons;

static void add(long value) { sum = sum * 31 + value; }

static void add_text(const char *text)
{
    while (*text)
        add(*text++);
}

static void show(const char *name)
{
    printf("%s %u\n", name, sum);
    sum = 0;
}

static int by_first_byte(const void *a, const void *b)
{
    comparisons++;
    return *(const char *)a - *(const char *)b;
}

static void classes(void)
{
    int (*through_pointer)(int) = toupper;
    for (int c = -128; c < 256; c++) {
        add(isalnum(c)), add(isalpha(c)), add(isblank(c)), add(isdigit(c)), add(isgraph(c)), add(islower(c));
        add(isprint(c)), add(ispunct(c)), add(isspace(c)), add(isupper(c)), add(isxdigit(c));
        add(tolower(c)), add(toupper(c)), add(through_pointer(c)), add(abs(c)), add(labs(c * 100000000L));
    }
    show("classes");
}

static void copies(void)
{
    char text[40] = "abcdefghijklmnopqrstuvwxyz", *to = text;
    float real = 1.5f;
    unsigned bits;
    memcpy(&bits, &real, sizeof bits);
    puts(memmove(++to, text, 19));
    puts(memset(to++, '-', 3));
    printf("%x %s\n", bits, (char *)memmove(text, to, 13));
}

static void strings(void)
{
    static char text[9000], other[9000];
    for (int round = 0; round < 300; round++) {
        int length = rand() % (round % 30 ? 40 : 2000), start = rand() % 5000, wanted = 1 + rand() % 10;
        char *a = text + start, *b = other + rand() % 5000, part[12] = "", *found;
        for (int at = 0; at < length; at++)
            a[at] = 'a' + rand() % 2;
        a[length] = 0;
        strcpy(b, a);
        b[rand() % (length + 1)] ^= round % 3 ? 0 : 0x80;
        b[length + 1] = 0;
        for (int at = 0; at < wanted; at++)
            part[at] = 'a' + rand() % 2;
        add(strcmp(a, b)), add(strncmp(a, b, wanted * 2)), add(memcmp(a, b, length)), add(strlen(b));
        add((found = strstr(a, part)) ? found - a : -1);
        add((found = strchr(a, 'b')) ? found - a : -1);
        add(strspn(a, "a")), add(strcspn(b, round % 2 ? "b\xe1" : "cdefghijkb")), add(strlen(strncpy(part, a, 11)));
        add((found = strrchr(a, 'a')) ? found - a : -1);
    }
    show("strings");
}

static void numbers(void)
{
    char text[400];
    for (unsigned long power = 1; power <= ULONG_MAX / 10; power *= 10)
        for (long near = power - 1; near <= (long)power; near++) {
            long first, second;
            sprintf(text, "%ld %7ld %9d %d %lu %#lx %lo", near, -near, (int)near, (int)-near, near * 10UL, near, near);
            add_text(text), add(sscanf(text, "%ld %ld", &first, &second)), add(first), add(second);
        }
    for (int round = 0; round < 600; round++) {
        double value = rand() % 100000;
        for (int steps = rand() % 40; steps > 0; steps--)
            value = round % 3 == 0 ? value / 2 : round % 3 == 1 ? value / 10 : value * 3;
        sprintf(text, "%.*f %9.2f %.0f %g", round % 23, value, -value, value, value);
        add_text(text);
    }
    show("numbers");
    printf("%d %ld %.0f %.0f %.1f %.2f\n", INT_MIN, LONG_MIN, 0.5, 1.5, 0.25, 0.995);
}

static void across_buffers(void)
{
    FILE *file = tmpfile();
    char word[20], rest[8];
    int number;
    for (int line = 0; line < 1500; line++) {
        fprintf(file, "%d w%x", line * 7919 - 5000, line * 977);
        for (int count = line % 7; count > 0; count--)
            putc(' ', file);
        putc('\n', file);
    }
    rewind(file);
    while (fscanf(file, "%d %19s", &number, word) == 2 && fgets(rest, sizeof rest, file))
        add(number), add_text(word), add_text(rest), add(ungetc(getc(file), file));
    show("files");
}

static void sorts(void)
{
    static char elements[37 * 32];
    for (int size = 1; size <= 32; size++) {
        for (int at = 0; at < 37 * size; at++)
            elements[at] = rand() % 9;
        qsort(elements, 37, size, by_first_byte);
        for (int at = 0; at < 37 * size; at++)
            add(elements[at]);
    }
    add(comparisons);
    show("sorts");
}

int main(void)
{
    classes();
    copies();
    strings();
    numbers();
    across_buffers();
    sorts();
}
