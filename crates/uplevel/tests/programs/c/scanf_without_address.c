#include <stdio.h>
int main(void) {
    int n = 5;
    sscanf("1", "%d", n); /* FAULT */
}
