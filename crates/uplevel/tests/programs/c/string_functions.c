#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
    char line[40] = "one, two;;three", other[12], *end;
    for (char *token = strtok(line, ",; "); token; token = strtok(NULL, ",; "))
        printf("%s/", token);
    strncpy(other, "abc", sizeof other);
    strncat(strcat(other, "de"), "fghij", 2);
    memmove(other + 1, other, 3);
    printf("%s %zu %d %d %d\n", other, strlen(other), strcmp(other, "aaz") < 0, strncmp(other, "aaz", 2), strcasecmp(line, "ONE"));
    printf("%s %s %s %s\n", strchr(other, 'c'), strrchr(other, 'a'), strstr(other, "ef"), strpbrk(other, "gb"));
    printf("%zu %zu %d %d\n", strspn(other, "ab"), strcspn(other, "e"), strstr(other, "x") == NULL, memchr(other, 0, 12) == other + 7);
    long number = strtol("  -0x1fz", &end, 0);
    printf("%ld %s %lu %d %g\n", number, end, strtoul("777", NULL, 8), atoi("12abc"), atof("1e3x"));
    number = strtol("99999999999999999999", NULL, 10);
    printf("%ld %s\n", number, strerror(errno));
    double real = strtod("0x.8p1e", &end);
    printf("%g %s\n", real, end);
    char *copy = strdup("MiXed 1!");
    for (char *at = copy; *at; at++)
        printf("%c%d ", toupper(*at), isalpha(*at) + isdigit(*at) + isspace(*at) + ispunct(*at));
    free(copy);
    printf("%d %d\n", isalpha(EOF), toupper(EOF));
}
