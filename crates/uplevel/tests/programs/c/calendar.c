#include <stdio.h>
#include <time.h>
int main(void) {
    time_t moments[] = { 0, 951782400, 1609459199, -86401, 4102444800 };
    char text[160];
    for (int i = 0; i < 5; i++) {
        strftime(text, sizeof text, "%a %A %b %d %e %F %T %I%p %j %U %W %G-%V %u %y %D %%", gmtime(&moments[i]));
        printf("%s %s", text, asctime(gmtime(&moments[i])));
    }
    struct tm date = { .tm_year = 124, .tm_mon = 13, .tm_mday = 0, .tm_hour = 12 };
    mktime(&date);
    printf("%d-%d-%d %d %d %g\n", date.tm_year, date.tm_mon, date.tm_mday, date.tm_wday, date.tm_yday, difftime(5, 7));
}
