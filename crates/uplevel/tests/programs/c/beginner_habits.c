#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
int main() {
    char name[20];
    int age;
    printf("%d\n", setlocale(LC_ALL, "Portuguese") == NULL);
    gets(name);
    fflush(stdin);
    scanf("%d", &age);
    printf("%s is %d, ação\n", name, age);
    printf("%d\n", system("cls"));
}
