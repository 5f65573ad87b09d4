#include <stdlib.h>
int main(void) {
    qsort(NULL, 2, 4, NULL); /* FAULT */
}
