type
  shape = record
    name: string[7];
    case kind: (circle, box) of
      circle: (radius: real);
      box: (width, height: integer)
  end;
  bytes = packed record case boolean of true: (whole: longint); false: (parts: array [0..3] of byte) end;
  tight = packed record a: byte; b: longint end;
  loose = record a: byte; b: longint end;
  pair = record x, y: integer end;
const
  shapes: array [1..2] of shape = ((name: 'round'; kind: circle; radius: 1.5), (name: 'square'; kind: box; width: 2; height: 3));
  table: array [1..2, 1..2] of integer = ((1, 2), (3, (1 + 1) * 2));
var i: integer; b: bytes; p: pair; row: array [1..4] of integer; q: ^integer; alias: byte absolute b; heap: ^loose;

function swapped(const p: pair): pair;
begin
  swapped.x := p.y; swapped.y := p.x
end;

procedure counted;
const calls: integer = 0;
var fresh: integer = 10;
begin
  inc(calls); fresh += calls; write(calls, ':', fresh, ' ')
end;

procedure wipe(var anything; size: integer);
begin
  fillchar(anything, size, 1)
end;

begin
  i := 1;
  while i <= 2 do
    with shapes[i] do begin
      inc(i);
      case kind of circle: writeln(name, radius:4:1); box: writeln(name, width * height:4) end
    end;
  b.whole := $01020304; writeln(b.parts[0], alias, ' ', sizeof(tight), sizeof(loose), ' ', sizeof(shape), ' ', table[2, 2]);
  p.x := 1; p.y := 2; p := swapped(p); writeln(p.x, p.y, swapped(p).x);
  counted; counted;
  wipe(row, sizeof(row)); row[1] := 5; move(row[1], row[3], 2 * sizeof(integer)); q := @row[2]; inc(q); writeln(q^, ' ', q[1]);
  getmem(heap, sizeof(loose)); heap^ := default(loose); writeln(heap^.b); freemem(heap)
end.
