{$mode objfpc}
type operation = function(a, b: integer): integer; action = procedure;
var f: operation; act: action; n: integer;

function add(a, b: integer): integer; begin add := a + b end;
function subtract(a, b: integer): integer; begin exit(a - b) end;
procedure greet; begin write('hi ') end;
const operations: array [0..1] of operation = (@add, @subtract);

procedure show(n: integer); begin write('integer ') end;
procedure show(n: int64); begin write('int64 ') end;
procedure show(x: double); begin write('real ') end;
procedure show(c: char); begin write('char ') end;
procedure show(const s: string; times: integer = 2); begin write('string', times, ' ') end;

function is_odd(n: integer): boolean; forward;
function is_even(n: integer): boolean; begin result := (n = 0) or is_odd(n - 1) end;
function is_odd(n: integer): boolean; begin result := (n <> 0) and is_even(n - 1) end;

function next: integer; begin inc(n); next := n; next := next * 10 end;
function depth: integer; begin dec(n); if n = 0 then depth := 0 else depth := depth() + 1 end;
procedure three(a, b, c: integer); begin writeln(a, ' ', b, ' ', c) end;

begin
  f := @add; act := @greet; act; act(); writeln(f(1, 2), operations[1](5, 1), f = @add, assigned(f));
  show(1); show(n + n); show(1.5); show('c'); show('text'); show('text', 3); writeln(is_even(10));
  three(next, next, next); three(next, n, 0); three(n, next, n); three(next, n, next);
  next; writeln(depth)
end.
