#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
    struct { int id; double score; } written[2] = { { 1, 2.5 }, { 2, 7 } }, read[3];
    char line[8], *whole = NULL;
    size_t room = 0;
    FILE *file = fopen("scratch.txt", "w");
    fprintf(file, "%d apples and pears\nend", 12);
    fclose(file);
    file = fopen("scratch.txt", "a+");
    fputs("ing\n", file);
    rewind(file);
    printf("%s|", fgets(line, sizeof line, file));
    printf("%ld|", ftell(file));
    ungetc('X', file);
    printf("%zd ", getline(&whole, &room, file));
    printf("%zu %s", room, whole);
    fseek(file, -4, SEEK_END);
    while (!feof(file))
        printf("%d ", fgetc(file));
    fclose(file);
    printf("%d ", rename("scratch.txt", "moved.txt"));
    file = fopen("scratch.txt", "r");
    printf("%d %d\n", file == NULL, errno == ENOENT);
    freopen("moved.txt", "r", stdin);
    printf("%c ", getchar());
    printf("%d\n", remove("moved.txt"));
    file = tmpfile();
    fwrite(written, sizeof *written, 2, file);
    rewind(file);
    size_t count = fread(read, sizeof *read, 3, file);
    printf("%zu %d %g %d\n", count, read[1].id, read[0].score, feof(file));
    free(whole);
}
