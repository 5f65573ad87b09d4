#include <stddef.h>
#include <stdio.h>
struct inner { char name[4]; int values[2]; };
struct outer { struct inner parts[2]; union { int i; float f; }; long double wide; const char *text; };
struct counted { int count; short items[]; };
int table[5] = { [3] = 1, 2, [0] = 7 }, *middle = &table[3], large[100000] = { 1, [99999] = 2 }, ranged[] = { [1 ... 3] = 4 };
struct outer elided = { "ab", 1, 2, { "cde" }, .f = 1.5, 2.5, "text" + 1 };
struct counted counted = { 2, { 10, 20 } };
const int base = 4;
int derived = base * 2, *literal = (int[]){ 5, 6 };
int main(void) {
    int n = 3;
    struct inner part = { "xyzw", { n, n + 1 } };
    struct outer local = { .parts[1] = part, .parts[0].values[1] = n, .wide = n, .parts[0] = { .name = "q" } };
    char text[300] = "hi", grid[][3] = { "a", "bc" };
    static _Alignas(64) char aligned = 'A';
    _Alignas(32) int also = 5;
    printf("%d %d %d %d %d %zu\n", table[0], table[4], *middle, large[0] + large[5] + large[99999], ranged[1], sizeof ranged);
    printf("%s %d %s %g %Lg %s\n", elided.parts[0].name, elided.parts[0].values[1], elided.parts[1].name, elided.f, elided.wide, elided.text);
    printf("%d %d %d %zu %zu\n", counted.items[1], derived, literal[1], offsetof(struct outer, wide), sizeof elided);
    printf("%.4s %d %d %Lg %d %s %zu\n", local.parts[1].name, local.parts[1].values[1], local.parts[0].values[1], local.wide, text[299], grid[1], sizeof grid);
    printf("%c %d %zu %zu\n", aligned, also, (size_t)&aligned % 64, (size_t)&also % 32);
    for (int i = 0; i < 2; i++) {
        int *fresh = (int[2]){ i };
        printf("%d", fresh[0] + fresh[1]++);
    }
}
