program directives;
{$mode delphi}{$apptype console}
{$define verbose}
var s: string; n: integer; p: ^integer;
function noisy: boolean; begin write('noisy '); result := true end;
function countdown: integer; begin dec(n); if n = 0 then result := 0 else result := countdown + 1 end;
begin
  {$ifdef verbose} write('defined '); {$ifndef fpc} '{$endif}' is not read {$endif} {$else} write('undefined '); {$endif}
  {$undef verbose}
  {$if defined(verbose) or (fpc_version < 3)} write('a'); {$elseif not defined(windows)} write('b'); {$else} write('c'); {$ifend}
  {$ifopt R+} write('checked'); {$endif} // (* a line comment
  n := 3; writeln(' ', sizeof(integer), sizeof(s), countdown);
  if (n = 0) or noisy then write('short ');
  {$B+} if (n = 0) or noisy then writeln('complete');
  assert(false)
end.
Text after the end is ignored: "!
