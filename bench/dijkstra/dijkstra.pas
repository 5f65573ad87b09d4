{ Measures a graph search: shortest paths over adjacency lists, with a binary heap. }
program Dijkstra;

const
  Most = 20000;
  Degree = 5;
  Unreached = 1000000000;

type
  Link = ^Edge;
  Edge = record
    target, weight: longint;
    next: Link
  end;
  Entry = record
    node, distance: longint
  end;

var
  edges: array[0..Most - 1] of Link;
  distance: array[0..Most - 1] of longint;
  heap: array[1..Most * Degree + 1] of Entry;
  e: Link;
  heapSize, seed, n, searches, checksum, i, k: longint;

function NextRandom(bound: longint): longint;
begin
  seed := seed * 1061 mod 999983;
  NextRandom := seed mod bound
end;

procedure Connect(source, target: longint);
var
  e: Link;
begin
  new(e);
  e^.target := target;
  e^.weight := 1 + NextRandom(100);
  e^.next := edges[source];
  edges[source] := e
end;

procedure Push(node, total: longint);
var
  i: longint;
begin
  inc(heapSize);
  i := heapSize;
  while (i > 1) and (heap[i div 2].distance > total) do
  begin
    heap[i] := heap[i div 2];
    i := i div 2
  end;
  heap[i].node := node;
  heap[i].distance := total
end;

procedure Pop(var nearest: Entry);
var
  last: Entry;
  i, child: longint;
begin
  nearest := heap[1];
  last := heap[heapSize];
  dec(heapSize);
  i := 1;
  while 2 * i <= heapSize do
  begin
    child := 2 * i;
    if (child < heapSize) and (heap[child + 1].distance < heap[child].distance) then
      inc(child);
    if heap[child].distance >= last.distance then
      break;
    heap[i] := heap[child];
    i := child
  end;
  heap[i] := last
end;

procedure Search(source: longint);
var
  nearest: Entry;
  e: Link;
  i, total: longint;
begin
  for i := 0 to n - 1 do
    distance[i] := Unreached;
  distance[source] := 0;
  Push(source, 0);
  while heapSize > 0 do
  begin
    Pop(nearest);
    if nearest.distance > distance[nearest.node] then
      continue;
    e := edges[nearest.node];
    while e <> nil do
    begin
      total := nearest.distance + e^.weight;
      if total < distance[e^.target] then
      begin
        distance[e^.target] := total;
        Push(e^.target, total)
      end;
      e := e^.next
    end
  end
end;

begin
  readln(n, searches);
  seed := 1;
  heapSize := 0;
  checksum := 0;
  for i := 0 to n - 1 do
  begin
    edges[i] := nil;
    Connect(i, (i + 1) mod n);
    for k := 2 to Degree do
      Connect(i, NextRandom(n))
  end;
  for k := 1 to searches do
  begin
    Search(NextRandom(n));
    for i := 0 to n - 1 do
      checksum := (checksum * 31 + distance[i]) mod 1000003
  end;
  writeln(checksum);
  for i := 0 to n - 1 do
    while edges[i] <> nil do
    begin
      e := edges[i];
      edges[i] := e^.next;
      dispose(e)
    end
end.
