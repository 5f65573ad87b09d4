#include <stdarg.h>
#include <stdio.h>
struct point { int x, y, z; };
static void show(const char *kinds, ...) {
    va_list list, again;
    va_start(list, kinds);
    va_copy(again, list);
    for (; *kinds; kinds++)
        switch (*kinds) {
        case 'i': printf("%d ", va_arg(list, int)); break;
        case 'd': printf("%g ", va_arg(list, double)); break;
        case 'L': printf("%Lg ", va_arg(list, long double)); break;
        case 's': printf("%s ", va_arg(list, char *)); break;
        case 'p': printf("%d ", va_arg(list, struct point).z); break;
        case 'v': vprintf("%d-%s ", list); break;
        }
    printf("%d\n", va_arg(again, int));
    va_end(again);
    va_end(list);
}
int main(void) {
    show("idpLsv", (char)-3, 1.5f, (struct point){ 1, 2, 3 }, 2.5L, "text", 9, "nine");
}
