/* Measures text files: writes a table of sales, reads it back by fields, then again by characters. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FILE_NAME "sales.txt"

static const char *goods[5] = {"apples", "brown bread", "cheese", "dried figs", "eggs"};
static int seed = 1, checksum, letters, digits, lines;

static int next_random(int bound) {
    seed = seed * 1061 % 999983;
    return seed % bound;
}

static FILE *open_sales(const char *mode) {
    FILE *file = fopen(FILE_NAME, mode);
    if (file == NULL)
        exit(1);
    return file;
}

static void write_sales(int count) {
    FILE *file = open_sales("w");
    for (int i = 1; i <= count; i++) {
        int amount = next_random(100);
        int price = next_random(10000);
        fprintf(file, "%d %4d %d %s\n", i, amount, price, goods[next_random(5)]);
    }
    fclose(file);
}

static void add_up_sales(void) {
    FILE *file = open_sales("r");
    int number, amount, price;
    char name[80];
    while (fscanf(file, "%d %d %d", &number, &amount, &price) == 3 && fgets(name, sizeof name, file)) {
        int length = strlen(name) - 1;
        checksum = (checksum * 31 + number + amount * price + length) % 1000003;
    }
    fclose(file);
}

static void count_characters(void) {
    FILE *file = open_sales("r");
    int c;
    while ((c = fgetc(file)) != EOF)
        if (c == '\n')
            lines++;
        else if (c >= '0' && c <= '9')
            digits++;
        else if (c >= 'a' && c <= 'z')
            letters++;
    fclose(file);
}

int main(void) {
    int count, rounds;
    if (scanf("%d %d", &count, &rounds) != 2)
        return 1;
    for (int round = 0; round < rounds; round++) {
        write_sales(count);
        add_up_sales();
        count_characters();
        remove(FILE_NAME);
    }
    printf("%d %d %d %d\n", checksum, lines, digits, letters);
    return 0;
}
