/* Measures `switch`: a stack machine runs a program that adds up the lengths of Collatz sequences. */
#include <stdio.h>

typedef enum { PUSH, LOAD, STORE, ADD, SUB, MUL, DIV, MOD, LESS, EQUAL, JUMP, JUMP_IF_ZERO, HALT } Opcode;
typedef struct { Opcode opcode; int operand; } Instruction;
enum { LEFT, VALUE, TOTAL, VARIABLES };

static Instruction code[100];
static int length, variables[VARIABLES];

static int emit(Opcode opcode, int operand) {
    code[length].opcode = opcode;
    code[length].operand = operand;
    return length++;
}

/* Pushes `variable opcode constant`. */
static void emit_operation(int variable, Opcode opcode, int constant) {
    emit(LOAD, variable);
    emit(PUSH, constant);
    emit(opcode, 0);
}

static void assemble(void) {
    emit(PUSH, 0); emit(LOAD, LEFT); emit(LESS, 0);
    int to_end = emit(JUMP_IF_ZERO, 0);
    emit_operation(LEFT, MOD, 10000); emit(PUSH, 1); emit(ADD, 0); emit(STORE, VALUE);
    emit_operation(LEFT, SUB, 1); emit(STORE, LEFT);
    int inner = length;
    emit_operation(VALUE, SUB, 1); emit(JUMP_IF_ZERO, 0);
    emit_operation(TOTAL, ADD, 1); emit(STORE, TOTAL);
    emit_operation(VALUE, MOD, 2); emit(PUSH, 0); emit(EQUAL, 0);
    int to_odd = emit(JUMP_IF_ZERO, 0);
    emit_operation(VALUE, DIV, 2); emit(STORE, VALUE); emit(JUMP, inner);
    code[to_odd].operand = length;
    emit_operation(VALUE, MUL, 3); emit(PUSH, 1); emit(ADD, 0); emit(STORE, VALUE); emit(JUMP, inner);
    code[to_end].operand = length;
    emit(HALT, 0);
}

static int run(void) {
    int stack[16], top = 0, pc = 0, steps = 0, running = 1;
    while (running) {
        Instruction current = code[pc++];
        steps++;
        switch (current.opcode) {
        case PUSH: stack[top++] = current.operand; break;
        case LOAD: stack[top++] = variables[current.operand]; break;
        case STORE: variables[current.operand] = stack[--top]; break;
        case ADD: top--; stack[top - 1] += stack[top]; break;
        case SUB: top--; stack[top - 1] -= stack[top]; break;
        case MUL: top--; stack[top - 1] *= stack[top]; break;
        case DIV: top--; stack[top - 1] /= stack[top]; break;
        case MOD: top--; stack[top - 1] %= stack[top]; break;
        case LESS: top--; stack[top - 1] = stack[top - 1] < stack[top]; break;
        case EQUAL: top--; stack[top - 1] = stack[top - 1] == stack[top]; break;
        case JUMP: pc = current.operand; break;
        case JUMP_IF_ZERO:
            if (stack[--top] == 0)
                pc = current.operand;
            break;
        case HALT: running = 0; break;
        }
    }
    return steps;
}

int main(void) {
    if (scanf("%d", &variables[LEFT]) != 1)
        return 1;
    assemble();
    int steps = run();
    printf("%d %d\n", variables[TOTAL], steps);
    return 0;
}
