/* Measures records passed and returned by value: boxes that bounce in a room, and the area that they share. */
#include <stdio.h>

#define BODIES 60
#define ROOM 1000

typedef struct { int x, y; } Point;
typedef struct { Point low, high; } Box;
typedef struct { Box box; Point velocity; int bounces; } Body;

static Body bodies[BODIES];
static int seed = 1;

static int next_random(int bound) {
    seed = seed * 1061 % 999983;
    return seed % bound;
}

static Point point(int x, int y) {
    Point p;
    p.x = x;
    p.y = y;
    return p;
}

static Point random_point(int least, int spread) {
    int x = least + next_random(spread);
    return point(x, least + next_random(spread));
}

static Point add(Point a, Point b) { return point(a.x + b.x, a.y + b.y); }
static Point lower(Point a, Point b) { return point(a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y); }
static Point upper(Point a, Point b) { return point(a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y); }

static Box intersection(Box a, Box b) {
    Box shared;
    shared.low = upper(a.low, b.low);
    shared.high = lower(a.high, b.high);
    return shared;
}

static int area(Box b) {
    if (b.high.x <= b.low.x || b.high.y <= b.low.y)
        return 0;
    return (b.high.x - b.low.x) * (b.high.y - b.low.y);
}

static Body moved(Body b) {
    b.box.low = add(b.box.low, b.velocity);
    b.box.high = add(b.box.high, b.velocity);
    if (b.box.low.x < 0 || b.box.high.x > ROOM) {
        b.velocity.x = -b.velocity.x;
        b.bounces++;
    }
    if (b.box.low.y < 0 || b.box.high.y > ROOM) {
        b.velocity.y = -b.velocity.y;
        b.bounces++;
    }
    return b;
}

int main(void) {
    int steps, checksum = 0, bounces = 0;
    if (scanf("%d", &steps) != 1)
        return 1;
    for (int i = 0; i < BODIES; i++) {
        bodies[i].box.low = random_point(0, 800);
        bodies[i].box.high = add(bodies[i].box.low, random_point(20, 180));
        bodies[i].velocity = random_point(-9, 19);
        bodies[i].bounces = 0;
    }
    for (int step = 0; step < steps; step++) {
        int shared = 0;
        for (int i = 0; i < BODIES; i++)
            bodies[i] = moved(bodies[i]);
        for (int i = 0; i < BODIES; i++)
            for (int j = i + 1; j < BODIES; j++)
                shared += area(intersection(bodies[i].box, bodies[j].box));
        checksum = (checksum * 31 + shared) % 1000003;
    }
    for (int i = 0; i < BODIES; i++)
        bounces += bodies[i].bounces;
    printf("%d %d\n", checksum, bounces);
    return 0;
}
