int down(int n) {
    char room[4000];
    room[n % 4000] = 1;
    return down(n + 1) + room[0]; /* FAULT */
}
int main(void) { return down(0); }
