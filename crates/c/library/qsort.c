/* A merge sort that compares in glibc's order, so equal elements end up where they do there. */

typedef int comparison(const void *, const void *);

static void copy(char *to, const char *from, unsigned long bytes)
{
    if (bytes == sizeof(int))
        *(int *)to = *(const int *)from;
    else if (bytes == sizeof(long))
        *(long *)to = *(const long *)from;
    else
        __copy(to, from, bytes);
}

static void merge_sort(char *base, unsigned long count, unsigned long size, comparison *compare, char *spare)
{
    unsigned long half = count / 2;
    char *left = base, *middle = base + half * size, *right = middle, *end = base + count * size, *to = spare;

    if (half > 1)
        merge_sort(left, half, size, compare, spare);
    if (count - half > 1)
        merge_sort(right, count - half, size, compare, spare);
    for (; left < middle && right < end; to += size) {
        if (compare(left, right) <= 0) {
            copy(to, left, size);
            left += size;
        } else {
            copy(to, right, size);
            right += size;
        }
    }
    if (left < middle)
        copy(to, left, middle - left);
    __copy(base, spare, right - base);
}

void qsort(void *base, unsigned long count, unsigned long size, comparison *compare)
{
    if (count > 1) {
        char *spare = __allocate(count * size);
        merge_sort(base, count, size, compare, spare);
        __free(spare);
    }
}
