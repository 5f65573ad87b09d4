{ Measures dynamic programming on a table: the edit distance and longest common subsequence of two sequences. }
program Alignment;

const
  Longest = 500;

var
  a, b: array[1..Longest] of longint;
  table: array[0..Longest, 0..Longest] of longint;
  seed, n, rounds, r, i, distances, lengths: longint;

function NextRandom(bound: longint): longint;
begin
  seed := seed * 1061 mod 999983;
  NextRandom := seed mod bound
end;

function Min(x, y: longint): longint;
begin
  if x < y then Min := x else Min := y
end;

function Max(x, y: longint): longint;
begin
  if x > y then Max := x else Max := y
end;

function EditDistance(n: longint): longint;
var
  i, j, replaced: longint;
begin
  for i := 0 to n do
  begin
    table[i, 0] := i;
    table[0, i] := i
  end;
  for i := 1 to n do
    for j := 1 to n do
    begin
      replaced := table[i - 1, j - 1] + ord(a[i] <> b[j]);
      table[i, j] := Min(replaced, Min(table[i - 1, j], table[i, j - 1]) + 1)
    end;
  EditDistance := table[n, n]
end;

function CommonLength(n: longint): longint;
var
  i, j: longint;
begin
  for i := 0 to n do
  begin
    table[i, 0] := 0;
    table[0, i] := 0
  end;
  for i := 1 to n do
    for j := 1 to n do
      if a[i] = b[j] then
        table[i, j] := table[i - 1, j - 1] + 1
      else
        table[i, j] := Max(table[i - 1, j], table[i, j - 1]);
  CommonLength := table[n, n]
end;

begin
  readln(n, rounds);
  seed := 1;
  distances := 0;
  lengths := 0;
  for r := 1 to rounds do
  begin
    for i := 1 to n do
    begin
      a[i] := NextRandom(20);
      b[i] := NextRandom(20)
    end;
    distances := distances + EditDistance(n);
    lengths := lengths + CommonLength(n)
  end;
  writeln(distances, ' ', lengths)
end.
