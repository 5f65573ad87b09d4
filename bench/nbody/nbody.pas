{ Measures floating point: planets in nearly circular orbits, advanced in small steps. }
program NBody;

const
  Last = 7;

type
  Body = record
    x, y, z, vx, vy, vz, mass: double
  end;

var
  bodies: array[0..Last] of Body;
  radius: double;
  steps, i: longint;

procedure Attract(var a, b: Body; dt: double);
var
  dx, dy, dz, squared, pull: double;
begin
  dx := a.x - b.x;
  dy := a.y - b.y;
  dz := a.z - b.z;
  squared := dx * dx + dy * dy + dz * dz;
  pull := dt / (squared * sqrt(squared));
  a.vx := a.vx - dx * b.mass * pull;
  a.vy := a.vy - dy * b.mass * pull;
  a.vz := a.vz - dz * b.mass * pull;
  b.vx := b.vx + dx * a.mass * pull;
  b.vy := b.vy + dy * a.mass * pull;
  b.vz := b.vz + dz * a.mass * pull
end;

procedure Advance(dt: double);
var
  i, j: longint;
begin
  for i := 0 to Last do
    for j := i + 1 to Last do
      Attract(bodies[i], bodies[j], dt);
  for i := 0 to Last do
    with bodies[i] do
    begin
      x := x + dt * vx;
      y := y + dt * vy;
      z := z + dt * vz
    end
end;

function Energy: double;
var
  sum: double;
  i, j: longint;
begin
  sum := 0;
  for i := 0 to Last do
    with bodies[i] do
    begin
      sum := sum + mass * (sqr(vx) + sqr(vy) + sqr(vz)) / 2;
      for j := i + 1 to Last do
        sum := sum - mass * bodies[j].mass / sqrt(sqr(x - bodies[j].x) + sqr(y - bodies[j].y) + sqr(z - bodies[j].z))
    end;
  Energy := sum
end;

begin
  readln(steps);
  radius := 4;
  for i := 0 to Last do
    with bodies[i] do
    begin
      x := 0; y := 0; z := 0;
      vx := 0; vy := 0; vz := 0;
      if i = 0 then
        mass := 1024
      else
      begin
        x := radius;
        z := radius / 64;
        vy := sqrt(bodies[0].mass / radius);
        mass := i * 0.0078125;
        radius := radius * 1.75
      end
    end;
  writeln(Energy:0:6);
  for i := 1 to steps do
    Advance(0.0009765625);
  writeln(Energy:0:6);
  for i := 0 to Last do
    writeln(bodies[i].x:10:3, bodies[i].y:10:3, bodies[i].z:10:3)
end.
