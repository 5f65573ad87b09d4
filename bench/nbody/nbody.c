/* Measures floating point: planets in nearly circular orbits, advanced in small steps. */
#include <math.h>
#include <stdio.h>

#define BODIES 8

typedef struct { double x, y, z, vx, vy, vz, mass; } Body;

static Body bodies[BODIES];

static void advance(double dt) {
    for (int i = 0; i < BODIES; i++)
        for (int j = i + 1; j < BODIES; j++) {
            Body *a = &bodies[i], *b = &bodies[j];
            double dx = a->x - b->x, dy = a->y - b->y, dz = a->z - b->z;
            double squared = dx * dx + dy * dy + dz * dz;
            double pull = dt / (squared * sqrt(squared));
            a->vx -= dx * b->mass * pull;
            a->vy -= dy * b->mass * pull;
            a->vz -= dz * b->mass * pull;
            b->vx += dx * a->mass * pull;
            b->vy += dy * a->mass * pull;
            b->vz += dz * a->mass * pull;
        }
    for (int i = 0; i < BODIES; i++) {
        bodies[i].x += dt * bodies[i].vx;
        bodies[i].y += dt * bodies[i].vy;
        bodies[i].z += dt * bodies[i].vz;
    }
}

static double energy(void) {
    double sum = 0;
    for (int i = 0; i < BODIES; i++) {
        Body *a = &bodies[i];
        sum += a->mass * (a->vx * a->vx + a->vy * a->vy + a->vz * a->vz) / 2;
        for (int j = i + 1; j < BODIES; j++) {
            double dx = a->x - bodies[j].x, dy = a->y - bodies[j].y, dz = a->z - bodies[j].z;
            sum -= a->mass * bodies[j].mass / sqrt(dx * dx + dy * dy + dz * dz);
        }
    }
    return sum;
}

int main(void) {
    int steps;
    if (scanf("%d", &steps) != 1)
        return 1;
    double radius = 4;
    bodies[0].mass = 1024;
    for (int i = 1; i < BODIES; i++) {
        bodies[i].x = radius;
        bodies[i].z = radius / 64;
        bodies[i].vy = sqrt(bodies[0].mass / radius);
        bodies[i].mass = i * 0.0078125;
        radius = radius * 1.75;
    }
    printf("%.6f\n", energy());
    for (int step = 0; step < steps; step++)
        advance(0.0009765625);
    printf("%.6f\n", energy());
    for (int i = 0; i < BODIES; i++)
        printf("%10.3f%10.3f%10.3f\n", bodies[i].x, bodies[i].y, bodies[i].z);
    return 0;
}
