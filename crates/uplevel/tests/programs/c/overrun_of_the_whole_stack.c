int main(void) {
    static int *at;
    int small[4];
    for (at = small;; at++)
        *at = 0; /* FAULT */
}
