/* Measures a graph search: shortest paths over adjacency lists, with a binary heap. */
#include <stdio.h>
#include <stdlib.h>

#define MOST 20000
#define DEGREE 5
#define FAR 1000000000

typedef struct Edge { int target, weight; struct Edge *next; } Edge;
typedef struct { int node, distance; } Entry;

static Edge *edges[MOST];
static Entry heap[MOST * DEGREE + 2];
static int distance[MOST], heap_size, seed = 1;

static int next_random(int bound) {
    seed = seed * 1061 % 999983;
    return seed % bound;
}

static void connect(int source, int target) {
    Edge *edge = malloc(sizeof(Edge));
    edge->target = target;
    edge->weight = 1 + next_random(100);
    edge->next = edges[source];
    edges[source] = edge;
}

static void push(int node, int length) {
    int i = ++heap_size;
    while (i > 1 && heap[i / 2].distance > length) {
        heap[i] = heap[i / 2];
        i /= 2;
    }
    heap[i].node = node;
    heap[i].distance = length;
}

static Entry pop(void) {
    Entry nearest = heap[1], last = heap[heap_size--];
    int i = 1;
    while (2 * i <= heap_size) {
        int child = 2 * i;
        if (child < heap_size && heap[child + 1].distance < heap[child].distance)
            child++;
        if (heap[child].distance >= last.distance)
            break;
        heap[i] = heap[child];
        i = child;
    }
    heap[i] = last;
    return nearest;
}

static void search(int n, int source) {
    for (int i = 0; i < n; i++)
        distance[i] = FAR;
    distance[source] = 0;
    push(source, 0);
    while (heap_size > 0) {
        Entry nearest = pop();
        if (nearest.distance > distance[nearest.node])
            continue;
        for (Edge *edge = edges[nearest.node]; edge != NULL; edge = edge->next) {
            int length = nearest.distance + edge->weight;
            if (length < distance[edge->target]) {
                distance[edge->target] = length;
                push(edge->target, length);
            }
        }
    }
}

int main(void) {
    int n, searches, checksum = 0;
    if (scanf("%d %d", &n, &searches) != 2)
        return 1;
    for (int i = 0; i < n; i++) {
        connect(i, (i + 1) % n);
        for (int k = 1; k < DEGREE; k++)
            connect(i, next_random(n));
    }
    for (int s = 0; s < searches; s++) {
        search(n, next_random(n));
        for (int i = 0; i < n; i++)
            checksum = (checksum * 31 + distance[i]) % 1000003;
    }
    printf("%d\n", checksum);
    for (int i = 0; i < n; i++)
        while (edges[i] != NULL) {
            Edge *edge = edges[i];
            edges[i] = edge->next;
            free(edge);
        }
    return 0;
}
