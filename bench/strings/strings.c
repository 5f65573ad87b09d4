/* Measures short strings: building, searching, cutting, reversing and comparing lines of words. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char *syllables[8] = {"an", "na", "to", "ot", "ri", "e", "str", "ing"};
static int seed = 1;

static int next_random(int bound) {
    seed = seed * 1061 % 999983;
    return seed % bound;
}

static void make_line(char *line) {
    line[0] = '\0';
    while (strlen(line) < 70) {
        int count = 1 + next_random(4);
        for (int i = 0; i < count; i++)
            strcat(line, syllables[next_random(8)]);
        strcat(line, " ");
    }
}

static void reverse(char *to, const char *from) {
    int length = strlen(from);
    for (int i = 0; i < length; i++)
        to[i] = from[length - 1 - i];
    to[length] = '\0';
}

int main(void) {
    char line[256], title[256], word[256], backwards[256], last[256] = "";
    int lines, palindromes = 0, matches = 0, checksum = 0;
    if (scanf("%d", &lines) != 1)
        return 1;
    for (int n = 0; n < lines; n++) {
        make_line(line);
        if (strstr(line, "string") != NULL)
            matches++;
        title[0] = '\0';
        char *rest = line, *space;
        while ((space = strchr(rest, ' ')) != NULL) {
            strncpy(word, rest, space - rest);
            word[space - rest] = '\0';
            rest = space + 1;
            reverse(backwards, word);
            if (strcmp(word, backwards) == 0)
                palindromes++;
            if (strcmp(word, last) > 0)
                strcpy(last, word);
            word[0] = toupper(word[0]);
            strcat(title, word);
        }
        for (int i = 0; title[i] != '\0'; i++)
            checksum = (checksum * 31 + title[i]) % 1000003;
    }
    printf("%d %d %d %s\n", palindromes, matches, checksum, last);
    return 0;
}
