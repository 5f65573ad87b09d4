#include <stdio.h>
#define TEXT(x) #x
#define EXPANDED(...) TEXT((__VA_ARGS__))
#define JOIN(a, b) a ## b
#define f(a) a * g
#define g(a) f(a)
#define self self + 1
#define LOG(format, ...) printf(format "\n", ## __VA_ARGS__)
#define OPTIONAL(a, ...) a __VA_OPT__(+ __VA_ARGS__)
#define EMPTY
#define LONG_LINE 1 + \
    2
#if defined TEXT && !defined(NOTHING) && -1 < 0 && !(-1 < 0u) && (1 || 1 / 0) && 'a' == 97
#define CHOSEN 1
#elif 1 / 0
#error it isn't reached
#endif
int main(void) {
    LOG("%s", TEXT( a  "b\n"  'c' ));
    LOG("%s %s %s", EXPANDED(f(2)(9)), EXPANDED(self), EXPANDED(JOIN(, x) JOIN(1, e3) JOIN(,) EMPTY end));
    LOG("%d %d %d %d", OPTIONAL(1), OPTIONAL(1, 2), LONG_LINE, CHOSEN);
    LOG("plain");
#line 100 "other.c"
    LOG("%s:%d %s", __FILE__, __LINE__, __func__);
}
