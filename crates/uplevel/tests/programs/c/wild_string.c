#include <string.h>
int main(void) {
    char *wild = (char *)0x7000000000;
    return strlen(wild); /* FAULT */
}
