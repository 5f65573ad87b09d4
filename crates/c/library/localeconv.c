#include <locale.h>

struct lconv *localeconv(void)
{
    static struct lconv plain = { ".", "", "", "", "", "", "", "", "", "", 127, 127, 127, 127, 127, 127, 127, 127 };

    return &plain;
}
