#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *copy_of(const char *text) {
    char *copy = malloc(strlen(text));
    return strcpy(copy, text);
}

int main(void) {
    puts(copy_of("Glasgow"));
}
