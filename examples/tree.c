#include <stdlib.h>

struct node { int key; struct node *left, *right; };

struct node *insert(struct node *tree, int key) {
    if (tree == NULL) {
        tree = calloc(1, sizeof *tree);
        tree->key = key;
    } else if (key < tree->key)
        tree->left = insert(tree->left, key);
    else
        tree->right = insert(tree->right, key);
    return tree;
}

int main(void) {
    struct node *root = NULL;
    for (int i = 0; i < 30; i++)
        root = insert(root, (i * 19 + 15) % 31);
    return 0;
}
