type point = record x: byte; y: longint end;
var a: array [3..6] of integer; points: array [boolean] of point; d: array of point;

function sum(values: array of integer): longint;
var i: integer;
  procedure spoil; begin values[0] := 0 end;
begin
  sum := 0;
  for i := 0 to high(values) do sum := sum + values[i];
  if length(values) > 0 then spoil
end;

procedure number(var values: array of integer; start: integer);
var i: integer;
begin
  for i := low(values) to high(values) do values[i] := start + i
end;

procedure show(const all: array of point; names: array of string);
begin
  writeln(all[high(all)].y, ' ', sizeof(all), ' ', names[1])
end;

begin
  number(a, 10); writeln(sum(a), ' ', a[3], ' ', sum([1, 2, a[4]]), ' ', sum([]), ' ', sum(a[6]));
  points[true].y := 8; setlength(d, 3); d[2].y := 9;
  show(points, ['a', 'bc']); show(d, ['d', 'e' + 'f'])
end.
