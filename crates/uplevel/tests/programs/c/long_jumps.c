#include <setjmp.h>
#include <stdio.h>
static jmp_buf outer;
static void descend(int depth, jmp_buf target, int value) {
    char room[depth + 1];
    room[depth] = 0;
    if (depth == 0)
        longjmp(target, value + room[0]);
    descend(depth - 1, target, value);
    puts("never");
}
int main(void) {
    volatile int turns = 0;
    switch (setjmp(outer)) {
    case 0: descend(5, outer, 0);
    case 1: turns++; descend(2, outer, 7);
    case 7: printf("%d\n", turns);
    }
    jmp_buf inner;
    if (!setjmp(inner))
        longjmp(inner, 2);
    puts("done");
}
