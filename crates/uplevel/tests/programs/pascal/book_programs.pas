{ The standard's routine parameters, jumps out of routines and conformant arrays need no flag. }
program book(output);
label 99;
type row = array [1..3] of integer;
var grid: array [0..1] of row; letters: array ['a'..'c'] of char; word: packed array [1..2] of char;

function total(a: array [low..high: integer] of integer): integer;
var i: integer;
begin
  for i := low + 1 to high do a[low] := a[low] + a[i];
  total := a[low]
end;

procedure fill(var m: array [top..bottom: integer; left..right: integer] of integer);
var i, j: integer;
begin
  for i := top to bottom do for j := left to right do m[i, j] := 10 * i + j;
  m[top] := m[bottom]; m[top, left] := total(m[bottom])
end;

procedure each(procedure visit(n: integer));
var i: integer;
begin
  for i := 1 to 3 do visit(grid[0, i])
end;

procedure search(wanted: integer);
var seen: integer;
  procedure look(n: integer);
  begin
    seen := seen + 1;
    if n = wanted then begin writeln('found after ', seen); goto 99 end
  end;
begin
  seen := 0; each(look); writeln('not found')
end;

begin
  fill(grid); writeln(grid[0, 1], ' ', grid[1, 1]);
  search(5); search(12); writeln('never');
99:
  letters := 'xyz'; pack(letters, 'b', word); unpack(word, letters, 'a'); writeln(word, letters)
end.
