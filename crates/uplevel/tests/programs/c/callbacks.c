#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct pair { int key; char name; char more[7]; };
static int by_key(const void *a, const void *b) { return ((const struct pair *)a)->key - ((const struct pair *)b)->key; }
static void first(void) { puts("first"); }
static void second(void) { puts("second"); }
static void noticed(int number) { printf("signal %d\n", number); }
int main(void) {
    struct pair pairs[] = { { 2, 'a' }, { 1, 'b' }, { 2, 'c' }, { 0, 'd' }, { 1, 'e' }, { 2, 'f' }, { 0, 'g' } }, wanted = { 1 };
    char words[][6] = { "pear", "fig", "apple" };
    qsort(pairs, 7, sizeof *pairs, by_key);
    for (int i = 0; i < 7; i++)
        putchar(pairs[i].name);
    qsort(words, 3, 6, (int (*)(const void *, const void *))strcmp);
    printf(" %c %s %d\n", ((struct pair *)bsearch(&wanted, pairs, 7, sizeof *pairs, by_key))->name, words[0], div(7, -2).rem);
    int (*print)(const char *, ...) = printf;
    print("%d %s\n", 1, "through a pointer");
    signal(SIGINT, noticed);
    raise(SIGINT);
    atexit(first);
    atexit(second);
    exit(3);
}
