#include <stdio.h>
int total = 1, top, stack[4];
int next(void) { return ++total; }
int push(void) { top++; return 9; }
void three(int a, int b, int c) { printf("%d %d %d\n", a, b, c); }
int main(void) {
    three(next(), next(), next());
    printf("%d %d %d\n", next(), total, next());
    total -= next();
    printf("%d\n", total + next());
    printf("%d\n", total - next());
    stack[top] = push();
    stack[top] = push() + 1;
    printf("%d %d %d\n", stack[0], stack[1], stack[2]);
}
