#include <stdio.h>
struct flags { char tag; unsigned a : 3; int b : 5, : 0; _Bool c : 1; unsigned long wide : 40; unsigned full : 32; };
#pragma pack(push, 1)
struct tight { char c; int i; unsigned x : 7, y : 20; };
#pragma pack(pop)
union view { struct { unsigned low : 4, high : 4; }; unsigned char byte; };
static struct flags global = { 'g', 9, -3, 1, 1UL << 39 };
int main(void) {
    int seven = 7;
    struct flags f = { .b = seven, .a = seven, .full = -1 };
    struct tight t = { 1, 2, 3, 4 };
    union view v = { .byte = 0xa5 };
    printf("%zu %zu %zu %d %d %lx\n", sizeof f, sizeof t, sizeof v, global.a, global.b, (unsigned long)global.wide);
    int old = f.a++, stored = f.b = 17;
    f.c = 4;
    f.a = f.b += 2;
    printf("%d %d %d %d %d %d %d\n", old, stored, f.a, f.b, f.c, f.a - 8 < 0, f.full > 0);
    t.y -= 5;
    printf("%d %d %d %d %d\n", t.i, t.x, t.y, v.low, v.high);
}
