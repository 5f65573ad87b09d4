#include <stdio.h>
struct node { int value; struct node *next; };
int main(void) {
    struct node last = { 1, NULL };
    puts("before");
    return last.next->value; /* FAULT */
}
