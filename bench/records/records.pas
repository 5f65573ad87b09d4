{ Measures records passed and returned by value: boxes that bounce in a room, and the area that they share. }
program Records;

const
  Count = 60;
  Room = 1000;

type
  TPoint = record
    x, y: longint
  end;
  TBox = record
    low, high: TPoint
  end;
  TBody = record
    box: TBox;
    velocity: TPoint;
    bounces: longint
  end;

var
  bodies: array[1..Count] of TBody;
  seed, steps, step, i, j, shared, checksum, total: longint;

function NextRandom(bound: longint): longint;
begin
  seed := seed * 1061 mod 999983;
  NextRandom := seed mod bound
end;

function Point(x, y: longint): TPoint;
var
  p: TPoint;
begin
  p.x := x;
  p.y := y;
  Point := p
end;

function RandomPoint(least, spread: longint): TPoint;
var
  x: longint;
begin
  x := least + NextRandom(spread);
  RandomPoint := Point(x, least + NextRandom(spread))
end;

function Add(a, b: TPoint): TPoint;
begin
  Add := Point(a.x + b.x, a.y + b.y)
end;

function Lower(a, b: TPoint): TPoint;
begin
  if b.x < a.x then a.x := b.x;
  if b.y < a.y then a.y := b.y;
  Lower := a
end;

function Upper(a, b: TPoint): TPoint;
begin
  if b.x > a.x then a.x := b.x;
  if b.y > a.y then a.y := b.y;
  Upper := a
end;

function Intersection(a, b: TBox): TBox;
var
  shared: TBox;
begin
  shared.low := Upper(a.low, b.low);
  shared.high := Lower(a.high, b.high);
  Intersection := shared
end;

function Area(b: TBox): longint;
begin
  if (b.high.x <= b.low.x) or (b.high.y <= b.low.y) then
    Area := 0
  else
    Area := (b.high.x - b.low.x) * (b.high.y - b.low.y)
end;

function Moved(b: TBody): TBody;
begin
  with b do
  begin
    box.low := Add(box.low, velocity);
    box.high := Add(box.high, velocity);
    if (box.low.x < 0) or (box.high.x > Room) then
    begin
      velocity.x := -velocity.x;
      inc(bounces)
    end;
    if (box.low.y < 0) or (box.high.y > Room) then
    begin
      velocity.y := -velocity.y;
      inc(bounces)
    end
  end;
  Moved := b
end;

begin
  readln(steps);
  seed := 1;
  for i := 1 to Count do
    with bodies[i] do
    begin
      box.low := RandomPoint(0, 800);
      box.high := Add(box.low, RandomPoint(20, 180));
      velocity := RandomPoint(-9, 19);
      bounces := 0
    end;
  checksum := 0;
  for step := 1 to steps do
  begin
    shared := 0;
    for i := 1 to Count do
      bodies[i] := Moved(bodies[i]);
    for i := 1 to Count do
      for j := i + 1 to Count do
        shared := shared + Area(Intersection(bodies[i].box, bodies[j].box));
    checksum := (checksum * 31 + shared) mod 1000003
  end;
  total := 0;
  for i := 1 to Count do
    total := total + bodies[i].bounces;
  writeln(checksum, ' ', total)
end.
