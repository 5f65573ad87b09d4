#include <stdio.h>
#define LARGER(a, b) ({ __typeof__(a) first = (a), second = (b); first > second ? first : second; })
struct __attribute__((packed)) packed { char c; long l };
struct empty {};
int main(void) {
    int total = 0, none[3] = {};
    void add(int amount) { total += amount; }
    add(LARGER(2, 3));
    add(none[1] ?: 10);
    void *bytes = "abc";
    printf("%d %zu %zu %c %d\n", total, sizeof(struct packed), sizeof(struct empty), *(char *)(bytes + 1), 0b101);
    goto end;
end:
}
