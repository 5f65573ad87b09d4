{ Measures `case`: a stack machine runs a program that adds up the lengths of Collatz sequences. }
program Bytecode;

const
  Left = 0;
  Value = 1;
  Total = 2;

type
  TOpcode = (opPush, opLoad, opStore, opAdd, opSub, opMul, opDiv, opMod, opLess, opEqual, opJump, opJumpIfZero, opHalt);
  TInstruction = record
    opcode: TOpcode;
    operand: longint
  end;

var
  code: array[0..99] of TInstruction;
  variables: array[Left..Total] of longint;
  size, steps: longint;

procedure Emit(opcode: TOpcode; operand: longint);
begin
  code[size].opcode := opcode;
  code[size].operand := operand;
  inc(size)
end;

{ Pushes `variable opcode constant`. }
procedure EmitOperation(variable: longint; opcode: TOpcode; constant: longint);
begin
  Emit(opLoad, variable);
  Emit(opPush, constant);
  Emit(opcode, 0)
end;

procedure Assemble;
var
  toEnd, toOdd, inner: longint;
begin
  size := 0;
  Emit(opPush, 0); Emit(opLoad, Left); Emit(opLess, 0);
  toEnd := size;
  Emit(opJumpIfZero, 0);
  EmitOperation(Left, opMod, 10000); Emit(opPush, 1); Emit(opAdd, 0); Emit(opStore, Value);
  EmitOperation(Left, opSub, 1); Emit(opStore, Left);
  inner := size;
  EmitOperation(Value, opSub, 1); Emit(opJumpIfZero, 0);
  EmitOperation(Total, opAdd, 1); Emit(opStore, Total);
  EmitOperation(Value, opMod, 2); Emit(opPush, 0); Emit(opEqual, 0);
  toOdd := size;
  Emit(opJumpIfZero, 0);
  EmitOperation(Value, opDiv, 2); Emit(opStore, Value); Emit(opJump, inner);
  code[toOdd].operand := size;
  EmitOperation(Value, opMul, 3); Emit(opPush, 1); Emit(opAdd, 0); Emit(opStore, Value); Emit(opJump, inner);
  code[toEnd].operand := size;
  Emit(opHalt, 0)
end;

function Run: longint;
var
  stack: array[1..16] of longint;
  current: TInstruction;
  top, pc, steps: longint;
  running: boolean;
begin
  top := 0;
  pc := 0;
  steps := 0;
  running := true;
  while running do
  begin
    current := code[pc];
    inc(pc);
    inc(steps);
    case current.opcode of
      opPush: begin inc(top); stack[top] := current.operand end;
      opLoad: begin inc(top); stack[top] := variables[current.operand] end;
      opStore: begin variables[current.operand] := stack[top]; dec(top) end;
      opAdd: begin dec(top); stack[top] := stack[top] + stack[top + 1] end;
      opSub: begin dec(top); stack[top] := stack[top] - stack[top + 1] end;
      opMul: begin dec(top); stack[top] := stack[top] * stack[top + 1] end;
      opDiv: begin dec(top); stack[top] := stack[top] div stack[top + 1] end;
      opMod: begin dec(top); stack[top] := stack[top] mod stack[top + 1] end;
      opLess: begin dec(top); stack[top] := ord(stack[top] < stack[top + 1]) end;
      opEqual: begin dec(top); stack[top] := ord(stack[top] = stack[top + 1]) end;
      opJump: pc := current.operand;
      opJumpIfZero:
        begin
          if stack[top] = 0 then
            pc := current.operand;
          dec(top)
        end;
      opHalt: running := false
    end
  end;
  Run := steps
end;

begin
  readln(variables[Left]);
  variables[Total] := 0;
  Assemble;
  steps := Run;
  writeln(variables[Total], ' ', steps)
end.
