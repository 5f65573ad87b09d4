{ Formulas over sets of different widths, with members that are not constant. }
program SetFormulas;

type
  Bytes = set of byte;

var
  digits: set of 1..9;
  middle: set of 20..100;
  all: Bytes;
  rows: array[0..1] of Bytes;
  i, j, calls: longint;

procedure Show(s: Bytes);
var
  member: byte;
begin
  for member in s do
    write(member, ' ');
  writeln('.')
end;

function NextRow: longint;
begin
  inc(calls);
  NextRow := calls mod 2
end;

begin
  i := 7;
  j := 200;
  calls := 0;
  digits := [1, 2];
  digits := digits + [i] - [j, 1];
  Show(digits);
  middle := [31, 32, 63, 64, 100];
  all := digits + middle + [j, 255];
  Show(all);
  digits := all * [1..9];
  Show(digits);
  all := middle >< all - [j];
  Show(all);
  all := all + [j];
  all := all - [i];
  Show(all);
  Show([i..i + 2] + middle * [i + 57]);
  rows[0] := [];
  rows[1] := [128];
  include(rows[NextRow], j);
  exclude(rows[1], 128);
  Show(rows[0] + rows[1]);
  writeln(calls, ' ', digits <= all, ' ', all + [i] >= digits, ' ', rows[1] = [j], ' ', rows[0] <> [])
end.
