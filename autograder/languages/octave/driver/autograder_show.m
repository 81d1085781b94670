function varargout = autograder_show(name, value)
  % Shows a value, under its name if it has one. Only the start of what a call prints is kept, and
  % formatting a long history on every step would use up the time limit, so later ones are dropped.
  global autograder_shown
  if nargout
    varargout = {disp(value)};
  elseif ++autograder_shown <= 50
    if isempty(name)
      disp(value);
    elseif isscalar(value) || isempty(value) || ischar(value)
      printf("%s = %s", name, disp(value));
    else
      printf("%s =\n%s", name, disp(value));
    end
  end
end
