#include <stdio.h>
#include <limits.h>
int main(void) {
    const char *formats[] = { "%d", "%5d", "%-5d", "%05d", "%+d", "% d", "%.3d", "%8.3d", "%08.3d", "%.0d", "%u", "%x", "%#X",
                              "%#o", "%#.0o", "%#06x", "%hd", "%hhd", "%hhu", "%+05i", "%-05d" };
    int values[] = { 0, 7, -42, 70000, INT_MIN };
    for (unsigned f = 0; f < sizeof formats / sizeof *formats; f++) {
        for (int v = 0; v < 5; v++) {
            printf(formats[f], values[v]);
            putchar('|');
        }
        putchar('\n');
    }
    int count;
    printf("%ld %llu %zu %*d %-*d|%.*d%n\n", LONG_MIN, ULLONG_MAX, sizeof(long), -4, 1, 3, 2, -1, 3, &count);
    printf("%d [%5c] [%-3c] [%.2s] [%6s] [%05s] [%p] [%p] %% %5% %y\n", count, 'a', 'b', "text", "text", "ab", (void *)0, (void *)255);
    char small[6];
    printf("%d %s\n", snprintf(small, sizeof small, "%d", 12345678), small);
    printf("%d\n", snprintf(NULL, 0, "%s", "four"));
    printf("%s %ls\n", (char *)0, L"wide");
}
