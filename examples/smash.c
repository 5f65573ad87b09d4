void mark(int at) {
    long row[2];
    row[at] = 7;
}

int main(void) {
    mark(5);
}
