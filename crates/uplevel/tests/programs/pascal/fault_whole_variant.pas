program whole(output);
type shape = record case round: boolean of true: (radius: real); false: () end;
var p: ^shape; s: shape;
begin
  new(p); new(p, true); p^.round := true;
  s := p^ { /* FAULT */ }
end.
