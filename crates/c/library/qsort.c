/* A merge sort that compares in glibc's order, so equal elements end up where they do there. */

typedef int comparison(const void *, const void *);

static void merge_sort(char *base, unsigned long count, unsigned long size, comparison *compare, char *spare)
{
    unsigned long half = count / 2;
    char *left = base, *middle = base + half * size, *right = middle, *end = base + count * size, *to = spare;

    if (half > 1)
        merge_sort(left, half, size, compare, spare);
    if (count - half > 1)
        merge_sort(right, count - half, size, compare, spare);
    do {
        /* The outcome is as good as random, so it chooses by arithmetic and not by a branch. */
        unsigned long is_right = -(unsigned long)(compare(left, right) > 0);
        char *from = left + ((right - left) & is_right);

        left += size & ~is_right;
        right += size & is_right;
        if (size == 4) {
            __copy(to, from, 4);
        } else if (size - 8 <= 8) {
            __copy(to, from, 8);
            __copy(to + size - 8, from + size - 8, 8);
        } else {
            __copy(to, from, size);
        }
        to += size;
    } while (left < middle && right < end);
    if (right == middle)
        return;
    if (left < middle)
        __copy(to, left, middle - left);
    __copy(base, spare, right - base);
}

void qsort(void *base, unsigned long count, unsigned long size, comparison *compare)
{
    if (count > 1 && size > 0) {
        char *spare = __allocate(count * size);
        merge_sort(base, count, size, compare, spare);
        __free(spare);
    }
}
