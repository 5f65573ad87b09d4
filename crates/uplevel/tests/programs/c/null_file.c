#include <stdio.h>
int main(void) {
    FILE *missing = fopen("no such file", "r");
    return fgetc(missing); /* FAULT */
}
