program ring;
type
  link = ^item;
  item = record value: integer; next, prev: link end;
var
  first, last, alone: link;

procedure append(value: integer);
var fresh: link;
begin
  new(fresh);
  fresh^.value := value; fresh^.next := nil; fresh^.prev := last;
  if last = nil then first := fresh else last^.next := fresh;
  last := fresh
end;

begin
  last := nil; append(10); append(20); append(30); append(40);
  last^.next := first; first^.prev := last;
  new(alone); alone^.value := 0; alone^.next := alone; alone^.prev := alone
end.
