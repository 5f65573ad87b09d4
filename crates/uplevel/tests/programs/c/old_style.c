main()
{
    double half();
    int count = twice(4);
    greet("you");
    printf("%d %g %d\n", count, half(3.0f, 'a'), (int)strlen("four"));
    printf("%g %d\n", sqrt(16), remove_one(3));
};
twice(n) { return 2 * n; }
void greet(char *name) { printf("hello %s\n", name); }
double half(x, unused) float x; char unused; { return x / 2; }
static_count;
remove_one(int n) { return n - 1; }
