function print_usage(name = "")
  % Octave's own starts a program to format the help text, which the sandbox refuses.
  if isempty(name)
    name = dbstack()(2).name;
  end
  error("Octave:invalid-fun-call", "Invalid call to %s", name);
end
