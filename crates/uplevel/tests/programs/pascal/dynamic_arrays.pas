{$mode objfpc}{$H+}
type
  row = array of integer;
  tree = record name: string; children: array of tree end;
const primes: row = (2, 3, 5);
var a, b: row; grid: array of row; words: array of string; t: tree; i, j: integer; w: string;

procedure show(const values: array of integer);
var value: integer;
begin
  write(low(values), '..', high(values), ':');
  for value in values do write(' ', value);
  writeln
end;

function count(const t: tree): integer;
var i: integer;
begin
  result := 1;
  for i := 0 to high(t.children) do inc(result, count(t.children[i]))
end;

begin
  show(a); setlength(a, 3); a[1] := 7; b := a; b[0] := 1; show(a);
  setlength(b, 4); b[0] := 2; show(a); show(b); show(copy(b, 1, 2)); show(primes);
  b := [4, 5, 6]; insert(9, b, 1); delete(b, 0, 1); insert(primes, b, 9); show(b);
  b := nil; writeln(b = nil, assigned(a), length(b));
  setlength(grid, 2, 3);
  for i := 0 to 1 do for j := 0 to 2 do grid[i, j] := i * 10 + j;
  setlength(grid[0], 1); show(grid[0]); show(grid[1]);
  for i := 1 to 300 do begin setlength(words, i); str(i, words[i - 1]) end;
  setlength(words, 3); for w in words do write(w, ' ');
  setlength(t.children, 2); setlength(t.children[1].children, 3); t.children[1].name := 'inner'; write(count(t), ' ');
  t := t.children[1]; writeln(t.name, count(t))
end.
