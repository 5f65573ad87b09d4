{ A literal keeps the bytes of the file, which here is Latin-1. }
var s: string;
begin
  s := 'não é fácil';
  writeln(s:14, length(s), ' ', ord(s[2]))
end.
